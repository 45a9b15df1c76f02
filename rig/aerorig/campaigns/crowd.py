"""Does many runs on the wall clock at once, since they mostly wait. It backs off if any is late."""

import itertools
import math
import multiprocessing
import os
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from aerorig.bench.bench import Bench
from aerorig.bench.file import BenchFile
from aerorig.campaigns import workers
from aerorig.campaigns.journal import LATE_ATTEMPTS, Row
from aerorig.campaigns.workers import Finished, Job
from aerorig.core.errors import TooLateError

MOST_A_CORE = 16
TRIES_IN_COMPANY = 4

_SHARE_OF_CPU = 0.25
"""Of all cores. With more, runs would often find none free."""
_FIRST_COST_S = 0.1
_SLOWEST = 2.0
"""Runs that are late even then are so for another program's load, and no gap mends that."""
_IMPORTED_BY_ALL = [__name__, "aeromodem.build"]


@dataclass(frozen=True)
class Attempt:
    row: Row | None
    """None if the rig was too late."""
    cpu_s: float


class Pace:
    """Spaces the runs' starts by what a run costs, and further apart while some are late."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._cost_s = _FIRST_COST_S
        self._caution = 1.0

    @property
    def gap_s(self) -> float:
        return self._caution * self._cost_s / (_SHARE_OF_CPU * self._cores)

    def learn(self, attempt: Attempt) -> None:
        """The gap holds steady where about one attempt in six is late."""
        self._cost_s += (attempt.cpu_s - self._cost_s) / 4
        change = 1.3 if attempt.row is None else 0.95
        self._caution = min(max(1.0, self._caution * change), _SLOWEST)


class Crowd:
    """A late run is done again from its seed. One that is late too often is left over."""

    def __init__(self, start: Callable[[Job], Future[Attempt]], most: int, pace: Pace) -> None:
        self._start, self._most, self._pace = start, most, pace
        self.late: Counter[tuple[int, int]] = Counter()
        self.left_over: list[Job] = []

    def work(self, jobs: Iterable[Job]) -> Finished:
        pending: dict[Future[Attempt], Job] = {}
        fresh, started_s = iter(jobs), -math.inf
        due = deque(itertools.islice(fresh, 1))
        while pending or due:
            has_room = bool(due) and len(pending) < self._most
            wait_s = started_s + self._pace.gap_s - time.monotonic()
            if has_room and (wait_s <= 0 or not pending):
                job = due.popleft()
                pending[self._start(job)], started_s = job, time.monotonic()
            else:
                for future in wait(pending, wait_s if has_room else None, FIRST_COMPLETED).done:
                    yield from self._take(pending.pop(future), future.result(), due)
            due.extend(itertools.islice(fresh, 0 if due else 1))

    def _take(self, job: Job, attempt: Attempt, due: deque[Job]) -> Finished:
        self._pace.learn(attempt)
        key = job.cell, job.run
        if attempt.row is not None:
            yield job, attempt.row | {LATE_ATTEMPTS: self.late.pop(key, 0)}
        else:
            self.late[key] += 1
            (due if self.late[key] < TRIES_IN_COMPANY else self.left_over).append(job)


def run_in_a_crowd(bench: Bench, jobs: Iterable[Job], most: int | None) -> Finished:
    """Each run has a process to itself while it lasts. A process serves many, one after another."""
    cores = len(os.sched_getaffinity(0))
    most = most or MOST_A_CORE * cores
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_IMPORTED_BY_ALL)
    build = cache(partial(workers.describe_build, bench))
    with workers.process_pool(most, context) as pool:

        def start(job: Job) -> Future[Attempt]:
            return pool.submit(_attempt, bench.file, build(sealing=job.sealed is not None), job)

        crowd = Crowd(start, most, Pace(cores))
        yield from crowd.work(jobs)
    for job, row in workers.run_here(bench, crowd.left_over):
        yield job, row | {LATE_ATTEMPTS: row.get(LATE_ATTEMPTS, 0) + crowd.late[job.cell, job.run]}


def _attempt(file: BenchFile, build: dict[str, Any], job: Job) -> Attempt:
    began_s = time.process_time()
    try:
        row = workers.work(file, build, job, tries=1)
    except TooLateError:
        return Attempt(None, time.process_time() - began_s)
    targets_s = sum(row.get(f"{side}_cpu_s") or 0.0 for side in ("client", "server"))
    return Attempt(row, time.process_time() - began_s + targets_s)
