"""Times an algorithm's operations on a target, and checks them against known answers."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from aerorig.evidence import published
from aerorig.targets.agent import Agent
from aerorig.targets.messages import Algorithm
from aerorig.targets.qualify import require


def select(agent: Agent, names: Sequence[str], *, hybrids: bool) -> list[Algorithm]:
    """Give the named algorithms, or with no names every one that the target has."""
    if not names:
        available = (each for each in agent.catalogue.algorithms if not each.unavailable)
        return [each for each in available if hybrids or not each.hybrid]
    chosen = [agent.catalogue.find(name) for name in names]
    require(agent, (each.name for each in chosen))
    return chosen


def lacking(agent: Agent, *, hybrids: bool) -> list[Algorithm]:
    absent = (each for each in agent.catalogue.algorithms if each.unavailable)
    return [each for each in absent if hybrids or not each.hybrid]


def time_operations(agent: Agent, algorithm: Algorithm, seconds: float) -> list[dict[str, Any]]:
    agent.reset(None)
    speed = agent.speed(algorithm.name, seconds)
    return [
        {
            "algorithm": algorithm.name,
            **timing.model_dump(),
            "library": speed.library,
            **_target(agent),
            "timing_note": agent.placement.timing_note,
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
    return {"runs_on": agent.placement.runs_on, "arch": agent.hello.arch}
