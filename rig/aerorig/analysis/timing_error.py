"""How much the rig itself delayed the IP packets of a run on the wall clock."""

import math
from bisect import bisect
from dataclasses import dataclass

from aerorig.core.ids import SIDES, other
from aerorig.events import PacketTimed, ProgramHeldUp
from aerorig.events.records import Record

TOLERANCE = 0.05
"""The largest timing error that is accepted, as a share of the time that the link was in use."""

_KEPT = 10_000
"""How many of the latest deliveries are remembered, so that a bridge can run for ever."""


@dataclass
class TimingError:
    """Takes packets in the order of their delivery."""

    error_s: float = 0.0
    """The most lateness that adds up along any chain of packets, in which each may have been the
    answer to the one before. Packets that were on their way together don't add up."""
    worst_s: float = 0.0
    """Of one packet."""
    in_use_s: float = 0.0
    """For how long, in all, some packet that arrived was on its way."""

    def __post_init__(self) -> None:
        self.change_clock()

    def change_clock(self) -> None:
        """The packets that follow are those of another run."""
        self._in_use = _Union()
        self._behind = {side: [(-math.inf, self.error_s)] for side in SIDES}
        """From each time on, how far a side may be behind one that a perfect rig had served."""

    def add(self, packet: PacketTimed) -> None:
        late_s = packet.delivered_s - packet.due_s
        of_sender, of_receiver = self._behind[packet.sender], self._behind[other(packet.sender)]
        _, inherited_s = of_sender[max(0, bisect(of_sender, (packet.sent_s, math.inf)) - 1)]
        if (behind_s := inherited_s + late_s) > of_receiver[-1][1]:
            of_receiver.append((packet.delivered_s, behind_s))
            del of_receiver[:-_KEPT]
        self.error_s = max(self.error_s, behind_s)
        self.worst_s = max(self.worst_s, late_s)
        self.in_use_s += self._in_use.add(packet.sent_s, packet.delivered_s)

    @property
    def refusal(self) -> str | None:
        """Why no time of this run can be trusted, if that is so."""
        if self.error_s <= TOLERANCE * self.in_use_s:
            return None
        return (
            f"the rig was too late for this link: its timing error was "
            f"{1000 * self.error_s:.1f} ms, of {1000 * self.in_use_s:.1f} ms in which packets were "
            f"on their way, and {100 * TOLERANCE:g} % is allowed. Use a PC that is less busy, or a "
            "slower link"
        )


def timing_error(record: Record, until_s: float | None = None) -> TimingError:
    """Count the packets that were due by `until_s`, or else all, and every wait for a free CPU."""
    error = TimingError()
    for packet in record.of(PacketTimed):
        if packet.due_s <= (math.inf if until_s is None else until_s):
            error.add(packet)
    error.error_s += sum(each.for_s for each in record.of(ProgramHeldUp))
    return error


class _Union:
    """Spans of time, which come in the order of their ends."""

    def __init__(self) -> None:
        self._spans: list[tuple[float, float]] = []

    def add(self, start_s: float, end_s: float) -> float:
        """Give how much of this span no other covers."""
        start_s, covered_s = min(start_s, end_s), 0.0
        while self._spans and self._spans[-1][1] >= start_s:
            earlier_start_s, earlier_end_s = self._spans.pop()
            covered_s += earlier_end_s - earlier_start_s
            start_s = min(start_s, earlier_start_s)
        self._spans.append((start_s, end_s))
        del self._spans[:-_KEPT]
        return end_s - start_s - covered_s
