"""The folder of certificates that another DTLS stack shares with the agent."""

import os
import time
from pathlib import Path

from aerorig.core.ids import SIDES, Side
from aerorig.protocols.dtls.certificates.credentials import HOST_NAMES
from aerorig.protocols.dtls.certificates.key_files import leaf_algorithm, read_files
from aerorig.targets.agent import Agent
from aerorig.targets.messages import Issued

AUTHORITY_FILE = "ca.pem"

_DAY_S = 86_400


def certificate_file(folder: Path, side: Side) -> Path:
    return folder / f"{side}.pem"


def key_file(folder: Path, side: Side) -> Path:
    return folder / f"{side}.key"


def folder_algorithm(certificate_agent: Agent, folder: Path, side: Side) -> str:
    file = certificate_file(folder, side)
    return leaf_algorithm(read_files(certificate_agent, side, file), file)


def issue_certificates(certificate_agent: Agent, algorithm: str, days: int) -> dict[str, Issued]:
    """Give an authority, as "ca", and each side's certificate. No seed fixes their keys."""
    certificate_agent.reset(None)
    now_s = int(time.time())

    def issue(subject: str, issuer: Issued | None) -> Issued:
        return certificate_agent.issue(
            algorithm=algorithm,
            subject=subject,
            issuer=issuer and {"certificate": issuer.certificate, "key": issuer.key},
            ca=issuer is None,
            not_before=now_s - _DAY_S,  # The other machine's clock may be behind.
            not_after=now_s + days * _DAY_S,
            minimal=False,
        )

    authority = issue("Aerorig Test Authority", None)
    return {"ca": authority} | {side: issue(HOST_NAMES[side], authority) for side in SIDES}


def write_certificates(issued: dict[str, Issued], folder: Path) -> None:
    """Leave the authority's key out, so that whoever trusts it trusts only these two."""
    (folder / AUTHORITY_FILE).write_text(issued["ca"].certificate)
    for side in SIDES:
        certificate_file(folder, side).write_text(issued[side].certificate)
        private = os.open(key_file(folder, side), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(private, "w") as file:
            file.write(issued[side].key)
