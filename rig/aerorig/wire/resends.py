"""Finds resent bytes from what records hold. docs/design/architecture.md defines the count."""

from collections import defaultdict

from aerorig.wire.cursor import Cursor
from aerorig.wire.names import PEER, Sender
from aerorig.wire.reassembly import FRAGMENT_HEADER_SIZE, Coverage, Fragment, Heading

RecordNumber = tuple[int, int]
"""Epoch and sequence number."""


def resent_in_handshake_record(size: int, parts: list[tuple[bool, int]]) -> int:
    """`parts` says of each fragment whether it is new at all, and how many of its bytes are not."""
    if not any(is_new for is_new, _ in parts):
        return size
    return sum(old if is_new else old + FRAGMENT_HEADER_SIZE for is_new, old in parts)


def read_ack(data: bytes) -> list[RecordNumber]:
    """Read an ACK record, or raise MalformedError."""
    cursor, numbers = Cursor(Cursor(data).vector(2)), []
    while cursor.remaining:
        numbers.append((cursor.number(8), cursor.number(8)))
    return numbers


class Acknowledgements:
    """A resent flight has new record numbers, so ACKs are compared by the fragments they cover."""

    def __init__(self) -> None:
        self._records: dict[tuple[Sender, RecordNumber], list[Fragment]] = {}
        self._covered: defaultdict[Heading, Coverage] = defaultdict(Coverage)
        self._has_acknowledged: set[Sender] = set()
        self._flights: dict[Sender, list[Fragment]] = {"client": [], "server": []}

    def note_record(self, sender: Sender, number: RecordNumber, fragments: list[Fragment]) -> None:
        self._records[sender, number] = fragments

    def note_new(self, sender: Sender, fragment: Fragment) -> None:
        """A new message answers the peer's flight, which then needs no ACK (RFC 9147, 7)."""
        self._flights[sender].append(fragment)
        self._flights[PEER[sender]].clear()

    def leave_a_gap(self, sender: Sender) -> bool:
        """Say whether this side's ACKs so far miss any of its peer's latest flight."""
        return not all(self._covered[e.heading].holds(e) for e in self._flights[PEER[sender]])

    def is_repeat(self, sender: Sender, numbers: list[RecordNumber]) -> bool:
        """Take an ACK, and say whether its sender's earlier ACKs had covered all that it does."""
        news = [sender not in self._has_acknowledged]
        self._has_acknowledged.add(sender)
        for number in numbers:
            fragments = self._records.get((PEER[sender], number))
            self._records[PEER[sender], number] = []
            if fragments is None:
                news.append(True)
            else:
                news += [self._covered[each.heading].add(each)[0] for each in fragments]
        return not any(news)
