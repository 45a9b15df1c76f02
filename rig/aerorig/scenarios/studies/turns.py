"""Times an algorithm on several agents in turns, so that a change of speed touches all alike."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from aerorig.core.errors import LackingError
from aerorig.targets.agent import Agent
from aerorig.targets.messages import Timing
from aerorig.targets.qualify import qualify

_LEAST_SHARE = 0.95


@dataclass(frozen=True)
class Pooled:
    """All calls of one operation on one agent. Deviations are the population's."""

    iterations: int
    mean_cpu_us: float
    stdev_cpu_us: float | None
    """None for a single call."""
    mean_wall_us: float
    mean_ticks: float | None
    """Of x86-64's time-stamp counter, which keeps the wall clock's time and not the core's."""
    stdev_ticks: float | None

    @property
    def shared_its_core(self) -> bool:
        return self.mean_cpu_us < _LEAST_SHARE * self.mean_wall_us


def time_in_turns(
    agents: Sequence[Agent], algorithm: str, seconds: float, turns: int
) -> dict[str, list[Pooled]]:
    """Give each operation's figures, by agent. Each must first give the known answers."""
    taken: dict[str, list[list[Timing]]] = {}
    for agent in agents:
        qualify(agent, [algorithm])
        agent.reset(None)
    for _ in range(turns):
        for index, agent in enumerate(agents):
            for timing in agent.speed(algorithm, seconds / turns).operations:
                if timing.mean_cpu_us is None:
                    raise LackingError(f"{agent.name} reports no CPU time for its operations")
                taken.setdefault(timing.operation, [[] for _ in agents])[index].append(timing)
    return {operation: list(map(pool, by_agent)) for operation, by_agent in taken.items()}


def pool(timings: Sequence[Timing]) -> Pooled:
    counts = [each.iterations for each in timings]

    def moments(unit: str) -> tuple[float, float | None]:
        means = [getattr(each, f"mean_{unit}") for each in timings]
        stdevs = [getattr(each, f"population_stdev_{unit}") for each in timings]
        mean = statistics.fmean(means, counts)
        squares = [stdev**2 + (each - mean) ** 2 for each, stdev in zip(means, stdevs, strict=True)]
        return mean, math.sqrt(statistics.fmean(squares, counts)) if sum(counts) > 1 else None

    ticks = (None, None) if timings[0].mean_cycles is None else moments("cycles")
    return Pooled(sum(counts), *moments("cpu_us"), moments("us")[0], *ticks)
