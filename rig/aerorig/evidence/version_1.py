"""Fills in what an event log of version 1 leaves unsaid."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from aerorig.events.plan import SHIPPED_INPUTS, RunSettings
from aerorig.evidence.results import CaseResult

CAUTION = (
    "The tests' verdicts are those of a version 1 log, where a test passed unless something was "
    "seen to fail. Run the suites again to have each pass proved."
)


def mark_shipped(tests: Sequence[CaseResult], configuration: RunSettings) -> None:
    """Robot names a suite after its file, and the log says which files were shipped ones."""
    shipped = {
        PurePosixPath(path).stem for path in configuration.suites if path.startswith(SHIPPED_INPUTS)
    }
    for test in tests:
        test.shipped = test.suite.lower() in shipped
