"""Each side's certificates: issued for the run, or read from the user's own files."""

import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from aerorig.errors import UsageError
from aerorig.evidence.events import Side
from aerorig.experiments.profile import Profile
from aerorig.targets.agent import Agent
from aerorig.targets.caller import RefusedError
from aerorig.targets.messages import Imported, Issued
from aerorig.user_files import read_bytes

SIMULATED_DATE = int(datetime(2030, 1, 1, tzinfo=UTC).timestamp())
"""Dates go into certificates and tickets, so a seeded run can't use today's."""
HOST_NAMES: dict[Side, str] = {"client": "aircraft.test", "server": "ground.test"}

_VALIDITY_S = 365 * 86_400


@dataclass(frozen=True)
class Credentials:
    """What one side presents, in PEM, and what its peer needs to check that."""

    algorithm: str
    chain: list[str]
    key: str
    peer_trusts: list[str]
    host_name: str | None
    signed_with: list[str]
    """The algorithms of every key that the peer meets in checking it."""
    stand_in_trusts: list[str] = field(default_factory=list)
    """Where the chain only stands in for another stack's, what a rehearsal needs to accept it."""


def certificate_time(profile: Profile, *, shared: bool = False) -> int:
    """Give the date that certificates are checked against.

    Users' own, and those that are `shared` with another stack, are held to today's.
    """
    if profile.certificate_time:
        return int(profile.certificate_time.timestamp())
    return int(time.time()) if profile.trust or shared else SIMULATED_DATE


def obtain(workshop: Agent, profile: Profile, side: Side, unix_time: int) -> Credentials:
    certificate, key = profile.own_files(side)
    if certificate and key:
        assert profile.trust
        host_name = profile.server_name if side == "server" else None
        return replace(read(workshop, certificate, key, profile.trust), host_name=host_name)
    name = profile.client_cert or profile.cert if side == "client" else profile.cert
    algorithm = workshop.catalogue.find(name, "signature").name
    trusted = profile.issuer(side) == "trusted"
    return issue(workshop, profile, side, unix_time, algorithm, trusted=trusted)


def issue(
    workshop: Agent, profile: Profile, side: Side, unix_time: int, algorithm: str, *, trusted: bool
) -> Credentials:
    def sign(subject: str, issuer: Issued | None, *, ca: bool) -> Issued:
        return workshop.issue(
            algorithm=algorithm,
            subject=subject,
            issuer=issuer and {"certificate": issuer.certificate, "key": issuer.key},
            ca=ca,
            not_before=unix_time - _VALIDITY_S,
            not_after=unix_time + _VALIDITY_S,
            minimal=profile.minimal_certificates and not ca,
        )

    root = sign("Test Root", None, ca=True)
    path = [root if trusted else sign("Unknown Root", None, ca=True)]
    for depth in range(1, profile.chain_length - 1):
        path.insert(0, sign(f"Test Authority {depth}", path[0], ca=True))
    host_name = profile.server_name or HOST_NAMES[side] if side == "server" else HOST_NAMES[side]
    path.insert(0, sign(host_name, path[0], ca=False))

    certificates = [each.certificate for each in path]
    sent = {"leaf": 1, "without-root": len(path) - 1, "all": len(path)}[profile.send]
    return Credentials(
        algorithm,
        chain=certificates[:sent],
        key=path[0].key,
        peer_trusts=[root.certificate, *certificates[sent:-1]],
        host_name=host_name,
        signed_with=[algorithm],
    )


def read(workshop: Agent, file: Path, key: Path, trust: Path) -> Credentials:
    own, authorities = read_files(workshop, file, key), read_files(workshop, trust)
    assert own.key
    algorithms = (each.algorithm for each in (*own.certificates, *authorities.certificates))
    return Credentials(
        leaf_algorithm(own, file),
        chain=[each.certificate for each in own.certificates],
        key=own.key,
        peer_trusts=[each.certificate for each in authorities.certificates],
        host_name=None,
        signed_with=[name for name in algorithms if name],
    )


def leaf_algorithm(chain: Imported, file: Path) -> str:
    if (algorithm := chain.certificates[0].algorithm) is None:
        raise UsageError(f"{file}: its key is of no kind that `aerorig algorithms` lists")
    return algorithm


def read_files(workshop: Agent, *files: Path) -> Imported:
    try:
        return workshop.read_credentials(*map(read_bytes, files))
    except RefusedError as refusal:
        raise UsageError(f"{' with '.join(map(str, files))}: {refusal.reason}") from None
