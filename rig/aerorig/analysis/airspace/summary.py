"""Sums up several runs of one airspace.

A run's transactions meet the same congestion, so they aren't independent. The runs are.
"""

import math
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from scipy.special import stdtrit

from aerorig.analysis.labels import CLOCKS, MODES, PLACES, least
from aerorig.analysis.statistics import RISK, Estimate, percentile, runs_needed, share
from aerorig.core.flat import flat

Run = Mapping[str, Any]
"""A result as JSON has it, or only an `error`."""

LATE_SHARE = 0.05
_LABELS = {"mode": MODES, "clock": CLOCKS, "client_runs_on": PLACES, "server_runs_on": PLACES}
_MEANS = ("channel_use", "handshakes", "handoffs", "link_failures")
_MEDIANS = ("handshake_median_s", "handshake_p95_s", "transaction_p95_s", "recovery_s")


def budget_names(runs: Sequence[Run]) -> list[str]:
    """In the traffic's order. A report shows the first one's figures."""
    return list(dict.fromkeys(name for each in runs for name in each.get("budgets", ())))


def summarise_runs(runs: Sequence[Run]) -> dict[str, Any]:
    done = [each for each in runs if "error" not in each]
    row: dict[str, Any] = {
        "completed": len(done),
        "first_error": next((each["error"] for each in runs if "error" in each), None),
        **{name: least((each[name] for each in done), order) for name, order in _LABELS.items()},
        "best_case": done[0]["best_case"] if done else [],
    }
    row["flights_without_link"] = sum(each["flights_without_link"] for each in done)
    for name in _MEANS:
        row[f"mean_{name}"] = statistics.fmean(each[name] for each in done) if done else None
    for name in _MEDIANS:
        times_s = sorted(float(each[name]) for each in done if each[name] is not None)
        row |= _columns(name.removesuffix("_s"), "_s", _median(times_s))
    is_in_doubt = row["best_case"] or row["flights_without_link"]
    can_be_met = len(done) == len(runs) >= runs_needed(0.5) and not is_in_doubt
    judged = {
        name: _judge([each["budgets"][name] for each in done], can_be_met)
        for name in budget_names(done)
    }
    findings = {each["finding"] for each in judged.values()}
    overall = "missed" if "missed" in findings else "met" if findings == {"met"} else "undecided"
    return (
        row
        | next(iter(judged.values()), _judge([], can_be_met))
        | {"finding": overall}
        | flat({"budgets": judged})
    )


def _judge(budgets: Sequence[Mapping[str, Any]], can_be_met: bool) -> dict[str, Any]:
    """Take one budget's figures from each run."""
    counts = [each["transactions"] for each in budgets]
    late, missed = (
        share_over_runs([each[name] for each in budgets], counts) for name in ("late", "missed")
    )
    missed_limit = round(1 - budgets[0]["expiry_share"], 9) if budgets else None
    pairs, finding = ((late, LATE_SHARE), (missed, missed_limit or 0)), "undecided"
    if any(each.low is not None and each.low > limit for each, limit in pairs):
        finding = "missed"
    elif can_be_met and all(each.high is not None and each.high <= limit for each, limit in pairs):
        finding = "met"
    return {
        "budget": budgets[0]["title"] if budgets else None,
        "transactions": sum(counts),
        **_columns("late_share", "", late),
        **_columns("missed_share", "", missed),
        "missed_share_limit": missed_limit,
        "finding": finding,
    }


def share_over_runs(parts: Sequence[int], wholes: Sequence[int]) -> Estimate:
    """The bounds come from the spread between runs, and are never narrower than a binomial's."""
    if not (whole := sum(wholes)):
        return Estimate(None, None, None)
    value, runs = sum(parts) / whole, len(wholes)
    if runs < 2:
        return Estimate(value, None, None)
    squares = sum((part - value * each) ** 2 for part, each in zip(parts, wholes, strict=True))
    margin = float(stdtrit(runs - 1, 1 - RISK)) * math.sqrt(squares * runs / (runs - 1)) / whole
    alone = share(sum(parts), whole)
    assert alone.low is not None
    assert alone.high is not None
    low, high = min(alone.low, value - margin), max(alone.high, value + margin)
    return Estimate(value, max(low, 0.0), min(high, 1.0))


def _median(ordered: Sequence[float]) -> Estimate:
    """Too few runs for bounds still give the higher median."""
    if not ordered:
        return Estimate(None, None, None)
    bounded = percentile(ordered, 0.5)
    return Estimate(statistics.median_high(ordered), bounded.low, bounded.high)


def _columns(name: str, unit: str, estimate: Estimate) -> dict[str, float | None]:
    return {
        f"{name}{unit}": estimate.value,
        f"{name}_low{unit}": estimate.low,
        f"{name}_high{unit}": estimate.high,
    }
