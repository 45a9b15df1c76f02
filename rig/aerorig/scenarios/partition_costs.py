"""What each suite costs a target: time, least heap, least stack, and size."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from aerorig.core.errors import BenchError
from aerorig.core.seeds import derive_seed
from aerorig.evidence import published
from aerorig.protocols.sealed.datagrams import DEFAULT_MTU
from aerorig.protocols.sealed.suites import BASELINE, LONGEST_PLAINTEXT_BYTES, PartitionSettings
from aerorig.targets.supervisor import Ending, Exercised, Supervisor

BATCHES = 10
"""The suites take turns this often, so that a change in the target's speed touches all alike."""
STEP_BYTES = 1024

_LIMITS: dict[str, Ending] = {"heap_bytes": "out of memory", "stack_bytes": "out of stack"}
_OPERATIONS = ("seal", "open")


@dataclass
class _Findings:
    times_ns: dict[str, list[int]] = field(default_factory=lambda: {"seal": [], "open": []})
    columns: dict[str, Any] = field(default_factory=dict)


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
        self._findings = {settings: _Findings() for settings in both}

    def steps(self, reference: Supervisor | None) -> list[Callable[[], None]]:
        """`reference` is the PC's, whose bytes a board must first be shown to give."""
        work: list[Callable[[], None]] = []
        if reference:
            work += (partial(self._qualify, each, reference) for each in self._findings)
        work.append(partial(self._target.boot, []))
        for batch in range(min(BATCHES, self._rounds)):
            work += (partial(self._time, each, batch) for each in self._findings)
        for each in self._findings:
            work += (partial(self._find_least, each, limit) for limit in _LIMITS)
        return work

    def rows(self) -> Iterator[dict[str, Any]]:
        described = self._target.describe()
        for settings, found in self._findings.items():
            row = {"version": 1, "suite": settings.suite, "hpke_mode": settings.mode}
            row |= {"plaintext_bytes": self._plaintext_bytes, "rounds": self._rounds}
            baseline = self._findings[_baseline(settings)]
            for operation in _OPERATIONS:
                times_ns = found.times_ns[operation]
                mean_ns = statistics.fmean(times_ns)
                ratio = mean_ns / statistics.fmean(baseline.times_ns[operation])
                figure = published.partition_figure(f"{operation}_ratio", settings.suite)
                row |= {
                    f"{operation}_mean_us": round(mean_ns / 1000, 1),
                    f"{operation}_median_us": round(statistics.median(times_ns) / 1000, 1),
                    f"{operation}_longest_us": round(max(times_ns) / 1000, 1),
                    f"{operation}_ratio": round(ratio, 3),
                    f"published_{operation}_ratio": figure if settings.mode == "auth" else None,
                }
            parts = ("image_bytes", "least_heap_bytes", "least_stack_bytes")
            yield {
                **row,
                **found.columns,
                "least_memory_bytes": sum(found.columns[part] for part in parts),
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

    def _time(self, settings: PartitionSettings, batch: int) -> None:
        """Each batch has new keys, and a first round that isn't counted."""
        state = self._target.load(derive_seed(self._seed, batch), **settings.model_dump())
        rounds = len(range(batch, self._rounds, BATCHES))
        done = self._exercise(settings, self._plaintext_bytes, rounds + 1, None)
        found = self._findings[settings]
        found.times_ns["seal"] += done.seal_ns[1:]
        found.times_ns["open"] += done.open_ns[1:]
        found.columns |= {
            "overhead_bytes": done.sealed_bytes - self._plaintext_bytes,
            "public_key_bytes": done.public_key_bytes,
            "libraries": state.libraries,
            "image_bytes": state.image_bytes,
        }

    def _find_least(self, settings: PartitionSettings, limit: str) -> None:
        """Bisect the limit, with a partition that really runs or dies under each value."""

        def suffices(steps: int, may_end: Ending | None) -> bool:
            self._target.load(self._seed, **settings.model_dump() | {limit: steps * STEP_BYTES})
            return self._exercise(settings, LONGEST_PLAINTEXT_BYTES, 1, may_end).completed

        too_few, enough = 0, getattr(settings, limit) // STEP_BYTES
        suffices(enough, None)
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            too_few, enough = (
                (too_few, middle) if suffices(middle, _LIMITS[limit]) else (middle, enough)
            )
        self._findings[settings].columns[f"least_{limit}"] = enough * STEP_BYTES

    def _exercise(
        self, settings: PartitionSettings, size: int, rounds: int, may_end: Ending | None
    ) -> Exercised:
        done = self._target.exercise(size, rounds)
        if not done.completed and (ending := self._target.unload().ending) != may_end:
            raise BenchError(f"{self._target.name}'s {settings.suite} partition ended: {ending}")
        return done


def _baseline(settings: PartitionSettings) -> PartitionSettings:
    return settings.model_copy(update={"suite": BASELINE})
