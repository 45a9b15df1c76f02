"""Shares a large run's tests out over several pages, and says where a link to each should go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from aerorig.evidence.results import Activity, CaseResult, Results
from aerorig.report.pages import REPORT_NAME
from aerorig.report.run_troubles import worst_first

_MOST_ON_A_PAGE = 400
"""Tests and diagrams together. That many take about a megabyte."""
_MOST_REPEATED = 60
"""The same, for the tests that a large run's first page repeats because they did not pass."""


@dataclass(frozen=True)
class Page:
    """A file, and what it shows in full."""

    name: str
    tests: Sequence[CaseResult]
    outside_tests: Activity

    @property
    def activities(self) -> Iterator[tuple[CaseResult | None, Activity]]:
        yield None, self.outside_tests
        yield from ((test, attempt) for test in self.tests for attempt in test.attempts)


class Layout:
    """A small run has only a `first` page. A large one has every test on a `further` page."""

    def __init__(self, results: Results) -> None:
        shares = list(_shares(results.tests, _MOST_ON_A_PAGE))
        self.first = Page(REPORT_NAME, results.tests, results.outside_tests)
        self.further: list[Page] = []
        if len(shares) > 1:
            self.first = Page(REPORT_NAME, _repeated(results.tests), Activity())
            for number, share in enumerate(shares, 1):
                outside_tests = results.outside_tests if number == 1 else Activity()
                self.further.append(Page(f"report-tests-{number}.html", share, outside_tests))
        self._numbers = {test.id: number for number, test in enumerate(results.tests, 1)}
        self._pages: dict[str, list[Page]] = {}
        for page in (self.first, *self.further):
            runs = (f"run-{run.run}" for _, done in page.activities for run in done.handshakes)
            for anchor in (*(self.anchor(test.id) for test in page.tests), *runs):
                self._pages.setdefault(anchor, []).append(page)

    def anchor(self, test_id: str) -> str:
        return f"test-{self._numbers[test_id]}"

    def address(self, anchor: str, seen_from: Page) -> str:
        """A link stays on its own page if it can."""
        pages = self._pages.get(anchor, [seen_from])
        is_here = any(page is seen_from for page in pages)
        return f"{'' if is_here else pages[-1].name}#{anchor}"


def _size(test: CaseResult) -> int:
    return 1 + sum(len(attempt.handshakes) for attempt in test.attempts)


def _shares(tests: Sequence[CaseResult], most: int) -> Iterator[list[CaseResult]]:
    share: list[CaseResult] = []
    size = 0
    for test in tests:
        if share and size + _size(test) > most:
            yield share
            share, size = [], 0
        share.append(test)
        size += _size(test)
    yield share


def _repeated(tests: Sequence[CaseResult]) -> list[CaseResult]:
    """Choose the worst that fit, so that the first page prints with the evidence of a failure."""
    chosen, room = [], _MOST_REPEATED
    for test in worst_first(tests):
        if test.verdict != "not run" and _size(test) <= room:
            chosen.append(test)
            room -= _size(test)
    return chosen
