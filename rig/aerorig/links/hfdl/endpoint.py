"""What the aircraft and the ground station have in common."""

from aerorig.links.hfdl.mpdu import rate_code
from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.hfdl.sender import Sender
from aerorig.links.hfdl.slots import SLOTS_PER_FRAME, SlotClock
from aerorig.links.hfdl.stream import ReceiveStream
from aerorig.links.hfdl.userdata import Segment
from aerorig.links.station import Delivered, LinkDown, Notice, Output


class HfdlStation:
    def __init__(self, parameters: HfdlParameters, lead_s: float, mpdu_overhead: int) -> None:
        self._parameters = parameters
        self._mpdu_overhead = mpdu_overhead
        self._top_rate_code = rate_code(parameters.rates[-1])
        self._clock = SlotClock(lead_s, parameters.prepare_s)
        self._outputs: list[Output] = []
        self._sender = Sender(parameters, mpdu_overhead, self._emit)
        self._received = ReceiveStream()

    def send(self, packet: bytes, now_s: float) -> None:
        self._sender.queue(packet, now_s)

    def carrier_changed(self, busy: bool, now_s: float) -> None:
        """Do nothing: TDMA goes by the clock."""

    def transmission_ended(self, now_s: float) -> None:
        """Do nothing: TDMA goes by the clock."""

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

    def _in_time(self, slot: int, now_s: float) -> bool:
        """Say whether the slot can still be met. A miss is the host's doing, so it is logged."""
        if not self._clock.missed(slot, now_s):
            return True
        late_s = now_s - self._clock.due_s(slot)
        self._emit(Notice("slot missed", {"slot": slot % SLOTS_PER_FRAME, "late_s": late_s}))
        return False

    def _drop_link(self, reason: str) -> None:
        self._sender = Sender(self._parameters, self._mpdu_overhead, self._emit)
        self._received = ReceiveStream()
        self._emit(LinkDown(reason))
