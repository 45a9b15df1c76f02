"""Time, stack and memory of `seal` and `open` apart, and of both combiners, beside Varner et al."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aerorig.analysis.statistics import percentile
from aerorig.evidence.published import partition_figure, partition_ratio
from aerorig.protocols.sealed.suites import BASELINE, SUITES, PartitionSettings
from aerorig.scenarios.partition_times import OPERATIONS, Times
from aerorig.scenarios.studies import once
from aerorig.targets.supervisor import Supervisor

PLAINTEXT_BYTES = 13
"""The length of the paper's message."""
WITH_FULL_COMBINER = {name: f"{name}-full" for name in ("X25519MLKEM768", "X25519MLKEM768MLDSA")}
"""The suites with the short combiner, and the partition's twin of each, which is only measured."""

_BATCHES = 100
_LIMITS: dict[str, once.Limit] = {"stack": "stack", "memory": "as"}


class Study:
    """Do each of `steps`, and then read `rows`. It all runs on the PC, in auth mode."""

    def __init__(self, pc: Supervisor, rounds: int, runs: int, seed: int) -> None:
        self._pc, self._rounds, self._runs, self._seed = pc, rounds, runs, seed
        names = [name for each in SUITES for name in (each, WITH_FULL_COMBINER.get(each)) if name]
        usual = PartitionSettings(suite=BASELINE)
        self._settings = {name: usual.model_copy(update={"suite": name}) for name in names}
        self._times = Times(pc, self._settings.values(), PLAINTEXT_BYTES, rounds, seed, _BATCHES)
        self._least_kib: dict[tuple[str, str, str], int] = {}

    def steps(self) -> list[Callable[[], None]]:
        limits = (partial(self._find_least, suite) for suite in (once.EMPTY, *SUITES))
        return [*limits, *self._times.steps()]

    def rows(self) -> Iterator[dict[str, Any]]:
        run = {"seed": self._seed, "runs_on": self._pc.placement.runs_on}
        for table, suites, columns in (
            ("time", SUITES, self._time),
            ("combiner", WITH_FULL_COMBINER, self._combiner),
            ("memory", (once.EMPTY, *SUITES), self._memory),
        ):
            for suite in suites:
                for operation in OPERATIONS:
                    row = {"version": 1, "table": table, "suite": suite, "operation": operation}
                    yield row | columns(suite, operation) | run

    def _find_least(self, suite: str) -> None:
        with TemporaryDirectory() as folder:
            jobs = once.prepare(suite, bytes(PLAINTEXT_BYTES), self._seed, Path(folder))
            for operation, job in jobs.items():
                for name, limit in _LIMITS.items():
                    least_bytes = job.least_bytes(limit, self._runs)
                    self._least_kib[name, suite, operation] = least_bytes // 1024

    def _mean_us(self, suite: str, operation: str) -> float:
        return self._times.mean_ns(self._settings[suite], operation) / 1000

    def _time(self, suite: str, operation: str) -> dict[str, Any]:
        mean_us = self._mean_us(suite, operation)
        theirs_us, their_baseline_us = (
            partition_figure("mean_us", each, operation) for each in (suite, BASELINE)
        )
        return {
            "rounds": self._rounds,
            "mean_us": round(mean_us, 1),
            "added_us": round(mean_us - self._mean_us(BASELINE, operation), 1),
            "ratio": round(mean_us / self._mean_us(BASELINE, operation), 3),
            "published_mean_us": theirs_us,
            "published_added_us": round(theirs_us - their_baseline_us, 1),
            "published_ratio": partition_ratio(suite, BASELINE, operation),
        }

    def _combiner(self, suite: str, operation: str) -> dict[str, Any]:
        """The ratio is the median of those of neighbouring batches, which had the same keys."""
        twin = WITH_FULL_COMBINER[suite]
        short, full = (self._times.batches_ns(self._settings[s], operation) for s in (suite, twin))
        ratios = sorted(sum(over) / sum(under) for over, under in zip(full, short, strict=True))
        ratio = percentile(ratios, 0.5)
        return {
            "rounds": self._rounds,
            "short_mean_us": round(self._mean_us(suite, operation), 1),
            "full_mean_us": round(self._mean_us(twin, operation), 1),
            "ratio": ratio.value,
            "ratio_low": ratio.low,
            "ratio_high": ratio.high,
            "published_ratio": partition_ratio(twin, suite, operation),
        }

    def _memory(self, suite: str, operation: str) -> dict[str, Any]:
        columns: dict[str, Any] = {"runs": self._runs}
        for name in _LIMITS:
            ours, our_empty = (self._least_kib[name, s, operation] for s in (suite, once.EMPTY))
            theirs, their_empty = (
                partition_figure(f"least_{name}_kib", s, operation) for s in (suite, once.EMPTY)
            )
            columns |= {
                f"least_{name}_kib": ours,
                f"{name}_over_empty_kib": ours - our_empty,
                f"published_least_{name}_kib": theirs,
                f"published_{name}_over_empty_kib": theirs - their_empty,
            }
        return columns
