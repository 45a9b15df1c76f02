"""The sending half of either station: fills bursts, and resends what was reported lost."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from aerorig.links.hfdl.adaptation import RateControl
from aerorig.links.hfdl.capacity import Capacity
from aerorig.links.hfdl.lpdu import Lpdu
from aerorig.links.hfdl.mpdu import MOST_LPDUS
from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.hfdl.stream import SendStream
from aerorig.links.hfdl.userdata import (
    LARGEST_SEGMENT,
    MOST_STATUS_RANGES,
    SEGMENT_OVERHEAD,
    StreamStatus,
)
from aerorig.links.station import Notice, Output, Transmit


@dataclass(frozen=True)
class Sent:
    """An LPDU whose fate is not yet known. One that holds none of the stream has an empty span."""

    slot: int
    last_slot: int
    index: int
    rate: int
    start: int = 0
    end: int = 0


@dataclass
class Cargo:
    """What one burst carries."""

    rate: int
    slots: int = 1
    lpdus: list[Lpdu] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    resent_segments: int = 0

    def transmit(self, pdu: bytes, start_s: float) -> Transmit:
        label = ", ".join(self.words)
        return Transmit((pdu,), start_s, (label,), self.resent_segments, self.rate, self.slots)


class Sender:
    def __init__(
        self, parameters: HfdlParameters, mpdu_overhead: int, emit: Callable[[Output], None]
    ) -> None:
        self.stream = SendStream()
        self._mpdu_overhead = mpdu_overhead
        self._emit = emit
        self._control = RateControl(parameters)
        self._patience_s = parameters.patience_s(parameters.acknowledgement_timeout_frames)
        self._progress_s = 0.0
        self._unsettled: list[Sent] = []

    @property
    def rate(self) -> int:
        return self._control.rate

    @property
    def capacity(self) -> Capacity:
        return Capacity(self.rate, self._mpdu_overhead)

    @property
    def give_up_s(self) -> float:
        """When the wait for an acknowledgement will have been too long."""
        return self._progress_s + self._patience_s if self.stream else math.inf

    @property
    def timeout_reason(self) -> str:
        return f"no data was acknowledged for {self._patience_s:.0f} s"

    def restart_timer(self, now_s: float) -> None:
        self._progress_s = now_s

    def queue(self, packet: bytes, now_s: float) -> None:
        if not self.stream:
            self.restart_timer(now_s)
        self.stream.append(packet)

    def fill(self, slot: int, may_pair: bool, status: StreamStatus | None = None) -> Cargo:
        """Fill a burst, of two slots if that is allowed and one is too small."""
        capacity, status_octets = self.capacity, status.octets if status else 0
        cargo = Cargo(self.rate)
        if may_pair and self.stream.backlog > capacity.of_burst(1) - status_octets:
            cargo.slots = 2
        room = capacity.room(cargo.slots) - status_octets
        spans = []
        if status:
            cargo.lpdus.append(status.lpdu())
            cargo.words.append(f"status {status.next_offset}")
            spans.append((0, 0))
        while room > SEGMENT_OVERHEAD and len(cargo.lpdus) < MOST_LPDUS:
            taken = self.stream.take(min(room - SEGMENT_OVERHEAD, LARGEST_SEGMENT))
            if taken is None:
                break
            segment, resent = taken
            room -= SEGMENT_OVERHEAD + len(segment.data)
            cargo.lpdus.append(segment.lpdu())
            cargo.words.append(f"{'resent' if resent else 'data'} {segment.offset}")
            cargo.resent_segments += resent
            spans.append((segment.offset, segment.offset + len(segment.data)))
        self._unsettled += [
            Sent(slot, slot + cargo.slots - 1, index, cargo.rate, *span)
            for index, span in enumerate(spans)
        ]
        return cargo

    def take_report(
        self, arrived: Callable[[Sent], bool], first_slot: int, last_slot: int, now_s: float
    ) -> None:
        """Take a squitter's acknowledgements of the bursts that began in these slots."""
        outcomes = []
        for sent in self._pop(lambda sent: sent.slot <= last_slot):
            # With its squitters missed, an LPDU is sent again but says nothing of the rate.
            if sent.slot >= first_slot:
                outcomes.append((sent.rate, arrived(sent)))
                if arrived(sent):
                    self._acknowledge(sent.start, sent.end, now_s)
            self.stream.settle(sent.start, sent.end)
        self._adapt(outcomes)

    def take_status(self, status: StreamStatus, slot: int, now_s: float) -> None:
        """Take the aircraft's status, heard in this slot."""
        base = self.stream.unwrap(status.next_offset)
        spans = [(0, base), *((base + start, base + end) for start, end in status.ranges)]
        highest = max(end for _, end in spans)
        if not self.stream.was_sent(highest):
            return
        for start, end in spans:
            self._acknowledge(start, end, now_s)
        # A full list of ranges may have been cut short, and is silent on what lies beyond.
        horizon = highest if len(status.ranges) >= MOST_STATUS_RANGES else math.inf
        judged = self._pop(
            lambda sent: sent.last_slot <= slot - status.age_slots and sent.start < horizon
        )
        self._adapt([(sent.rate, self.stream.settle(sent.start, sent.end)) for sent in judged])

    def _pop(self, is_judged: Callable[[Sent], bool]) -> list[Sent]:
        judged = [sent for sent in self._unsettled if is_judged(sent)]
        self._unsettled = [sent for sent in self._unsettled if not is_judged(sent)]
        return judged

    def _acknowledge(self, start: int, end: int, now_s: float) -> None:
        if self.stream.acknowledge(start, end):
            self.restart_timer(now_s)

    def _adapt(self, outcomes: list[tuple[int, bool]]) -> None:
        before = self.rate
        self._control.report(outcomes)
        if self.rate != before:
            self._emit(Notice("rate changed", {"from_bit_rate": before, "bit_rate": self.rate}))
