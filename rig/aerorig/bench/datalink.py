"""A link at work in one run: it carries datagrams between the client and the server."""

import ipaddress
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from aerorig.bench.link_settings import Link
from aerorig.evidence.events import (
    SIDES,
    DatagramDelivered,
    DatagramLost,
    DatagramReleased,
    DatagramSent,
    Side,
    other,
)
from aerorig.evidence.log import RunRecord
from aerorig.links.headers import DTLS_PORT, HEADER_BYTES, HeaderForm, Route
from aerorig.links.loss import Loss
from aerorig.links.station import AIRCRAFT, GROUND
from aerorig.schedule.scheduler import Scheduler
from aerorig.seeds import derive_seed

STATION_OF: dict[Side, str] = {"client": AIRCRAFT, "server": GROUND}

_DOCUMENTATION_PREFIX = ipaddress.IPv6Address("2001:db8::")
_CLIENT_PORT = 49152


def addresses(seed: int) -> dict[Side, tuple[str, int]]:
    """Give each run an aircraft address of its own, so that Wireshark keeps sessions apart."""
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


@dataclass(frozen=True)
class Packet:
    """A datagram on the link, behind its headers."""

    sender: Side
    number: int
    octets: bytes
    header_bytes: int


class DataLink(ABC):
    """Numbers and logs datagrams, gives them headers, and delays and loses them beyond the link."""

    def __init__(self, link: Link, scheduler: Scheduler, record: RunRecord, seed: int) -> None:
        self.settings = link
        self.receivers: dict[Side, Callable[[bytes], None]] = {}
        """Who is given each side's datagrams."""
        self.on_arrival: Callable[[Side, int, bytes | None], None] = self._hand_to_receiver
        """Is given each datagram's sender, its number, and its payload unless that was lost."""
        self.datagrams_in_transit = 0
        self._scheduler = scheduler
        self._record = record
        self._datagrams = 0
        self._held: dict[int, tuple[DatagramSent, HeaderForm]] = {}
        self._packets_of_flow: Counter[Route] = Counter()
        self._processing = Random(derive_seed(seed, "processing"))
        self._processed_s = dict.fromkeys(SIDES, 0.0)
        self._loss = {
            side: Loss(link.loss, link.loss_run, Random(derive_seed(seed, "loss", side)))
            for side in SIDES
        }

    @property
    @abstractmethod
    def failure(self) -> str | None:
        """Why a station gave the link up, if one has."""

    @property
    def idle(self) -> bool:
        """Whether all that was sent has arrived, and has been acknowledged."""
        return self.datagrams_in_transit == 0

    @abstractmethod
    def connect(self) -> str | None:
        """Set the link up, and give the reason if that fails."""

    def confirm(self) -> None:  # noqa: B027
        """Raise any fault of the bench that is still on its way. Only radios have such."""

    def fade(self, fault: int, for_s: float, depth_db: float | None) -> None:
        """Weaken every signal from now on, or without a depth cut it off."""
        raise NotImplementedError("only a radio link has a channel")

    def send(
        self, sender: Side, payload: bytes, handling: Handling = UNTOUCHED, *, flow: int = 0
    ) -> int:
        """Take a datagram, and give its number."""
        self._datagrams += 1
        route = self._route(sender, flow)
        form = self.settings.header_form(self._packets_of_flow[route])
        self._packets_of_flow[route] += not handling.drop
        sent = DatagramSent(
            datagram=self._datagrams,
            sender=sender,
            payload=payload,
            header_bytes=0 if handling.drop else HEADER_BYTES[form],
            dropped=handling.drop,
            flow=flow,
            altered=handling.altered,
            held=handling.hold,
            copy_of=handling.copy_of,
        )
        self._record.add(sent)
        if handling.hold:
            self._held[sent.datagram] = sent, form
        elif not handling.drop:
            self._launch(sent, form)
        return sent.datagram

    def release(self, number: int) -> None:
        """Put a datagram that was held on the link."""
        self._record.add(DatagramReleased(datagram=number))
        self._launch(*self._held.pop(number))

    def _route(self, sender: Side, flow: int) -> Route:
        return Route(*(self._record.start.address(side, flow) for side in (sender, other(sender))))

    def _launch(self, sent: DatagramSent, form: HeaderForm) -> None:
        octets = self._route(sent.sender, sent.flow).packet(sent.on_link, form, sent.datagram)
        packet = Packet(sent.sender, sent.datagram, octets, sent.header_bytes)
        self.datagrams_in_transit += 1
        network_s = self.settings.ground_delay_s if sent.sender == "server" else 0.0
        if network_s:
            self._scheduler.call_at(self._scheduler.now_s + network_s, partial(self._carry, packet))
        else:
            self._carry(packet)

    @abstractmethod
    def _carry(self, packet: Packet) -> None:
        """Take a packet to the other station, and call `_arrived` there, or else `_lose`."""

    def _arrived(self, packet: Packet, octets: bytes, *, fragments: int = 1) -> None:
        """Take the octets that came out of the link. Processing keeps packets in their order."""
        receiver, link = other(packet.sender), self.settings
        deliver = partial(self._deliver, packet, octets, fragments)
        longest_s = 2 * link.processing_s(STATION_OF[receiver])
        network_s = link.ground_delay_s if receiver == "server" else 0.0
        if not (longest_s or network_s):
            deliver()
            return
        due_s = self._scheduler.now_s + network_s + self._processing.uniform(0, longest_s)
        self._processed_s[receiver] = max(self._processed_s[receiver], due_s)
        self._scheduler.call_at(self._processed_s[receiver], deliver)

    def _deliver(self, packet: Packet, octets: bytes, fragments: int) -> None:
        if sum(self._loss[packet.sender].next_is_lost() for _ in range(fragments)):
            self._lose(packet)
            return
        self.datagrams_in_transit -= 1
        self._record.add(DatagramDelivered(datagram=packet.number, intact=octets == packet.octets))
        self.on_arrival(packet.sender, packet.number, octets[packet.header_bytes :])

    def _lose(self, packet: Packet) -> None:
        self.datagrams_in_transit -= 1
        self._record.add(DatagramLost(datagram=packet.number))
        self.on_arrival(packet.sender, packet.number, None)

    def _hand_to_receiver(self, sender: Side, _: int, payload: bytes | None) -> None:
        if payload is not None:
            self.receivers[other(sender)](payload)
