"""Finds what a client accepts beyond what its hello offers, by choosing that for it."""

from collections.abc import Iterable

from aerorig.analysis.policy.registry import Listed
from aerorig.protocols.dtls.scripted.groups import GROUPS, LAST_CURVE
from aerorig.protocols.dtls.scripted.script import DTLS_10, DTLS_12, DTLS_13, Terms
from aerorig.scenarios.probes.probing import NotApplicableError, Probing
from aerorig.wire.suites import SUITE_CODES, is_of_dtls_13, suite_name, suite_of

_GOING_ON = {"ClientKeyExchange", "ChangeCipherSpec", "Finished"}


def versions(probing: Probing) -> None:
    """A hello before DTLS 1.3 names only its highest version."""
    offer = probing.control.wire.offers[0]
    for version in probing.policy.forbidden("versions"):
        terms = Terms(versions=(version,))
        if version == DTLS_10:
            old = [each for each in _playable(probing) if suite_name(each).endswith("_SHA")]
            has_one = not set(old).isdisjoint(offer.suites)
            if has_one and "_ECDSA_" not in suite_name(old[0]):
                probing.doubts.append("the scripted peer has DTLS 1.0 only with an ECDSA key")
            terms = Terms(versions=(version,), suites=tuple(old))
        _choose(probing, "versions", version, terms)


def suites(probing: Probing) -> None:
    of_13 = (code for name, code in SUITE_CODES.items() if is_of_dtls_13(name) and suite_of(name))
    for suite in _unoffered(
        probing, "suites", of_13 if probing.version == DTLS_13 else _playable(probing)
    ):
        _choose(probing, "suites", suite, Terms(suites=(suite,)))


def groups(probing: Probing) -> None:
    usable = (each for each in GROUPS if probing.version == DTLS_13 or each <= LAST_CURVE)
    for group in _unoffered(probing, "groups", usable):
        _choose(probing, "groups", group, Terms(groups=(group,)))


def signatures(probing: Probing) -> None:
    for scheme in _unoffered(
        probing, "signatures", probing.control.peer.state.setup.signer.schemes
    ):
        _choose(probing, "signatures", scheme, Terms(signatures=(scheme,)))


def dtls_12(probing: Probing) -> None:
    """The control's hello shows it all."""
    if all(DTLS_12 not in offer.versions for offer in probing.control.wire.offers):
        raise NotApplicableError("the client doesn't offer DTLS 1.2")


def _choose(probing: Probing, kind: Listed, code: int, terms: Terms) -> None:
    if _GOING_ON.intersection(probing.ask(terms).result.heard):
        probing.accuse(kind, "accepted", *probing.policy.names(kind, [code]))


def _unoffered(probing: Probing, kind: Listed, among: Iterable[int]) -> list[int]:
    offered = getattr(probing.control.wire.offers[0], kind) or ()
    return [each for each in probing.policy.forbidden(kind, among) if each not in offered]


def _playable(probing: Probing) -> list[int]:
    """Give the suites of DTLS 1.2 that the peer can open with its key, or with none, AES first."""
    key = "RSA" if probing.control.peer.state.setup.signer.is_rsa else "ECDSA"
    starts = (f"TLS_ECDHE_{key}_WITH_", "TLS_ECDH_anon_WITH_")
    names = (name for start in starts for name in sorted(SUITE_CODES) if name.startswith(start))
    return [SUITE_CODES[name] for name in sorted(names, key=lambda name: "_AES_" not in name)]
