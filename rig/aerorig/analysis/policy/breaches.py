"""Finds what one handshake shows each side to do against a policy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from aerorig.analysis.policy.certificates import certificate_faults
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

    def __str__(self) -> str:
        return f"the {self.side} {self.what}"


def breaches(policy: Policy, terms: Terms) -> list[Breach]:
    """Those of `cookies` and `freshness` take more than a handshake's terms, so aren't here."""
    found = [each for offer in terms.offers for each in _of_offer(policy, offer)]
    found += (*_of_choices(policy, terms), *_of_dtls_12_server(policy, terms))
    found += _of_post_quantum(policy, terms)
    for side in SIDES:
        faults = certificate_faults(policy, terms, side)
        found += (Breach("certificates", side, f"presented {fault}") for fault in faults)
    return list(dict.fromkeys(found))


def _unless_allowed(
    policy: Policy, kind: Listed, side: Side, verb: str, codes: Iterable[int | None] | None
) -> Iterator[Breach]:
    if forbidden := policy.forbidden(kind, (each for each in codes or () if each is not None)):
        yield Breach(kind, side, f"{verb} {policy.named(kind, forbidden)}")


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
    yield from _unless_allowed(policy, "groups", "server", "accepted", [terms.group])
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


def _of_post_quantum(policy: Policy, terms: Terms) -> Iterator[Breach]:
    rules = policy.file.post_quantum

    def classical(kind: Listed, codes: Iterable[int | None] | None) -> str:
        known = (each for each in codes or () if each is not None)
        return policy.named(kind, (c for c in known if not policy.is_post_quantum(kind, c)))

    said: list[tuple[Side, str, str]] = []
    for offer in terms.offers:
        groups = offer.groups or []
        has_one = any(policy.is_post_quantum("groups", each) for each in groups)
        if rules.key_exchange == "required":
            said.append(("client", "offered the classical", classical("groups", groups)))
        elif rules.key_exchange == "preferred" and has_one:
            verb = "ranked above its post-quantum groups the classical"
            said.append(("client", verb, classical("groups", groups[:1])))
        if rules.certificates == "required":
            said.append(
                ("client", "offered the classical", classical("signatures", offer.signatures))
            )
    if rules.key_exchange == "required":
        said.append(("server", "accepted the classical", classical("groups", [terms.group])))
        is_resumed = terms.shortcuts.identity is not None
        if terms.cipher_suite and terms.dtls != "1.3" and "DHE_" not in terms.cipher_suite:
            said.append(
                ("server", "accepted the classical", "" if is_resumed else terms.cipher_suite)
            )
    if rules.certificates == "required":
        asked = classical("signatures", terms.requested_signatures)
        said.append(("server", "asked the client for the classical", asked))
        for side, scheme in terms.signature_scheme.items():
            said.append((side, "signed with the classical", classical("signatures", [scheme])))
    yield from (
        Breach("post_quantum", side, f"{verb} {names}") for side, verb, names in said if names
    )
