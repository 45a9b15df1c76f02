"""Traces tests to requirements and back. Ids ignore letter case, as Robot's tags do."""

from collections.abc import Iterator, Sequence

from aerorig.evidence.plan import Requirement
from aerorig.evidence.results import CaseResult, Coverage, RequirementResult


def requirement_results(
    catalogue: Sequence[Requirement], tests: Sequence[CaseResult]
) -> list[RequirementResult]:
    naming: dict[str, list[CaseResult]] = {}
    for test in tests:
        for name in test.requirements:
            naming.setdefault(name.casefold(), []).append(test)
    results = []
    for each in catalogue:
        own = naming.get(each.id.casefold(), [])
        ids, status = [test.id for test in own], _coverage(own)
        results.append(
            RequirementResult(**dict(each), sha256=each.text_sha256, tests=ids, status=status)
        )
    return results


def _coverage(tests: Sequence[CaseResult]) -> Coverage:
    verdicts = {test.verdict for test in tests}
    if not verdicts:
        return "no test"
    if "failed" in verdicts:
        return "failed"
    if "known failure" in verdicts:
        return "known failure"
    return "passed" if verdicts == {"passed"} else "incomplete"


def untraced_tests(
    requirements: Sequence[RequirementResult], tests: Sequence[CaseResult]
) -> list[str]:
    traced = {test for each in requirements for test in each.tests}
    return [test.id for test in tests if test.id not in traced]


def unknown_requirements(
    catalogue: Sequence[Requirement], tests: Sequence[CaseResult]
) -> dict[str, list[str]]:
    known = {each.id.casefold() for each in catalogue}
    unknown: dict[str, list[str]] = {}
    for test in tests:
        for name in test.requirements:
            if name.casefold() not in known:
                unknown.setdefault(name, []).append(test.id)
    return unknown


def stale(results: Sequence[RequirementResult], today: Sequence[Requirement]) -> Iterator[str]:
    """Name the results that were got against another text than today's catalogue has."""
    hashes = {each.id.casefold(): each.text_sha256 for each in today}
    for each in results:
        now = hashes.get(each.id.casefold())
        if each.tests and now != each.sha256:
            change = "has another text now" if now else "is no longer in the catalogue"
            yield f"stale: {', '.join(each.tests)}, since {each.id} {change}"
