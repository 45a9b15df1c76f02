"""What a run's report opens with: the count of each verdict, and the tests that did not pass."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from aerorig.evidence.results import CaseResult
from aerorig.evidence.verdicts import EXCUSED

TROUBLES = ("failed", "bench error", "input error", "known failure", "skipped", "not run")
"""In the order in which a reader wants them."""
_ORDER = (*TROUBLES, "passed", *EXCUSED, "left out")
_MOST_LISTED_APART = 5


def standing(test: CaseResult) -> str:
    return test.verdict if test.selected else "left out"


def tally(tests: Iterable[CaseResult]) -> dict[str, int]:
    counts = Counter(map(standing, tests))
    return {word: counts[word] for word in sorted(counts, key=_ORDER.index)}


def worst_first(
    tests: Iterable[CaseResult], verdicts: Sequence[str] = TROUBLES
) -> list[CaseResult]:
    chosen = (test for test in tests if standing(test) in verdicts)
    return sorted(chosen, key=lambda test: verdicts.index(test.verdict))


def by_reason(tests: Iterable[CaseResult], verdicts: Sequence[str]) -> Iterator[list[CaseResult]]:
    """Give a list's rows. Many tests with one reason share a row, so that they hide no other."""
    groups: dict[tuple[str, ...], list[CaseResult]] = {}
    for test in worst_first(tests, verdicts):
        groups.setdefault((test.verdict, test.message, *test.problem_reports), []).append(test)
    for group in groups.values():
        yield from [group] if len(group) > _MOST_LISTED_APART else ([test] for test in group)
