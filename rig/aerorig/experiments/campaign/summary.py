"""Sums up one configuration's runs. docs/campaigns.md explains each column."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from aerorig.experiments.campaign.budgets import Budget, judge
from aerorig.experiments.campaign.journal import BENCH_FAULT, SKIPPED, Row
from aerorig.experiments.campaign.statistics import Estimate, percentile, runs_needed, share

PERCENTILES = {"median": 0.5, "p95": 0.95, "p999": 0.999}
_PERCENTILE_NAMES = {"median": "median", "p95": "95th percentile", "p999": "99.9th percentile"}
_CARRIED_OVER = ("mode", "clock", "client_runs_on", "server_runs_on", "emulated_times")
_AVERAGED = (
    "total_bytes",
    "retransmitted_bytes",
    "setup_s",
    "first_contact_s",
    "total_s",
    "sending_s",
    "waiting_s",
    "resending_s",
    "client_cpu_s",
    "server_cpu_s",
    "client_peak_heap_bytes",
    "client_peak_stack_bytes",
    "server_peak_heap_bytes",
    "server_peak_stack_bytes",
)


def summarise(rows: Iterable[Row], budget: Budget) -> Row:
    """A run that failed counts as one that took for ever. Means are of the completed runs."""
    times_s = {"link": array("d"), "total": array("d")}
    sums: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    summary: Row = dict.fromkeys((*_CARRIED_OVER, "first_error"))
    bench_faults = 0
    for row in rows:
        bench_faults += (row["error"] or "").startswith(BENCH_FAULT)
        summary |= {name: row[name] for name in _CARRIED_OVER if name in row}
        summary["first_error"] = summary["first_error"] or row["error"]
        for name, times in times_s.items():
            times.append(row[f"{name}_s"] if row["ok"] else math.inf)
        for name in _AVERAGED if row["ok"] else ():
            if row[name] is not None:
                sums[name] += row[name]
                counts[name] += 1

    ordered_s = {name: sorted(times) for name, times in times_s.items()}
    runs, completed = len(times_s["link"]), sum(map(math.isfinite, times_s["link"]))
    skipped = (summary["first_error"] or "").startswith(SKIPPED)
    summary |= {"runs": runs, "completed": completed}
    summary |= {"bench_faults": bench_faults, "skipped": skipped}
    figures = _columns("success_rate", "", share(completed, runs))
    for name, ordered in ordered_s.items():
        for label, fraction in PERCENTILES.items():
            figures |= _columns(f"{name}_{label}", "_s", percentile(ordered, fraction))
    figures["too_few_runs"] = "; ".join(
        f"the {_PERCENTILE_NAMES[label]} needs {runs_needed(fraction):,}"
        for label, fraction in PERCENTILES.items()
        if runs < runs_needed(fraction)
    )
    for name in _AVERAGED:
        figures[f"mean_{name}"] = round(sums[name] / counts[name], 6) if counts[name] else None
    figures |= _against(budget, ordered_s["total"])
    return summary | (dict.fromkeys(figures) if skipped else figures)


def _columns(name: str, unit: str, estimate: Estimate) -> Row:
    return {
        f"{name}{'' if part == 'value' else f'_{part}'}{unit}": value and round(value, 6)
        for part, value in asdict(estimate).items()
    }


def _against(budget: Budget, ordered_s: Sequence[float]) -> Row:
    return {
        "budget": budget.title,
        "budget_nominal_s": budget.nominal_s,
        "budget_nominal": judge(ordered_s, 0.95, budget.nominal_s),
        "budget_expiry_s": budget.expiry_s,
        "budget_expiry_share": budget.expiry_share,
        "budget_expiry": judge(ordered_s, budget.expiry_share, budget.expiry_s),
    }
