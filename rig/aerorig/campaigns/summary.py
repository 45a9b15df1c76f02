"""Sums up one configuration's runs. docs/reference/fields.md explains each column."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from aerorig.analysis.labels import CLOCKS, MODES, PLACES, TIERS, least
from aerorig.analysis.statistics import Estimate, percentile, runs_needed, share
from aerorig.campaigns.budgets import against
from aerorig.campaigns.journal import BENCH_FAULT, LATE_ATTEMPTS, REFUSED, SKIPPED, Row
from aerorig.traffic.budgets import Budget

PERCENTILES = {"median": 0.5, "p95": 0.95, "p99": 0.99, "p999": 0.999}
_PERCENTILE_NAMES = {
    "median": "median",
    "p95": "95th percentile",
    "p99": "99th percentile",
    "p999": "99.9th percentile",
}
_TIMES = ("link", "total", "wait")
_LABELS = {"mode": MODES, "clock": CLOCKS, "client_runs_on": PLACES, "server_runs_on": PLACES}
_LISTS = ("emulated_times", "security_weakness")
_OF_A_SESSION = ("security_tier", "security_level", "forward_secrecy", "mutual", "stage")
_AVERAGED = (
    "total_bytes",
    "retransmitted_bytes",
    "round_trips",
    "partial_acks",
    "message_overhead_bytes",
    "earliest_message_s",
    "setup_s",
    "tcp_connect_s",
    "first_contact_s",
    "total_s",
    "wait_s",
    "sending_s",
    "waiting_s",
    "resending_s",
    "client_cpu_s",
    "server_cpu_s",
    "client_peak_heap_bytes",
    "client_peak_stack_bytes",
    "client_peak_program_heap_bytes",
    "server_peak_heap_bytes",
    "server_peak_stack_bytes",
    "server_peak_program_heap_bytes",
)


class _Tally:
    """Takes the runs one by one, and keeps only their times."""

    def __init__(self) -> None:
        self.runs = self.completed = self.bench_faults = self.late_attempts = 0
        self.worst_timing_error_s: float | None = None
        self.first_error: str | None = None
        self.times_s = {name: array("d") for name in _TIMES}
        """A run that completed in an unknown time is missing here."""
        self.seen: defaultdict[str, set[Any]] = defaultdict(set)
        self.sums: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()

    def take(self, row: Row) -> None:
        self.runs += 1
        self.completed += row["ok"]
        self.bench_faults += (row["error"] or "").startswith(BENCH_FAULT)
        self.late_attempts += row.get(LATE_ATTEMPTS, 0)
        if (error_s := row.get("timing_error_s")) is not None:
            self.worst_timing_error_s = max(error_s, self.worst_timing_error_s or 0.0)
        self.first_error = self.first_error or row["error"]
        for name in (*_LABELS, *(_OF_A_SESSION if row["ok"] else ())):
            self.seen[name].add(row.get(name))
        for name in _LISTS:
            self.seen[name].update(row.get(name, ()))
        for name, times_s in self.times_s.items():
            if (time_s := row[f"{name}_s"] if row["ok"] else math.inf) is not None:
                times_s.append(time_s)
        for name in _AVERAGED if row["ok"] else ():
            if row.get(name) is not None:
                self.sums[name] += row[name]
                self.counts[name] += 1

    def mean(self, name: str) -> float | None:
        return round(self.sums[name] / self.counts[name], 6) if self.counts[name] else None


def summarise(rows: Iterable[Row], budget: Budget, best_case: str) -> Row:
    """A run that failed counts as one that took for ever. Means are of the completed runs."""
    tally = _Tally()
    for row in rows:
        tally.take(row)
    runs, skipped = tally.runs, (tally.first_error or "").startswith(SKIPPED)
    ordered_s = {name: sorted(times_s) for name, times_s in tally.times_s.items()}
    summary = _labels(tally.seen) | {
        "first_error": tally.first_error,
        "runs": runs,
        "completed": tally.completed,
        "untimed": runs - len(ordered_s["wait"]),
        "bench_faults": tally.bench_faults,
        LATE_ATTEMPTS: tally.late_attempts,
        "worst_timing_error_s": tally.worst_timing_error_s,
        "skipped": skipped,
        "refused": not tally.completed and (tally.first_error or "").startswith(REFUSED),
    }
    figures = _columns("success_rate", "", share(tally.completed, runs))
    for name, ordered in ordered_s.items():
        figures |= _percentiles(name, ordered if len(ordered) == runs else [])
    figures["too_few_runs"] = "; ".join(
        f"the {_PERCENTILE_NAMES[label]} needs {runs_needed(fraction):,}"
        for label, fraction in PERCENTILES.items()
        if runs < runs_needed(fraction)
    )
    figures |= {f"mean_{name}": tally.mean(name) for name in _AVERAGED}
    figures |= against(budget, ordered_s["wait"], runs, best_case)
    return summary | (dict.fromkeys(figures) if skipped else figures)


def _labels(seen: defaultdict[str, set[Any]]) -> Row:
    """Label the runs by the least real of them, and by the weakest."""
    return {
        "security_tier": least(seen["security_tier"], TIERS),
        "security_level": min(seen["security_level"], default=None),
        "security_weakness": ", ".join(sorted(seen["security_weakness"])),
        "security_forward_secrecy": min(seen["forward_secrecy"], default=None),
        "security_mutual": min(seen["mutual"], default=None),
        "stage": max(seen["stage"] - {None}, default=None),
        **{name: least(seen[name], order) for name, order in _LABELS.items()},
        "emulated_times": sorted(seen["emulated_times"]),
    }


def _percentiles(name: str, ordered_s: Sequence[float]) -> Row:
    return {
        column: value
        for label, fraction in PERCENTILES.items()
        for column, value in _columns(
            f"{name}_{label}", "_s", percentile(ordered_s, fraction)
        ).items()
    }


def _columns(name: str, unit: str, estimate: Estimate) -> Row:
    return {
        f"{name}{'' if part == 'value' else f'_{part}'}{unit}": value and round(value, 6)
        for part, value in asdict(estimate).items()
    }
