"""Follows Robot's progress, and logs each test with its verdict."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from robot import result, running

from aerorig import events
from aerorig.bench.bench import Bench
from aerorig.core.errors import BenchError, StartError, UsageError
from aerorig.core.redaction import without_keys
from aerorig.events import Verdict
from aerorig.events.log import EventLog
from aerorig.events.plan import Case, Party
from aerorig.events.records import Record
from aerorig.suites import criteria
from aerorig.suites.cases import case_id, describe
from aerorig.suites.excuses import excuse
from aerorig.suites.proof import Judgement, Proof
from aerorig.suites.robot_files import show_verdict
from aerorig.suites.statement import RunFacts, Statement, tagged
from aerorig.suites.steps import Steps
from aerorig.suites.variants import expand

_SIGNAL_RECEIVED = "Received signal:"
_SKIPPED_FOR_FAILING = "Failed test skipped"
_SHOWN_BY_A_RUN = ("passed", "failed", "known failure")


class Witness:
    """What only the keyword library knows of a test. A suite without the library has this one."""

    def parties(self) -> list[Party]:
        """Say whose behaviour a check by another library is about, at this point."""
        return []

    def note_check(self, *, by_the_rig: bool) -> None:
        """Take note that a check has been made."""

    def note_ending_read(self) -> None:
        """Take note that a step looks at how the handshakes so far ended."""

    def testify(self, *, ran_to_its_end: bool) -> None:
        """Tell the recorder what the steps have left unshown."""


@dataclass
class _Suite:
    proof: Proof = field(default_factory=Proof)
    passed: list[str] = field(default_factory=list)


class Recorder:
    """A Robot listener. What it hears of decides the verdict, whatever a suite catches."""

    ROBOT_LISTENER_API_VERSION = 3
    ROBOT_LISTENER_PRIORITY = 1
    """Before the library's own listener, so that a test is judged while its settings last."""

    def __init__(
        self, log: EventLog, bench: Callable[[], Bench], imported: Callable[[Path], None]
    ) -> None:
        self.interrupted = False
        self.witness = Witness()
        self.watchers: list[Callable[[events.Event], None]] = []
        self.final: set[str] = set()
        """The tests whose bench error came from a user's program, which no retry can mend."""
        self.overload: Callable[[], str | None] = lambda: None
        """Says why the test that has just ended ran too late to count."""
        self._log = log
        self._bench = bench
        self._imported = imported
        self.cases: dict[str, Case] = {}
        self._excused: dict[str, Judgement] = {}
        self._expecting: list[tuple[list[str], bool]] = []
        self._suites = [_Suite()]
        self._test: Proof | None = None

    @property
    def proof(self) -> Proof:
        return self._test or self._suites[-1].proof

    @property
    def on_a_seeded_fault(self) -> bool:
        return any(seeded for _, seeded in self._expecting)

    def plan(self, case: Case) -> None:
        self.cases[case.id] = case
        self.relay(events.TestPlanned(case=case))

    def checked(self, check: events.Checked, *, by_the_rig: bool = True) -> None:
        negated = not by_the_rig and self.proof.steps.expects_an_error
        check.expected = (self.on_a_seeded_fault or negated) and not check.passed
        self.witness.note_check(by_the_rig=by_the_rig)
        account, found = self.proof.steps.current, f"{check.name} is {check.value}"
        account.checks += 1
        if not check.passed and self._expecting:
            self._expecting[-1][0].append(found)
        elif not (check.passed or self.interrupted):
            if by_the_rig:
                account.broken = account.broken or check.complaint
            else:
                account.disproved = account.disproved or found
        self.relay(check)

    @contextlib.contextmanager
    def expecting(self, *, seeded: bool) -> Iterator[list[str]]:
        """Collect the checks that fail meanwhile. The caller must account for them."""
        self._expecting.append(([], seeded))
        try:
            yield self._expecting[-1][0]
        finally:
            self._expecting.pop()

    def relies_on(self, record: Record) -> None:
        self.proof.runs[record.number] = RunFacts.of(record)

    def failed(self, reason: str) -> None:
        """Fail the test in a way that nothing can expect, catch or retry."""
        self.proof.failure = self.proof.failure or without_keys(reason)

    def known_failure(self, known: events.KnownFailure) -> None:
        self.proof.known.append(str(known))
        self.relay(known)

    def skipped(self, reason: str) -> None:
        self.proof.skipped = self.proof.skipped or reason
        self.proof.cut_short |= not self.proof.in_teardown

    def not_applicable(self, reason: str) -> None:
        """The test is about something optional, which the stack lacks. A failure still stands."""
        self.proof.inapplicable = not self.proof.skipped
        self.skipped(reason)

    def keyword_faulted(self, error: BenchError | UsageError) -> None:
        self.proof.final |= isinstance(error, StartError)
        verdict: Verdict = "bench error" if isinstance(error, BenchError) else "input error"
        self.faulted("A keyword", str(error), verdict)

    def faulted(self, source: str, message: str, verdict: Verdict) -> None:
        """Any thread may call this."""
        proof, message = self.proof, without_keys(message)
        if verdict == "failed":
            self.failed(message)
        elif not self.interrupted:
            proof.fault = proof.fault or (verdict, message)
        self.relay(events.Faulted(source=source, message=message, verdict=verdict, test=proof.test))

    def start_suite(self, data: running.TestSuite, _: result.TestSuite) -> None:
        self._suites.append(_Suite())
        expand(data)  # For plain `robot`. `aerorig run` has done it before choosing by tags.
        for test in data.all_tests:
            case = self.cases.get(case_id(test)) or describe(test)
            with contextlib.suppress(UsageError, BenchError):  # The test's start reports it.
                if excused := excuse(case, self._bench()):
                    self._excused[case.id] = excused
                    test.tags.add("robot:skip")

    def end_suite(self, _: running.TestSuite, outcome: result.TestSuite) -> None:
        suite = self._suites[-1]
        if suite.proof.in_teardown:
            self.witness.testify(ran_to_its_end=suite.proof.ran_to_its_end)
        if len(self._suites) > 1:
            self._suites.pop()
        if not (suite.proof.in_teardown and (setback := suite.proof.setback())):
            self._suites[-1].passed += suite.passed
            return
        self.relay(
            events.Faulted(
                source=f"The teardown of {outcome.name}",
                message=without_keys(setback[1]),
                verdict=setback[0],
                test=None,
                overturns=suite.passed,
            )
        )
        for test in outcome.all_tests:
            if test.passed:
                show_verdict(test, *setback)

    def start_test(self, data: running.TestCase, test: result.TestCase) -> None:
        if (name := case_id(data)) not in self.cases:
            self.plan(describe(data))
        statement = Statement.of(data)
        self._test = proof = Proof(name, statement, Steps(statement))
        for set_up in (suite.proof for suite in self._suites[1:]):
            proof.failure = proof.failure or (
                set_up.shortfall and f"The suite's set-up failed: {set_up.shortfall}"
            )
            proof.fault, proof.final = proof.fault or set_up.fault, proof.final or set_up.final
        self.relay(events.TestStarted(id=name, test=test.full_name, unix_time_s=time.time()))
        try:
            excuse(self.cases[name], self._bench())
        except (UsageError, BenchError) as error:
            self.keyword_faulted(error)
            data.error = str(error)
        if self._log.failure:
            data.error = f"Not run, since nothing can be logged: {self._log.failure.strerror}"

    def end_test(self, _: running.TestCase, test: result.TestCase) -> None:
        if not (proof := self._test) or not proof.test:
            return  # Under plain `robot`, this test has only just imported the library.
        verdict, message = self._excused.get(proof.test) or self._judge(proof, test)
        if (overload := self.overload()) and verdict in _SHOWN_BY_A_RUN:
            found = f"{verdict}{message and f' ({message})'}"
            verdict, message = "bench error", f"Bench error: {overload}. It would have been {found}"
        self._test = None
        show_verdict(test, verdict, without_keys(message))
        if verdict == "passed":
            self._suites[-1].passed.append(proof.test)
        if proof.final:
            self.final.add(proof.test)
        account = proof.steps.account
        self.relay(
            events.TestEnded(
                id=proof.test,
                test=test.full_name,
                robot_id=test.id,
                verdict=verdict,
                message=test.message,
                problem_reports=tagged("pr", test.tags),
                elapsed_s=test.elapsed_time.total_seconds(),
                set_aside=list(map(without_keys, account.never_ran(account.set_aside))),
            )
        )

    def _judge(self, proof: Proof, test: result.TestCase) -> Judgement:
        """Robot's own status can count against a test, but never for it."""
        stopped = self.interrupted or (test.tags.robot("exit") and not proof.steps.started)
        if stopped and not (proof.shortfall or proof.fault):
            return "not run", test.message or "The run was interrupted."
        failed = test.failed or test.message.startswith(_SKIPPED_FOR_FAILING)
        if failed and not (proof.shortfall or proof.fault):
            self.failed(test.message)
        if test.skipped and not proof.skipped:
            self.skipped(test.message or "It was skipped.")
        if proof.steps.started:
            self.witness.testify(ran_to_its_end=proof.ran_to_its_end)
        if proof.ran_to_its_end and (departure := next(self._departures(proof), None)):
            self.failed(f"Not shown: {departure}")
        verdict, message = proof.setback() or ("passed", test.message)
        if verdict == "failed" and test.failed and message in test.message:
            return verdict, test.message  # Robot may list more failures than the first.
        return verdict, message

    def _departures(self, proof: Proof) -> Iterator[str]:
        runs = proof.runs.values()
        yield from proof.statement.departures(runs)
        if runs and all(run.profile for run in runs):
            catalogue = self._bench().certificate_agent.catalogue
            yield from proof.statement.unused_algorithms(runs, catalogue)
            yield from proof.statement.unmet_qualities(runs, catalogue)

    def start_body_item(self, data: Any, step: Any) -> None:
        self.proof.steps.start(data, None)
        if criteria.reads_an_ending(data, None):
            self.witness.note_ending_read()

    def end_body_item(self, data: Any, step: Any) -> None:
        self.proof.steps.end(data, None, step, counts=self._trouble_counts)

    def start_library_keyword(self, data: Any, keyword: Any, step: Any) -> None:
        if step.type == "TEARDOWN" and self.proof.steps.current is self.proof.steps.account:
            if not self._test:
                self._suites[-1].proof = Proof()
            elif step.parent.failed and not (self.proof.shortfall or self.proof.fault):
                self.proof.steps.account.failed = None if self.interrupted else step.parent.message
            self.proof.in_teardown = True
        self.proof.steps.start(data, keyword)
        if not step.not_run and criteria.reads_an_ending(data, keyword):
            self.witness.note_ending_read()

    def end_library_keyword(self, data: Any, keyword: Any, step: Any) -> None:
        proof = self.proof
        if step.skipped:
            self.skipped(step.message or "A step was skipped.")
        if not proof.fault and criteria.wrong_arguments(keyword, step):
            self.keyword_faulted(UsageError(step.message.removeprefix("ValueError: ")))
        counts = self._trouble_counts and not (step.not_run and proof.skipped)
        if proof.steps.end(data, keyword, step, counts=counts) and (step.passed or not proof.fault):
            self._log_check_by_another_library(step)
        if step.skipped and step.type == "TEARDOWN" and isinstance(step.parent, result.TestSuite):
            # Or Robot would skip every test of the suite, those that failed too.
            step.status = "PASS"

    start_user_keyword = start_invalid_keyword = start_library_keyword
    end_user_keyword = end_invalid_keyword = end_library_keyword

    @property
    def _trouble_counts(self) -> bool:
        return not (self._expecting or self.interrupted or self.proof.fault)

    def _log_check_by_another_library(self, step: result.Keyword) -> None:
        """Such as `Should Be Equal`. It gives no value."""
        check = events.Checked(
            name=without_keys(criteria.words(step)),
            value="true" if step.passed else without_keys(f"false ({step.message})"),
            unit=None,
            relation="equal to",
            limit="true",
            passed=step.passed,
            judges=self.witness.parties(),
        )
        self.checked(check, by_the_rig=False)

    def message(self, message: result.Message) -> None:
        if message.level == "ERROR":
            verdict: Verdict = "failed" if self._test else "input error"
            self.faulted("Robot Framework", message.message, verdict)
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

    def relay(self, event: events.Event) -> None:
        """Log an event, and tell the watchers."""
        with contextlib.suppress(OSError):  # The log keeps its failure, which ends the run.
            self._log.write(event)
        for watcher in self.watchers:
            watcher(event)
