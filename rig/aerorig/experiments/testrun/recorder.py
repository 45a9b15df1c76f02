"""Follows Robot's progress, and logs each test with its verdict."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from robot import result, running

from aerorig.errors import BenchError, UsageError
from aerorig.evidence import events
from aerorig.evidence.events import Verdict
from aerorig.evidence.log import EventLog
from aerorig.evidence.plan import Case
from aerorig.evidence.redaction import without_keys
from aerorig.experiments.testrun.cases import case_id, describe, is_check, tagged

LIBRARY = "aerorig.keywords.Aerorig"

_ROBOT_VERDICTS: dict[str, Verdict] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}
_SIGNAL_RECEIVED = "Received signal:"
_STOPPED_BY_SIGNAL = "Execution terminated by signal"
_SKIPPED_FOR_FAILING = "Failed test skipped"


@dataclass
class _Level:
    """A suite or a test that has begun."""

    test: str | None = None
    fault: tuple[Verdict, str] | None = None
    failed_check: str | None = None
    skipped: str | None = None
    known: list[str] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)


class Recorder:
    """A Robot listener. A fault that it hears of decides the verdict, whatever a suite catches."""

    ROBOT_LISTENER_API_VERSION = 3

    def __init__(self, log: EventLog, imported: Callable[[Path], None]) -> None:
        self.interrupted = False
        self.expecting_failure = False
        self.expected_failures = 0
        self._excused: list[str] | None = None
        self._log = log
        self._imported = imported
        self._planned: set[str] = set()
        self._levels = [_Level()]

    def plan(self, case: Case) -> None:
        self._planned.add(case.id)
        self._write(events.TestPlanned(case=case))

    def checked(self, check: events.Checked) -> None:
        check.expected = self.expecting_failure and not check.passed
        self.expected_failures += check.expected
        if self._excused is not None and not check.passed:
            self._excused.append(f"{check.name} is {check.value}")
        elif not (check.passed or check.expected or self.interrupted):
            self._levels[-1].failed_check = f"{check.name} is {check.value}"
        self._write(check)

    @contextlib.contextmanager
    def excusing(self) -> Iterator[list[str]]:
        """Collect the checks that fail meanwhile. The caller must account for them."""
        outer = self._excused
        self._excused = failed = list[str]()
        try:
            yield failed
        finally:
            self._excused = outer

    def known_failure(self, known: events.KnownFailure) -> None:
        self._levels[-1].known.append(str(known))
        self._write(known)

    def skipped(self, reason: str) -> None:
        self._levels[-1].skipped = self._levels[-1].skipped or reason

    def keyword_faulted(self, error: BenchError | UsageError) -> None:
        verdict: Verdict = "bench error" if isinstance(error, BenchError) else "input error"
        self.faulted("A keyword", str(error), verdict)

    def faulted(self, source: str, message: str, verdict: Verdict) -> None:
        """Any thread may call this."""
        level, message = self._levels[-1], without_keys(message)
        level.fault = level.fault or (verdict, message)
        self._write(
            events.Faulted(source=source, message=message, verdict=verdict, test=level.test)
        )

    def start_suite(self, *_: object) -> None:
        self._levels.append(_Level())

    def end_suite(self, _: running.TestSuite, suite: result.TestSuite) -> None:
        level = self._levels.pop() if len(self._levels) > 1 else _Level()
        if suite.has_teardown and (suite.teardown.failed or suite.teardown.skipped):
            self._write(
                events.Faulted(
                    source=f"The teardown of {suite.name}",
                    message=without_keys(suite.teardown.message or suite.message),
                    verdict=level.fault[0]
                    if level.fault
                    else _ROBOT_VERDICTS[suite.teardown.status],
                    test=None,
                    overturns=level.passed,
                )
            )
        else:
            self._levels[-1].passed += level.passed

    def start_test(self, data: running.TestCase, test: result.TestCase) -> None:
        if (name := case_id(data)) not in self._planned:
            self.plan(describe(data))
        inherited = next((level.fault for level in self._levels[1:] if level.fault), None)
        self._levels.append(_Level(test=name, fault=inherited))
        self._write(events.TestStarted(id=name, test=test.full_name, unix_time_s=time.time()))
        if self._log.failure:
            data.error = f"Not run, since nothing can be logged: {self._log.failure.strerror}"

    def end_test(self, _: running.TestCase, test: result.TestCase) -> None:
        if (name := self._levels[-1].test) is None:
            return  # Under plain `robot`, this test has only just imported the library.
        verdict = self._judge(self._levels.pop(), test)
        if verdict == "passed":
            self._levels[-1].passed.append(name)
        test.message = without_keys(test.message)
        self._write(
            events.TestEnded(
                id=name,
                test=test.full_name,
                robot_id=test.id,
                verdict=verdict,
                message=test.message,
                problem_reports=tagged("pr", test.tags),
            )
        )

    def _judge(self, level: _Level, test: result.TestCase) -> Verdict:
        """Give the verdict, and bring Robot's own result into line with it."""
        verdict = _ROBOT_VERDICTS[test.status]
        cut_off = self.interrupted and (level.fault or test.message.startswith(_STOPPED_BY_SIGNAL))
        if test.tags.robot("exit") or (cut_off and not level.failed_check):
            return "not run"
        if level.fault:
            verdict, cause = level.fault
            test.status, test.message = "FAIL", f"{verdict.capitalize()}: {cause}"
            test.tags.add(verdict.replace(" ", "-"))
        elif verdict == "skipped" and test.message.startswith(_SKIPPED_FOR_FAILING):
            verdict, test.status = "failed", "FAIL"
        elif verdict in ("passed", "skipped") and level.skipped:
            # Robot passes a template if one row passes, however many others were skipped.
            verdict, test.status, test.message = "skipped", "SKIP", level.skipped
        if level.known and verdict in ("passed", "skipped"):
            verdict, test.status = "known failure", "FAIL"
            test.message = f"Known failure: {'; '.join(dict.fromkeys(level.known))}"
        if level.failed_check and verdict not in ("passed", "failed"):
            # Or a skip, or a fault and then a retry, would wipe the failure out.
            verdict, test.status = "failed", "FAIL"
            test.message = f"A check failed: {level.failed_check}. Also: {test.message}"
        if verdict == "known failure":
            test.tags.add("known-failure")
        return verdict

    def end_library_keyword(
        self, _: running.Keyword, implementation: running.LibraryKeyword, step: result.Keyword
    ) -> None:
        """Log other libraries' checks too, such as `Should Be Equal`. They give no value."""
        if step.skipped:
            self.skipped(step.message or "A step was skipped.")
        foreign = implementation.owner.real_name != LIBRARY and is_check(implementation.name)
        if foreign and (step.passed or step.failed):
            self.checked(
                events.Checked(
                    name=without_keys("  ".join([step.name, *map(str, step.args)])),
                    value="true" if step.passed else without_keys(f"false ({step.message})"),
                    unit=None,
                    relation="equal to",
                    limit="true",
                    passed=step.passed,
                )
            )

    def message(self, message: result.Message) -> None:
        if message.level == "ERROR":
            in_test = self._levels[-1].test is not None
            self.faulted("Robot Framework", message.message, "failed" if in_test else "input error")
        elif message.level == "INFO" and message.message.startswith(_SIGNAL_RECEIVED):
            self.interrupted = True

    def log_message(self, message: result.Message) -> None:
        message.message = without_keys(message.message)

    def library_import(self, library: running.TestLibrary, importer: running.Import | None) -> None:
        if importer and importer.name.endswith(".py"):
            self._imported(library.source)

    def resource_import(self, resource: running.ResourceFile, _: running.Import) -> None:
        self._imported(resource.source)

    def variables_import(self, attributes: dict[str, Any], _: running.Import | None) -> None:
        if Path(attributes["source"]).is_file():
            self._imported(Path(attributes["source"]))

    def _write(self, event: events.Event) -> None:
        with contextlib.suppress(OSError):  # The log keeps its failure, which ends the run.
            self._log.write(event)
