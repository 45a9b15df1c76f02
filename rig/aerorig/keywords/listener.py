"""Opens and closes the library's scopes as Robot goes through suites and tests."""

from robot import result, running
from robot.libraries.BuiltIn import BuiltIn

from aerorig.core.errors import UsageError
from aerorig.keywords.context import Context
from aerorig.suites.excuses import stand_ins


class RobotListener:
    ROBOT_LISTENER_API_VERSION = 3

    def __init__(self, context: Context) -> None:
        self._context = context

    def start_suite(self, _: running.TestSuite, suite: result.TestSuite) -> None:
        self._context.enter(suite.name)

    def end_suite(self, *_: object) -> None:
        self._context.leave()

    def start_test(self, data: running.TestCase, test: result.TestCase) -> None:
        self._context.enter(f"{test.parent.name}.{test.name}")
        if test.tags.robot("skip") or data.error:
            return
        try:
            self._become_the_variant()
        except UsageError as error:
            conflict = UsageError(f"the suite's set-up conflicts with a tag: {error}")
            self._context.run.recorder.keyword_faulted(conflict)
            data.error = str(conflict)

    def end_test(self, *_: object) -> None:
        self._context.leave()

    def _become_the_variant(self) -> None:
        """Add the link and version of the `on:` tags to what the suite's set-up chose."""
        context = self._context
        statement = context.run.recorder.proof.statement
        if sides := stand_ins(statement.about, context.bench.file.as_written):
            context.stand_in(sides)
        for name, value in statement.variables.items():
            BuiltIn().set_test_variable(f"${name}", value)
        if statement.link:
            context.choose_link(
                context.scope.link or context.bench.file.link.choose(statement.link, {})
            )
        if statement.dtls:
            context.choose_profile(context.scope.profile)
