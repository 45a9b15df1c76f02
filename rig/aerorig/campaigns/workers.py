"""Where a campaign's runs are done: here, or shared out among workers."""

import atexit
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import cache
from typing import Any

from aerorig.bench.bench import Bench
from aerorig.bench.file import BenchFile
from aerorig.bench.links import PLUG_INS
from aerorig.bench.recovery import Recovery
from aerorig.campaigns.journal import BENCH_FAULT, REFUSED, SKIPPED, Row
from aerorig.core.errors import BenchError, ImpossibleError, LackingError
from aerorig.core.ids import SIDES
from aerorig.events.log import EventLog
from aerorig.evidence.provenance import rig_sha256
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.scenarios.airspace.file import Scenario
from aerorig.scenarios.airspace.run import Airspace
from aerorig.scenarios.break_even import SealedAxes, measure_break_even
from aerorig.scenarios.handshake import Handshake

_QUEUED_PER_WORKER = 4
_SILENCE_S = 5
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


Finished = Generator[tuple[Job, Row], None, None]


def run_here(bench: Bench, jobs: Iterable[Job]) -> Finished:
    """A run in which a board is lost is kept as one that failed, and is never tried again."""
    _collect_garbage_rarely()
    faults: list[BenchError] = []
    recovery = Recovery(bench, faults.append)
    for job in jobs:
        with recovery.attempt():
            row = _run(bench, job)
        yield job, _without_result(BENCH_FAULT, faults.pop(), job.configuration) if faults else row


def run_on_cores(bench: Bench, jobs: Iterable[Job], workers: int) -> Finished:
    context = multiprocessing.get_context("spawn")  # A fork would lose GNU Radio's threads.
    pool = ProcessPoolExecutor(workers, context, initializer=_follow_the_parent)
    try:
        yield from share_out(pool, workers, bench, jobs)
    except BrokenProcessPool:
        raise BenchError("a worker process died") from None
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
    pending: dict[Future[Row], Job] = {}
    waiting = iter(jobs)
    try:
        while True:
            while len(pending) < workers * _QUEUED_PER_WORKER and (job := next(waiting, None)):
                build = builds(job.sealed is not None)
                pending[executor.submit(_work, bench.file, build, job)] = job
            if not pending:
                return
            while not (done := wait(pending, _SILENCE_S, FIRST_COMPLETED).done):
                on_silence()
            for future in done:
                yield pending.pop(future), future.result()
    finally:
        for future in pending:
            future.cancel()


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


def _work(file: BenchFile, build: dict[str, Any], job: Job) -> Row:
    """Do one run in a worker, on a bench that its thread keeps for the next."""
    bench: Bench | None = getattr(_kept, "bench", None)
    if bench is None or bench.file != file:
        if bench:
            bench.close()
        bench = _kept.bench = Bench(file)
        atexit.register(bench.close)
        _collect_garbage_rarely()
    if describe_build(bench, sealing=job.sealed is not None) != build:
        raise BenchError(f"the worker on {os.uname().nodename} has another build of Aerorig")
    try:
        return _run(bench, job)
    except BenchError:
        bench.close()
        raise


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


def _follow_the_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
