"""Finds what one handshake shows each side to do against a policy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from aerorig.analysis.policy.certificates import certificate_faults, has_classical_link
from aerorig.analysis.policy.policy import Policy, Rule
from aerorig.analysis.policy.registry import Listed
from aerorig.core.ids import SIDES, Side
from aerorig.wire.names import Extension
from aerorig.wire.readings import Offer, Terms
from aerorig.wire.suites import RENEGOTIATION_SIGNAL, is_of_dtls_13, suite_name

_DTLS_13 = 0xFEFC
_ECDSA_SHA1 = 0x0203
"""What a DTLS 1.2 client that names no signatures gets: RFC 5246, section 7.4.1.4.1."""


@dataclass(frozen=True)
class Breach:
    rule: Rule
    side: Side
    what: str
    """It follows the side's name, as in "offered DTLS 1.0"."""
    names: tuple[str, ...] = ()
    """These follow that."""


def in_words(found: Iterable[Breach]) -> str:
    """Join the names of those that begin alike."""
    deeds: dict[str, list[str]] = {}
    for each in found:
        deeds.setdefault(f"the {each.side} {each.what}", []).extend(each.names)
    return "; ".join(
        f"{deed} {', '.join(dict.fromkeys(names))}".rstrip() for deed, names in deeds.items()
    )


def breaches(policy: Policy, terms: Terms) -> list[Breach]:
    """Those of `cookies` and `freshness` take more than a handshake's terms, so aren't here."""
    found = [each for offer in terms.offers for each in _of_offer(policy, offer)]
    found += (*_of_choices(policy, terms), *_of_dtls_12_server(policy, terms))
    found += (*_of_key_exchange(policy, terms), *_of_authentication(policy, terms))
    for side in SIDES:
        faults = certificate_faults(policy, terms, side)
        found += (Breach("certificates", side, f"presented {fault}") for fault in faults)
    return list(dict.fromkeys(found))


def _unless_allowed(
    policy: Policy, kind: Listed, side: Side, verb: str, codes: Iterable[int | None] | None
) -> Iterator[Breach]:
    if forbidden := policy.forbidden(kind, (each for each in codes or () if each is not None)):
        yield Breach(kind, side, verb, policy.names(kind, forbidden))


def _of_offer(policy: Policy, offer: Offer) -> Iterator[Breach]:
    yield from _unless_allowed(policy, "versions", "client", "offered", offer.versions)
    yield from _unless_allowed(policy, "suites", "client", "offered", offer.suites)
    yield from _unless_allowed(policy, "groups", "client", "offered", offer.groups)
    yield from _unless_allowed(policy, "groups", "client", "sent a key share of", offer.shares)
    yield from _unless_allowed(policy, "signatures", "client", "offered", offer.signatures)
    if set(offer.versions) == {_DTLS_13}:
        return
    suites = [name for name in map(suite_name, offer.suites) if not is_of_dtls_13(name)]
    if offer.groups is None and any("_ECDH" in name for name in suites):
        yield Breach("groups", "client", "named no groups, which leaves any curve to the server")
    signed = any("_PSK_WITH" not in name and "_anon_" not in name for name in suites)
    if offer.signatures is None and signed and policy.forbidden("signatures", [_ECDSA_SHA1]):
        yield Breach("signatures", "client", "named no signature schemes, which asks for SHA-1")
    for extension in _required_extensions(policy):
        if not _offers(offer, extension):
            yield Breach("dtls12", "client", f"did not offer {extension.name.lower()}")
    if policy.file.dtls12.no_compression and any(offer.compression):
        yield Breach("dtls12", "client", "offered compression")


def _of_choices(policy: Policy, terms: Terms) -> Iterator[Breach]:
    if (hello := terms.hello) is None:
        return
    yield from _unless_allowed(policy, "versions", "server", "accepted", [hello.version])
    yield from _unless_allowed(policy, "suites", "server", "accepted", [hello.suite_code])
    yield from _unless_allowed(
        policy, "groups", "server", "accepted", [terms.group, hello.group_asked_for]
    )
    if terms.prime_bits and terms.group is None:
        yield Breach(
            "groups", "server", f"used a prime of {terms.prime_bits} bits that has no name"
        )
    asked = terms.requested_signatures
    yield from _unless_allowed(policy, "signatures", "server", "asked the client for", asked)
    for side, scheme in terms.signature_scheme.items():
        yield from _unless_allowed(policy, "signatures", side, "signed with", [scheme])


def _of_dtls_12_server(policy: Policy, terms: Terms) -> Iterator[Breach]:
    """A server can answer only an extension that was offered."""
    if not (terms.hello and terms.offers) or terms.dtls == "1.3":
        return
    offer = terms.offers[-1]
    for extension in _required_extensions(policy):
        if _offers(offer, extension) and extension not in terms.hello.extensions:
            yield Breach("dtls12", "server", f"did not take up {extension.name.lower()}")
    if policy.file.dtls12.no_compression and terms.hello.compression:
        yield Breach("dtls12", "server", "accepted compression")


def _offers(offer: Offer, extension: Extension) -> bool:
    by_signal = extension == Extension.RENEGOTIATION_INFO and RENEGOTIATION_SIGNAL in offer.signals
    return by_signal or extension in offer.extensions


def _required_extensions(policy: Policy) -> Iterator[Extension]:
    if policy.file.dtls12.extended_master_secret:
        yield Extension.EXTENDED_MASTER_SECRET
    if policy.file.dtls12.renegotiation_info:
        yield Extension.RENEGOTIATION_INFO


def _of_key_exchange(policy: Policy, terms: Terms) -> Iterator[Breach]:
    wanted, rule = policy.file.post_quantum.key_exchange, _unless_post_quantum
    for offer in terms.offers:
        groups = offer.groups or []
        if wanted == "required":
            yield from rule(policy, "groups", "client", "offered", groups)
        elif wanted == "preferred" and any(policy.is_post_quantum("groups", g) for g in groups):
            yield from rule(policy, "groups", "client", "gave first place to", groups[:1])
    if wanted == "required" and (hello := terms.hello):
        yield from rule(
            policy, "groups", "server", "accepted", [terms.group, hello.group_asked_for]
        )
        is_full_12 = terms.dtls != "1.3" and terms.shortcuts.identity is None
        if is_full_12 and "ECDHE_" not in hello.cipher_suite:
            yield Breach("post_quantum", "server", "accepted the classical", (hello.cipher_suite,))


def _of_authentication(policy: Policy, terms: Terms) -> Iterator[Breach]:
    if policy.file.post_quantum.certificates != "required":
        return
    rule = _unless_post_quantum
    for offer in terms.offers:
        yield from rule(policy, "signatures", "client", "offered", offer.signatures)
    yield from rule(policy, "signatures", "server", "asked for", terms.requested_signatures)
    for side in SIDES:
        yield from rule(policy, "signatures", side, "signed with", [terms.signature_scheme[side]])
        if has_classical_link(terms.certificates[side]):
            what = "presented a certificate that has a classical signature"
            yield Breach("post_quantum_certificates", side, what)


def _unless_post_quantum(
    policy: Policy, kind: Listed, side: Side, verb: str, codes: Iterable[int | None] | None
) -> Iterator[Breach]:
    rule: Rule = "post_quantum" if kind == "groups" else "post_quantum_certificates"
    if classical := [c for c in codes or () if c and not policy.is_post_quantum(kind, c)]:
        yield Breach(rule, side, f"{verb} the classical", policy.names(kind, classical))
