"""Keeps count, as a run goes on, of how far the TCP connection has come."""

from collections.abc import Callable

from aerorig.core.clock import Clock
from aerorig.core.ids import SIDES, Side, other
from aerorig.events import DatagramDelivered, DatagramSent, PacketTimed, RunEvent
from aerorig.events.records import SessionRecord
from aerorig.wire.tcp import Connection, Receipt, Segment

_ENDS = frozenset({"FIN", "RST"})
_GIVEN_UP_S = 130.0
"""Linux never waits over 120 s to resend, so a side that is silent for longer has given up."""


class Flow:
    def __init__(self, record: SessionRecord, clock: Clock) -> None:
        self.on_news: dict[Side, Callable[[], None]] = {}
        """Each is called once that side's kernel has more bytes for it, or the connection's end."""
        self._connection = Connection()
        self._receipts = {side: Receipt() for side in SIDES}
        self._on_the_way: dict[int, Segment] = {}
        self._flags: set[tuple[Side, str]] = set()
        self._flags_arrived: set[tuple[Side, str]] = set()
        self._clock = clock
        self._tried_s: dict[Side, float] = {}
        self._end: DatagramSent | None = None
        record.listeners.append(self._note)

    def sent(self, side: Side) -> int:
        """Count the bytes of a side's stream that its kernel has sent."""
        return len(self._connection.streams[side])

    def received(self, side: Side) -> int:
        """Count those that have reached a side, with no gap."""
        return self._receipts[other(side)].size

    @property
    def begun(self) -> bool:
        return ("client", "SYN") in self._flags

    @property
    def opened(self) -> bool:
        return ("server", "SYN") in self._flags_arrived

    @property
    def was_reset(self) -> bool:
        return any((side, "RST") in self._flags for side in SIDES)

    def hung_up_s(self, side: Side) -> float | None:
        """Say when this side ended the connection, if it was the first to."""
        return self._end.happened_s if self._end and self._end.sender == side else None

    def has_given_up(self, side: Side) -> bool:
        now_s = self._clock.now_s
        return self.was_reset or now_s - self._tried_s.get(side, now_s) > _GIVEN_UP_S

    def owes(self, side: Side, written: int = 0) -> bool:
        """Say whether TCP has yet to deliver some of what a side has sent, or has `written`."""
        if self.received(other(side)) >= max(written, self.sent(side)):
            return False
        # After a long pause, what was just written has yet to be sent for the first time.
        is_fresh = written > self.sent(side) == self.received(other(side)) and not self.was_reset
        return is_fresh or not self.has_given_up(side)

    def _note(self, event: RunEvent) -> None:
        if isinstance(event, DatagramSent):
            if segment := self._connection.add(event.sender, event.payload):
                self._on_the_way[event.datagram] = segment
                self._flags.update((event.sender, flag) for flag in segment.flags)
                if _ENDS.intersection(segment.flags):
                    self._end = self._end or event
                if not segment.only_acknowledges:
                    self._tried_s[event.sender] = event.time_s
        elif isinstance(event, DatagramDelivered) and not event.intact:
            self._on_the_way.pop(event.datagram, None)
        elif isinstance(event, PacketTimed) and event.datagram in self._on_the_way:
            segment = self._on_the_way.pop(event.datagram)
            self._flags_arrived.update((segment.sender, flag) for flag in segment.flags)
            gained = segment.size and self._receipts[segment.sender].add(segment)
            if gained or _ENDS.intersection(segment.flags):
                self.on_news[other(segment.sender)]()
