"""Times an algorithm's operations on a target, and checks them against known answers."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from aerorig.errors import UsageError
from aerorig.experiments import published
from aerorig.targets.agent import Agent
from aerorig.targets.messages import Algorithm


def select(agent: Agent, names: Sequence[str], *, hybrids: bool) -> list[Algorithm]:
    """Give the named algorithms, or with no names every one that the target has."""
    if not names:
        available = (each for each in agent.catalogue.algorithms if not each.unavailable)
        return [each for each in available if hybrids or not each.hybrid]
    chosen = [agent.catalogue.find(name) for name in names]
    for each in chosen:
        if each.unavailable:
            raise UsageError(f"{agent.name} lacks {each.name}: {each.unavailable}")
    return chosen


def time_operations(agent: Agent, algorithm: Algorithm, seconds: float) -> list[dict[str, Any]]:
    agent.reset(None)
    speed = agent.speed(algorithm.name, seconds)
    return [
        {
            "algorithm": algorithm.name,
            **timing.model_dump(),
            "library": speed.library,
            **_target(agent),
            "published": [asdict(each) for each in published.timings(algorithm, timing.operation)],
        }
        for timing in speed.operations
    ]


def check_known_answers(agent: Agent, algorithm: Algorithm) -> dict[str, Any]:
    answers = agent.known_answers(algorithm.name)
    return {
        "algorithm": algorithm.name,
        "passed": answers.passed and bool(answers.checks),
        "checks": [check.model_dump() for check in answers.checks],
        "library": algorithm.library,
        **_target(agent),
    }


def _target(agent: Agent) -> dict[str, str]:
    return {"runs_on": agent.transport.runs_on, "arch": agent.hello.arch}
