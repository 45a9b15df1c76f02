"""Data transfer in UI frames, which nobody acknowledges: a lost frame loses its packet."""

import struct

from aerorig.links.segments import Reassembly, SegmentQueue
from aerorig.links.station import Delivered, Output
from aerorig.links.vdl2.frames import Frame, FrameKind
from aerorig.links.vdl2.parameters import Vdl2Parameters

# The segment header of I frames, with a flag and a frame count of the rig's own. UI frames have no
# sequence numbers, and without those a receiver would join the halves of two packets.
_HEADER = struct.Struct(">HH")
_SEGMENT, _MORE, _FIRST = 0xFFF0, 0x0001, 0x0004
_COUNTS = 2**16


class Connectionless:
    """Takes the place of a `Connection`. It has no timers, so it never gives the link up."""

    idle = True
    expiry_s = None
    kinds = (FrameKind.UI,)

    def __init__(self, parameters: Vdl2Parameters, queue: SegmentQueue) -> None:
        self._parameters = parameters
        self._queue = queue
        self.heard_peer = False
        self._sent = 0
        self._within_packet = False
        self._expected = 0
        self._reassembly: Reassembly | None = None

    def wants_channel(self, now_s: float) -> bool:
        return bool(self._queue)

    def next_burst(self) -> tuple[list[Frame], int]:
        """Give the frames to send, none of which has been sent before."""
        frames: list[Frame] = []
        while self._queue and len(frames) < self._parameters.frames_per_burst:
            segment, more = self._queue.take(self._parameters.segment_octets)
            flags = _SEGMENT | _MORE * more | _FIRST * (not self._within_packet)
            frames.append(Frame(FrameKind.UI, info=_HEADER.pack(flags, self._sent) + segment))
            self._sent, self._within_packet = (self._sent + 1) % _COUNTS, more
        return frames, 0

    def transmission_ended(self, now_s: float) -> None:
        """Do nothing: no answer is awaited."""

    def receive(self, frame: Frame, start_s: float, now_s: float) -> list[Output]:
        if len(frame.info) <= _HEADER.size:
            return []
        flags, count = _HEADER.unpack_from(frame.info)
        if flags & ~(_MORE | _FIRST) != _SEGMENT:
            return []
        self.heard_peer = True
        if flags & _FIRST:
            self._reassembly = Reassembly()
        elif count != self._expected:
            self._reassembly = None
        self._expected = (count + 1) % _COUNTS
        if self._reassembly is None:
            return []
        packet = self._reassembly.add(frame.info[_HEADER.size :], bool(flags & _MORE))
        return [] if packet is None else [Delivered(packet)]


def packets_ended(frames: list[Frame]) -> int:
    """Count the packets whose last segment is among these frames, if they are UI frames."""
    return sum(each.kind is FrameKind.UI and not each.info[1] & _MORE for each in frames)
