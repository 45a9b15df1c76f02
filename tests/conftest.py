import gc
import json
import os
import shutil
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import load_profile
from aerorig.scenarios.handshake import Handshake
from tests import forked

_GIVING_WAY = 10

# A background job ignores Ctrl-C, and would pass that on to the shells and commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is collected lives for good, so searching it for garbage only takes time."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.collect()
        gc.freeze()
        gc.enable()


def pytest_runtest_setup(item):
    """There are more workers than cores, since many tests mostly wait. Those that need the CPU on
    time are the group `realtime`. xdist hands out the largest groups first, so one worker begins
    with it, and the others give way to that one.
    """
    groups = [mark.args[0] for mark in item.iter_markers("xdist_group")]
    if hasattr(item.config, "workerinput") and "realtime" not in groups:
        os.nice(max(0, _GIVING_WAY - os.nice(0)))


@pytest.fixture(scope="session", autouse=True)
def users_folder(tmp_path_factory):
    """Keeps the tests from the keys of whoever runs them."""
    folder = tmp_path_factory.mktemp("config")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(folder))
        yield folder / "aerorig"


@pytest.fixture
def stored(tmp_path):
    """A folder of what the first release wrote. tests/stored/README.md lists it."""
    shutil.unpack_archive(Path(__file__).parent / "stored/version-1.tar.xz", tmp_path / "stored")
    return tmp_path / "stored"


@pytest.fixture(scope="session")
def bench():
    with Bench(load_bench(None)) as bench:
        yield bench


@pytest.fixture
def prepare(bench):
    """Gives a session that has not yet begun. Keywords it doesn't name are profile keys."""

    def prepare(link="vhf", on_link=None, *, seed=1, profile=None, run=None, log=None, **dtls):
        setup = Configuration(
            bench.file.link.choose(link, on_link or {}),
            load_profile(profile).amended(dtls),
            seed,
            **(run or {}),
        )
        return Handshake(bench, log or EventLog(), setup)

    return prepare


@pytest.fixture
def handshake(prepare):
    return lambda *arguments, **settings: prepare(*arguments, **settings).measure()


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def aerorig(tmp_path):
    """Runs the command in a scratch folder."""

    def aerorig(*arguments, timeout_s=600):
        done = forked.run(tmp_path, *arguments, timeout_s=timeout_s)
        assert "Traceback" not in done.stderr
        return Finished(done.returncode, done.stdout, done.stderr)

    return aerorig
