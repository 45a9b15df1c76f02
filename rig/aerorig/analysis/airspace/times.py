"""Any number of durations, in bounded memory."""

import itertools
import math
from collections import Counter

_DIGITS = 3
_FINEST_S = 0.001


class Times:
    """Each is rounded up to three digits. What never ended is infinite."""

    def __init__(self) -> None:
        self.counts: Counter[float] = Counter()

    def __len__(self) -> int:
        return self.counts.total()

    def add(self, time_s: float) -> None:
        if time_s < math.inf:
            places = _DIGITS - 1 - math.floor(math.log10(max(time_s, 100 * _FINEST_S)))
            time_s = round(math.ceil(round(time_s * 10.0**places, 6)) / 10.0**places, 3)
        self.counts[time_s] += 1

    def with_unfinished(self, count: int) -> "Times":
        more = Times()
        more.counts = self.counts + Counter({math.inf: count})
        return more

    def percentile(self, fraction: float) -> float | None:
        rank, ordered = math.ceil(round(len(self) * fraction, 9)), sorted(self.counts)
        ranks = itertools.accumulate(self.counts[each] for each in ordered)
        return next((each for each, up in zip(ordered, ranks, strict=True) if up >= rank), None)
