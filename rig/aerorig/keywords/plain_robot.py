"""Stands in for `aerorig run` when suites are run with plain `robot`."""

from pathlib import Path
from typing import Any

from robot.libraries.BuiltIn import BuiltIn
from robot.utils import is_truthy

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.errors import UsageError
from aerorig.core.seeds import draw_seed
from aerorig.evidence.folder import Recording
from aerorig.suites.run import SuiteRun


class PlainRobot:
    """A listener only so as to hear of the end."""

    ROBOT_LISTENER_API_VERSION = 3

    def __init__(self) -> None:
        seed = _seed()
        self._recording = Recording(Path(_variable("OUTPUT_DIR")))
        self.run = SuiteRun(_open_bench, self._recording.log, seed)

    def close(self) -> None:
        self.run.close()
        self._recording.close(finished=not self.run.recorder.interrupted)


def _open_bench() -> Bench:
    required = is_truthy(_variable("AERORIG_REQUIRE_HARDWARE"))
    return Bench(load_bench(_variable("AERORIG_BENCH")), require_hardware=required)


def _seed() -> int:
    given = _variable("AERORIG_SEED")
    if given is not None and not str(given).isdecimal():
        raise UsageError(f"AERORIG_SEED should be a whole number, not {given!r}")
    return draw_seed() if given is None else int(given)


def _variable(name: str) -> Any:
    return BuiltIn().get_variable_value(f"${name}")
