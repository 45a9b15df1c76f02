"""One session's way between two nodes. It numbers and logs datagrams, and gives them headers."""

import ipaddress
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from aerorig.core.errors import UsageError
from aerorig.core.ids import Side, other
from aerorig.core.seeds import derive_seed
from aerorig.events import (
    DatagramDelivered,
    DatagramLost,
    DatagramReleased,
    DatagramSent,
    SessionRouted,
    flow_address,
)
from aerorig.events.records import SessionRecord
from aerorig.links.headers import DTLS_PORT, HEADER_BYTES, HeaderForm, Route
from aerorig.network.datalink import DataLink, Packet

_DOCUMENTATION_PREFIX = ipaddress.IPv6Address("2001:db8::")
_CLIENT_PORT = 49152


def addresses(seed: int) -> dict[Side, tuple[str, int]]:
    """Give each session an aircraft address of its own, so that Wireshark keeps them apart."""
    aircraft = _DOCUMENTATION_PREFIX + (0xA << 64) + derive_seed(seed, "address") % 2**32
    return {
        "client": (str(aircraft), _CLIENT_PORT),
        "server": (str(_DOCUMENTATION_PREFIX + 1), DTLS_PORT),
    }


@dataclass(frozen=True)
class Handling:
    """What the rig does to a datagram on purpose, above the link layer."""

    drop: bool = False
    hold: bool = False
    altered: bytes | None = None
    copy_of: int | None = None


UNTOUCHED = Handling()


class Path:
    def __init__(self, record: SessionRecord, link: DataLink) -> None:
        self.record = record
        self.receivers: dict[Side, Callable[[bytes], None]] = {}
        """Who is given each side's datagrams."""
        self.on_arrival: Callable[[Side, int, bytes | None], None] = self._hand_to_receiver
        """Is given each datagram's sender, its number, and its payload unless that was lost."""
        self.datagrams_in_transit = 0
        self.flows: dict[Side, int] = {"client": 0, "server": 0}
        """The client's address, by its number, and the one that the server has for it."""
        self._astray: set[int] = set()
        self._datagrams = 0
        self._routes: dict[tuple[Side, int], Route] = {}
        self._held: dict[int, tuple[DatagramSent, HeaderForm]] = {}
        self.move_to(link)

    def move_to(self, link: DataLink) -> None:
        """Send what follows on this link. What is on its way stays on the old one."""
        if link.added.nodes != self.record.opened.nodes:
            raise UsageError("a session can move only to a link that joins the same two nodes")
        self.link = link
        self._packets_of_flow: Counter[Route] = Counter()  # Each link compresses headers afresh.
        self.record.add(SessionRouted(link_id=link.added.link_id))

    def send(
        self,
        sender: Side,
        payload: bytes,
        handling: Handling = UNTOUCHED,
        *,
        flow: int | None = None,
        at_s: float | None = None,
    ) -> int:
        """Take a datagram, which was sent now or at `at_s`, and give its number."""
        self._datagrams += 1
        if flow is None:
            flow = self.flows[sender]
            if flow != self.flows["client"]:
                self._astray.add(self._datagrams)
        route = self._route(sender, flow)
        form = self.link.settings.header_form(self._packets_of_flow[route])
        self._packets_of_flow[route] += not handling.drop
        sent = DatagramSent(
            datagram=self._datagrams,
            sender=sender,
            payload=payload,
            header_bytes=0 if handling.drop else self._header_bytes(form),
            dropped=handling.drop,
            flow=flow,
            altered=handling.altered,
            held=handling.hold,
            copy_of=handling.copy_of,
            at_s=at_s,
        )
        self.record.add(sent)
        if handling.hold:
            self._held[sent.datagram] = sent, form
        elif not handling.drop:
            self._launch(sent, form, sent.happened_s)
        return sent.datagram

    def release(self, number: int) -> None:
        """Put a datagram that was held on the link."""
        self.record.add(released := DatagramReleased(datagram=number))
        self._launch(*self._held.pop(number), released.time_s)

    def _route(self, sender: Side, flow: int) -> Route:
        if (sender, flow) not in self._routes:
            ends, sides = self.record.opened.addresses, (sender, other(sender))
            self._routes[sender, flow] = Route(*(flow_address(ends, side, flow) for side in sides))
        return self._routes[sender, flow]

    def _header_bytes(self, form: HeaderForm) -> int:
        return HEADER_BYTES[form]

    def _octets(self, sent: DatagramSent, form: HeaderForm) -> bytes:
        return self._route(sent.sender, sent.flow).packet(sent.on_link, form, sent.datagram)

    def _launch(self, sent: DatagramSent, form: HeaderForm, at_s: float) -> None:
        octets, header_bytes = self._octets(sent, form), sent.header_bytes
        self.datagrams_in_transit += 1
        self.link.send(Packet(sent.sender, sent.datagram, octets, header_bytes, self._ended, at_s))

    def _ended(self, packet: Packet, octets: bytes | None) -> None:
        self.datagrams_in_transit -= 1
        if packet.number in self._astray:  # Nobody is at that address any more.
            octets = None
        if octets is None:
            self.record.add(DatagramLost(datagram=packet.number))
        else:
            intact = octets == packet.octets
            self.record.add(DatagramDelivered(datagram=packet.number, intact=intact))
        self._hand_on(packet, octets)

    def _hand_on(self, packet: Packet, octets: bytes | None) -> None:
        self.on_arrival(packet.sender, packet.number, octets and octets[packet.header_bytes :])

    def _hand_to_receiver(self, sender: Side, _: int, payload: bytes | None) -> None:
        if payload is not None:
            self.receivers[other(sender)](payload)


class IpPath(Path):
    """Its datagrams are whole IP packets, which the link carries as they are."""

    on_end: Callable[[Packet, bytes | None], None]
    """Is given each packet, and what came out of the link unless it was lost."""

    def _header_bytes(self, form: HeaderForm) -> int:
        return 0

    def _octets(self, sent: DatagramSent, form: HeaderForm) -> bytes:
        return sent.on_link

    def _hand_on(self, packet: Packet, octets: bytes | None) -> None:
        self.on_end(packet, octets)
