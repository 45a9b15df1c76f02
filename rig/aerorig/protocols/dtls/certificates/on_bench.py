"""One side's certificates, on a bench with a folder of them or with a user's own stack."""

from dataclasses import replace
from pathlib import Path

from aerorig.bench.file import BenchFile
from aerorig.core.errors import LackingError, UsageError
from aerorig.core.ids import Side, other
from aerorig.core.user_files import read_bytes
from aerorig.protocols.dtls.certificates import credentials, folder as certificate_folder
from aerorig.protocols.dtls.certificates.credentials import Credentials
from aerorig.protocols.dtls.certificates.key_files import read_files
from aerorig.protocols.dtls.profile import CHAIN_SETTINGS, Profile
from aerorig.targets.agent import Agent


def obtain(
    certificate_agent: Agent, profile: Profile, side: Side, unix_time: int, file: BenchFile
) -> Credentials:
    """Give what `side` presents. For a stack that brings its own, it serves the rehearsal."""
    owner, checker = file.target(side), file.target(other(side))
    # A stack that checks no certificate still gets a list, from its own authority.
    needs_lists = checker.takes("crl") or (owner.takes("crl") and not profile.mutual)
    if needs_lists:
        profile = profile.model_copy(update={"check_revocation": True})
    folder = file.certificate_folder
    if folder and not profile.own_files(side)[0]:
        found = _from_folder(certificate_agent, profile, side, unix_time, file, folder)
    elif checker.can_be_given("ca") and not (owner.can_be_given("cert") or profile.trust):
        raise UsageError(
            f"the {other(side)} has no authority for the {side}'s own certificate; put "
            f"{{cert}} and {{key}} into the {side}'s command, or give it the files that "
            '`aerorig certs --out DIR` writes and set certificates = "DIR" in the bench'
        )
    else:
        found = credentials.obtain(certificate_agent, profile, side, unix_time)
    if needs_lists and not found.revocation_lists:
        source = "the profile's revocation_list" if profile.trust else f"crl.pem in {folder}"
        raise UsageError(f"a command takes {{crl}}, which needs {source}")
    return found


def _from_folder(
    certificate_agent: Agent,
    profile: Profile,
    side: Side,
    unix_time: int,
    file: BenchFile,
    folder: Path,
) -> Credentials:
    algorithm = certificate_folder.folder_algorithm(certificate_agent, folder, side)
    _refuse_another_algorithm(certificate_agent, profile, side, algorithm, folder)
    given, trusted = file.target(side).can_be_given("cert"), profile.issuer(side) == "trusted"
    key = certificate_folder.key_file(folder, side)
    as_written = profile.flaw(side) == "none" and not CHAIN_SETTINGS & profile.model_fields_set
    if given and certificate_folder.can_issue(folder) and not (as_written and key.exists()):
        certificate_agent.reset(None)  # A stack trusts these beyond the run, and seeds are public.
        kept = certificate_folder.kept_in(certificate_agent, folder, side)
        return credentials.issue(
            certificate_agent, profile, side, unix_time, algorithm, trusted=trusted, kept=kept
        )

    stranger = credentials.issue(
        certificate_agent, profile, side, unix_time, algorithm, trusted=True
    )
    authorities = folder / certificate_folder.AUTHORITY_FILE
    if key.exists():
        leaf = certificate_folder.certificate_file(folder, side)
        held = credentials.read(certificate_agent, side, leaf, key, authorities)
    elif given and trusted:
        stands_in = side in file.as_written.own_stacks
        raise (LackingError if stands_in else UsageError)(f"the {side} needs the key {key}")
    else:
        roots = read_files(certificate_agent, side, authorities).certificates
        held = replace(
            stranger,
            peer_trusts=[each.certificate for each in roots],
            signed_with=[algorithm, *(each.algorithm for each in roots if each.algorithm)],
            stand_in_trusts=stranger.peer_trusts,
        )
    lists = folder / certificate_folder.LISTS_FILE
    held = replace(
        held,
        host_name=stranger.host_name if side == "server" else None,
        revocation_lists=[read_bytes(lists)] if profile.check_revocation and lists.exists() else [],
    )
    if trusted:
        return held
    if given:
        return replace(
            stranger, peer_trusts=held.peer_trusts, revocation_lists=held.revocation_lists
        )
    return replace(
        held, peer_trusts=stranger.peer_trusts, revocation_lists=stranger.revocation_lists
    )


def _refuse_another_algorithm(
    certificate_agent: Agent, profile: Profile, side: Side, algorithm: str, folder: Path
) -> None:
    key = "cert" if side == "server" else "client_cert"
    if key in profile.model_fields_set:
        asked = certificate_agent.catalogue.find(getattr(profile, key), "signature").name
        if asked != algorithm:
            raise UsageError(f"{key} can't be {asked}: the {side}'s in {folder} is {algorithm}")
