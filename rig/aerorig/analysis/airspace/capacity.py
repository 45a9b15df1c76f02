"""Finds the number of aircraft at which a budget's limit is crossed, from runs on both sides of it.

The share of transactions that are over a limit is fitted as a power of the number of aircraft, by
negative binomial regression, since misses come in clusters. The bounds are Fieller's.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from aerorig.analysis.airspace.summary import LATE_SHARE, Run, budget_names
from aerorig.analysis.statistics import RISK, Estimate
from aerorig.core.flat import flat

Values = NDArray[np.float64]
_FEWEST_RUNS = 5
_TOO_FEW = "too few runs"
_STEPS = 100
_CLUSTERINGS = np.concatenate(([0.0], np.geomspace(1e-3, 100, 200)))


def capacity(runs: Sequence[Run]) -> dict[str, Any]:
    """Give the columns of capacity.csv: the least of all budgets, and then every budget's own.

    A budget with too few runs may allow any number, so it leaves the whole with no lower bound.
    """
    found = {name: _within(runs, name) for name in budget_names(runs)}
    judged = [each for each in found.values() if each["standing"] != _TOO_FEW]
    unjudged = [name for name, each in found.items() if each["standing"] == _TOO_FEW]
    least = min(judged, key=_estimate, default=next(iter(found.values()), _within([], "")))
    lows, highs = ([each[f"capacity_{end}"] for each in found.values()] for end in ("low", "high"))
    bounds = {
        "capacity_low": None if None in lows else min(lows, default=None),
        "capacity_high": min((each for each in highs if each is not None), default=None),
    }
    return least | bounds | {"unjudged_budgets": unjudged} | flat({"budgets": found})


def _estimate(row: dict[str, Any]) -> float:
    """One that is outside the range sorts just beyond its end."""
    if row["standing"] == "found":
        return float(row["capacity"])
    is_below = row["standing"] == "below the range"
    return float(row["fewest_aircraft"] - 0.5 if is_below else row["most_aircraft"] + 0.5)


def _within(runs: Sequence[Run], budget: str) -> dict[str, Any]:
    """Nothing is stated outside the numbers of aircraft that were run."""
    figures = ((run, run.get("budgets", {}).get(budget)) for run in runs)
    counted = [(run, each) for run, each in figures if each and each["transactions"]]
    aircraft = [run["aircraft"] for run, _ in counted]
    wholes = [each["transactions"] for _, each in counted]
    row: dict[str, Any] = {
        "runs": len(counted),
        "transactions": sum(wholes),
        "budget": counted[0][1]["title"] if counted else None,
        "best_case": counted[0][0]["best_case"] if counted else [],
        "fewest_aircraft": min(aircraft, default=None),
        "most_aircraft": max(aircraft, default=None),
        **dict.fromkeys(("capacity", "capacity_low", "capacity_high", "limited_by")),
        "standing": _TOO_FEW,
    }
    if len(counted) < _FEWEST_RUNS or len(set(aircraft)) < 2:
        return row
    limits = {"late": LATE_SHARE, "missed": 1 - counted[0][1]["expiry_share"]}
    found = {
        name: crossing(aircraft, [each[name] for _, each in counted], wholes, limit)
        for name, limit in limits.items()
    }
    name = min(found, key=lambda each: found[each].value or 0)
    value, low, high = (
        min(getattr(each, field) for each in found.values()) for field in ("value", "low", "high")
    )
    fewest, most = min(aircraft), max(aircraft)
    standing = (
        "below the range" if value < fewest else "above the range" if value > most else "found"
    )
    return row | {
        "capacity": math.floor(value) if standing == "found" else None,
        "capacity_low": math.floor(min(low, most)) if low >= fewest else None,
        "capacity_high": math.ceil(max(high, fewest)) if high <= most else None,
        "limited_by": None if value > most else name,
        "standing": standing,
    }


def crossing(
    aircraft: Sequence[int], parts: Sequence[int], wholes: Sequence[int], limit: float
) -> Estimate:
    """Give the most aircraft that keep within the limit: 0 below the range, infinite above it."""
    sizes = np.arange(min(aircraft), max(aircraft) + 1)
    if not sum(parts):
        at_most = sum(w for a, w in zip(aircraft, wholes, strict=True) if a == sizes[-1])
        is_shown = (1 - limit) ** at_most < RISK
        return Estimate(math.inf, math.inf if is_shown else 0.0, math.inf)
    centre = np.log(aircraft).mean()
    design, grid = (np.stack([np.ones(len(n)), np.log(n) - centre], 1) for n in (aircraft, sizes))
    line, covariance = _fit(design, np.array(parts, float), np.log(wholes))
    errors = np.sqrt(np.einsum("ij,jk,ik->i", grid, covariance, grid))
    margins = stdtrit(len(parts) - 2, 1 - RISK) * errors
    excess = grid @ line - math.log(limit)

    def last_within(over: Values) -> float:
        """Fewer aircraft do no harm, so all that is below a number within the limit is too."""
        within = sizes[over <= 0]
        return 0.0 if not len(within) else math.inf if within[-1] == sizes[-1] else within[-1]

    surely_over = sizes[excess - margins > 0]
    high = float(surely_over[0]) if len(surely_over) else math.inf
    return Estimate(float(last_within(excess)), float(last_within(excess + margins)), high)


def _fit(design: Values, counts: Values, offset: Values) -> tuple[Values, Values]:
    """Give the line and its covariance. The clustering is the least that explains the scatter."""
    line = np.array([math.log(counts.sum() / np.exp(offset).sum()), 0.0])
    clustering, freedom = 1.0, len(counts) - 2
    for _ in range(_STEPS):
        mean = np.exp(np.clip(design @ line + offset, -30, 30))
        weights = mean / (1 + clustering * mean)
        covariance = np.linalg.inv(design.T * weights @ design + 1e-9 * np.eye(2))
        step = covariance @ design.T @ (weights * (counts - mean) / mean)
        line += step / max(2.0, np.abs(step).max())
        scatter = ((counts - mean) ** 2 / (mean + np.outer(_CLUSTERINGS, mean**2))).sum(axis=1)
        enough = _CLUSTERINGS[min(np.count_nonzero(scatter > freedom), len(_CLUSTERINGS) - 1)]
        clustering = (clustering + enough) / 2
    return line, covariance
