"""Gives the shares to workers as fast as the PC can bear, and passes their reports on."""

import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import TextIO

from aerorig.suites.excuses import excuse
from aerorig.suites.run import SuiteRun
from aerorig.suites.side_by_side.shares import CORES, Share
from aerorig.suites.side_by_side.worker import Order, Report, Worker
from aerorig.targets.lockstep.family import Status, cpu_time_ns

_TICK_S = 0.1
_NEWS_EVERY_S = 30
_THINNING = 4
"""Tests that met an overloaded PC run again with this many times fewer beside them."""


class Pool:
    def __init__(
        self, run: SuiteRun, shares: Sequence[Share], scratch: Path, console: TextIO
    ) -> None:
        self.interruptions = 0
        self._run, self._shares, self._scratch, self._console = run, shares, scratch, console
        self._workers: list[Worker] = []
        self._started = self._peak = 0
        self._began_s: dict[int, float] = {}
        self._cpu_seen = (time.monotonic(), 0)
        self._news_s = time.monotonic()

    def work(self, most: int, take: Callable[[Report], None]) -> None:
        due = list(range(len(self._shares)))
        if self._run.bench.file.real_time:
            due.sort(key=self._place_in_line)
        with self._counting_interruptions():
            try:
                while due and not self.interruptions:
                    due = list(self._round(deque(due), most, take))
                    most, self._peak = max(1, self._peak // _THINNING), 0
                    if due and not self.interruptions:
                        _say(f"{len(due)} met an overloaded PC, and run again, {most} at a time.")
            finally:
                for each in self._workers:
                    each.dismiss()
                for each in self._workers:
                    each.join()

    @property
    def _at_work(self) -> list[Worker]:
        return [each for each in self._workers if each.order]

    def _place_in_line(self, number: int) -> tuple[bool, bool]:
        """The run lasts as long as its slowest test. Those that won't run can fill its waits."""
        share, run = self._shares[number], self._run
        is_excused = all(excuse(run.recorder.cases[name], run.bench) for name in share.ids)
        return is_excused, not share.is_slow

    def _round(self, due: deque[int], most: int, take: Callable[[Report], None]) -> Iterator[int]:
        """Give the shares that ran too late to count."""
        told = 0
        while self._at_work or (due and not self.interruptions):
            if self.interruptions > told:
                told = self.interruptions
                for each in self._at_work:
                    (each.interrupt if told == 1 else each.dismiss)()
            while due and not told and len(self._at_work) < most and self._has_room():
                self._start(due.popleft(), crowded=most > 1)
            ready = wait([each.line for each in self._at_work], _TICK_S)
            for worker in (each for each in self._at_work if each.line in ready):
                report = worker.report()
                if report.died:
                    self._workers.remove(worker)
                self.interruptions = max(self.interruptions, report.interrupted)
                self._run.bench.clocks.learn(report.wall_because)
                take(report)
                self._news_s = time.monotonic()
                if report.was_late:
                    yield report.share
            self._show_progress(len(due))

    def _has_room(self) -> bool:
        """Tests that compute may have a core each. Those in real time must find one free."""
        working = self._at_work
        waiting = sum(each.in_real_time for each in working)
        if not (working and self._run.bench.file.real_time):
            return True
        if not self._run.bench.clocks.wall_because:
            if len(working) - waiting >= CORES:
                return False
            if waiting < CORES:
                return True
        (then_s, then_ns), now_s = self._cpu_seen, time.monotonic()
        if now_s - then_s < _TICK_S:
            return False
        now_ns = sum(cpu_time_ns(each.pid) or 0 for each in self._workers)
        self._cpu_seen = now_s, now_ns
        # One that is starved uses no CPU time, but stands in line for it.
        in_line = sum(Status.read(f"/proc/{each.pid}").state == "R" for each in working)
        return max(in_line, (now_ns - then_ns) / 1e9 / (now_s - then_s)) < CORES / 2

    def _start(self, share: int, *, crowded: bool) -> None:
        run = self._run
        if not (worker := next((each for each in self._workers if not each.order), None)):
            run.bench.close()
            self._started += 1
            worker = Worker(run, self._shares, self._scratch / str(self._started), self._console)
            self._workers.append(worker)
        self._began_s[share] = time.monotonic()
        room_bytes = run.bursts.room_bytes if run.bursts else 0
        worker.give(Order(share, crowded, run.bench.clocks.learnt, room_bytes))
        self._peak = max(self._peak, len(self._at_work))

    def _show_progress(self, to_come: int) -> None:
        running = [each.order.share for each in self._workers if each.order]
        if running and time.monotonic() - self._news_s > _NEWS_EVERY_S:
            self._news_s, oldest = time.monotonic(), min(running, key=self._began_s.__getitem__)
            minutes = (self._news_s - self._began_s[oldest]) / 60
            name = self._shares[oldest].ids[0]
            _say(f"{len(running)} running, {name} for {minutes:.1f} min; {to_come} to come.")

    @contextmanager
    def _counting_interruptions(self) -> Iterator[None]:
        """A signal must not cut a test's events short as they are copied into the bundle."""

        def count(*_: object) -> None:
            self.interruptions += 1

        before = {}
        with suppress(ValueError):  # Only the main thread hears signals.
            before = {each: signal.signal(each, count) for each in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)


def _say(news: str) -> None:
    print(news, file=sys.stderr, flush=True)
