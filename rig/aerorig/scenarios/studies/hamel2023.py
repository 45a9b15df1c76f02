"""Each operation on a target and on the PC, beside those of Hamel 2023's P2020."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from aerorig.evidence.published import HAMEL
from aerorig.scenarios.studies.turns import time_in_turns
from aerorig.targets.agent import Agent
from aerorig.targets.messages import Algorithm


def rows(
    target: Agent, pc: Agent, algorithm: Algorithm, seconds: float
) -> Iterator[dict[str, Any]]:
    """Only a real board's time has a ratio to the thesis's."""
    runs_on = target.placement.runs_on
    timed = time_in_turns([target, pc], algorithm.name, seconds, turns=1)
    for operation, (there, here) in timed.items():
        thesis = HAMEL.find(algorithm, operation)
        yield {
            "version": 1,
            "algorithm": algorithm.name,
            "operation": operation,
            "library": algorithm.library,
            "seconds": seconds,
            "runs_on": runs_on,
            "arch": target.hello.arch,
            "timing_note": target.placement.timing_note,
            "target": asdict(there),
            "pc": asdict(here),
            "published": thesis and asdict(thesis),
            "ratio": there.mean_cpu_us / thesis.mean_us if thesis and runs_on == "board" else None,
            "notes": [*(["emulated"] * (runs_on == "emulated")), *(thesis.notes if thesis else ())],
        }
