"""Fits a profile to a bench with a user's own stack, which has only what its table lists."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from aerorig.bench.file import BenchFile
from aerorig.core.ids import Side, other
from aerorig.protocols.dtls import kit
from aerorig.protocols.dtls.certificates.folder import can_issue, folder_algorithm
from aerorig.protocols.dtls.profile import CHAIN_SETTINGS, Profile
from aerorig.targets.agent import Agent
from aerorig.targets.messages import Algorithm, AlgorithmKind

Listed = Literal["kex", "cert"]

_KINDS: dict[Listed, AlgorithmKind] = {"kex": "kex", "cert": "signature"}
_KEX_OF_DTLS_12 = "P-384"
"""A KEM in DTLS 1.2 is the agent's private format, so the usual default would never do."""

_SETTINGS_OF: dict[Side, set[str]] = {
    "client": {"client_mtu", "client_dtls", "client_kex", "offer", "timer", "check_server_name"},
    "server": {"server_mtu", "server_dtls", "server_kex", "cookie", "ticket", "timer"},
}
SHARED_WITH_THE_AGENT = frozenset({"timer", "ticket"})
"""Settings that an own stack can't be given, and that the agent across from it still can."""


def versions(file: BenchFile) -> list[str]:
    """Give those that all the stacks list, the default first."""
    lists = [stack.dtls for stack in file.own_stacks.values() if stack.dtls]
    return [each for each in lists[0] if each in lists[-1]] or [lists[0][0]] if lists else []


def algorithms(
    file: BenchFile, certificate_agent: Agent, key: Listed, dtls: str | None = None
) -> list[Algorithm]:
    """Give those that all the stacks are set up for in a version, the default first."""
    if key == "cert" and (folder := file.certificate_folder):
        lists: list[tuple[str, ...]] = [(folder_algorithm(certificate_agent, folder, "server"),)]
    else:
        lists = [names for stack in file.own_stacks.values() if (names := getattr(stack, key))]
    if not lists:
        in_12 = key == "kex" and (dtls or next(iter(versions(file)), None)) == "1.2"
        lists = [(_KEX_OF_DTLS_12 if in_12 else getattr(Profile(), key),)]
    found = [[certificate_agent.catalogue.find(n, _KINDS[key]) for n in each] for each in lists]
    shared = [each for each in found[0] if each in found[-1]] or found[0][:1]
    # A stack with both versions has its post-quantum algorithms only in the later.
    classical = [each for each in shared if not each.post_quantum]
    return classical if dtls == "1.2" and classical and "1.3" in versions(file) else shared


def certificates_for(
    kex: str, file: BenchFile, certificate_agent: Agent, dtls: str | None
) -> list[Algorithm]:
    """Give the bench's certificates that leave an own server no other key exchange to choose.

    A DTLS 1.2 client must offer the certificate's curve too, and the server may prefer that.
    """
    certs = algorithms(file, certificate_agent, "cert", dtls)
    if dtls != "1.2" or "server" not in file.black_boxes:
        return certs
    spelt = certificate_agent.catalogue.spelt
    listed = (each.name for each in algorithms(file, certificate_agent, "kex", dtls))
    preferred = list(itertools.takewhile(lambda name: name != spelt(kex), listed))
    return [each for each in certs if _curve(each, certificate_agent) not in preferred]


def _curve(cert: Algorithm, certificate_agent: Agent) -> str | None:
    return certificate_agent.catalogue.spelt(cert.name.removeprefix("ECDSA-"))


def with_bench_defaults(profile: Profile, file: BenchFile, certificate_agent: Agent) -> Profile:
    """Fill in what the profile leaves open with the first choice that both stacks allow."""
    stacks, given = file.own_stacks.values(), profile.model_fields_set
    if not stacks:
        return profile
    dtls = profile.dtls if "dtls" in given else next(iter(versions(file)), None)
    suites = (name for stack in file.black_boxes.values() for name in stack.cipher_suite)
    defaults: dict[str, Any] = {
        "dtls": dtls,
        "mutual": any(stack.mutual for stack in stacks) or None,
        # Only the suites of DTLS 1.2 name a key exchange.
        "cipher_suite": next(
            (s for s in suites if ("_WITH_" in s.upper()) == (dtls == "1.2")), None
        ),
    }
    for key in _KINDS:
        fixed = key == "cert" and (file.certificates or profile.server_certificate)
        listed = any(getattr(stack, key) for stack in stacks) or (key, dtls) == ("kex", "1.2")
        if listed and not fixed:
            defaults[key] = algorithms(file, certificate_agent, key, dtls)[0].name
    if "kex" in given and "cert" in defaults:
        fitting = certificates_for(profile.kex, file, certificate_agent, dtls)
        defaults["cert"] = fitting[0].name if fitting else defaults["cert"]
    if "cert" in given and dtls == "1.2" and "server" in file.black_boxes:
        # Some servers take the certificate's curve for the key exchange, whenever they have it.
        cert = certificate_agent.catalogue.find(profile.cert, "signature")
        groups = [each.name for each in algorithms(file, certificate_agent, "kex", dtls)]
        if (curve := _curve(cert, certificate_agent)) in groups:
            defaults["kex"] = curve
    fitted = profile.amended({key: value for key, value in defaults.items() if key not in given})
    if file.kits and not fitted.cipher_suite:
        suite = kit.suite_for(fitted, file, certificate_agent.catalogue)
        return fitted.amended({"cipher_suite": suite})
    return fitted


def for_rehearsal(profile: Profile, file: BenchFile, certificate_agent: Agent) -> Profile:
    """Give the settings with which two agents shake hands as the bench's stacks would."""
    profile = with_bench_defaults(profile, file, certificate_agent)
    if file.own_stacks and file.certificates and not profile.server_certificate:
        return profile.amended({"cert": algorithms(file, certificate_agent, "cert")[0].name})
    return profile


def with_preferences(
    profile: Profile, wishes: Mapping[str, Any], file: BenchFile, certificate_agent: Agent
) -> Profile:
    """Apply each wish that the stacks allow. For an algorithm they may have one of its kind."""

    def obstacles(candidate: Profile) -> set[str]:
        return {
            *undeclared(candidate, file, certificate_agent),
            *unapplied(candidate, file, SHARED_WITH_THE_AGENT),
        }

    if "mtu" in wishes:
        both = dict.fromkeys(("client_mtu", "server_mtu"), wishes["mtu"])
        wishes = both | {key: value for key, value in wishes.items() if key != "mtu"}
    for key, wish in wishes.items():
        choices = [wish]
        if file.own_stacks and (listed := next((k for k in _KINDS if k == key), None)):
            wanted = certificate_agent.catalogue.find(wish, _KINDS[listed])
            dtls = with_bench_defaults(profile, file, certificate_agent).dtls
            has = algorithms(file, certificate_agent, listed, dtls)
            has.sort(key=lambda each: (each != wanted, each.hybrid != wanted.hybrid))
            choices = [each.name for each in has if each.post_quantum == wanted.post_quantum]
        candidates = (profile.amended({key: choice}) for choice in choices)
        profile = next((c for c in candidates if obstacles(c) <= obstacles(profile)), profile)
    return profile


def other_protocol(profile: Profile, file: BenchFile) -> Iterator[str]:
    """Give a reason for each stack that speaks another protocol than the one asked for."""
    for side, stack in file.own_stacks.items():
        if stack.speaks(profile.protocol):
            continue
        if profile.protocol == "dtls":
            yield f"the {side}'s own stack speaks TLS, and DTLS was asked for"
        else:
            yield (
                f"the bench says that the {side}'s own stack speaks DTLS; if it is TLS, give its "
                'version as in tls = "1.3"'
            )


def undeclared(profile: Profile, file: BenchFile, certificate_agent: Agent) -> Iterator[str]:
    """Give a reason for each thing that is asked for, and that a stack isn't set up for."""
    asked, find = profile.model_fields_set, certificate_agent.catalogue.find
    for side, stack in file.own_stacks.items():
        alone = file.with_agents([other(side)])
        wanted: list[tuple[str, str, list[str]]] = []
        if "dtls" in asked:
            wanted.append(("dtls", profile.dtls, list(stack.dtls)))
        if "kex" in asked:
            dtls = profile.dtls if "dtls" in asked else None
            has = [each.name for each in algorithms(alone, certificate_agent, "kex", dtls)]
            wanted.append(("kex", find(profile.kex, "kex").name, has))
        for owner, spelling in _certificates_asked_for(profile):
            has = [each.name for each in algorithms(alone, certificate_agent, "cert")]
            if folder := file.certificate_folder:
                has = [folder_algorithm(certificate_agent, folder, owner)]
            wanted.append(("cert", find(spelling, "signature").name, has))
        for key, value, declared in wanted:
            if value not in declared:
                its = f"only {', '.join(declared)}" if declared else f"no `{key}`"
                yield f"it needs {key} = {value}, and the bench gives the {side}'s own stack {its}"
        if "mutual" in asked and profile.mutual != bool(stack.mutual) and not stack.is_kit:
            needed = str(profile.mutual).lower()
            yield f"it needs mutual = {needed}, and the {side}'s own stack is not set up so"
    if file.kits:
        fitted = with_bench_defaults(profile, file, certificate_agent)
        yield from kit.obstacles(fitted, file, certificate_agent.catalogue)


def unapplied(
    profile: Profile, file: BenchFile, waived: frozenset[str] = frozenset()
) -> Iterator[str]:
    """Give a reason for each setting that can't be put into effect, nor be seen on the wire."""
    asked = profile.model_fields_set - waived
    for side in file.black_boxes:
        for key in (*sorted(asked & _SETTINGS_OF[side]), *profile.shortcuts_asked_for):
            yield f"the rig can't set {key} in the {side}'s own stack"
    for side in profile.authenticated if file.own_stacks else ():
        if hindrance := _hinders_issuing(file, side):
            for key in sorted(asked & CHAIN_SETTINGS):
                yield f"the rig can't set {key}: {hindrance}"
        choosable = file.target(other(side)).can_be_given("ca")
        if profile.issuer(side) == "untrusted" and not (
            choosable or file.target(side).can_be_given("cert")
        ):
            yield f"the rig can't give the {side} a certificate that the {other(side)} distrusts"
    for side in profile.authenticated:
        if hindrance := _hinders_flaw(profile, file, side):
            yield f"the rig can't test the {side}'s certificate so: {hindrance}"


def _hinders_issuing(file: BenchFile, side: Side) -> str | None:
    if not file.target(side).can_be_given("cert"):
        return f"the {side}'s own stack takes no {{cert}}"
    if (folder := file.certificate_folder) and not can_issue(folder):
        return f"{folder.name} holds no test authority's key; write a new set with `aerorig certs`"
    return None


def _hinders_flaw(profile: Profile, file: BenchFile, side: Side) -> str | None:
    flaw, checker = profile.flaw(side), other(side)
    revoking = profile.check_revocation or flaw.startswith("revoked")
    # A stack that is set up from the folder has its revocation lists and its names from there.
    set_up = bool(file.certificates) and not profile.own_files(side)[0]
    if flaw == "missing":
        return "its own stack can't be made to send none" if side in file.black_boxes else None
    if (revoking or profile.revocation_list) and not (
        set_up or file.target(checker).can_be_given("crl")
    ):
        return (
            f"the {checker}'s command takes no revocation list; add {{crl}}, or else put "
            '"revocation" among what the bench lacks'
        )
    if (flaw, checker) == ("wrong-name", "server") and not (
        set_up or file.server.can_be_given("name")
    ):
        return (
            "the server's command isn't told which name to expect; add {name}, or else put "
            '"client-names" among what the bench lacks'
        )
    if flaw != "none" or (revoking and not profile.revocation_list):
        return _hinders_issuing(file, side)
    return None


def _certificates_asked_for(profile: Profile) -> Iterator[tuple[Side, str]]:
    if "cert" in profile.model_fields_set:
        yield "server", profile.cert
    if profile.client_cert:
        yield "client", profile.client_cert
