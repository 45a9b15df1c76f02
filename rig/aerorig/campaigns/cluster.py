"""Does a campaign's runs on a Dask cluster, and makes its loss one bench fault."""

import logging
from collections.abc import Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from aerorig.bench.bench import Bench
from aerorig.campaigns.workers import Finished, Job, share_out
from aerorig.core.errors import BenchError, UsageError

_PATIENCE_S = 10


def run_on_cluster(bench: Bench, jobs: Iterable[Job], scheduler: str) -> Finished:
    client = _connect(scheduler)
    from distributed import KilledWorker

    def check_scheduler() -> None:
        client.sync(client.scheduler.identity, callback_timeout=_PATIENCE_S)

    try:
        threads = max(1, sum(client.nthreads().values()))
        yield from share_out(client.get_executor(pure=False), threads, bench, jobs, check_scheduler)
    except KilledWorker:
        raise BenchError("a run has killed several of Dask's workers") from None
    except Exception as error:
        # Once Dask has lost its connection, its calls fail in many ways.
        if client.status == "running" and not isinstance(error, CancelledError | TimeoutError):
            raise
        raise BenchError(f"the Dask scheduler at {scheduler} was lost") from None
    finally:
        with suppress(OSError):
            client.close(timeout=1)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask; install Aerorig's `cluster` extra") from None
    logging.disable()  # Or Dask, Tornado and asyncio each log a lost scheduler, with tracebacks.
    try:
        return Client(scheduler, timeout=_PATIENCE_S, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"--scheduler {scheduler}: {error}") from None
    except OSError:
        raise BenchError(f"no Dask scheduler answers at {scheduler}") from None
