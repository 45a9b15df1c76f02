"""Follows Robot's progress: opens and closes scopes, and gives each test its verdict."""

from robot import result, running

from aerorig.errors import BenchError
from aerorig.evidence.events import TestEnded, TestStarted, Verdict
from aerorig.experiments.suites import DRY_RUN_VARIABLE, ROBOT_VERDICTS
from aerorig.keywords.context import Context, variable

_HARMLESS_LIBRARIES = {"aerorig.keywords.Aerorig", "BuiltIn", "Collections", "String", "DateTime"}


class Listener:
    ROBOT_LISTENER_API_VERSION = 3

    def __init__(self, context: Context) -> None:
        self._context = context

    def start_suite(self, _: running.TestSuite, suite: result.TestSuite) -> None:
        self._context.enter(suite.name)

    def end_suite(self, *_: object) -> None:
        self._context.leave()

    def start_test(self, _: running.TestCase, test: result.TestCase) -> None:
        self._context.enter(f"{test.parent.name}.{test.name}")
        self._context.recording.log.write(TestStarted(test=test.full_name))

    def start_library_keyword(
        self, _: running.Keyword, implementation: running.LibraryKeyword, __: result.Keyword
    ) -> None:
        """Keep a dry run from working a user's own equipment."""
        owner = implementation.owner.real_name
        if owner not in _HARMLESS_LIBRARIES and variable(DRY_RUN_VARIABLE):
            implementation.error = f"a dry run doesn't use {owner}"

    def end_test(self, _: running.TestCase, test: result.TestCase) -> None:
        verdict: Verdict = ROBOT_VERDICTS[test.status]
        if fault := self._context.scope.fault:
            verdict = "bench error" if isinstance(fault, BenchError) else "input error"
            test.status, test.message = "FAIL", f"{verdict.capitalize()}: {fault}"
            test.tags.add(verdict.replace(" ", "-"))
        self._context.recording.log.write(
            TestEnded(test=test.full_name, robot_id=test.id, verdict=verdict, message=test.message)
        )
        self._context.leave()

    def close(self) -> None:
        self._context.close()
