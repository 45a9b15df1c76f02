"""The two halves of selective repeat, each with its sequence numbers and no timers."""

from collections import deque
from dataclasses import dataclass

from aerorig.links.segments import Reassembly, SegmentQueue
from aerorig.links.vdl2.frames import MODULUS, Frame, FrameKind
from aerorig.links.vdl2.parameters import LARGEST_WINDOW, SEGMENT_HEADER_OCTETS, Vdl2Parameters

# Segment headers of IPv6 over AVLC, unconfirmed. The bit for an integrity check stays clear.
LAST_SEGMENT = b"\xff\xf0"
MORE_SEGMENTS = b"\xff\xf1"


@dataclass
class Outstanding:
    """An I frame that hasn't been acknowledged."""

    ns: int
    info: bytes
    transmissions: int = 0
    due: bool = True
    arrived: bool = False
    """An SREJ has listed it: the peer holds it behind a gap."""


class SendWindow:
    def __init__(self, parameters: Vdl2Parameters, queue: SegmentQueue) -> None:
        self._parameters = parameters
        self._queue = queue
        self._next_ns = 0
        self.outstanding: deque[Outstanding] = deque()

    @property
    def ready(self) -> bool:
        """Whether there is a frame to send now."""
        return self._can_add or any(frame.due for frame in self.outstanding)

    @property
    def most_transmissions(self) -> int:
        return max((frame.transmissions for frame in self._missing()), default=0)

    def take(self) -> list[Outstanding]:
        """Take the frames of one burst: resends first, then new ones."""
        limit = self._parameters.frames_per_burst
        frames = [frame for frame in self.outstanding if frame.due][:limit]
        while len(frames) < limit and self._can_add:
            segment, more = self._queue.take(self._parameters.segment_octets)
            header = MORE_SEGMENTS if more else LAST_SEGMENT
            frames.append(Outstanding(self._next_ns, header + segment))
            self.outstanding.append(frames[-1])
            self._next_ns = (self._next_ns + 1) % MODULUS
        for frame in frames:
            frame.transmissions += 1
            frame.due = False
        return frames

    def acknowledge(self, nr: int) -> int | None:
        """Drop the frames below `nr` and count them. None if it names a frame never sent."""
        count = (nr - self._next_ns + len(self.outstanding)) % MODULUS
        if count > len(self.outstanding):
            return None
        for _ in range(count):
            self.outstanding.popleft()
        return count

    def reject(self, srej: Frame) -> None:
        """Mark for resending the gaps below the frames that an SREJ lists as arrived."""
        listed = {octet >> 5 for octet in srej.info} - {srej.nr}
        later_arrived = False
        for frame in reversed(self.outstanding):
            if frame.ns in listed:
                frame.arrived, frame.due, later_arrived = True, False, True
            elif later_arrived or frame.ns == srej.nr:
                frame.due = frame.transmissions < self._parameters.transmissions

    def resend_missing(self) -> None:
        for frame in self._missing():
            frame.due = True

    def _missing(self) -> list[Outstanding]:
        # The peer waits for the oldest frame, whatever an earlier SREJ said of it.
        return [frame for at, frame in enumerate(self.outstanding) if at == 0 or not frame.arrived]

    @property
    def _can_add(self) -> bool:
        return bool(self._queue) and len(self.outstanding) < self._parameters.window


class ReceiveWindow:
    def __init__(self) -> None:
        self.nr = 0
        self._held: dict[int, bytes] = {}
        self._reassembly = Reassembly()

    @property
    def has_gap(self) -> bool:
        return bool(self._held)

    def add(self, frame: Frame) -> list[bytes]:
        """Take an I frame, new or repeated, and give the packets that it completes."""
        if (frame.ns - self.nr) % MODULUS < LARGEST_WINDOW:
            self._held[frame.ns] = frame.info
        packets = []
        while (info := self._held.pop(self.nr, None)) is not None:
            self.nr = (self.nr + 1) % MODULUS
            more = info.startswith(MORE_SEGMENTS)
            if packet := self._reassembly.add(info[SEGMENT_HEADER_OCTETS:], more):
                packets.append(packet)
        return packets

    def acknowledgement(self, final: bool) -> Frame:
        held = sorted(self._held, key=lambda ns: (ns - self.nr) % MODULUS)
        kind = FrameKind.SREJ if held else FrameKind.RR
        listed = bytes(ns << 5 | 1 for ns in held)
        return Frame(kind, response=True, poll=final, nr=self.nr, info=listed)
