"""What each suite costs a target: time, least heap, least stack, and size."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from aerorig.core.errors import BenchError
from aerorig.evidence import published
from aerorig.protocols.sealed.datagrams import DEFAULT_MTU
from aerorig.protocols.sealed.suites import BASELINE, LONGEST_PLAINTEXT_BYTES, PartitionSettings
from aerorig.scenarios.partition_times import OPERATIONS, Times, exercise
from aerorig.targets.supervisor import Ending, Supervisor

BATCHES = 10
STEP_BYTES = 1024

_LIMITS: dict[str, Ending] = {"heap_bytes": "out of memory", "stack_bytes": "out of stack"}


class Costs:
    """Do each of `steps`, and then read `rows`."""

    def __init__(
        self,
        target: Supervisor,
        chosen: Sequence[PartitionSettings],
        plaintext_bytes: int,
        rounds: int,
        seed: int,
    ) -> None:
        """The baseline is measured too, since the ratios are to its times in the same run."""
        self._target = target
        self._plaintext_bytes = plaintext_bytes
        self._rounds = rounds
        self._seed = seed
        both = (each for settings in chosen for each in (_baseline(settings), settings))
        self._least: dict[PartitionSettings, dict[str, int]] = {each: {} for each in both}
        self._times = Times(target, self._least, plaintext_bytes, rounds, seed, BATCHES)

    def steps(self, reference: Supervisor | None) -> list[Callable[[], None]]:
        """`reference` is the PC's, whose bytes a board must first be shown to give."""
        work: list[Callable[[], None]] = []
        if reference:
            work += (partial(self._qualify, each, reference) for each in self._least)
        work += self._times.steps()
        for each in self._least:
            work += (partial(self._find_least, each, limit) for limit in _LIMITS)
        return work

    def rows(self) -> Iterator[dict[str, Any]]:
        described = self._target.describe()
        for settings, least in self._least.items():
            row = {"version": 1, "suite": settings.suite, "hpke_mode": settings.mode}
            row |= {"plaintext_bytes": self._plaintext_bytes, "rounds": self._rounds}
            was_published = settings.mode == "auth" and settings.suite != BASELINE
            for operation in OPERATIONS:
                times_ns = self._times.all_ns(settings, operation)
                mean_ns = statistics.fmean(times_ns)
                ratio = mean_ns / self._times.mean_ns(_baseline(settings), operation)
                figure = round(published.partition_ratio(settings.suite, BASELINE, operation), 2)
                row |= {
                    f"{operation}_mean_us": round(mean_ns / 1000, 1),
                    f"{operation}_median_us": round(statistics.median(times_ns) / 1000, 1),
                    f"{operation}_longest_us": round(max(times_ns) / 1000, 1),
                    f"{operation}_ratio": round(ratio, 3),
                    f"published_{operation}_ratio": figure if was_published else None,
                }
            facts = self._times.facts[settings]
            yield {
                **row,
                **facts,
                **least,
                "least_memory_bytes": facts["image_bytes"] + sum(least.values()),
                "seed": self._seed,
                "runs_on": described["runs_on"],
                "arch": described["arch"],
                "partition_sha256": self._target.sha256["partition"],
            }

    def _qualify(self, settings: PartitionSettings, reference: Supervisor) -> None:
        def sealed_by(supervisor: Supervisor) -> object:
            supervisor.boot(["sender"])
            supervisor.load(self._seed, **settings.model_dump())
            key = supervisor.order(0, "setup").report.key
            supervisor.order(0, "trust", key=key)
            return key, supervisor.order(0, "send", plaintext="00", mtu=DEFAULT_MTU).report

        if sealed_by(self._target) != sealed_by(reference):
            raise BenchError(
                f"from one seed, {self._target.name} and the PC seal other bytes with "
                f"{settings.suite}, so nothing is measured"
            )

    def _find_least(self, settings: PartitionSettings, limit: str) -> None:
        """Bisect the limit, with a partition that really runs or dies under each value."""

        def suffices(steps: int, may_end: Ending | None) -> bool:
            self._target.load(self._seed, **settings.model_dump() | {limit: steps * STEP_BYTES})
            return exercise(self._target, settings, LONGEST_PLAINTEXT_BYTES, 1, may_end).completed

        too_few, enough = 0, getattr(settings, limit) // STEP_BYTES
        suffices(enough, None)
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            too_few, enough = (
                (too_few, middle) if suffices(middle, _LIMITS[limit]) else (middle, enough)
            )
        self._least[settings][f"least_{limit}"] = enough * STEP_BYTES


def _baseline(settings: PartitionSettings) -> PartitionSettings:
    return settings.model_copy(update={"suite": BASELINE})
