"""Each side's certificates: issued for the run, or read from the user's own files."""

import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from aerorig.core.ids import Side
from aerorig.core.user_files import read_bytes
from aerorig.protocols.dtls.certificates.issuing import Kept, Signer, issue_chain
from aerorig.protocols.dtls.certificates.key_files import leaf_algorithm, read_files
from aerorig.protocols.dtls.profile import Profile
from aerorig.targets.agent import Agent

SIMULATED_DATE = int(datetime(2030, 1, 1, tzinfo=UTC).timestamp())
"""Dates go into certificates and tickets, so a seeded run can't use today's."""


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
        host_name = profile.host_name(side) if side == "server" else None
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
    kept: Kept | None = None,
) -> Credentials:
    signer = Signer(certificate_agent, algorithm, unix_time)
    chain = issue_chain(signer, profile, side, trusted=trusted, kept=kept)
    certificates = chain.certificates
    revoking = profile.check_revocation or chain.flaw.startswith("revoked")
    sent = {"leaf": 1, "without-root": len(certificates) - 1, "all": len(certificates)}[
        profile.send
    ]
    if chain.flaw == "issued-by-a-leaf":  # The peer must not hold that leaf as an authority.
        sent = max(sent, len(certificates) - 1)
    return Credentials(
        algorithm,
        chain=certificates[:sent],
        key=chain.path[0].key,
        peer_trusts=[chain.trusted_root.certificate, *certificates[sent:-1]],
        host_name=profile.host_name(side),
        signed_with=[algorithm],
        revocation_lists=chain.revocation_lists(signer) if revoking else [],
    )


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
