"""A process that runs one share of the tests after another, and keeps a log of its own."""

import ctypes
import multiprocessing
import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TextIO

from aerorig import events
from aerorig.events.log import LOG_NAME, EventLog
from aerorig.suites.robot_files import first_cause
from aerorig.suites.run import SuiteRun
from aerorig.suites.side_by_side.shares import Share

LARGEST_LATENESS_S = 0.25
"""A quarter of the 1 s after which most stacks resend, and half of what an HF slot allows."""

_FORK = multiprocessing.get_context("fork")
"""Workers then share the parsed suites and the imports. The rig has no thread when it forks."""
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Order:
    share: int
    crowded: bool
    """Whether others may run beside it, so that lateness is the bench's own doing."""
    wall_because: str | None
    room_bytes: int
    """For recordings."""


@dataclass
class Report:
    share: int
    folder: Path
    """The worker's."""
    output: Path
    """Robot's output folder for this share."""
    log_span: tuple[int, int]
    final: set[str] = field(default_factory=set)
    was_late: bool = False
    interrupted: bool = False
    wall_because: str | None = None
    failure: OSError | None = None
    died: str | None = None


class Worker:
    """The rig's handle on one. Close the bench first, so that the worker starts its own parts."""

    def __init__(
        self, run: SuiteRun, shares: Sequence[Share], folder: Path, console: TextIO
    ) -> None:
        self.order: Order | None = None
        self._folder = folder
        self._orders = self._logged = 0
        self._waits = _FORK.RawValue(ctypes.c_bool, False)
        self.line, far_end = _FORK.Pipe()
        folder.mkdir(parents=True)
        job = _Job(run, shares, folder, console, self._waits)
        self._process = _FORK.Process(target=job.serve, args=[far_end])
        self._process.start()
        far_end.close()

    @property
    def pid(self) -> int:
        assert self._process.pid
        return self._process.pid

    @property
    def in_real_time(self) -> bool:
        return bool(self._waits.value)

    def give(self, order: Order) -> None:
        self.order, self._orders = order, self._orders + 1
        with suppress(OSError):  # `report` says that it has died.
            self.line.send(order)

    def report(self) -> Report:
        """Call it once `line` can be read, or after `close`."""
        assert self.order
        share, self.order = self.order.share, None
        log, output = self._folder / LOG_NAME, _output_folder(self._folder, self._orders)
        try:
            outcome = self.line.recv()
        except (EOFError, OSError):
            self._process.join()
            outcome = {"died": f"exit code {self._process.exitcode}"}
        start, self._logged = self._logged, log.stat().st_size if log.exists() else 0
        return Report(share, self._folder, output, (start, self._logged), **outcome)

    def interrupt(self) -> None:
        os.kill(self.pid, signal.SIGINT)

    def dismiss(self) -> None:
        if self.order:
            self._process.kill()
        else:
            with suppress(OSError):
                self.line.send(None)

    def join(self) -> None:
        self._process.join()


def _output_folder(folder: Path, number: int) -> Path:
    return folder / f"robot-{number}"


class _WatchedLog(EventLog):
    def __init__(self, path: Path, started_s: float, waits: Any) -> None:
        self.saw_a_crash = False
        self._waits = waits
        super().__init__(path)
        self.started_s = started_s

    def write(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                self._waits.value = event.clock == "wall"
            case events.ClockChanged():
                self._waits.value = True
            case events.TestStarted():
                self.saw_a_crash = False
            case events.ProgramCrashed():
                self.saw_a_crash = True
        super().write(event)


@dataclass
class _Job:
    """What happens in the worker's own process."""

    parent: SuiteRun
    shares: Sequence[Share]
    folder: Path
    console: TextIO
    waits: Any
    interrupted: bool = False
    was_late: bool = False

    def serve(self, line: Connection) -> None:
        os.setpgid(0, 0)  # Ctrl-C then comes once, from the rig.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        signal.signal(signal.SIGINT, self._interrupt)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        try:
            log = _WatchedLog(self.folder / LOG_NAME, self.parent.log.started_s, self.waits)
        except OSError as error:
            line.send({"failure": error})
            return
        SuiteRun.current = run = replace(self.parent, log=log, bundle=self.folder / "bundle")
        try:
            for number, order in enumerate(iter(line.recv, None), 1):
                line.send(self._carry_out(run, log, order, _output_folder(self.folder, number)))
        finally:
            run.close()

    def _interrupt(self, *_: object) -> None:
        self.interrupted = True

    def _carry_out(
        self, run: SuiteRun, log: _WatchedLog, order: Order, output: Path
    ) -> dict[str, Any]:
        share, clocks, failure = self.shares[order.share], run.bench.clocks, None
        if self.parent.bursts:
            run.bursts = self.parent.bursts.for_worker(self.folder, order.room_bytes)
        for name in share.ids:
            run.recorder.plan(self.parent.recorder.cases[name])

        def overload() -> str | None:
            late_s = clocks.take_lateness_s()
            if late_s <= LARGEST_LATENESS_S or not order.crowded or log.saw_a_crash:
                return None
            self.was_late = True
            return f"the PC was overloaded, and the rig fell {late_s:.2f} s behind the wall clock"

        clocks.learn(order.wall_because)
        run.recorder.overload, self.was_late = overload, False
        try:
            suite = share.as_suite()
            if not self.interrupted:
                suite.run(
                    outputdir=str(output),
                    stdout=self.console,
                    listener=[run.recorder],
                    console="quiet",
                )
            run.bench.run_parts.close()
        except Exception as error:
            failure = first_cause(error)
        clocks.take_lateness_s()
        self.waits.value = False
        return {
            "final": run.recorder.final,
            "was_late": self.was_late,
            "interrupted": self.interrupted or run.recorder.interrupted,
            "wall_because": clocks.learnt,
            "failure": log.failure or failure,
        }
