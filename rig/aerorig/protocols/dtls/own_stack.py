"""Fits a profile to a bench with a user's own stack, which the rig can't configure."""

from collections.abc import Iterator, Sequence
from typing import Any

from aerorig.bench.bench import Bench
from aerorig.bench.file import BenchFile
from aerorig.core.ids import Side, other
from aerorig.protocols.dtls.certificates.folder import folder_algorithm
from aerorig.protocols.dtls.profile import Profile
from aerorig.targets.messages import AlgorithmKind

_KEX_OF_DTLS_12 = "P-384"
"""A KEM in DTLS 1.2 is the agent's private format, so the usual default would never do."""

_SETTINGS_OF: dict[Side, set[str]] = {
    "client": {"client_mtu", "client_dtls", "client_kex", "offer", "timer", "check_server_name"},
    "server": {"server_mtu", "server_dtls", "server_kex", "cookie", "ticket", "timer"},
}
_CHAIN_SETTINGS = {"chain_length", "send", "minimal_certificates"}


def with_bench_defaults(profile: Profile, file: BenchFile) -> Profile:
    """Fill in what the profile leaves open with the first choice that both stacks allow."""
    stacks = file.own_stacks.values()
    if not stacks:
        return profile
    defaults: dict[str, Any] = {}
    for key in ("dtls", "kex", "cert"):
        if lists := [choices for stack in stacks if (choices := getattr(stack, key))]:
            defaults[key] = next((each for each in lists[0] if each in lists[-1]), lists[0][0])
    if any(stack.mutual for stack in stacks):
        defaults["mutual"] = True
    given = profile.model_fields_set
    if (profile.dtls if "dtls" in given else defaults.get("dtls")) == "1.2":
        defaults.setdefault("kex", _KEX_OF_DTLS_12)
    if file.certificates or profile.server_certificate:
        defaults.pop("cert", None)
    return profile.amended({key: value for key, value in defaults.items() if key not in given})


def undeclared(profile: Profile, bench: Bench) -> Iterator[str]:
    """Give a reason for each thing that is asked for, and that a stack isn't known to do."""
    catalogue, asked = bench.certificate_agent.catalogue, profile.model_fields_set

    def names(spellings: tuple[str, ...], kind: AlgorithmKind) -> list[str]:
        return [catalogue.find(spelling, kind).name for spelling in spellings]

    for side, stack in bench.file.own_stacks.items():
        wanted: list[tuple[str, str, Sequence[str]]] = []
        if "dtls" in asked:
            wanted.append(("dtls", profile.dtls, stack.dtls))
        if "kex" in asked:
            wanted.append(("kex", catalogue.find(profile.kex, "kex").name, names(stack.kex, "kex")))
        for owner, spelling in _certificates_asked_for(profile):
            declared: Sequence[str] = names(stack.cert, "signature")
            if folder := bench.file.certificate_folder:
                declared = [folder_algorithm(bench.certificate_agent, folder, owner)]
            wanted.append(("cert", catalogue.find(spelling, "signature").name, declared))
        for key, value, declared in wanted:
            if value not in declared:
                has = f"only {', '.join(declared)}" if declared else f"no `{key}`"
                yield f"it needs {key} = {value}, and the bench gives the {side}'s own stack {has}"
        if "mutual" in asked and profile.mutual != bool(stack.mutual):
            needed = str(profile.mutual).lower()
            yield f"it needs mutual = {needed}, and the {side}'s own stack is not set up so"


def unapplied(profile: Profile, file: BenchFile) -> Iterator[str]:
    """Give a reason for each setting that can't be put into effect, nor be seen on the wire."""
    asked = profile.model_fields_set
    for side in file.own_stacks:
        for key in (*sorted(asked & _SETTINGS_OF[side]), *profile.shortcuts_asked_for):
            yield f"the rig can't set {key} in the {side}'s own stack"
    for side in profile.authenticated if file.own_stacks else ():
        issued_here = file.target(side).can_be_given("cert")
        if file.certificates or not issued_here:
            for key in sorted(asked & _CHAIN_SETTINGS):
                yield f"the rig can't set {key}: it doesn't issue the {side}'s certificate"
        if profile.issuer(side) == "untrusted" and not can_distrust(file, side):
            yield f"the rig can't give the {side} a certificate that the {other(side)} distrusts"
    for side in profile.authenticated:
        if hindrance := _hinders_flaw(profile, file, side):
            yield f"the rig can't test the {side}'s certificate so: {hindrance}"


def _hinders_flaw(profile: Profile, file: BenchFile, side: Side) -> str | None:
    flaw, checker = profile.flaw(side), other(side)
    revoking = profile.check_revocation or flaw.startswith("revoked")
    if (revoking or profile.revocation_list) and checker in file.own_stacks:
        return f"the {checker}'s own stack can't be given a revocation list"
    if flaw == "missing":
        return "its own stack can't be made to send none" if side in file.own_stacks else None
    if flaw == "wrong-name" and checker == "server" and checker in file.own_stacks:
        return "the server's own stack isn't told which name to expect"
    issued_here = file.target(side).can_be_given("cert") and not file.certificates
    if (flaw != "none" or (revoking and not profile.revocation_list)) and not issued_here:
        return "it doesn't issue that certificate"
    return None


def can_distrust(file: BenchFile, side: Side) -> bool:
    if file.target(other(side)).can_be_given("ca"):
        return True
    return bool(file.certificates) and file.target(side).can_be_given("cert")


def _certificates_asked_for(profile: Profile) -> Iterator[tuple[Side, str]]:
    if "cert" in profile.model_fields_set:
        yield "server", profile.cert
    if profile.client_cert:
        yield "client", profile.client_cert
