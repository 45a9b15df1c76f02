"""Follows a test's steps, and keeps account of what they proved and what went wrong.

Robot gives a test the status of its last word: a teardown's `Skip` wipes out a failure, and
`Pass Execution` passes what never ran. This account is kept step by step, and loses nothing.
"""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

from aerorig.suites import criteria
from aerorig.suites.statement import Statement

Place = tuple[Hashable, ...]
"""The calls that lead to a step. The rounds of a loop share their places."""

_BRANCHES = ("IF", "ELSE IF", "ELSE")
_QUESTIONS = ("Run Keyword And Return Status", "Run Keyword And Ignore Error")
_SLIP = re.compile(
    r"No keyword with name|Variable '.*' not found|Resolving variable|Evaluating expression"
    r"|Keyword '.*' expected"
)
"""Robot's words for a fault in the suite itself."""


@dataclass
class Account:
    """What a step showed, with the steps inside it."""

    checks: int = 0
    broken: str | None = None
    """A check or keyword of the rig's that failed. No suite can take that back."""
    disproved: str | None = None
    """Another library's check that failed, or `Fail`."""
    failed: str | None = None
    """Any other failure that nothing has caught."""
    ran: set[Place] = field(default_factory=set)
    missed: dict[Place, str] = field(default_factory=dict)
    set_aside: dict[Place, str] = field(default_factory=dict)
    used_rig: bool = False
    could_fail: bool = False
    """Whether it holds `Fail`, or has run a user's own library."""

    def add(self, inner: "Account") -> None:
        self.checks += inner.checks
        self.broken = self.broken or inner.broken
        self.disproved = self.disproved or inner.disproved
        self.failed = self.failed or inner.failed
        self.ran |= inner.ran
        self.missed |= inner.missed
        self.set_aside |= inner.set_aside
        self.used_rig |= inner.used_rig
        self.could_fail |= inner.could_fail

    @property
    def failure(self) -> str | None:
        return self.broken or self.disproved or self.failed

    def never_ran(self, steps: dict[Place, str]) -> list[str]:
        return list(dict.fromkeys(step for at, step in steps.items() if at not in self.ran))


@dataclass
class _Frame(Account):
    place: Place = ()
    untaken: dict[Place, str] = field(default_factory=dict)
    """The criteria in the branches of an IF that were passed over."""
    expects_an_error: bool = False
    called: list[str] = field(default_factory=list)


class Steps:
    """The steps of one test, or of one suite's set-up or teardown."""

    def __init__(self, statement: Statement) -> None:
        self.started = False
        self._statement = statement
        self._frames = [_Frame()]

    @property
    def account(self) -> Account:
        return self._frames[0]

    @property
    def current(self) -> Account:
        return self._frames[-1]

    @property
    def expects_an_error(self) -> bool:
        return self._frames[-1].expects_an_error

    def start(self, data: Any, keyword: Any) -> None:
        """`keyword` is the implementation, or None for a control structure."""
        self.started, outer = True, self._frames[-1]
        place = outer.place
        if keyword:
            outer.called.append(keyword.full_name)
            place += ((data.lineno, data.name, *map(str, data.args)),)
        expects = bool(keyword) and criteria.is_builtin(keyword, criteria.EXPECT_ERROR)
        self._frames.append(_Frame(place=place, expects_an_error=expects or outer.expects_an_error))

    def end(self, data: Any, keyword: Any, step: Any, *, counts: bool) -> bool:
        """Close a step, and say whether it is a check of its own that the rig must log.

        Trouble that is expected, or that follows from a fault of the bench, never `counts`.
        """
        if len(self._frames) == 1:
            return False  # Under plain `robot`, this step has only just imported the library.
        frame = self._frames.pop()
        outer, is_own_check = self._frames[-1], False
        if keyword:
            is_own_check = self._end_keyword(frame, data, keyword, step, counts=counts)
        else:
            self._end_structure(frame, outer, data, step)
        if not counts:
            frame.missed = {}
        elif step.failed:
            frame.failed = frame.failed or step.message or f"{data} failed"
        outer.add(frame)
        return is_own_check

    def _end_keyword(
        self, frame: _Frame, data: Any, keyword: Any, step: Any, *, counts: bool
    ) -> bool:
        is_fail = criteria.is_builtin(keyword, "Fail", "Fatal Error")
        frame.could_fail |= is_fail
        if is_fail and step.failed and counts:
            frame.disproved = step.message or "Fail"
        if step.not_run:
            if criteria.holds_a_criterion(data, keyword):
                frame.missed[frame.place] = criteria.words(data)
            return False
        frame.ran.add(frame.place)
        if criteria.is_rigs(keyword):
            frame.used_rig, frame.failed = True, None
            if step.failed and counts:
                frame.broken = frame.broken or step.message
            return False
        if keyword.type == keyword.LIBRARY_KEYWORD:
            frame.could_fail |= not criteria.is_harmless(keyword)
            if step.passed:
                self._end_wrapper(frame, data, keyword)
        if step.skipped or not criteria.is_criterion(keyword):
            return False
        if keyword.type == keyword.USER_KEYWORD:
            if frame.checks:
                return False
            if step.passed and not frame.could_fail:
                frame.missed[(*frame.place, None)] = f"a check in {criteria.words(data)}"
                return False
        return True

    def _end_wrapper(self, frame: _Frame, data: Any, keyword: Any) -> None:
        """A library's keyword that passed has dealt with the failures of those that it ran."""
        caught, frame.failed = frame.failed, None
        asked = bool(data.assign) and criteria.is_builtin(keyword, *_QUESTIONS)
        polled = criteria.is_builtin(keyword, "Wait Until Keyword Succeeds")
        if criteria.is_builtin(keyword, criteria.EXPECT_ERROR):
            frame.disproved, frame.missed = None, {}
            if caught and _SLIP.match(caught):
                frame.broken = frame.broken or f"The error that was expected is a slip: {caught}"
        elif (asked or polled) and not frame.used_rig:
            frame.disproved = None
            if asked:
                frame.checks, frame.missed = 0, {}
        passed_over, called = {}, frame.called
        for number, named in enumerate(criteria.named_criteria(data, keyword)):
            if named.full_name in called:
                called.remove(named.full_name)
                frame.ran.add((*frame.place, number))
            else:
                passed_over[(*frame.place, number)] = named.name
        if criteria.is_builtin(keyword, "Run Keyword If") and (
            frame.checks or self._is_about_the_variant(_conditions(data.args))
        ):
            frame.set_aside |= passed_over
        else:
            frame.missed |= passed_over

    def _end_structure(self, frame: _Frame, outer: _Frame, data: Any, step: Any) -> None:
        if step.type == "EXCEPT":
            if step.not_run:
                frame.missed = {}
            else:
                outer.failed = None
        elif step.type in _BRANCHES and step.not_run and step.parent.type == "IF/ELSE ROOT":
            outer.untaken |= frame.missed
            frame.missed = {}
        elif step.type == "IF/ELSE ROOT":
            conditions = (branch.condition or "" for branch in data.body)
            chose = not step.not_run and (frame.checks or self._is_about_the_variant(conditions))
            (frame.set_aside if chose else frame.missed).update(frame.untaken)

    def _is_about_the_variant(self, conditions: Iterator[str]) -> bool:
        return all(map(self._statement.tells_variants_apart, filter(None, conditions)))


def _conditions(arguments: tuple[Any, ...]) -> Iterator[str]:
    """Give the conditions among the arguments of `Run Keyword If`."""
    for before, argument in zip(("ELSE IF", *arguments), arguments, strict=False):
        if before == "ELSE IF":
            yield str(argument)
