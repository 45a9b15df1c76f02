"""Finds what a server accepts, by offering it only what the policy forbids.

Whatever it takes is struck off, and the rest offered again. Both versions are tried, whichever
the bench lists, since a server may speak one that nobody meant it to.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from aerorig.analysis.policy.registry import Listed
from aerorig.protocols.dtls.scripted.departures import Change, ChooseUnoffered
from aerorig.protocols.dtls.scripted.groups import FFDHE2048, LAST_CURVE, P256, P384, P521, X25519
from aerorig.protocols.dtls.scripted.script import DTLS_10, DTLS_12, DTLS_13, Terms
from aerorig.scenarios.probes.probing import NotApplicableError, Probing
from aerorig.wire.readings import Wire
from aerorig.wire.suites import SUITE_CODES, is_of_dtls_13, suite_name

_MOST_AT_ONCE = {"suites": 100, "groups": 40, "signatures": 20}
"""A server may refuse or cut a long list: wolfSSL can hold 150 suites, and as few as 22 schemes."""
_USUAL_CURVES = (P256, P384, P521, X25519)
_VERSIONS = (DTLS_12, DTLS_13)

_CHOSEN: dict[Listed, Callable[[Wire], int | None]] = {
    "suites": lambda wire: wire.hello.suite_code if wire.hello else None,
    "groups": lambda wire: wire.group or (wire.hello.group_asked_for if wire.hello else None),
    "signatures": lambda wire: wire.signature_scheme["server"],
}


def versions(probing: Probing) -> None:
    """A forbidden version is offered with every suite that it could use."""
    for version in probing.policy.forbidden("versions"):
        for suites in _lists(_suites_of(version, SUITE_CODES.values())):
            if probing.ask(replace(_terms(probing, version), suites=suites)).wire.hello:
                break


def suites(probing: Probing) -> None:
    for version in _VERSIONS:
        forbidden = _suites_of(version, probing.policy.forbidden("suites"))
        terms = _terms(probing, version)
        if version == DTLS_12:
            terms = replace(terms, groups=(*terms.groups, FFDHE2048))
        _eliminate(probing, "suites", terms, forbidden)


def groups(probing: Probing) -> None:
    forbidden = probing.policy.forbidden("groups")
    for version in _VERSIONS:
        # Without a key share, a DTLS 1.3 server has to name the group that it wants.
        _eliminate(probing, "groups", replace(_terms(probing, version), shares=()), forbidden)
    # In DTLS 1.2 a finite field needs no place in the client's list.
    allowed = sorted(probing.policy.allowed["suites"])
    for listed in _lists(each for each in allowed if suite_name(each).startswith("TLS_DHE_")):
        probing.ask(replace(_terms(probing, DTLS_12), suites=listed))


def signatures(probing: Probing) -> None:
    policy = probing.policy
    for version in _VERSIONS:
        _eliminate(probing, "signatures", _terms(probing, version), policy.forbidden("signatures"))
    # A DTLS 1.2 client that names no scheme asks for SHA-1: RFC 5246, section 7.4.1.4.1.
    probing.ask(_terms(probing, DTLS_12), Change("ClientHello", "signature_algorithms", "removed"))
    if probing.control.wire.signature_scheme["client"]:
        trial = probing.ask(Terms(), ChooseUnoffered("signature scheme"))
        used = policy.forbidden("signatures", filter(None, [trial.wire.signature_scheme["client"]]))
        if used and trial.result.data_accepted:
            named = policy.named("signatures", used)
            probing.accuse("signatures", f"accepted a client that signed with {named}")


def dtls_12(probing: Probing) -> None:
    terms = _terms(probing, DTLS_12)
    if not probing.ask(terms).wire.hello:
        if probing.version != DTLS_12:
            raise NotApplicableError("the server doesn't answer in DTLS 1.2")
        probing.doubts.append("it refused a sound hello")
    probing.ask(terms, Change("ClientHello", "compression_methods", "set to 0100"))


def _eliminate(probing: Probing, kind: Listed, terms: Terms, forbidden: Iterable[int]) -> None:
    """Each list is offered alone, and ahead of the sound choices.

    The first keeps a server from choosing what it likes better. The second is the control, and
    also suits a server that looks for its certificate's curve or signature in the list.
    """
    is_own_version = terms.versions == (probing.version,)
    sound = tuple(getattr(probing.control.wire.offers[0], kind)) if is_own_version else ()
    sound = sound or getattr(terms, kind)
    if kind == "signatures":
        sound = tuple(filter(None, [_CHOSEN[kind](probing.control.wire)]))

    def chosen(offered: tuple[int, ...]) -> int | None:
        offer = replace(terms, **{kind: offered})  # type: ignore[arg-type]
        return _CHOSEN[kind](probing.ask(offer).wire)

    for listed in _lists(forbidden, _MOST_AT_ONCE[kind]):
        for after in dict.fromkeys(((), sound)):
            left, taken = listed, None
            while (
                left and (taken := chosen((*left, *(c for c in after if c not in listed)))) in left
            ):
                left = tuple(each for each in left if each != taken)
            if after and is_own_version and taken is None:
                probing.doubts.append(f"it refused a hello that also had its own {kind}")


def _terms(probing: Probing, version: int) -> Terms:
    """Give the bench's terms, widened so that a DTLS 1.2 server finds a curve that it has."""
    if version == DTLS_13:
        return Terms(versions=(version,))
    own = (each for each in probing.control.wire.offers[0].groups or () if each <= LAST_CURVE)
    return Terms(versions=(version,), groups=tuple(dict.fromkeys((*own, *_USUAL_CURVES))))


def _suites_of(version: int, codes: Iterable[int]) -> list[int]:
    """DTLS 1.0 has only the suites whose names end in the MAC of their time."""
    named = ((code, suite_name(code)) for code in codes)
    return [
        code
        for code, name in named
        if is_of_dtls_13(name) == (version == DTLS_13) and not name.endswith("_SCSV")
        if version != DTLS_10 or name.endswith(("_SHA", "_MD5"))
    ]


def _lists(codes: Iterable[int], most: int = _MOST_AT_ONCE["suites"]) -> list[tuple[int, ...]]:
    listed = tuple(codes)
    return [listed[at : at + most] for at in range(0, len(listed), most)]
