"""Derives a run's results from its event log alone."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from aerorig import events as logged
from aerorig.analysis.air_time import takes_air_time
from aerorig.analysis.labels import MODES, least
from aerorig.core.errors import EvidenceError
from aerorig.events.log import LOG_NAME, read_log
from aerorig.events.plan import AlgorithmUse, Input
from aerorig.evidence import trace, verdicts, version_1
from aerorig.evidence.results import (
    RESULTS_NAME,
    Activity,
    Attempt,
    CaseResult,
    LinkRun,
    Results,
)


def derive_results(folder: Path) -> Results:
    reader = _Reader()
    try:
        for event in read_log(folder / LOG_NAME):
            reader.take(event)
    except OSError as error:
        raise EvidenceError(f"can't read {error.filename}: {error.strerror}") from None
    except (ValidationError, KeyError):
        raise EvidenceError(f"{folder / LOG_NAME} is damaged, or from a later Aerorig") from None
    if reader.configured is None:
        raise EvidenceError(f"{folder / LOG_NAME} is not the log of an `aerorig run`")
    return reader.results(reader.configured)


def load_results(folder: Path) -> Results:
    path = folder / RESULTS_NAME
    try:
        return Results.model_validate_json(path.read_bytes())
    except OSError as error:
        raise EvidenceError(
            f"{folder} is no bundle of `aerorig run`: {RESULTS_NAME}: {error.strerror}"
        ) from None
    except ValidationError:
        raise EvidenceError(f"{path} is damaged, or from a later Aerorig") from None


class _Reader:
    def __init__(self) -> None:
        self.configured: logged.Configured | None = None
        self._started_s = 0.0
        self._version = 0
        self._finished = False
        self._tests: dict[str, CaseResult] = {}
        self._outside = self._activity = Activity()
        self._handshakes: dict[int, LinkRun] = {}
        self._faults: list[logged.Faulted] = []
        self._inputs: list[Input] = []
        self._benches: list[dict[str, Any]] = []
        self._algorithms: dict[str, AlgorithmUse] = {}

    def take(self, event: logged.Event) -> None:
        match event:
            case logged.RunEvent():
                self._take_from_link(event)
            case logged.LogStarted():
                self._started_s, self._version = event.unix_time_s, event.version
            case logged.LogEnded():
                self._finished = True
            case logged.Configured():
                self.configured = event
            case logged.InputKept():
                self._inputs.append(event.input)
            case logged.BenchDescribed():
                self._take_bench(event.bench)
            case logged.AlgorithmUsed():
                self._algorithms[event.algorithm.name] = event.algorithm
            case _:
                self._take_from_test(event)

    def _take_from_test(self, event: logged.Event) -> None:
        match event:
            case logged.TestPlanned():
                self._tests[event.case.id] = CaseResult(**dict(event.case))
            case logged.TestStarted():
                attempts = self._tests[event.id].attempts
                attempts.append(Attempt(number=len(attempts) + 1, started=_date(event.unix_time_s)))
                self._activity = attempts[-1]
            case logged.Checked():
                self._activity.checks.append(event)
            case logged.KnownFailure():
                self._activity.known_failures.append(event)
            case logged.TestEnded():
                test = self._tests[event.id]
                attempt = test.attempts[-1]
                attempt.verdict, attempt.message = event.verdict, event.message
                attempt.elapsed_s, attempt.set_aside = event.elapsed_s, event.set_aside
                test.problem_reports = sorted({*test.problem_reports, *event.problem_reports})
                self._activity = self._outside
            case logged.Faulted():
                self._faults.append(event)
                for attempt in (self._tests[each].attempts[-1] for each in event.overturns):
                    attempt.verdict = event.verdict
                    attempt.message = f"{event.source}: {event.message}"

    def _take_from_link(self, event: logged.RunEvent) -> None:
        if isinstance(event, logged.RunStarted):
            self._take_bench(event.bench)
            self._handshakes[event.run] = LinkRun(
                link=event.link["name"],
                clock_reason=event.clock_reason,
                **event.model_dump(include={"run", "origin_s", "seed", "mode", "clock"}),
            )
            self._activity.handshakes.append(self._handshakes[event.run])
        handshake = self._handshakes[event.run]
        handshake.duration_s = event.time_s
        match event:
            case logged.BurstSent():
                handshake.air_s += event.end_s - event.start_s if takes_air_time(event) else 0
                frames = " ".join(frame.hex() for frame in event.frames)
                chained = f"{handshake.air_sha256} {event.station} {event.start_s:.6f} {frames}"
                handshake.air_sha256 = hashlib.sha256(chained.encode()).hexdigest()
            case logged.LinkAdded():
                handshake.mode = least((handshake.mode, event.mode), MODES) or event.mode
            case logged.ClockChanged():
                handshake.clock, handshake.clock_reason = event.clock, event.reason
            case logged.Measured():
                handshake.result = event.result
            case logged.TrialMeasured():
                handshake.trial = event.result
            case logged.SealedMeasured():
                handshake.sealed.append(event.result)
            case logged.BurstRecorded():
                handshake.recordings.append(event)

    def _take_bench(self, bench: dict[str, Any]) -> None:
        if bench not in self._benches:
            self._benches.append(bench)

    def results(self, configured: logged.Configured) -> Results:
        tests, configuration = list(self._tests.values()), configured.configuration
        if self._version == 1:
            version_1.mark_shipped(tests, configuration)
        for test in tests:
            verdicts.conclude(test)
            test.judged = trace.judged(test)
        faults = [fault for fault in self._faults if fault.test is None]
        matrix = trace.Matrix(
            configured.requirements,
            tests,
            own_stacks=configuration.own_stacks,
            own_catalogue=any(i.kind == "requirements" and not i.shipped for i in self._inputs),
        )
        requirements = matrix.requirements(whole=self._finished and verdicts.is_whole(faults))
        results = Results(
            verdict=verdicts.of_run(tests, faults) if self._finished else "unfinished",
            started=_date(self._started_s),
            cautions=[],
            faults=self._faults,
            tests=tests,
            outside_tests=self._outside,
            requirements=requirements,
            requirements_without_tests=[each.id for each in requirements if not each.tests],
            tests_without_requirements=trace.untraced_tests(requirements, tests),
            unknown_requirements=matrix.unknown_requirements(),
            configuration=configuration,
            inputs=self._inputs,
            benches=self._benches,
            algorithms=list(self._algorithms.values()),
        )
        results.cautions = [*_cautions(results), *matrix.cautions()]
        if self._version == 1:
            results.cautions.insert(0, version_1.CAUTION)
        return results


def _cautions(results: Results) -> Iterator[str]:
    for test in results.tests:
        if len(test.attempts) > 1:
            verdicts = ", then ".join(attempt.verdict for attempt in test.attempts)
            yield f"{test.id} was attempted {len(test.attempts)} times: {verdicts}."
        failed = sum(len(attempt.failed_checks) for attempt in test.attempts)
        if test.verdict == "passed" and failed:
            yield f"{test.id} passed although {failed} of its checks failed."
        if test.verdict == "known failure":
            defects = {each.reference for a in test.attempts for each in a.known_failures}
            yield f"{test.id} did not pass, because of {', '.join(sorted(defects))}."
        if test.verdict == "passed" and not test.attempts[-1].checks:
            yield f"{test.id} passed without making a check."
    if failed := len(results.outside_tests.failed_checks):
        yield f"In suites' set-ups and teardowns, {failed} of the checks failed."
    if results.configuration.item.name and not results.configuration.own_stacks:
        yield f"Both sides ran the rig's agent, and no stack of {results.configuration.item.name}."
    omitted = Counter(burst.omitted for each in results.handshakes for burst in each.recordings)
    for reason, count in omitted.items():
        if reason:
            yield f"{count} of the bursts to record were left out: {reason}."


def _date(unix_time_s: float) -> datetime:
    return datetime.fromtimestamp(unix_time_s, UTC)
