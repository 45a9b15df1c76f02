"""Joins handshake fragments, in any order and however they overlap."""

import struct
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from aerorig.wire.cursor import MalformedError
from aerorig.wire.names import HandshakeType, Sender
from aerorig.wire.records import Plaintext

_FRAGMENT_HEADER = struct.Struct(">IHBHBH")
"""The type with the length, the sequence number, and the offset and size in two parts each."""
FRAGMENT_HEADER_SIZE = _FRAGMENT_HEADER.size


class Heading(NamedTuple):
    """What all fragments of one message have in common."""

    sender: Sender
    type: int
    length: int
    sequence: int
    handshake: int = 0
    """Each renegotiation of DTLS 1.2 is a further handshake, and numbers its messages anew."""


class Fragment(NamedTuple):
    heading: Heading
    offset: int
    data: bytes


def split_fragments(sender: Sender, data: bytes) -> list[Fragment]:
    """Read a handshake record, or raise MalformedError."""
    end, fragments = 0, list[Fragment]()
    while end < len(data) or not fragments:
        start = end + FRAGMENT_HEADER_SIZE
        if start > len(data):
            raise MalformedError
        first, sequence, offset_top, offset, size_top, size = _FRAGMENT_HEADER.unpack_from(
            data, end
        )
        heading = Heading(sender, first >> 24, first & 0xFFFFFF, sequence)
        offset, size = offset_top << 16 | offset, size_top << 16 | size
        end = start + size
        if end > len(data) or offset + size > heading.length:
            raise MalformedError
        fragments.append(Fragment(heading, offset, data[start:end]))
    return fragments


def fragments_of(sender: Sender, plain: Plaintext, *, is_13: bool) -> list[Fragment]:
    """Read a handshake record, and tell from its epoch which handshake it belongs to."""
    fragments = split_fragments(sender, plain.data)
    if is_13 or not plain.epoch:
        return fragments
    # A Finished is sent under the keys that its handshake has made.
    numbers = (plain.epoch - (each.heading.type == HandshakeType.FINISHED) for each in fragments)
    return [
        each._replace(heading=each.heading._replace(handshake=number))
        for each, number in zip(fragments, numbers, strict=True)
    ]


class Coverage:
    """Which bytes of a message have been seen. It allocates nothing for a length merely claimed."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        self.size = 0

    def add(self, fragment: Fragment) -> tuple[bool, int]:
        """Say whether the fragment brings anything new, and how many of its bytes are not new."""
        start, end = fragment.offset, fragment.offset + len(fragment.data)
        if self._ends and self._ends[-1] == start:  # the usual case: the next fragment in order
            self._ends[-1] = end
            self.size += end - start
            return end > start, 0
        is_first = not self._starts
        touched = slice(bisect_left(self._ends, start), bisect_right(self._starts, end))
        starts, ends = self._starts[touched], self._ends[touched]
        old = sum(min(end, b) - max(start, a) for a, b in zip(starts, ends, strict=True))
        self._starts[touched], self._ends[touched] = [min([start, *starts])], [max([end, *ends])]
        self.size += len(fragment.data) - old
        return is_first or old < len(fragment.data), old

    def holds(self, fragment: Fragment) -> bool:
        place = bisect_right(self._starts, fragment.offset) - 1
        return place >= 0 and self._ends[place] >= fragment.offset + len(fragment.data)


@dataclass
class Assembly:
    """One message. Read `body` only after the last `add`."""

    heading: Heading
    first_datagram: int
    fragments: list[Fragment] = field(default_factory=list)
    """Those that brought something new."""
    _coverage: Coverage = field(default_factory=Coverage)

    def add(self, fragment: Fragment) -> tuple[bool, int]:
        is_new, old = self._coverage.add(fragment)
        if is_new:
            self.fragments.append(fragment)
        return is_new, old

    @cached_property
    def body(self) -> bytes | None:
        """The whole message, or None if some of it is missing. The first copy of a byte counts."""
        if self._coverage.size < self.heading.length:
            return None
        body = bytearray(self.heading.length)
        for fragment in reversed(self.fragments):
            body[fragment.offset : fragment.offset + len(fragment.data)] = fragment.data
        return bytes(body)

    def contradicts(self, fragment: Fragment) -> bool:
        return self.body is not None and not self.body.startswith(fragment.data, fragment.offset)


@dataclass(frozen=True)
class WholeMessage:
    heading: Heading
    body: bytes
    first_datagram: int


class Assembler:
    def __init__(self) -> None:
        self.assemblies: dict[Heading, Assembly] = {}

    def add(self, fragment: Fragment, datagram: int) -> tuple[bool, int]:
        """Say whether the fragment brings anything new, and how many of its bytes are not new."""
        if fragment.heading not in self.assemblies:
            self.assemblies[fragment.heading] = Assembly(fragment.heading, datagram)
        return self.assemblies[fragment.heading].add(fragment)

    def whole_messages(self) -> list[WholeMessage]:
        """Give them in the order in which they first appeared."""
        return [
            WholeMessage(heading, assembly.body, assembly.first_datagram)
            for heading, assembly in self.assemblies.items()
            if assembly.body is not None
        ]


def of_type(messages: list[WholeMessage], sender: Sender, kind: int) -> list[WholeMessage]:
    """Give one side's messages of a type, in that side's own order."""
    found = [
        each for each in messages if (each.heading.sender, each.heading.type) == (sender, kind)
    ]
    return sorted(found, key=lambda each: each.heading.sequence)
