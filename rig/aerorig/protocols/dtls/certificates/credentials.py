"""Each side's certificates: issued for the run, or read from the user's own files."""

import itertools
import ssl
import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from aerorig.core.ids import Side
from aerorig.core.user_files import read_bytes
from aerorig.protocols.dtls.certificates.key_files import leaf_algorithm, read_files
from aerorig.protocols.dtls.profile import Profile
from aerorig.targets.agent import Agent
from aerorig.targets.messages import Issued

SIMULATED_DATE = int(datetime(2030, 1, 1, tzinfo=UTC).timestamp())
"""Dates go into certificates and tickets, so a seeded run can't use today's."""
HOST_NAMES: dict[Side, str] = {"client": "aircraft.test", "server": "ground.test"}

_DAY_S = 86_400
_VALIDITY_S = 365 * _DAY_S
_WRONG_NAME = "impostor.test"
_INTO_SIGNATURE_BYTES = 20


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
    revocation_lists: list[bytes] = field(default_factory=list)
    """What the peer holds, as files."""


def certificate_time(profile: Profile, *, shared: bool = False) -> int:
    """Give the date that certificates are checked against.

    Users' own, and those that are `shared` with another stack, are held to today's.
    """
    if profile.certificate_time:
        return int(profile.certificate_time.timestamp())
    return int(time.time()) if profile.trust or shared else SIMULATED_DATE


def obtain(certificate_agent: Agent, profile: Profile, side: Side, unix_time: int) -> Credentials:
    certificate, key = profile.own_files(side)
    if certificate and key:
        assert profile.trust
        host_name = profile.server_name or HOST_NAMES[side] if side == "server" else None
        lists = [read_bytes(profile.revocation_list)] if profile.revocation_list else []
        own = read(certificate_agent, side, certificate, key, profile.trust)
        return replace(own, host_name=host_name, revocation_lists=lists)
    name = profile.client_cert or profile.cert if side == "client" else profile.cert
    algorithm = certificate_agent.catalogue.find(name, "signature").name
    trusted = profile.issuer(side) == "trusted"
    return issue(certificate_agent, profile, side, unix_time, algorithm, trusted=trusted)


def issue(
    certificate_agent: Agent,
    profile: Profile,
    side: Side,
    unix_time: int,
    algorithm: str,
    *,
    trusted: bool,
) -> Credentials:
    flaw = profile.flaw(side)

    def sign(subject: str, issuer: Issued | None, *, ca: bool) -> Issued:
        not_before, not_after = unix_time - _VALIDITY_S, unix_time + _VALIDITY_S
        if flaw == ("expired-authority" if ca else "expired") and issuer:
            not_after = unix_time - _DAY_S
        if flaw == "not-yet-valid" and not ca:
            not_before = unix_time + _DAY_S
        return certificate_agent.issue(
            algorithm=algorithm,
            subject=subject,
            issuer=issuer and _as_issuer(issuer),
            ca=ca,
            not_before=not_before,
            not_after=not_after,
            minimal=profile.minimal_certificates and not ca,
        )

    root = sign("Test Root", None, ca=True)
    path = [root if trusted else sign("Unknown Root", None, ca=True)]
    for depth in range(1, profile.chain_length - 1):
        path.insert(0, sign(f"Test Authority {depth}", path[0], ca=True))
    host_name = profile.server_name or HOST_NAMES[side] if side == "server" else HOST_NAMES[side]
    path.insert(0, sign(_WRONG_NAME if flaw == "wrong-name" else host_name, path[0], ca=False))

    certificates = [each.certificate for each in path]
    if flaw == "forged":
        certificates[0] = _with_wrong_signature(certificates[0])
    revoking = profile.check_revocation or flaw.startswith("revoked")
    sent = {"leaf": 1, "without-root": len(path) - 1, "all": len(path)}[profile.send]
    return Credentials(
        algorithm,
        chain=certificates[:sent],
        key=path[0].key,
        peer_trusts=[root.certificate, *certificates[sent:-1]],
        host_name=host_name,
        signed_with=[algorithm],
        revocation_lists=_revocation_lists(certificate_agent, path, flaw, unix_time)
        if revoking
        else [],
    )


def _as_issuer(authority: Issued) -> dict[str, str]:
    return {"certificate": authority.certificate, "key": authority.key}


def _with_wrong_signature(certificate: str) -> str:
    """The signature ends the certificate. Its very last bytes may be framing."""
    der = bytearray(ssl.PEM_cert_to_DER_cert(certificate))
    der[-_INTO_SIGNATURE_BYTES] ^= 1
    return ssl.DER_cert_to_PEM_cert(bytes(der))


def _revocation_lists(
    certificate_agent: Agent, path: list[Issued], flaw: str, now: int
) -> list[bytes]:
    """Give a list from each authority. `path` runs from the leaf to the root."""
    revoked = {"revoked": path[0], "revoked-authority": path[1]}.get(flaw)
    return [
        certificate_agent.revoke(
            issuer=_as_issuer(authority),
            certificates=[subject.certificate] if subject is revoked else [],
            this_update=now - _DAY_S,
            next_update=now + _VALIDITY_S,
        )
        for subject, authority in itertools.pairwise(path)
    ]


def read(certificate_agent: Agent, side: Side, file: Path, key: Path, trust: Path) -> Credentials:
    own, authorities = (
        read_files(certificate_agent, side, file, key),
        read_files(certificate_agent, side, trust),
    )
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
