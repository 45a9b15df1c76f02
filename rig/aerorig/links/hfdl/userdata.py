"""Aerorig's own messages, carried as ordinary FF FF user data. See docs/design/hf.md.

The first octet holds the format's version in its high half and the message's type in its low half.
It is never 01, which decoders take for ACARS.
"""

import struct
from dataclasses import dataclass

from aerorig.links.hfdl.lpdu import LARGEST_LPDU, LPDU_OVERHEAD, Lpdu, LpduKind

OFFSET_MODULUS = 1 << 16
MOST_STATUS_RANGES = 8
"""So that a status fits the smallest burst."""

_SEGMENT, _STATUS, _CONNECTION = b"\xff\xff\x10", b"\xff\xff\x11", b"\xff\xff\x12"
_SEGMENT_HEADER = struct.Struct(">3sH")
_STATUS_HEADER = struct.Struct(">3sBH")
_RANGE = struct.Struct(">HH")

LARGEST_SEGMENT = LARGEST_LPDU - LPDU_OVERHEAD - _SEGMENT_HEADER.size
# What each takes of an MPDU, its size octet included.
SEGMENT_OVERHEAD = 1 + LPDU_OVERHEAD + _SEGMENT_HEADER.size
BARE_STATUS_OCTETS = 1 + LPDU_OVERHEAD + _STATUS_HEADER.size


@dataclass(frozen=True)
class Segment:
    """A piece of one direction's stream of octets."""

    offset: int
    data: bytes

    def lpdu(self) -> Lpdu:
        header = _SEGMENT_HEADER.pack(_SEGMENT, self.offset % OFFSET_MODULUS)
        return Lpdu(LpduKind.DATA, header + self.data)


@dataclass(frozen=True)
class StreamStatus:
    """What the aircraft has of the uplink stream."""

    age_slots: int
    """It takes account of every burst that ended this many slots before its own, or earlier."""
    next_offset: int
    """Everything before this has arrived."""
    ranges: tuple[tuple[int, int], ...]
    """What has arrived beyond, as start and end counted from `next_offset`."""

    @property
    def octets(self) -> int:
        return BARE_STATUS_OCTETS + _RANGE.size * len(self.ranges)

    def lpdu(self) -> Lpdu:
        header = _STATUS_HEADER.pack(_STATUS, self.age_slots, self.next_offset % OFFSET_MODULUS)
        return Lpdu(LpduKind.DATA, header + b"".join(_RANGE.pack(*each) for each in self.ranges))


def decode_message(lpdu: Lpdu | None) -> Segment | StreamStatus | None:
    """Give None for an LPDU that is damaged, malformed or someone else's."""
    if lpdu is None or lpdu.kind != LpduKind.DATA:
        return None
    body = lpdu.body
    if body.startswith(_SEGMENT) and len(body) > _SEGMENT_HEADER.size:
        return Segment(_SEGMENT_HEADER.unpack_from(body)[1], body[_SEGMENT_HEADER.size :])
    if body.startswith(_STATUS) and len(body) >= _STATUS_HEADER.size:
        _, age_slots, next_offset = _STATUS_HEADER.unpack_from(body)
        ranges = body[_STATUS_HEADER.size :]
        if len(ranges) % _RANGE.size == 0:
            return StreamStatus(age_slots, next_offset, tuple(_RANGE.iter_unpack(ranges)))
    return None


def encode_connection(number: int) -> bytes:
    """Give a logon request's user data, which tells a repeated request from a fresh start."""
    return _CONNECTION + bytes([number % 256])


def decode_connection(hfnpdu: bytes) -> int | None:
    return hfnpdu[-1] if hfnpdu[:-1] == _CONNECTION else None
