"""Where a campaign's runs are done: here, or shared out among workers."""

import atexit
import gc
import itertools
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection
from multiprocessing.context import BaseContext
from typing import Any

from aerorig.bench.bench import Bench
from aerorig.bench.file import BenchFile
from aerorig.bench.links import PLUG_INS
from aerorig.bench.recovery import Recovery
from aerorig.campaigns.journal import BENCH_FAULT, LATE_ATTEMPTS, REFUSED, SKIPPED, Row
from aerorig.core.errors import BenchError, ImpossibleError, LackingError, TooLateError
from aerorig.core.ids import SIDES
from aerorig.events.log import EventLog
from aerorig.evidence.provenance import rig_sha256
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.scenarios.airspace.file import Scenario
from aerorig.scenarios.airspace.run import Airspace
from aerorig.scenarios.break_even import SealedAxes, measure_break_even
from aerorig.scenarios.handshake import Handshake

_QUEUED_PER_WORKER = 4
_MOST_IN_A_BATCH = 4
_SILENCE_S = 5
_TRIES_ALONE = 10
_PAUSE_S = 0.5
_kept = threading.local()
_source_sha256 = cache(rig_sha256)


@dataclass(frozen=True)
class SeededScenario:
    scenario: Scenario
    seed: int


@dataclass(frozen=True)
class Job:
    cell: int
    """The number of its configuration."""
    run: int
    configuration: Configuration | SeededScenario
    sealed: SealedAxes | None = None

    @property
    def needs_wall_clock(self) -> bool:
        chosen = self.configuration
        return isinstance(chosen, Configuration) and chosen.profile.protocol == "tls"


Finished = Generator[tuple[Job, Row], None, None]


def run_here(bench: Bench, jobs: Iterable[Job]) -> Finished:
    """A run in which a board is lost is kept as one that failed, and is never tried again."""
    _collect_garbage_rarely()
    faults: list[BenchError] = []
    recovery = Recovery(bench, faults.append)
    for job in jobs:
        with recovery.attempt():
            row = _run_in_time(bench, job, _TRIES_ALONE)
        yield job, _without_result(BENCH_FAULT, faults.pop(), job.configuration) if faults else row


def run_on_cores(bench: Bench, jobs: Iterable[Job], workers: int) -> Finished:
    context = multiprocessing.get_context("spawn")  # A fork would lose GNU Radio's threads.
    with process_pool(workers, context) as pool:
        yield from share_out(pool, workers, bench, jobs)


@contextmanager
def process_pool(workers: int, context: BaseContext) -> Iterator[Executor]:
    """Its workers end with this process, and at once if the campaign stops."""
    lifeline, held = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, _follow_the_parent, (lifeline,))
    with lifeline, held:
        try:
            yield pool
        except BaseException as error:
            held.close()  # A run in real time may have minutes to go.
            if isinstance(error, BrokenProcessPool):
                raise BenchError("a worker process died") from None
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def share_out(
    executor: Executor,
    workers: int,
    bench: Bench,
    jobs: Iterable[Job],
    on_silence: Callable[[], None] = lambda: None,
) -> Finished:
    """Keep only a few jobs queued, so that memory doesn't grow with the campaign."""
    builds = cache(lambda sealing: describe_build(bench, sealing=sealing))
    pending: dict[Future[list[Row]], list[Job]] = {}
    waiting = batches(jobs)
    try:
        while True:
            while len(pending) < workers * _QUEUED_PER_WORKER and (batch := next(waiting, None)):
                build = builds(batch[0].sealed is not None)
                pending[executor.submit(_work_through, bench.file, build, batch)] = batch
            if not pending:
                return
            while not (done := wait(pending, _SILENCE_S, FIRST_COMPLETED).done):
                on_silence()
            for future in done:
                yield from zip(pending.pop(future), future.result(), strict=True)
    finally:
        for future in pending:
            future.cancel()


def batches(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    """Keep neighbours with one profile and seed together, to share certificates and rehearsal."""

    def preparation(job: Job) -> object:
        chosen = job.configuration
        if isinstance(chosen, SeededScenario):
            return job.cell, job.run
        return chosen.seed, chosen.profile, job.sealed is None

    for _, alike in itertools.groupby(jobs, preparation):
        while batch := list(itertools.islice(alike, _MOST_IN_A_BATCH)):
            yield batch


def describe_build(bench: Bench, *, sealing: bool = False) -> dict[str, Any]:
    """Name the programs that a campaign's runs must all have been made with."""
    described = bench.describe()
    programs: dict[str, Any] = {
        side: described[side].get("sha256") for side in ("client", "server")
    }
    for side in SIDES if sealing else ():
        programs |= {f"{side}_{role}": sha for role, sha in bench.supervisor(side).sha256.items()}
    programs |= {f"{name}_link": each["sha256"] for name, each in PLUG_INS.items()}
    programs["rig_sha256"] = _source_sha256()
    return programs | {key: described[key] for key in ("aerorig", "gnuradio", "modems_sha256")}


def work(file: BenchFile, build: dict[str, Any], job: Job, tries: int = _TRIES_ALONE) -> Row:
    return _work_through(file, build, [job], tries)[0]


def _work_through(
    file: BenchFile, build: dict[str, Any], batch: list[Job], tries: int = _TRIES_ALONE
) -> list[Row]:
    """Do runs in a worker, on a bench that its thread keeps for the next."""
    bench: Bench | None = getattr(_kept, "bench", None)
    if bench is None or bench.file != file:
        if bench:
            bench.close()
        bench = _kept.bench = Bench(file)
        atexit.register(bench.close)
        _collect_garbage_rarely()
    if describe_build(bench, sealing=batch[0].sealed is not None) != build:
        raise BenchError(f"the worker on {os.uname().nodename} has another build of Aerorig")
    try:
        return [_run_in_time(bench, job, tries) for job in batch]
    except BenchError as fault:
        if not isinstance(fault, TooLateError):
            bench.close()
        raise


def _run_in_time(bench: Bench, job: Job, tries: int) -> Row:
    """An attempt that the rig was too late for is no result. The last such stops the campaign."""
    if not job.needs_wall_clock:
        return _run(bench, job)
    late = 0
    while True:
        try:
            return _run(bench, job) | {LATE_ATTEMPTS: late}
        except TooLateError:
            if (late := late + 1) >= tries:
                raise
        finally:
            bench.run_parts.close()  # Its namespaces and programs must not last into the wait.
        time.sleep(late * _PAUSE_S)


def _run(bench: Bench, job: Job) -> Row:
    configuration = job.configuration
    if isinstance(configuration, SeededScenario):
        airspace = Airspace(bench, EventLog(), configuration.scenario, configuration.seed)
        return airspace.measure().as_json
    try:
        handshake = Handshake(bench, EventLog(), configuration)
    except LackingError as reason:
        return _without_result(SKIPPED, reason, configuration)
    except ImpossibleError as refusal:
        return _without_result(REFUSED, refusal, configuration)
    if job.sealed:
        return measure_break_even(handshake, job.sealed)
    return handshake.measure().model_dump(mode="json")


def _collect_garbage_rarely() -> None:
    """A run's objects live until its end, and what has been imported lives for good."""
    gc.freeze()
    gc.set_threshold(20_000)


def _without_result(
    kind: str, cause: Exception, configuration: Configuration | SeededScenario
) -> Row:
    return {"ok": False, "error": f"{kind}{cause}", "seed": configuration.seed}


def _follow_the_parent(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and end when it lets go of the line, as it does if killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
