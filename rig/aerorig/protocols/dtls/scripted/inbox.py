"""Joins the stack's fragments, and hands its messages over in order."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from aerorig.core.ids import Side
from aerorig.wire.hellos import message_name
from aerorig.wire.reassembly import Assembly, Fragment, Heading


@dataclass(frozen=True)
class Message:
    name: str
    kind: int
    sequence: int
    body: bytes
    epoch: int


@dataclass
class _Arriving:
    assembly: Assembly
    epoch: int
    missing: int
    is_seen: bool = False


@dataclass
class Inbox:
    sender: Side
    next_sequence: int = 0
    _arriving: dict[int, _Arriving] = field(default_factory=dict)

    def name(self, fragment: Fragment) -> str:
        """A HelloRetryRequest can be told from a ServerHello only by its first fragment."""
        known = self._arriving.get(fragment.heading.sequence)
        pieces = (fragment, *(known.assembly.fragments if known else ()))
        start = next((each.data for each in pieces if not each.offset), b"")
        return message_name(fragment.heading.type, start)

    def differs(self, fragment: Fragment, epoch: int) -> bool:
        """Say whether it is at odds with a message that has already come whole."""
        known = self._arriving.get(fragment.heading.sequence)
        if known is None or known.missing:
            return False
        same: bool = (known.assembly.heading, known.epoch) == (fragment.heading, epoch)
        return not same or known.assembly.contradicts(fragment)

    def add(self, fragment: Fragment, epoch: int) -> bool:
        """Say whether it brings anything new."""
        heading: Heading = fragment.heading
        fresh = _Arriving(Assembly(heading, 0), epoch, heading.length)
        known = self._arriving.setdefault(heading.sequence, fresh)
        if known.assembly.heading != heading or (known.is_seen and not known.missing):
            return False
        is_new, old_bytes = known.assembly.add(fragment)
        known.missing -= len(fragment.data) - old_bytes
        known.is_seen = True
        return is_new

    def due(self) -> Iterator[Message]:
        while (known := self._arriving.get(self.next_sequence)) and not known.missing:
            heading, body = known.assembly.heading, known.assembly.body or b""
            self.next_sequence += 1
            name = message_name(heading.type, body)
            yield Message(name, heading.type, heading.sequence, body, known.epoch)
