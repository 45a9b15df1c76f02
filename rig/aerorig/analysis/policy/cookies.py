"""Measures what a server sends to an address that has not yet shown that it can hear."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from aerorig.analysis.policy.breaches import Breach
from aerorig.analysis.policy.policy import Policy
from aerorig.wire.session import Datagram, Wire


@dataclass(frozen=True)
class Unverified:
    """The UDP payload each way, until the client returned a cookie or answered the server."""

    client_bytes: int
    server_bytes: int

    @property
    def amplification(self) -> float:
        return self.server_bytes / max(self.client_bytes, 1)


def unverified(datagrams: Sequence[Datagram], wire: Wire) -> Unverified:
    sizes = {"client": 0, "server": 0}
    hellos = [each for each in wire.messages if each.name == "ClientHello" and not each.handshake]
    # A second hello without a cookie could be sent blind, and so proves nothing.
    with_cookie = hellos[1].datagram if wire.shortcuts.cookie and len(hellos) > 1 else None
    for index, (datagram, reading) in enumerate(zip(datagrams, wire.datagrams, strict=True)):
        answers = datagram.sender == "client" and "ClientHello" not in reading.message_names
        if index == with_cookie or (answers and sizes["server"]):
            break
        sizes[datagram.sender] += len(datagram.payload)
    return Unverified(sizes["client"], sizes["server"])


def cookie_breaches(policy: Policy, sent: Unverified, wire: Wire) -> Iterator[Breach]:
    """A server that resumes a session has heard from its client before: RFC 9147, section 5.1."""
    rules, has_cookie = policy.file.cookies, wire.shortcuts.cookie
    if wire.hello is None or (wire.shortcuts.identity is not None and not rules.always):
        return
    if sent.amplification > rules.most_amplification:
        lead = "answered" if has_cookie else "demanded no cookie, and answered"
        yield Breach(
            "cookies",
            "server",
            f"{lead} {sent.client_bytes:,} bytes from an unverified address with "
            f"{sent.server_bytes:,}: an amplification of {sent.amplification:.1f}",
        )
    elif rules.always and not has_cookie:
        yield Breach("cookies", "server", "demanded no cookie")
