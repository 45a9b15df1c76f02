"""From the attempts to a test's verdict, from those to the run's, and from that to an exit code."""

from collections.abc import Collection, Sequence

from aerorig.events import Faulted, Verdict
from aerorig.evidence.results import CaseResult, Results, RunVerdict

EXCUSED: tuple[Verdict, ...] = ("not applicable", "waived")
"""What the bench file declares beforehand. These alone don't count against a run."""

_RUN_VERDICTS: dict[Verdict, RunVerdict] = {
    "bench error": "bench error",
    "input error": "input error",
    "failed": "failed",
    "known failure": "known failure",
    "skipped": "incomplete",
    "not run": "incomplete",
    "passed": "passed",
}
"""The first of these that a run holds decides its verdict."""
_EXIT_CODES = {"passed": 0, "input error": 2, "bench error": 3}


def conclude(test: CaseResult) -> None:
    """A retry can make up for the bench, but never for a failure."""
    failed = [each for each in test.attempts if each.verdict == "failed"]
    failed += [each for each in test.attempts if each.verdict == "known failure"]
    ended = [each for each in test.attempts if each.verdict != "not run"]
    if deciding := failed[:1] or ended[-1:] or test.attempts[-1:]:
        test.verdict, test.message = deciding[0].verdict, deciding[0].message
    else:
        test.message = "The run ended before this test." if test.selected else "Left out by tags."


def of_run(tests: Sequence[CaseResult], faults: Sequence[Faulted]) -> RunVerdict:
    """`faults` are those outside any test."""
    found = _verdicts(tests, faults)
    return next((run for test, run in _RUN_VERDICTS.items() if test in found), "nothing passed")


def is_whole(faults: Sequence[Faulted]) -> bool:
    """Say whether the suites were read as written. A misspelt section hides its tests."""
    return all(fault.verdict != "input error" for fault in faults)


def exit_code(results: Results, allowed: Collection[str] = ()) -> int:
    """A test must have passed, whatever other verdicts are `allowed`."""
    found = _verdicts(results.tests, results.run_faults)
    if results.verdict != "unfinished" and found.difference(allowed, EXCUSED) == {"passed"}:
        return 0
    return _EXIT_CODES.get(results.verdict, 1)


def _verdicts(tests: Sequence[CaseResult], faults: Sequence[Faulted]) -> set[Verdict]:
    return {test.verdict for test in tests if test.selected} | {each.verdict for each in faults}
