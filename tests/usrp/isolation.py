"""Runs whatever touches UHD in an empty network namespace, since its search can broadcast."""

import atexit
import functools
import importlib
import os
import subprocess
import sys
import tempfile
import traceback
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

import pytest

from aeromodem.usrp.emulator import in_own_network
from aerorig.bench.radio_lock import FOLDER_VARIABLE

ROOT = Path(__file__).parents[2]
_PATIENCE_S = 400


def without_network(*command):
    return in_own_network(*map(str, command))


def isolated(test):
    """Has a test run in a worker process inside the namespace. Its arguments must pickle."""

    @functools.wraps(test)
    def run_in_worker(**arguments):
        worker, pipe = _worker()
        try:
            pipe.send((test.__module__, test.__name__, arguments))
            assert pipe.poll(_PATIENCE_S), "the test hangs"
            failure = pipe.recv()
        except BaseException:
            worker.kill()
            _worker.cache_clear()
            raise
        if failure:
            pytest.fail(failure, pytrace=False)

    return run_in_worker


@functools.cache
def _worker():
    ours, theirs = Pipe()
    command = without_network(sys.executable, "-m", __name__, theirs.fileno())
    with theirs:
        worker = subprocess.Popen(command, cwd=ROOT, pass_fds=[theirs.fileno()])
    atexit.register(worker.wait)
    atexit.register(ours.close)
    return worker, ours


def _serve(pipe):
    while True:
        try:
            module, name, arguments = pipe.recv()
        except EOFError:
            return
        try:
            getattr(importlib.import_module(module), name).__wrapped__(**arguments)
            pipe.send(None)
        except (Exception, pytest.fail.Exception) as error:
            report = traceback.TracebackException.from_exception(error, capture_locals=True)
            pipe.send("".join(report.format()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as locks:
        os.environ[FOLDER_VARIABLE] = locks
        _serve(Connection(int(sys.argv[1])))
