"""What both ends of a link have: a stream of packets each way."""

from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.hfdl.sender import Sender
from aerorig.links.hfdl.stream import ReceiveStream
from aerorig.links.hfdl.userdata import Segment
from aerorig.links.station import Delivered, LinkDown, Output


class HfdlEnd:
    def __init__(self, parameters: HfdlParameters, mpdu_overhead: int) -> None:
        self._parameters = parameters
        self._mpdu_overhead = mpdu_overhead
        self._outputs: list[Output] = []
        self._sender = Sender(parameters, mpdu_overhead, self._emit)
        self._received = ReceiveStream()

    def send(self, packet: bytes, now_s: float) -> None:
        self._sender.queue(packet, now_s)

    def _emit(self, output: Output) -> None:
        self._outputs.append(output)

    def _take_outputs(self) -> list[Output]:
        outputs, self._outputs = self._outputs, []
        return outputs

    def _take_segment(self, segment: Segment) -> bool:
        """Deliver the packets that a segment completes, and say whether any of it was new."""
        is_new = self._received.add(segment)
        self._outputs += map(Delivered, self._received.take_packets())
        return is_new

    def _drop_link(self, reason: str) -> None:
        self._sender = Sender(self._parameters, self._mpdu_overhead, self._emit)
        self._received = ReceiveStream()
        self._emit(LinkDown(reason))
