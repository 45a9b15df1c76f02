"""Turns flights into datagrams, with whatever the script asks of fragments, records and packing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from aerorig.protocols.dtls.scripted.departures import (
    DATA,
    SOUND,
    Departure,
    Fragment,
    Pack,
    Packing,
    RecordForm,
)
from aerorig.protocols.dtls.scripted.fragments import cut
from aerorig.protocols.dtls.scripted.records import RecordNumber, Records
from aerorig.protocols.dtls.scripted.script import Script
from aerorig.wire.names import Content

_MOST_OVERHEAD_BYTES = 12 + 13 + 16 + 48 + 16
"""A fragment's header and a record's, with CBC's IV, MAC and padding."""
_LONGEST_WHOLE_HELLO_BYTES = 1500 - 12 - 13
"""Many servers can't join a hello's fragments. That is to fail one test, and not every control."""
_PIECES = 4


@dataclass(eq=False)
class Item:
    """A message that is to be sent."""

    name: str
    content: int | None
    """None is a whole datagram."""
    data: bytes
    epoch: int
    kind: int = 0
    sequence: int = 0
    """These two are a handshake message's type and message_seq."""
    form: RecordForm = SOUND
    fragment: Fragment | None = None
    shows: list[Departure] = field(default_factory=list)
    is_resent: bool = True
    """Whether it is part of its flight when that is sent again."""
    numbers: list[set[RecordNumber]] = field(default_factory=list)
    """Its records, for each time that it was sent."""


@dataclass
class Outgoing:
    payload: bytes = b""
    records: list[tuple[str, RecordNumber]] = field(default_factory=list)
    shows: list[Departure] = field(default_factory=list)
    data: bytes | None = None
    """The application data in it, unless that was sent before."""
    stands_alone: bool = False


class Outbox:
    def __init__(self, script: Script, records: Records, mtu: int) -> None:
        self._records, self._mtu = records, mtu
        self._pack = next(iter(script.of(Pack)), None)

    def transmit(self, flight: list[Item], *, first: bool) -> list[Outgoing]:
        """A flight is reversed only the first time, since a stack may drop what comes too early."""
        packing = self._pack.packing if self._pack else None
        items = flight if first else [each for each in flight if each.is_resent]
        if packing == "one record a flight":
            parts = list(self._merged(items))
        else:
            parts = [part for item in items for part in self._sealed(item)]
        count = len(parts)
        if first and packing == "resent":
            parts += [part for item in items if item.is_resent for part in self._sealed(item)]
        datagrams = (
            parts if packing in ("one record a datagram", "reversed") else self._joined(parts)
        )
        if first and packing == "reversed":
            datagrams.reverse()
        if packing == "twice":
            datagrams = [new for each in datagrams for new in (each, Outgoing(each.payload))]
        if self._pack and datagrams and _takes_effect(self._pack.packing, items, count):
            datagrams[0].shows.append(self._pack)
        return datagrams

    def _pieces(self, item: Item) -> list[bytes]:
        if item.content != Content.HANDSHAKE:
            return [item.data]
        room = self._mtu - _MOST_OVERHEAD_BYTES - len(self._records.their_connection_id)
        if item.name.endswith("ClientHello"):
            room = max(room, _LONGEST_WHOLE_HELLO_BYTES)
        if not (asked := item.fragment):
            return cut(item.kind, item.sequence, item.data, room, "in order")
        # Pieces of one size, so that no verdict turns on what a signature's length leaves over.
        count = max(_PIECES, math.ceil(len(item.data) / (room // 2)))
        size = asked.size or max(1, math.ceil(len(item.data) / count))
        return cut(item.kind, item.sequence, item.data, size, asked.pattern)

    def _sealed(self, item: Item, pieces: list[bytes] | None = None) -> list[Outgoing]:
        if item.content is None:
            return [Outgoing(item.data, shows=[*item.shows], stands_alone=True)]
        alone = item.form != SOUND or not item.is_resent
        parts = []
        for piece in pieces or self._pieces(item):
            record, number = self._records.seal(item.content, piece, item.epoch, item.form)
            parts.append(Outgoing(record, [(item.name, number)], stands_alone=alone))
        parts[0].shows += item.shows
        parts[0].data = item.data if item.name == DATA else None
        item.numbers.append({number for part in parts for _, number in part.records})
        return parts

    def _merged(self, items: list[Item]) -> Iterator[Outgoing]:
        """Put as many fragments into each record as the MTU allows."""
        held: list[tuple[Item, bytes]] = []

        def release() -> Iterator[Outgoing]:
            if held:
                yield from self._sealed(held[0][0], [b"".join(piece for _, piece in held)])
                for item, _ in held[1:]:
                    item.numbers.append(held[0][0].numbers[-1])
            held.clear()

        for item in items:
            for piece in self._pieces(item):
                size = sum(len(each) for _, each in held) + len(piece) + _MOST_OVERHEAD_BYTES
                alike = held and (held[0][0].content, held[0][0].epoch) == (
                    item.content,
                    item.epoch,
                )
                if not alike or item.content != Content.HANDSHAKE or size > self._mtu:
                    yield from release()
                held.append((item, piece))
        yield from release()

    def _joined(self, parts: list[Outgoing]) -> list[Outgoing]:
        datagrams: list[Outgoing] = []
        for part in parts:
            last = datagrams[-1] if datagrams else None
            if (
                not last
                or last.stands_alone
                or part.stands_alone
                or len(last.payload) + len(part.payload) > self._mtu
            ):
                datagrams.append(part)
            else:
                last.payload += part.payload
                last.records += part.records
                last.shows += part.shows
        return datagrams


def _takes_effect(packing: Packing, items: list[Item], records: int) -> bool:
    if packing == "one record a flight":
        shared = [frozenset(each.numbers[-1]) for each in items if each.numbers]
        return len(set(shared)) < len(shared)
    return packing in ("twice", "resent") or records > 1
