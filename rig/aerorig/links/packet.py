"""A link modelled packet by packet, with no frames and no modem. See docs/reference/links.md."""

import math
from dataclasses import dataclass
from random import Random

from pydantic import ConfigDict, Field

from aerorig.core.ids import AIRCRAFT
from aerorig.core.models import Model
from aerorig.links.station import DtlsFlight

FASTEST_RATE = 10**11

_FRAGMENT_HEADERS_OCTETS = 48
"""IPv6's header and its fragment header, which each further fragment repeats."""
_FRAGMENT_HEADER_OCTETS = 8


class PacketLayer(Model):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    rate: int = Field(1_000_000, ge=10, le=FASTEST_RATE)
    """Bit/s from the aircraft. Packets queue for it."""
    rate_to_aircraft: int | None = Field(None, ge=10, le=FASTEST_RATE)
    """Bit/s to the aircraft. Unset, it is `rate`."""
    load: float = Field(0.0, ge=0, lt=1)
    """The share of each rate that other traffic takes, evenly over time."""
    delay_s: float = Field(0.01, ge=0, le=600)
    """The one-way delay."""
    jitter_s: float = Field(0.0, ge=0, le=600)
    """A further delay, uniform from 0 to this. It keeps the packets' order."""
    reorder: float = Field(0.0, ge=0, le=1)
    """The share of packets that are held back, so that later ones overtake them."""
    reorder_s: float = Field(0.1, gt=0, le=600)
    """How long those packets are held back."""
    link_mtu: int = Field(1500, ge=128, le=65_535)
    """The largest packet, in bytes. A larger one goes as IPv6 fragments, each with its headers,
    and is lost if one of them is."""

    def fragments(self, packet_octets: int) -> int:
        if packet_octets <= self.link_mtu:
            return 1
        room = (self.link_mtu - _FRAGMENT_HEADERS_OCTETS) // 8 * 8
        return math.ceil(
            (packet_octets + _FRAGMENT_HEADER_OCTETS - _FRAGMENT_HEADERS_OCTETS) / room
        )

    def sending_s(self, sender: str, packet_octets: int) -> float:
        if (further := self.fragments(packet_octets) - 1) > 0:
            packet_octets += _FRAGMENT_HEADER_OCTETS + further * _FRAGMENT_HEADERS_OCTETS
        rate = self.rate if sender == AIRCRAFT else self.rate_to_aircraft or self.rate
        return 8 * packet_octets / (rate * (1 - self.load))

    def delivery_bound_s(self, flight: DtlsFlight, lead_s: float) -> float:
        sending_s = sum(self.sending_s(flight.sender, size) for size in flight.packet_sizes)
        held_s = self.reorder_s if self.reorder else 0.0
        return lead_s + sending_s + self.delay_s + self.jitter_s + held_s


@dataclass(frozen=True)
class Passage:
    start_s: float
    end_s: float
    arrival_s: float


class Pipe:
    """One direction: packets queue for the transmitter, and keep their order unless held back."""

    def __init__(self, layer: PacketLayer, sender: str, random: Random) -> None:
        self.layer = layer
        self._sender = sender
        self._random = random
        self._free_s = 0.0
        self._last_arrival_s = 0.0

    def send(self, packet_octets: int, ready_s: float) -> Passage:
        layer = self.layer
        start_s = max(ready_s, self._free_s)
        self._free_s = start_s + layer.sending_s(self._sender, packet_octets)
        due_s = self._free_s + layer.delay_s + self._random.uniform(0, layer.jitter_s)
        self._last_arrival_s = max(self._last_arrival_s, due_s)
        held_s = layer.reorder_s if self._random.random() < layer.reorder else 0.0
        return Passage(start_s, self._free_s, self._last_arrival_s + held_s)
