"""Estimates that assume nothing about the shape of a distribution.

Each bound holds by itself with 95 % confidence, so the interval between two holds with 90 %.
"""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass

RISK = 0.05


@dataclass(frozen=True)
class Estimate:
    """None where there are too few runs to say. Infinity stands for a run that failed."""

    value: float | None
    low: float | None
    high: float | None


def share(successes: int, runs: int) -> Estimate:
    """Estimate a success rate, with Clopper and Pearson's exact bounds."""
    from scipy.special import betaincinv  # scipy.stats takes half a second to import.

    failures = runs - successes
    low = betaincinv(successes, failures + 1, RISK) if successes else 0.0
    high = betaincinv(successes + 1, failures, 1 - RISK) if failures else 1.0
    return Estimate(successes / runs, float(low), float(high))


def runs_needed(fraction: float) -> int:
    """Give the fewest runs whose slowest bounds that percentile from above."""
    return math.ceil(math.log(RISK) / math.log(fraction))


def percentile(ordered: Sequence[float], fraction: float) -> Estimate:
    """Estimate a percentile by rank, with bounds that are themselves ranks of the runs."""
    runs = len(ordered)
    if runs < runs_needed(fraction):
        return Estimate(None, _lower_bound(ordered, fraction), None)
    rank = math.ceil(round(runs * fraction, 9))
    high_rank = _binomial_quantile(1 - RISK, runs, fraction) + 1
    return Estimate(ordered[rank - 1], _lower_bound(ordered, fraction), ordered[high_rank - 1])


def _lower_bound(ordered: Sequence[float], fraction: float) -> float | None:
    rank = _binomial_quantile(RISK, len(ordered), fraction)
    return ordered[rank - 1] if rank else None


def _binomial_quantile(chance: float, runs: int, fraction: float) -> int:
    from scipy.special import bdtr

    return bisect.bisect_left(range(runs), chance, key=lambda rank: bdtr(rank, runs, fraction))
