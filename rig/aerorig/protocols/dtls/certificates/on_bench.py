"""One side's certificates, on a bench with a folder of them or with a user's own stack."""

from dataclasses import replace
from pathlib import Path

from aerorig.bench.file import BenchFile
from aerorig.core.errors import UsageError
from aerorig.core.ids import Side, other
from aerorig.protocols.dtls.certificates import credentials, folder as certificate_folder
from aerorig.protocols.dtls.certificates.credentials import Credentials
from aerorig.protocols.dtls.certificates.key_files import read_files
from aerorig.protocols.dtls.profile import Profile
from aerorig.targets.agent import Agent


def obtain(
    certificate_agent: Agent, profile: Profile, side: Side, unix_time: int, file: BenchFile
) -> Credentials:
    """Give what `side` presents. For a stack that brings its own, it serves the rehearsal."""
    owner, checker = file.target(side), file.target(other(side))
    folder = file.certificate_folder
    if folder is None or profile.own_files(side)[0]:
        if checker.can_be_given("ca") and not (owner.can_be_given("cert") or profile.trust):
            raise UsageError(
                f"the {other(side)} has no authority for the {side}'s own certificate; put "
                f"{{cert}} and {{key}} into the {side}'s command, or give it the files that "
                '`aerorig certs --out DIR` writes and set certificates = "DIR" in the bench'
            )
        return credentials.obtain(certificate_agent, profile, side, unix_time)

    algorithm = certificate_folder.folder_algorithm(certificate_agent, folder, side)
    _refuse_another_algorithm(certificate_agent, profile, side, algorithm, folder)
    stranger = credentials.issue(
        certificate_agent, profile, side, unix_time, algorithm, trusted=True
    )
    authorities = folder / certificate_folder.AUTHORITY_FILE
    key = certificate_folder.key_file(folder, side)
    if key.exists() or owner.can_be_given("cert"):
        leaf = certificate_folder.certificate_file(folder, side)
        held = credentials.read(certificate_agent, side, leaf, key, authorities)
    else:
        trusted = read_files(certificate_agent, side, authorities).certificates
        held = replace(
            stranger,
            peer_trusts=[each.certificate for each in trusted],
            signed_with=[algorithm, *(each.algorithm for each in trusted if each.algorithm)],
            stand_in_trusts=stranger.peer_trusts,
        )
    held = replace(held, host_name=stranger.host_name if side == "server" else None)
    if profile.issuer(side) == "trusted":
        return held
    if owner.can_be_given("cert"):
        return replace(stranger, peer_trusts=held.peer_trusts)
    return replace(held, peer_trusts=stranger.peer_trusts)


def _refuse_another_algorithm(
    certificate_agent: Agent, profile: Profile, side: Side, algorithm: str, folder: Path
) -> None:
    key = "cert" if side == "server" else "client_cert"
    if key in profile.model_fields_set:
        asked = certificate_agent.catalogue.find(getattr(profile, key), "signature").name
        if asked != algorithm:
            raise UsageError(f"{key} can't be {asked}: the {side}'s in {folder} is {algorithm}")
