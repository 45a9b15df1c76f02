"""Runs `aerorig` as a process of its own, forked from a template that has done the imports.

Imports are most of a short command's cost. All else is as for the installed command: the same
`main`, folder, environment and pipes, and Python's own exit. tests/cli/test_imports.py starts each
command afresh, as do the tests of signals and of closed pipes.
"""

import atexit
import functools
import gc
import importlib
import itertools
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path

AERORIG = Path(sys.executable).with_name("aerorig")

_ROOT = Path(__file__).parents[1]
_PYTHONPATH = os.environ.get("PYTHONPATH")
_IMPORTED = (
    "aerorig.api.campaigns",
    "aerorig.cli.handshake",
    "aerorig.cli.run",
    "aerorig.evidence.verify",
    "aerorig.keywords",
    "aerorig.report.campaign_plots",
    "aerorig.suites.runner",
    "scipy.special",
    "sigmf",
)
_turns = itertools.cycle((1, 2))
"""Two templates take turns, so a result that depends on Python's hash seed fails to repeat.
The few commands in a namespace share one, since a template costs as much as five starts."""


def run(folder, *arguments, launcher=(), variables=None, timeout_s=600):
    """Gives a `CompletedProcess`. `launcher` starts the template, as in a namespace."""
    command = [str(each) for each in (AERORIG, *arguments)]
    environment = os.environ | (variables or {})
    if environment.get("PYTHONPATH") != _PYTHONPATH:  # It changes what is imported.
        settings = {"cwd": folder, "env": environment, "timeout": timeout_s}
        return subprocess.run([*launcher, *command], capture_output=True, text=True, **settings)
    line = _template(tuple(launcher), 0 if launcher else next(_turns))
    line.send((command, Path(folder).absolute(), environment))
    with ThreadPoolExecutor(2) as readers:
        streams = [readers.submit(_read, _pipe_to(line)) for _ in ("stdout", "stderr")]
        pid = line.recv()
        try:
            if not line.poll(timeout_s):
                raise subprocess.TimeoutExpired(command, timeout_s)
        except BaseException:
            os.kill(pid, signal.SIGKILL)
            raise
        finally:
            code = line.recv()
        return subprocess.CompletedProcess(command, code, *(each.result() for each in streams))


def _pipe_to(line):
    ours, theirs = os.pipe()
    send_handle(line, theirs, None)
    os.close(theirs)
    return ours


def _read(descriptor):
    with os.fdopen(descriptor) as pipe:
        return pipe.read()


@functools.cache
def _template(launcher, _turn):
    ours, theirs = Pipe()
    with theirs:
        process = subprocess.Popen(
            [*launcher, sys.executable, "-P", _ROOT / "tests/forked.py", str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
        )
    atexit.register(process.wait)
    atexit.register(ours.close)
    return ours


def _load():
    gc.disable()
    for name in _IMPORTED:
        importlib.import_module(name)
    templates = sys.modules["aerorig.report.pages"]._TEMPLATES
    for name in templates.list_templates(["html", "css"]):
        templates.get_template(name)
    # GNU Radio starts threads as it loads, and a fork would wait for them for ever at its exit.
    assert "aeromodem._native" not in sys.modules
    gc.freeze()
    gc.enable()


def _fork_on_demand(line):
    """Returns only in a child, which is then ready to run its command."""
    while True:
        try:
            command, folder, environment = line.recv()
        except EOFError:
            sys.exit()
        streams = {number: recv_handle(line) for number in (1, 2)}
        pid = os.fork()
        for number, descriptor in streams.items():
            if not pid:
                os.dup2(descriptor, number)
            os.close(descriptor)
        if not pid:
            line.close()
            os.chdir(folder)
            os.environ.clear()
            os.environ.update(environment)
            sys.argv[:] = command
            return
        line.send(pid)
        line.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


if __name__ == "__main__":
    from aerorig.cli.main import main

    _load()
    _fork_on_demand(Connection(int(sys.argv[1])))
    main()
