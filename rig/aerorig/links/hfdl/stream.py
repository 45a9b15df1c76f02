"""Each direction's packets as one numbered stream of octets, each packet after its length.

Octets are numbered, not segments, so what was lost can be cut afresh for a slower burst, and small
packets share a segment.
"""

import re

from aerorig.links.hfdl.userdata import OFFSET_MODULUS, Segment

LENGTH_OCTETS = 2
LARGEST_PACKET = 0xFFFF
WINDOW = OFFSET_MODULUS // 2
"""How far the sender may run ahead, so that an offset on the air has only one meaning."""

# Each octet of a stream has one of these states.
_NEW, _LOST, _IN_FLIGHT, _ARRIVED, _MISSING = b"n", b"l", b"f", b"a", b"m"
_SENDABLE_RUN = re.compile(b"[" + _NEW + _LOST + b"]+")
_ARRIVED_RUN = re.compile(_ARRIVED + b"+")


class SendStream:
    def __init__(self) -> None:
        self._base = 0
        self._data = bytearray()
        self._states = bytearray()

    def __bool__(self) -> bool:
        """Say whether anything is still unacknowledged."""
        return bool(self._data)

    @property
    def backlog(self) -> int:
        """Octets that may be sent now."""
        # New octets are always the last. Finding a state is far quicker than counting it.
        states, end = self._states, min(len(self._states), WINDOW)
        first_new, first_lost = states.find(_NEW, 0, end), states.find(_LOST, 0, end)
        new = 0 if first_new < 0 else end - first_new
        return new if first_lost < 0 else new + states.count(_LOST, first_lost, end)

    def append(self, packet: bytes) -> None:
        if not 1 <= len(packet) <= LARGEST_PACKET:
            raise ValueError(f"a packet has 1 to {LARGEST_PACKET} octets, not {len(packet)}")
        self._data += len(packet).to_bytes(LENGTH_OCTETS, "big") + packet
        self._states += _NEW * (LENGTH_OCTETS + len(packet))

    def take(self, room: int) -> tuple[Segment, bool] | None:
        """Cut the earliest octets that need sending, and say whether any were sent before."""
        firsts = (self._states.find(state, 0, WINDOW) for state in (_NEW, _LOST))
        start = min((first for first in firsts if first >= 0), default=WINDOW)
        run = _SENDABLE_RUN.match(self._states, start, min(start + room, WINDOW))
        if run is None:
            return None
        end = run.end()
        resent = _LOST in self._states[start:end]
        self._states[start:end] = _IN_FLIGHT * (end - start)
        return Segment(self._base + start, bytes(self._data[start:end])), resent

    def unwrap(self, offset: int) -> int:
        """Give the full offset of one that the receiver has reported."""
        return self._base + (offset - self._base) % OFFSET_MODULUS

    def was_sent(self, end: int) -> bool:
        """Say whether every octet before `end` has been on the air."""
        count = end - self._base
        return count <= len(self._states) and self._states.find(_NEW, 0, count) < 0

    def acknowledge(self, start: int, end: int) -> bool:
        """Mark octets as arrived, and say whether that is news."""
        span = self._span(start, end)
        before = self._states[span]
        self._states[span] = _ARRIVED * len(before)
        if done := _ARRIVED_RUN.match(self._states):
            count = done.end()
            del self._data[:count], self._states[:count]
            self._base += count
        return before.count(_ARRIVED) < len(before)

    def settle(self, start: int, end: int) -> bool:
        """Say whether these octets were all acknowledged, and mark the others for resending."""
        span = self._span(start, end)
        self._states[span] = self._states[span].replace(_IN_FLIGHT, _LOST)
        return _LOST not in self._states[span]

    def _span(self, start: int, end: int) -> slice:
        return slice(max(start - self._base, 0), max(end - self._base, 0))


class ReceiveStream:
    def __init__(self) -> None:
        self.next_offset = 0
        self._in_order = bytearray()
        self._ahead = bytearray()
        self._states = bytearray()

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """What has arrived out of order, counted from `next_offset`."""
        return [run.span() for run in _ARRIVED_RUN.finditer(self._states)]

    def add(self, segment: Segment) -> bool:
        """Take a segment, and say whether any of it was new."""
        start = (segment.offset - self.next_offset + WINDOW) % OFFSET_MODULUS - WINDOW
        data = segment.data[max(-start, 0) :]
        start = max(start, 0)
        end = start + len(data)
        if self._states.count(_ARRIVED, start, end) == len(data):
            return False
        self._ahead = self._ahead.ljust(end)
        self._states = self._states.ljust(end, _MISSING)
        self._ahead[start:end] = data
        self._states[start:end] = _ARRIVED * len(data)
        if done := _ARRIVED_RUN.match(self._states):
            count = done.end()
            self._in_order += self._ahead[:count]
            del self._ahead[:count], self._states[:count]
            self.next_offset += count
        return True

    def take_packets(self) -> list[bytes]:
        packets = []
        while len(self._in_order) >= (
            end := LENGTH_OCTETS + int.from_bytes(self._in_order[:LENGTH_OCTETS], "big")
        ):
            packets.append(bytes(self._in_order[LENGTH_OCTETS:end]))
            del self._in_order[:end]
        return packets
