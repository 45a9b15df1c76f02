"""Times suites in turns, so that a change in the target's speed touches all alike."""

import itertools
import statistics
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from aerorig.core.errors import BenchError
from aerorig.core.seeds import derive_seed
from aerorig.protocols.sealed.suites import PartitionSettings
from aerorig.targets.supervisor import Ending, Exercised, Supervisor

OPERATIONS = ("seal", "open")


class Times:
    """Do each of `steps` first. The times are the partition's CPU time for each call."""

    def __init__(
        self,
        target: Supervisor,
        chosen: Iterable[PartitionSettings],
        plaintext_bytes: int,
        rounds: int,
        seed: int,
        batches: int,
    ) -> None:
        self._target = target
        self._plaintext_bytes = plaintext_bytes
        self._rounds = rounds
        self._seed = seed
        self._batches = min(batches, rounds)
        self._done: dict[PartitionSettings, list[Exercised]] = {each: [] for each in chosen}
        self.facts: dict[PartitionSettings, dict[str, Any]] = {}
        """Each suite's sizes and libraries."""

    def steps(self) -> list[Callable[[], None]]:
        turns = itertools.product(range(self._batches), self._done)
        return [partial(self._target.boot, []), *(partial(self._time, *turn) for turn in turns)]

    def batches_ns(self, settings: PartitionSettings, operation: str) -> list[list[int]]:
        """A batch's first round isn't counted."""
        return [getattr(batch, f"{operation}_ns")[1:] for batch in self._done[settings]]

    def all_ns(self, settings: PartitionSettings, operation: str) -> list[int]:
        return list(itertools.chain(*self.batches_ns(settings, operation)))

    def mean_ns(self, settings: PartitionSettings, operation: str) -> float:
        return statistics.fmean(self.all_ns(settings, operation))

    def _time(self, batch: int, settings: PartitionSettings) -> None:
        """Each batch has new keys."""
        state = self._target.load(derive_seed(self._seed, batch), **settings.model_dump())
        rounds = len(range(batch, self._rounds, self._batches))
        done = exercise(self._target, settings, self._plaintext_bytes, rounds + 1, None)
        self._done[settings].append(done)
        self.facts[settings] = {
            "overhead_bytes": done.sealed_bytes - self._plaintext_bytes,
            "public_key_bytes": done.public_key_bytes,
            "libraries": state.libraries,
            "image_bytes": state.image_bytes,
        }


def exercise(
    target: Supervisor, settings: PartitionSettings, size: int, rounds: int, may_end: Ending | None
) -> Exercised:
    """Seal and open in the partition that is loaded. Any other ending is a bench fault."""
    done = target.exercise(size, rounds)
    if not done.completed and (ending := target.unload().ending) != may_end:
        raise BenchError(f"{target.name}'s {settings.suite} partition ended: {ending}")
    return done
