"""Finds what a server does for a client whose address it has not verified."""

from aerorig.analysis.policy.cookies import Unverified, cookie_breaches
from aerorig.protocols.dtls.scripted.departures import SECOND_HELLO, Change, Deaf, Departure, Move
from aerorig.protocols.dtls.scripted.groups import P256, X25519
from aerorig.protocols.dtls.scripted.script import DTLS_13, Terms
from aerorig.scenarios.probes.probing import SOUND, NotApplicableError, Probing, datagrams_of
from aerorig.wire.session import Datagram


def amplification(probing: Probing) -> None:
    """Send one short hello, as from a forged address, and count all that comes, resends too."""
    wire = probing.control.wire
    assert wire.hello
    short = Terms(
        suites=(wire.hello.suite_code,), signatures=(wire.signature_scheme["server"] or 0,)
    )
    offers = [short]
    if probing.version == DTLS_13:  # A large key share would hide a large answer.
        offers += (
            Terms(groups=(each,), suites=short.suites, signatures=short.signatures)
            for each in (X25519, P256)
        )
    for terms in offers:
        trial = probing.ask(terms, Deaf(), patience="full")
        sent = _after_one_hello(datagrams_of(trial))
        if terms is short and not sent.server_bytes:
            probing.doubts.append("it didn't answer a hello with only its own suite and signature")
        if found := list(cookie_breaches(probing.policy, sent, wire)):
            probing.found += found
            return


def verification(probing: Probing) -> None:
    path = "cookie/value" if probing.version == DTLS_13 else "cookie"
    for edit, what in (
        ("flipped at -1", "changed at its end"),
        ("flipped", "changed in its middle"),
        ("zeros", "all zeros"),
        ("halved", "cut in half"),
    ):
        if _takes(probing, Change(SECOND_HELLO, path, edit)):
            probing.accuse("cookies", "accepted a cookie that was", what)


def address_binding(probing: Probing) -> None:
    """The RFCs bind a cookie to the IP address, so a server may take it from another port."""
    if _takes(probing, Move(SECOND_HELLO)):
        if probing.can_change_host:
            probing.accuse("cookies", "accepted a cookie from another address than it was sent to")
        else:
            probing.doubts.append(
                "it took a cookie from another port, and the rig has no other address"
            )


def hello_binding(probing: Probing) -> None:
    if not probing.policy.file.cookies.bound_to_hello:
        raise NotApplicableError("the policy doesn't ask for cookies that are bound to the hello")
    if _takes(probing, Change(SECOND_HELLO, "random", "flipped")):
        probing.accuse("cookies", "accepted a cookie in a hello with another random")


def _after_one_hello(datagrams: list[Datagram]) -> Unverified:
    """At its end a trial sends a datagram again, to see that the stack hasn't hung."""
    hello, answers = set[bytes](), 0
    for each in datagrams:
        if each.sender == "server":
            answers += len(each.payload)
        elif each.payload in hello:
            break
        else:
            hello.add(each.payload)
    return Unverified(sum(map(len, hello)), answers)


def _takes(probing: Probing, departure: Departure) -> bool:
    if not probing.control.wire.shortcuts.cookie:
        raise NotApplicableError("the server demands no cookie")
    result = probing.ask(SOUND, departure).result
    probing.doubts += result.not_shown
    return "ServerHello" in result.heard
