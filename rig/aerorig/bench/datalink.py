"""A link at work in one run: it carries datagrams between the client and the server."""

import ipaddress
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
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
from aerorig.links.headers import DTLS_PORT, HEADER_BYTES, Route
from aerorig.links.loss import Loss
from aerorig.links.station import AIRCRAFT, GROUND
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


class DataLink(ABC):
    """Numbers and logs datagrams, gives them their headers, and loses those that it should."""

    def __init__(self, link: Link, record: RunRecord, seed: int) -> None:
        self.settings = link
        self.receivers: dict[Side, Callable[[bytes], None]] = {}
        """Who is given each side's datagrams."""
        self.on_arrival: Callable[[Side, int, bytes | None], None] = self._hand_to_receiver
        """Is given each datagram's sender, its number, and its payload unless that was lost."""
        self.datagrams_in_transit = 0
        self._record = record
        self._datagrams = 0
        self._held: dict[int, DatagramSent] = {}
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
        sent = DatagramSent(
            datagram=self._datagrams,
            sender=sender,
            payload=payload,
            header_bytes=0 if handling.drop else HEADER_BYTES[self.settings.headers],
            dropped=handling.drop,
            flow=flow,
            altered=handling.altered,
            held=handling.hold,
            copy_of=handling.copy_of,
        )
        self._record.add(sent)
        if handling.hold:
            self._held[sent.datagram] = sent
        elif not handling.drop:
            self._launch(sent)
        return sent.datagram

    def release(self, number: int) -> None:
        """Put a datagram that was held on the link."""
        self._record.add(DatagramReleased(datagram=number))
        self._launch(self._held.pop(number))

    def _launch(self, sent: DatagramSent) -> None:
        sender = sent.sender
        ends = (self._record.start.address(side, sent.flow) for side in (sender, other(sender)))
        packet = Route(*ends).packet(sent.on_link, self.settings.headers, sent.datagram)
        self.datagrams_in_transit += 1
        self._carry(sender, sent.datagram, packet)

    @abstractmethod
    def _carry(self, sender: Side, number: int, packet: bytes) -> None:
        """Take a packet to the other side, and call `_arrived` there."""

    def _arrived(
        self, sender: Side, number: int, packet: bytes, *, intact: bool = True, fragments: int = 1
    ) -> None:
        self.datagrams_in_transit -= 1
        if sum(self._loss[sender].next_is_lost() for _ in range(fragments)):
            self._record.add(DatagramLost(datagram=number))
            self.on_arrival(sender, number, None)
            return
        self._record.add(DatagramDelivered(datagram=number, intact=intact))
        self.on_arrival(sender, number, packet[HEADER_BYTES[self.settings.headers] :])

    def _hand_to_receiver(self, sender: Side, _: int, payload: bytes | None) -> None:
        if payload is not None:
            self.receivers[other(sender)](payload)
