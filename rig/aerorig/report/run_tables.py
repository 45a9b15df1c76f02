"""A run's trace matrix and checks, as CSV."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from aerorig.evidence.results import Results
from aerorig.report.tables import write_csv

_TRACE = ("requirement", "text", "status", "test", "name", "verdict", "problem_reports")
_CHECK = ("run", "name", "value", "unit", "relation", "limit", "margin", "passed", "expected")


def write_trace(results: Results, path: Path) -> None:
    write_csv(path, _TRACE, _trace_rows(results))


def _trace_rows(results: Results) -> Iterator[Sequence[object]]:
    tests = {t.id: (t.id, t.name, t.verdict, t.problem_reports) for t in results.tests}
    for each in results.requirements:
        for test in each.tests or [""]:
            yield each.id, each.text, each.status, *tests.get(test, ("",) * 4)
    for name, naming in results.unknown_requirements.items():
        yield from ((name, "", "not in the catalogue", *tests[test]) for test in naming)
    for test in results.tests_without_requirements:
        yield "", "", "no requirement", *tests[test]


def write_checks(results: Results, path: Path) -> None:
    made = [("", "", check) for check in results.outside_tests.checks] + [
        (test.id, str(attempt.number), check)
        for test in results.tests
        for attempt in test.attempts
        for check in attempt.checks
    ]
    rows = ((test, number, *(getattr(c, name) for name in _CHECK)) for test, number, c in made)
    write_csv(path, ("test", "attempt", *_CHECK), rows)
