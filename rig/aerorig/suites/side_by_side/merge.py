"""Copies what workers have logged into the bundle, as if their tests had run one after another."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from robot import result, running
from robot.errors import DataError

from aerorig import events
from aerorig.events.log import LOG_NAME, read_log
from aerorig.suites.cases import case_id
from aerorig.suites.inputs import INPUTS_FOLDER
from aerorig.suites.run import SuiteRun
from aerorig.suites.side_by_side.shares import Share
from aerorig.suites.side_by_side.worker import Report

OUTPUT_NAME = "output.xml"

_RUN_FIELDS = ("run", "first_contact", "control")
"""In whichever event they are, these hold a run's number."""


class Merger:
    def __init__(self, run: SuiteRun, shares: Sequence[Share], folder: Path) -> None:
        """`folder` is Robot's output folder."""
        self._run, self._shares, self._folder = run, shares, folder
        self._in_order = not run.bench.file.real_time
        """Where a seed fixes every byte, it fixes the order of the log too."""
        self._held: dict[int, Report] = {}
        self._merged = 0
        self._parts: dict[int, result.Result] = {}
        self._places = {case_id(test): test.id for share in shares for test in share.tests}
        self._suites = {id(test): test.parent.id for share in shares for test in share.tests}

    def take(self, report: Report) -> None:
        self._held[report.share] = report
        while self._merged in self._held:
            self._merge(self._held.pop(self._merged))
            self._merged += 1
        if report.failure or not self._in_order:
            self.flush()

    def flush(self) -> None:
        for number in sorted(self._held):
            self._merge(self._held.pop(number))

    def write_output(self, suite: running.TestSuite, rest: Path | None) -> None:
        """Write Robot's output. `rest` is that of the tests that ran in order afterwards."""
        outcome = result.ExecutionResult(rest) if rest else result.Result(suite=_outline(suite))
        suites = {each.id: each for each in _all(outcome.suite)}
        for number, share in enumerate(self._shares):
            part = self._parts.get(number)
            ran = list(part.suite.all_tests) if part else []
            for place, test in enumerate(share.tests):
                home = suites[self._suites[id(test)]]
                if place < len(ran):
                    _take_fixtures(home, ran[place].parent)
                    home.tests.append(ran[place])
                else:
                    home.tests.create(test.name, test.doc, test.tags, message="It did not end.")
            for message in part.errors if part else ():
                outcome.errors.messages.append(message)
        for each in suites.values():
            each.start_time = each.end_time = each.elapsed_time = None
        outcome.save(self._folder / OUTPUT_NAME)

    def _merge(self, report: Report) -> None:
        run, log = self._run, report.folder / LOG_NAME
        logged = list(read_log(log, *report.log_span)) if log.exists() else []
        for event in self._renumbered(logged, report.folder):
            if self._is_news(event, report.folder):
                run.recorder.relay(event)
        run.recorder.final |= report.final
        if report.died:
            self._note_death(report, logged)
        if failure := run.log.failure or report.failure:
            raise failure
        self._parts.pop(report.share, None)
        with suppress(DataError):  # It was stopped before Robot had written all.
            self._parts[report.share] = result.ExecutionResult(report.output / OUTPUT_NAME)
        _move_files(report.output, self._folder, but=OUTPUT_NAME)
        if run.bundle:
            _move_files(report.folder / "bundle", run.bundle, but=INPUTS_FOLDER)

    def _renumbered(self, logged: list[events.Event], folder: Path) -> Iterator[events.Event]:
        """A run gets the next number in the bundle's log, and its place on that time base."""
        last = {each.run: each for each in logged if isinstance(each, events.RunEvent)}
        numbers: dict[int, int] = {}
        shifts_s: dict[int, float] = {}
        for event in logged:
            if isinstance(event, events.RunStarted):
                own, origin_s = event.run, event.origin_s
                self._run.log.adopt_run(event, last[own])
                numbers[own], shifts_s[event.run] = event.run, event.origin_s - origin_s
            else:
                fields = vars(event)
                fields |= {name: numbers[fields[name]] for name in _RUN_FIELDS if fields.get(name)}
            if isinstance(event, events.BurstRecorded) and self._run.bursts:
                self._run.bursts.adopt(event, folder, shifts_s[event.run])
            elif isinstance(event, events.TestEnded):
                event.robot_id = self._places.get(event.id, "")
            yield event

    def _is_news(self, event: events.Event, folder: Path) -> bool:
        match event:
            case events.LogStarted():
                return False
            case events.TestPlanned():
                return event.case.id not in self._run.recorder.cases
            case events.AlgorithmUsed():
                return self._run.is_first_use(event.algorithm.name)
            case events.InputKept() if self._run.bundle:
                if (copy := self._run.bundle / event.input.path).exists():
                    return False
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes((folder / "bundle" / event.input.path).read_bytes())
        return True

    def _note_death(self, report: Report, logged: list[events.Event]) -> None:
        started = {each.id for each in logged if isinstance(each, events.TestStarted)}
        ended = {each.id for each in logged if isinstance(each, events.TestEnded)}
        relay, stopped = self._run.recorder.relay, self._run.recorder.interrupted
        message = f"Bench error: the process that ran it died, with {report.died}"
        for test in self._shares[report.share].tests:
            if (name := case_id(test)) in ended:
                continue
            if name not in started:
                relay(events.TestStarted(id=name, test=test.full_name, unix_time_s=time.time()))
            relay(
                events.TestEnded(
                    id=name,
                    test=test.full_name,
                    robot_id=self._places[name],
                    verdict="not run" if stopped else "bench error",
                    message="The run was interrupted." if stopped else message,
                    problem_reports=[],
                )
            )
        if not stopped and ended.issuperset(self._shares[report.share].ids):
            self._run.recorder.faulted("A suite's teardown", message, "bench error")


def _outline(suite: running.TestSuite) -> result.TestSuite:
    outline = result.TestSuite(suite.name, suite.doc, suite.metadata, suite.source)
    outline.suites = list(map(_outline, suite.suites))
    return outline


def _all(suite: result.TestSuite) -> Iterator[result.TestSuite]:
    yield suite
    for child in suite.suites:
        yield from _all(child)


def _take_fixtures(home: result.TestSuite | None, ran: result.TestSuite | None) -> None:
    """Robot shows one set-up a suite. It ran for each test, so a failed one is the one to show."""
    while home and ran:
        if ran.has_setup and (not home.has_setup or ran.setup.failed):
            home.setup = ran.setup
        if ran.has_teardown:
            home.teardown = ran.teardown
        home, ran = home.parent, ran.parent


def _move_files(source: Path, folder: Path, *, but: str) -> None:
    """Keep what a test has written. Where two chose one name, the later gets a number."""
    for file in sorted(source.rglob("*")):
        name = file.relative_to(source)
        if file.is_file() and name.parts[0] != but:
            names = (name.with_stem(f"{name.stem}-{n}") if n > 1 else name for n in count(1))
            free = next(folder / each for each in names if not (folder / each).exists())
            free.parent.mkdir(parents=True, exist_ok=True)
            file.replace(free)
