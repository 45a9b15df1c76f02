"""One pass through the suites: the independent tests side by side, and then the rest in order."""

import gc
import importlib
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

from robot import running

from aerorig.suites.run import SuiteRun
from aerorig.suites.side_by_side.merge import OUTPUT_NAME, Merger
from aerorig.suites.side_by_side.pool import Pool
from aerorig.suites.side_by_side.shares import share_out
from aerorig.suites.side_by_side.worker import Report

_SCRATCH_NAME = "workers"
_IMPORTED_BY_ALL = ("aerorig.keywords", "aeromodem.loopback", "aeromodem.scope", "sigmf")
"""Imported once, before the workers are forked, and not by each of them."""


def run_side_by_side(
    run: SuiteRun,
    suite: running.TestSuite,
    folder: Path,
    console: TextIO,
    most: int,
    run_in_order: Callable[[running.TestSuite], None],
) -> None:
    """Leaves the log, and Robot's output.xml in `folder`, as a run in order would."""
    shares, scratch = list(share_out(suite)), folder / _SCRATCH_NAME
    pool, merger = Pool(run, shares, scratch, console), Merger(run, shares, folder)
    for name in _IMPORTED_BY_ALL:
        importlib.import_module(name)
    gc.freeze()  # Or each worker's collector would copy the pages that they share.

    def take(report: Report) -> None:
        run.recorder.interrupted |= pool.interruptions > 0
        merger.take(report)

    try:
        pool.work(most, take)
        run.recorder.interrupted |= pool.interruptions > 0
        merger.flush()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    # The emptied suites stay, so that Robot numbers the others as it would have.
    for share in shares:
        for test in share.tests:
            test.parent.tests = []
    has_rest = suite.has_tests and not run.recorder.interrupted
    if has_rest:
        run_in_order(suite)
    merger.write_output(suite, folder / OUTPUT_NAME if has_rest else None)
