"""Reads a test's id, purpose, procedure and pass criteria from the suite that holds it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from robot import running

from aerorig.core.redaction import without_keys
from aerorig.events.plan import Case
from aerorig.suites.criteria import is_check, words
from aerorig.suites.inputs import is_shipped
from aerorig.suites.statement import Statement, tagged

_INDENT = "    "


def case_id(test: running.TestCase) -> str:
    """Without an ``id:`` tag, the id lasts as long as the test's name and its own suite's."""
    made_up = re.sub(r"\s+", "-", f"{test.parent.name}.{test.name}".lower())
    return next(iter(tagged("id", test.tags)), made_up)


def describe(test: running.TestCase, *, selected: bool = True) -> Case:
    reader, statement = _Procedure(test), Statement.of(test)
    suites, suite = [], test.parent
    while suite:
        reader.add("Suite set-up: ", suite.setup, first=True)
        reader.add("Suite teardown: ", suite.teardown)
        suites.append(suite.name)
        suite = suite.parent
    return Case(
        id=case_id(test),
        variant_of=next(iter(tagged("variant-of", test.tags)), None),
        name=test.name,
        suite=suites[0],
        parents=suites[:0:-1],
        shipped=test.source is not None and is_shipped(test.source),
        about=list(statement.about),
        purpose=test.doc,
        procedure=[without_keys(line) for line in reader.steps + reader.definitions],
        criteria=[without_keys(line) for line in dict.fromkeys(reader.criteria)],
        requirements=tagged("req", test.tags),
        problem_reports=tagged("pr", test.tags),
        selected=selected,
    )


class _Procedure:
    """A test's steps, followed by the keywords of its suite's file that they use."""

    def __init__(self, test: running.TestCase) -> None:
        self.definitions: list[str] = []
        self.criteria: list[str] = []
        self._resource = test.parent.resource
        self._defined: set[str] = set()
        self.steps = list(self._lines(test.body, ""))
        self.add("Set-up: ", test.setup, first=True)
        self.add("Teardown: ", test.teardown)

    def add(self, label: str, fixture: running.Keyword, *, first: bool = False) -> None:
        if fixture:
            lines = list(self._lines([fixture], label))
            self.steps = lines + self.steps if first else self.steps + lines

    def _lines(self, body: Iterable[Any], prefix: str) -> Iterator[str]:
        for step in body:
            if step.type in ("IF/ELSE ROOT", "TRY/EXCEPT ROOT"):
                yield from self._lines(step.body, prefix)
                continue
            yield f"{prefix}{step}"
            if isinstance(step, running.Keyword):
                self._follow(step)
            yield from self._lines(getattr(step, "body", ()), prefix + _INDENT)

    def _follow(self, step: running.Keyword) -> None:
        own = self._resource.find_keywords(step.name)
        if not own and is_check(step.name):
            self.criteria.append(words(step))
        for keyword in own:
            if keyword.name not in self._defined:
                self._defined.add(keyword.name)
                head = _INDENT.join([keyword.name, *(f"${{{arg.name}}}" for arg in keyword.args)])
                place = len(self.definitions)
                lines = ["", head, *self._lines(keyword.body, _INDENT)]
                self.definitions[place:place] = lines
