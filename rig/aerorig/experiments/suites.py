"""Runs Robot Framework suites on a bench."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import robot
from robot.api import ExecutionResult, TestSuiteBuilder
from robot.errors import DataError

from aerorig import shipped
from aerorig.errors import BenchError, UsageError
from aerorig.evidence.events import BurstSent, RunEvent, TestEnded, Verdict
from aerorig.evidence.log import LOG_NAME, read_log

BENCH_VARIABLE = "AERORIG_BENCH"
SEED_VARIABLE = "AERORIG_SEED"
DRY_RUN_VARIABLE = "AERORIG_DRY_RUN"
HARDWARE_VARIABLE = "AERORIG_REQUIRE_HARDWARE"
ROBOT_VERDICTS: dict[str, Verdict] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}

_MOST_FAILURES_COUNTED = 250
"""Robot's status is its number of failures up to this, and above it an error of its own."""
_ROBOT_INTERRUPTED = 253


@dataclass(frozen=True)
class Selection:
    paths: list[Path]
    include: Sequence[str]
    exclude: Sequence[str]


@dataclass(frozen=True)
class Outcome:
    test: str
    verdict: Verdict
    message: str
    air_s: float
    link_s: float
    """From the start of link set-up to the last event, over all of the test's runs."""


def select(names: Sequence[str], include: Sequence[str], exclude: Sequence[str]) -> Selection:
    """Find the suites, and make sure that they hold a test to run."""
    paths = [shipped.find("suite", name, shipped.SUITES, ".robot") for name in names]
    try:
        suite = TestSuiteBuilder().build(*paths)
    except DataError as error:
        raise UsageError(str(error)) from None
    tags = sorted({tag for test in suite.all_tests for tag in test.tags})
    suite.filter(included_tags=include or None, excluded_tags=exclude or None)
    if not suite.has_tests:
        raise UsageError(f"those tags leave no test to run; the tags are: {', '.join(tags)}")
    return Selection(paths, include, exclude)


def run_suites(
    selection: Selection,
    folder: Path,
    bench: str | None,
    seed: int,
    *,
    dry: bool,
    quiet: bool,
    require_hardware: bool = False,
) -> list[Outcome]:
    variables = {BENCH_VARIABLE: bench, SEED_VARIABLE: seed, DRY_RUN_VARIABLE: dry or None}
    variables[HARDWARE_VARIABLE] = require_hardware or None
    options: dict[str, Any] = {
        "outputdir": str(folder),
        "include": list(selection.include),
        "exclude": list(selection.exclude),
        "variable": [f"{name}:{value}" for name, value in variables.items() if value is not None],
        "metadata": [f"Seed:{seed}"],
        "xunit": "junit.xml",
    }
    if dry:
        options |= {"log": None, "report": None, "xunit": None, "console": "none"}
    status = robot.run(*selection.paths, **options, stdout=sys.stderr if quiet else sys.stdout)
    if status == _ROBOT_INTERRUPTED:
        raise KeyboardInterrupt
    if status > _MOST_FAILURES_COUNTED:
        raise BenchError(f"Robot Framework stopped with status {status}")
    return _outcomes(folder)


def exit_code(outcomes: Sequence[Outcome]) -> int:
    verdicts = {outcome.verdict for outcome in outcomes}
    if "bench error" in verdicts:
        return BenchError.exit_code
    if "input error" in verdicts:
        return UsageError.exit_code
    return int("failed" in verdicts)


def _outcomes(folder: Path) -> list[Outcome]:
    """Give Robot's tests, with what the event log adds for those that used the library."""
    logged = _logged_outcomes(folder / LOG_NAME) if (folder / LOG_NAME).exists() else {}
    outcomes = []
    for test in ExecutionResult(folder / "output.xml").suite.all_tests:
        verdict, air_s, link_s = logged.get(test.id, ("passed", 0.0, 0.0))
        if verdict not in ("bench error", "input error"):
            verdict = ROBOT_VERDICTS[test.status]
        outcomes.append(Outcome(test.full_name, verdict, test.message, air_s, link_s))
    return outcomes


def _logged_outcomes(log_path: Path) -> dict[str, tuple[Verdict, float, float]]:
    outcomes = {}
    air_s = 0.0
    run_ends_s: dict[int, float] = {}
    for event in read_log(log_path):
        if isinstance(event, RunEvent):
            run_ends_s[event.run] = event.time_s
        if isinstance(event, BurstSent):
            air_s += event.end_s - event.start_s
        elif isinstance(event, TestEnded):
            outcomes[event.robot_id] = (event.verdict, air_s, sum(run_ends_s.values()))
            air_s, run_ends_s = 0.0, {}
    return outcomes
