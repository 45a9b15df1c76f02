"""Shows from a run's events whether each planned fault took effect.

The injector's own word is not enough: the link's events must bear it out.
"""

from collections import Counter
from dataclasses import dataclass

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.events import (
    BurstHeard,
    BurstSent,
    ChannelFaded,
    DatagramDelivered,
    DatagramReleased,
    DatagramSent,
    EndpointRestarted,
    FaultInjected,
    FaultPlanned,
)
from aerorig.events.records import SessionRecord

_ANY = 0


@dataclass(frozen=True)
class FaultOutcome:
    what: str
    shortfall: str | None
    """Why it doesn't count as having happened."""


def outcomes(record: SessionRecord) -> list[FaultOutcome]:
    planned = record.of(FaultPlanned)
    witness = _Witness(record) if planned else None
    return [FaultOutcome(each.what, witness.shortfall(each)) for each in planned if witness]


class _Witness:
    def __init__(self, record: SessionRecord) -> None:
        self._record = record
        self._sent = {each.datagram: each for each in record.of(DatagramSent)}
        self._arrivals = [each.datagram for each in record.of(DatagramDelivered) if each.intact]

    def shortfall(self, planned: FaultPlanned) -> str | None:
        injected = [
            e for e in self._record.of(FaultInjected) if e.fault == planned.fault and e.pick
        ]
        for pick in planned.picks or [_ANY]:
            doubts = [self._doubt(each) for each in injected if pick in (_ANY, each.pick)]
            if not doubts:
                nothing = "nothing was sent that it applies to"
                return nothing if len(planned.picks) < 2 else f"number {pick} was never reached"
            if all(doubts):
                return doubts[0]
        return None

    def _doubt(self, injected: FaultInjected) -> str | None:
        if injected.kind == "fade":
            return self._doubt_fade(injected.fault)
        if injected.datagram is None:
            restarts = self._record.of(EndpointRestarted)
            done = any(e.side == injected.side and e.time_s >= injected.time_s for e in restarts)
            return None if done else f"the {injected.side} never started again"
        sent = self._sent[injected.datagram]
        if injected.kind == "lose":
            arrived = sent.datagram in self._arrivals
            return f"datagram {sent.datagram} arrived all the same" if arrived else None
        if sent.datagram not in self._arrivals:
            return f"datagram {sent.datagram} never arrived"
        return self._doubt_arrival(injected, sent)

    def _doubt_arrival(self, injected: FaultInjected, sent: DatagramSent) -> str | None:
        number = sent.datagram
        match injected.kind:
            case "corrupt" | "alter" if sent.on_link == sent.payload:
                return f"datagram {number} went unchanged"
            case "duplicate" if sent.copy_of not in self._arrivals:
                return f"only the copy of datagram {sent.copy_of} arrived"
            case "delay" if not any(
                each.datagram == number and each.time_s > sent.time_s
                for each in self._record.of(DatagramReleased)
            ):
                return f"datagram {number} went on time"
            case "reorder" | "reverse" if not any(
                each > number and self._sent[each].sender == sent.sender
                for each in self._arrivals[: self._arrivals.index(number)]
            ):
                return f"nothing overtook datagram {number}"
        return None

    def _doubt_fade(self, fault: int) -> str | None:
        """A burst must have lost a frame to it, or have been heard weaker by half its depth."""
        record = self._record
        intact: Counter[int | None] = Counter()
        snrs_db = {}
        for heard in record.of(BurstHeard):
            intact[heard.burst] += heard.intact_frames
            snrs_db[heard.burst] = heard.snr_db
        arrived_by_s = record.events[-1].time_s - record.link.settings["delay_s"]
        bursts = [
            each
            for each in record.of(BurstSent)
            if each.station in (AIRCRAFT, GROUND) and each.end_s <= arrived_by_s
        ]
        for fade in (each for each in record.of(ChannelFaded) if each.fault == fault):
            inside = [b for b in bursts if b.start_s < fade.until_s and fade.time_s < b.end_s]
            if any(intact[burst.burst] < len(burst.frames) for burst in inside):
                return None
            during, otherwise = (
                [snr for b in some if (snr := snrs_db.get(b.burst)) is not None]
                for some in (inside, [b for b in bursts if b not in inside])
            )
            if fade.depth_db and during and otherwise:
                usual_db = sorted(otherwise)[len(otherwise) // 2]
                if min(during) <= usual_db - fade.depth_db / 2:
                    return None
        return "no burst suffered from it"
