"""Each operation with and without the CPU's vector instructions, beside Farooq et al. 2023."""

import platform
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from typing import Any

from aerorig.core.errors import BenchError
from aerorig.evidence.published import FAROOQ_LINUX, FAROOQ_WINDOWS
from aerorig.scenarios.studies.turns import time_in_turns
from aerorig.targets.agent import Agent
from aerorig.targets.local import LocalTransport
from aerorig.targets.messages import Algorithm

TURNS = 3


@contextmanager
def portable_agent() -> Iterator[Agent]:
    """Start an agent on the PC whose libraries keep to the code that any x86-64 CPU runs."""
    if platform.machine() != "x86_64":
        raise BenchError(f"this study needs an x86-64 PC, and this one is {platform.machine()}")
    with closing(Agent("the portable agent", LocalTransport(arguments=["--portable"]))) as agent:
        if not agent.hello.portable:
            raise BenchError("the agent has not turned the CPU's extensions off")
        yield agent


def rows(
    usual: Agent, portable: Agent, algorithm: Algorithm, seconds: float
) -> Iterator[dict[str, Any]]:
    timed = time_in_turns([usual, portable], algorithm.name, seconds, TURNS)
    for operation, (vector, plain) in timed.items():
        linux = FAROOQ_LINUX.find(algorithm, operation)
        windows = FAROOQ_WINDOWS.find(algorithm, operation)
        shared = vector.shared_its_core or plain.shared_its_core
        yield {
            "version": 1,
            "algorithm": algorithm.name,
            "operation": operation,
            "library": algorithm.library,
            "seconds": seconds,
            "vector": asdict(vector),
            "portable": asdict(plain),
            "ratio": plain.mean_cpu_us / vector.mean_cpu_us,
            "published_linux": linux and asdict(linux),
            "published_windows": windows and asdict(windows),
            "published_ratio": linux and windows and windows.mean_us / linux.mean_us,
            "notes": [
                *(linux.notes if linux else ()),
                *(["the core was shared, which adds ticks"] if shared else ()),
            ],
        }
