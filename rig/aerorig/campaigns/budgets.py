"""Time budgets, and whether a configuration's runs show that it meets one."""

import math
from collections.abc import Sequence
from typing import Any, Literal

from aerorig.analysis.statistics import percentile
from aerorig.bench.link_settings import Link
from aerorig.core.errors import UsageError
from aerorig.core.settings import unknown
from aerorig.traffic.budgets import Budget, shipped_budgets

Finding = Literal["met", "missed", "undecided"]

_DEFAULTS = {"hf": "rcp-400", "satellite": "rcp-240", "iridium": "rcp-240"}
_OTHERWISE = "cpdlc-europe"


def budget_for(link: str, chosen: dict[str, str]) -> Budget:
    budgets, name = shipped_budgets(), chosen.get(link, _DEFAULTS.get(link, _OTHERWISE))
    if name not in budgets:
        raise UsageError(unknown("budget", name, budgets))
    return budgets[name]


def best_case(link: Link) -> str:
    """Say what makes a link kinder than a deployed one in service, if anything does."""
    if not link.is_best_case:
        return ""
    reasons = {
        "ideal equipment": link.equipment == "ideal",
        "a quiet channel": link.conditions == "quiet",
    }
    return " and ".join(words for words, holds in reasons.items() if holds) or "eased settings"


def against(budget: Budget, ordered_s: Sequence[float], runs: int, kinder: str) -> dict[str, Any]:
    """Give the summary's columns. A best case can prove a miss, and nothing more.

    The runs that are not in `ordered_s` took an unknown time, so they help neither finding.
    """
    untimed = runs - len(ordered_s)

    def finding(fraction: float, limit_s: float) -> Finding:
        if judge([*[0.0] * untimed, *ordered_s], fraction, limit_s) == "missed":
            return "missed"
        met = judge([*ordered_s, *[math.inf] * untimed], fraction, limit_s) == "met"
        return "met" if met and not kinder else "undecided"

    return {
        "budget": budget.title,
        "budget_best_case": kinder,
        "budget_nominal_s": budget.nominal_s,
        "budget_nominal": finding(0.95, budget.nominal_s),
        "budget_expiry_s": budget.expiry_s,
        "budget_expiry_share": budget.expiry_share,
        "budget_expiry": finding(budget.expiry_share, budget.expiry_s),
    }


def judge(ordered_s: Sequence[float], fraction: float, limit_s: float) -> Finding:
    """Say what the runs show with 95 % confidence, which may be nothing."""
    estimate = percentile(ordered_s, fraction)
    if estimate.high is not None and estimate.high <= limit_s:
        return "met"
    if estimate.low is not None and estimate.low > limit_s:
        return "missed"
    return "undecided"
