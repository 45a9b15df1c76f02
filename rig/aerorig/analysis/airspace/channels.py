"""How busy one shared channel was, and what became of its bursts."""

from collections import Counter

from aerorig.analysis.airspace.result import ChannelFigures
from aerorig.events import BurstReached, BurstShared


class ChannelTally:
    def __init__(self, from_s: float, until_s: float) -> None:
        self._from_s, self._until_s = from_s, until_s
        self._busy_until_s = from_s
        self.busy_s = self.sent_s = 0.0
        """The time with at least one burst on the air anywhere, and all bursts' times together."""
        self._counts: Counter[str] = Counter()

    def sent(self, burst: BurstShared) -> None:
        start_s, end_s = max(burst.start_s, self._from_s), min(burst.end_s, self._until_s)
        if start_s < end_s:
            self.sent_s += end_s - start_s
            self.busy_s += max(end_s - max(start_s, self._busy_until_s), 0)
            self._busy_until_s = max(self._busy_until_s, end_s)
            self._counts["bursts"] += 1
            self._counts["resent"] += burst.resent_frames

    def reached(self, burst: BurstReached) -> None:
        if self._from_s <= burst.time_s < self._until_s:
            counts = self._counts
            counts["receptions"] += burst.receivers
            counts["lost"] += burst.receivers - burst.decoded
            counts["collisions"] += burst.overlapped - burst.captured
            counts["captures"] += burst.captured

    def figures(self) -> ChannelFigures:
        counts, duration_s = self._counts, self._until_s - self._from_s
        return ChannelFigures(
            use=round(self.busy_s / duration_s, 5),
            offered_load=round(self.sent_s / duration_s, 5),
            bursts=counts["bursts"],
            resent_frames=counts["resent"],
            receptions=counts["receptions"],
            receptions_lost=counts["lost"],
            collisions=counts["collisions"],
            captures=counts["captures"],
        )
