"""Traces tests to requirements and back. Ids ignore letter case, as Robot's tags do."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import get_args

from aerorig.core.ids import SIDES
from aerorig.events.plan import Party, Requirement
from aerorig.evidence.results import CaseResult, Coverage, RequirementResult


def judged(test: CaseResult) -> list[Party]:
    """Say whose behaviour a test judged.

    Nearly every test needs a handshake, and so some of both sides' behaviour. Where its checks
    single out a side, as a refusal does, it is a test of that side. An `about:` tag can choose
    among the parties that its checks touched.
    """
    checks = [set(check.judges) for attempt in test.attempts for check in attempt.checks]
    touched = set[Party]().union(*checks)
    singled_out = set[Party]().union(*(each for each in checks if len(each & set(SIDES)) == 1))
    parties = touched.intersection(test.about) or (
        (singled_out | (touched & {"link"}) if singled_out else touched - {"rig"}) or touched
    )
    return [party for party in get_args(Party) if party in parties]


class Matrix:
    """Which tests count for which requirements."""

    def __init__(
        self,
        catalogue: Sequence[Requirement],
        tests: Sequence[CaseResult],
        *,
        own_stacks: Collection[str],
        own_catalogue: bool,
    ) -> None:
        self._catalogue = catalogue
        self._own_stacks = own_stacks
        self._shipped = [test for test in tests if test.shipped]
        # A shipped test's tags name the shipped requirements, whose ids a user's may share.
        self._tagging = [test for test in tests if not (test.shipped and own_catalogue)]
        self._naming: defaultdict[str, list[CaseResult]] = defaultdict(list)
        for test in self._tagging:
            for name in test.requirements:
                self._naming[name.casefold()].append(test)

    def requirements(self, *, whole: bool) -> list[RequirementResult]:
        """A run that isn't `whole` may have lost tests, so it verifies nothing."""
        results = []
        for each in self._catalogue:
            tests = self._tests_of(each)
            counted = [test for test in tests if not self._earns_nothing(test)]
            status = _coverage({test.verdict for test in counted})
            if status in ("passed", "not applicable") and (not whole or self._absent(each)):
                status = "incomplete"
            results.append(
                RequirementResult(
                    **dict(each),
                    sha256=each.text_sha256,
                    tests=[test.id for test in counted],
                    without_credit=[test.id for test in tests if self._earns_nothing(test)],
                    status=status,
                )
            )
        return results

    def unknown_requirements(self) -> dict[str, list[str]]:
        known = {each.id.casefold() for each in self._catalogue}
        unknown: dict[str, list[str]] = {}
        for test in self._tagging:
            for name in test.requirements:
                if name.casefold() not in known:
                    unknown.setdefault(name, []).append(test.id)
        return unknown

    def cautions(self) -> Iterator[str]:
        for name, tests in self.unknown_requirements().items():
            yield f"The catalogue has no requirement {name}, which is named by {', '.join(tests)}."
        for each in self._catalogue:
            if self._tests_of(each) and (absent := self._absent(each)):
                yield f"{each.id} also needs {', '.join(absent)}, which this run's suites lack."

    def _tests_of(self, requirement: Requirement) -> list[CaseResult]:
        mapped = (t for name in requirement.shipped_tests for t in self._shipped_as(name))
        tests = (*self._naming[requirement.id.casefold()], *mapped)
        return list({test.id: test for test in tests}.values())

    def _absent(self, requirement: Requirement) -> list[str]:
        return [name for name in requirement.shipped_tests if not self._shipped_as(name)]

    def _shipped_as(self, name: str) -> list[CaseResult]:
        return [test for test in self._shipped if test.answers_to(name)]

    def _earns_nothing(self, test: CaseResult) -> bool:
        """A pass by the rig's agent says nothing of a user's stack. A failure always counts."""
        sides = set(test.judged).intersection(SIDES)
        only_the_agent = bool(self._own_stacks and sides) and sides.isdisjoint(self._own_stacks)
        return test.verdict == "passed" and only_the_agent


def _coverage(verdicts: Collection[str]) -> Coverage:
    if not verdicts:
        return "no test"
    if "failed" in verdicts:
        return "failed"
    if "known failure" in verdicts:
        return "known failure"
    if not set(verdicts) <= {"passed", "not applicable"}:
        return "incomplete"
    return "passed" if "passed" in verdicts else "not applicable"


def untraced_tests(
    requirements: Sequence[RequirementResult], tests: Sequence[CaseResult]
) -> list[str]:
    traced = {test for each in requirements for test in (*each.tests, *each.without_credit)}
    return [test.id for test in tests if test.id not in traced]


def stale(results: Sequence[RequirementResult], today: Sequence[Requirement]) -> Iterator[str]:
    """Name the results that were got against another text than today's catalogue has."""
    hashes = {each.id.casefold(): each.text_sha256 for each in today}
    for each in results:
        now = hashes.get(each.id.casefold())
        if each.tests and now != each.sha256:
            change = "has another text now" if now else "is no longer in the catalogue"
            yield f"stale: {', '.join(each.tests)}, since {each.id} {change}"
