"""Cuts packets into segments that fit a frame, and joins them again."""

from collections import deque


class SegmentQueue:
    """Packets waiting to be sent. Each is cut only as room for it is offered."""

    def __init__(self) -> None:
        self._packets: deque[memoryview] = deque()

    def __bool__(self) -> bool:
        return bool(self._packets)

    @property
    def sizes(self) -> list[int]:
        """Octets left of each packet, in order."""
        return [len(packet) for packet in self._packets]

    def append(self, packet: bytes) -> None:
        self._packets.append(memoryview(packet))

    def take(self, room: int) -> tuple[bytes, bool]:
        """Take up to `room` octets of the first packet, and say whether more of it follows."""
        packet = self._packets.popleft()
        more = len(packet) > room
        if more:
            self._packets.appendleft(packet[room:])
        return bytes(packet[:room]), more


class Reassembly:
    """Joins segments that arrive in order."""

    def __init__(self) -> None:
        self._partial = bytearray()

    def add(self, segment: bytes, more: bool) -> bytes | None:
        """Take a segment, and give the packet if it was the last."""
        self._partial += segment
        if more:
            return None
        packet, self._partial = bytes(self._partial), bytearray()
        return packet
