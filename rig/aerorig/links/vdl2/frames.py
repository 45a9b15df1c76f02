"""AVLC frames to octets and back."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from aerorig.links.fcs import FCS_OCTETS, fcs

MODULUS = 8
ADDRESS_OCTETS = 4
OVERHEAD_OCTETS = 2 * ADDRESS_OCTETS + 1 + FCS_OCTETS

# Address types, from ICAO Annex 10.
AIRCRAFT_TYPE = 0b001
GROUND_TYPE = 0b100

_POLL_BIT = 0x10
_ADDRESSES_CACHED = 8192


class FrameKind(IntEnum):
    """The control octet with its sequence numbers and poll bit cleared."""

    INFO = 0x00
    RR = 0x01
    SREJ = 0x0D
    UI = 0x03
    XID = 0xAF
    DISC = 0x43
    DM = 0x0F


NUMBERED = (FrameKind.INFO, FrameKind.RR, FrameKind.SREJ)


class StationAddress(NamedTuple):
    type: int
    number: int
    """24 bits: for an aircraft, its ICAO address."""


EVERY_AIRCRAFT = StationAddress(AIRCRAFT_TYPE, 0xFFFFFF)


@dataclass(frozen=True)
class Frame:
    """A frame apart from its addresses."""

    kind: FrameKind
    response: bool = False
    poll: bool = False
    """The poll bit of a command, or the final bit of a response."""
    ns: int = 0
    nr: int = 0
    info: bytes = b""

    @property
    def label(self) -> str:
        name = self.kind.name
        if self.kind in NUMBERED:
            name = f"I {self.ns}" if self.kind is FrameKind.INFO else f"{name} {self.nr}"
        if not self.poll:
            return name
        return f"{name} final" if self.response else f"{name} poll"


class StationPair(NamedTuple):
    """The frames that one station sends to another."""

    source: StationAddress
    destination: StationAddress

    def encode(self, frame: Frame) -> bytes:
        control = frame.kind | frame.nr << 5 | frame.poll * _POLL_BIT | frame.ns << 1
        body = _address_field(self, frame.response) + bytes([control]) + frame.info
        return body + fcs(body)

    def decode(self, octets: bytes) -> Frame | None:
        """Give None for a frame that is damaged, of another route, or of a kind not used here."""
        body, check = octets[:-FCS_OCTETS], octets[-FCS_OCTETS:]
        if len(octets) < OVERHEAD_OCTETS:
            return None
        addresses = body[: 2 * ADDRESS_OCTETS]
        response = addresses == _address_field(self, True)
        if not (response or addresses == _address_field(self, False)) or fcs(body) != check:
            return None
        return _frame(response, body[len(addresses)], body[len(addresses) + 1 :])


def source_of(frame: bytes) -> StationAddress:
    return _read_address(frame[ADDRESS_OCTETS : 2 * ADDRESS_OCTETS])


def _frame(response: bool, control: int, info: bytes) -> Frame | None:
    poll = bool(control & _POLL_BIT)
    if not control & 1:
        return Frame(FrameKind.INFO, response, poll, control >> 1 & 7, control >> 5, info)
    if control & 0x0F in (FrameKind.RR, FrameKind.SREJ):
        return Frame(FrameKind(control & 0x0F), response, poll, nr=control >> 5, info=info)
    if control & ~_POLL_BIT in (FrameKind.UI, FrameKind.XID, FrameKind.DISC, FrameKind.DM):
        return Frame(FrameKind(control & ~_POLL_BIT), response, poll, info=info)
    return None


@lru_cache(_ADDRESSES_CACHED)
def _read_address(octets: bytes) -> StationAddress:
    bits = "".join(f"{octet >> 1:07b}"[::-1] for octet in octets)
    return StationAddress(int(bits[1:4], 2), int(bits[4:], 2))


@lru_cache(_ADDRESSES_CACHED)
def _address_field(route: StationPair, response: bool) -> bytes:
    # The destination's status bit says where the *sender* is. Aircraft here are always airborne.
    sender_on_ground = route.source.type != AIRCRAFT_TYPE
    field = _address(route.destination, sender_on_ground) + _address(route.source, response)
    return field[:-1] + bytes([field[-1] | 1])


def _address(address: StationAddress, status: bool) -> bytes:
    """Spread 28 bits over four octets, top bit first, above each octet's extension bit."""
    bits = f"{status:d}{address.type:03b}{address.number:024b}"
    return bytes(int(bits[at : at + 7][::-1], 2) << 1 for at in range(0, len(bits), 7))
