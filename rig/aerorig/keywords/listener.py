"""Opens and closes the library's scopes as Robot goes through suites and tests."""

from robot import result, running

from aerorig.experiments.testrun.variants import expand
from aerorig.keywords.context import Context


class Listener:
    ROBOT_LISTENER_API_VERSION = 3

    def __init__(self, context: Context) -> None:
        self._context = context

    def start_suite(self, data: running.TestSuite, suite: result.TestSuite) -> None:
        expand(data)  # For plain `robot`. `aerorig run` has done it before choosing by tags.
        self._context.enter(suite.name)

    def end_suite(self, *_: object) -> None:
        self._context.leave()

    def start_test(self, _: running.TestCase, test: result.TestCase) -> None:
        self._context.enter(f"{test.parent.name}.{test.name}")

    def end_test(self, *_: object) -> None:
        self._context.leave()
