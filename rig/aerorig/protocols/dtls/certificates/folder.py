"""The folder of certificates that another DTLS stack shares with the agent."""

import os
import time
from pathlib import Path

from aerorig.core.ids import SIDES, Side
from aerorig.protocols.dtls.certificates.issuing import DAY_S, KEPT, Kept, Signer
from aerorig.protocols.dtls.certificates.key_files import leaf_algorithm, read_files
from aerorig.protocols.dtls.profile import HOST_NAMES
from aerorig.targets.agent import Agent
from aerorig.targets.messages import Issued

AUTHORITY_FILE = "ca.pem"
LISTS_FILE = "crl.pem"

_AUTHORITY_NAME = "Aerorig Test Authority, Not For Service"


def certificate_file(folder: Path, name: str) -> Path:
    """`name` is a side, "ca" or one of `KEPT`."""
    return folder / ("for-tests" if name in KEPT else "") / f"{name}.pem"


def key_file(folder: Path, name: str) -> Path:
    return certificate_file(folder, name).with_suffix(".key")


def folder_algorithm(certificate_agent: Agent, folder: Path, side: Side) -> str:
    file = certificate_file(folder, side)
    return leaf_algorithm(read_files(certificate_agent, side, file), file)


def can_issue(folder: Path) -> bool:
    """Say whether it holds a test authority with its keys, as `aerorig certs` leaves it."""
    return all(key_file(folder, name).exists() for name in ("ca", *KEPT))


def kept_in(certificate_agent: Agent, folder: Path, side: Side) -> Kept:
    def kept(name: str) -> Issued:
        files = certificate_file(folder, name), key_file(folder, name)
        found = read_files(certificate_agent, side, *files)
        assert found.key
        return Issued(certificate=found.certificates[0].certificate, key=found.key, der_bytes=0)

    return kept


def issue_certificates(
    certificate_agent: Agent, algorithm: str, days: int
) -> tuple[dict[str, Issued], bytes]:
    """Give the certificates by their names, and the revocation lists. No seed fixes the keys."""
    certificate_agent.reset(None)
    # They start a day ago, since the other machine's clock may be behind.
    signer = Signer(certificate_agent, algorithm, int(time.time()), DAY_S, days * DAY_S)
    root = signer.sign(_AUTHORITY_NAME, None, ca=True)
    issued = {"ca": root}
    for side in SIDES:
        issued |= {name: signer.sign(HOST_NAMES[side], root) for name in (side, f"revoked-{side}")}
    authorities = {
        "sound-authority": signer.sign("Test Authority A", root, ca=True),
        "expired-authority": signer.sign(
            "Test Authority B", root, ca=True, flaw="expired-authority"
        ),
        "revoked-authority": signer.sign("Test Authority C", root, ca=True),
        "no-authority": signer.no_authority(root),
    }
    issued |= authorities
    revoked = [each for name, each in issued.items() if name.startswith("revoked")]
    lists = (
        signer.revocation_list(root, revoked),
        *map(signer.revocation_list, authorities.values()),
    )
    return issued, b"".join(lists)


def write_certificates(issued: dict[str, Issued], lists: bytes, folder: Path) -> None:
    (folder / LISTS_FILE).write_bytes(lists)
    for name, each in issued.items():
        certificate_file(folder, name).parent.mkdir(exist_ok=True)
        certificate_file(folder, name).write_text(each.certificate)
        private = os.open(key_file(folder, name), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(private, "w") as file:
            file.write(each.key)
