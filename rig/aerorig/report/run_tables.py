"""A run's trace matrix and checks, as CSV."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from aerorig.evidence.results import Results
from aerorig.report.tables import write_csv

_OF_A_TEST = ("test", "name", "verdict", "problem_reports", "judged", "credit")
_TRACE = ("requirement", "text", "status", *_OF_A_TEST)
_CHECK = ("run", "name", "value", "unit", "relation", "limit", "margin", "passed", "expected")


def write_trace(results: Results, path: Path) -> None:
    write_csv(path, _TRACE, _trace_rows(results))


def _trace_rows(results: Results) -> Iterator[Sequence[object]]:
    tests = {t.id: (t.id, t.name, t.verdict, t.problem_reports, t.judged) for t in results.tests}
    for each in results.requirements:
        head = each.id, each.text, each.status
        for test in (*each.tests, *each.without_credit):
            earned = test in each.tests and each.status == tests[test][2] == "passed"
            yield *head, *tests[test], "yes" if earned else "no"
        if not (each.tests or each.without_credit):
            yield *head, *("" for _ in _OF_A_TEST)
    for name, naming in results.unknown_requirements.items():
        yield from ((name, "", "not in the catalogue", *tests[test], "no") for test in naming)
    for test in results.tests_without_requirements:
        yield "", "", "no requirement", *tests[test], "no"


def write_checks(results: Results, path: Path) -> None:
    made = [("", "", check) for check in results.outside_tests.checks] + [
        (test.id, str(attempt.number), check)
        for test in results.tests
        for attempt in test.attempts
        for check in attempt.checks
    ]
    rows = ((test, number, *(getattr(c, name) for name in _CHECK)) for test, number, c in made)
    write_csv(path, ("test", "attempt", *_CHECK), rows)
