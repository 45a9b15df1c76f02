import json
import re
import subprocess
import sys

import pytest

from tests.install.manual import example

MISHAPS = """
import contextlib
import pytest
from aerorig import BenchError, LackingError

def test_swallows_a_fault(aerorig_bench):
    with contextlib.suppress(BenchError):
        aerorig_bench.handshake()

def test_lacks(aerorig_bench):
    raise LackingError("no such algorithm here")

def test_misspelt(aerorig_bench):
    aerorig_bench.handshake(kx="X25519")
"""


@pytest.fixture
def users_pytest(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # That is ours, not the user's.

    def users_pytest(text, *options):
        (tmp_path / "test_mine.py").write_text(text)
        command = [sys.executable, "-m", "pytest", "-rs", "-p", "no:hypothesispytest", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)

    return users_pytest


def results(folder):
    events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    return [event["result"] for event in events if "result" in event]


def test_the_manuals_example_passes_and_a_test_alone_repeats(users_pytest, tmp_path):
    text, seed = example("tasks/python.md", "python", "With pytest"), "--aerorig-seed=7"
    both = users_pytest(text, seed, "--aerorig-out=both", "--junitxml=junit.xml")
    users_pytest(text, seed, "--aerorig-out=alone", "-k", "unknown")

    assert (both.returncode, "2 passed" in both.stdout) == (0, True), both.stdout
    ran_on = "vhf in mode loopback, local client, local server, --aerorig-seed 7"
    assert ran_on in both.stdout
    assert ran_on in (tmp_path / "junit.xml").read_text()
    (_, among_others), (alone,) = results(tmp_path / "both"), results(tmp_path / "alone")
    assert alone["transcript_sha256"] == among_others["transcript_sha256"]


def test_faults_lacks_and_wrong_keys_are_no_pass(users_pytest):
    done = users_pytest(MISHAPS, "--aerorig-require-hardware")

    assert re.search("1 failed, 1 passed, 1 skipped.* 1 error", done.stdout)
    for words in ("bench fault: ", "no such algorithm here", "did you mean kex"):
        assert words in done.stdout


def test_a_wrong_bench_is_a_usage_error(users_pytest):
    done = users_pytest(MISHAPS, "--aerorig-bench=nowhere")

    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "there is no bench 'nowhere'" in done.stdout


def test_a_session_that_does_not_use_the_fixture_loads_none_of_the_rig(users_pytest):
    text = """import sys
def test_modules():
    assert "aerorig.pytest_plugin" in sys.modules
    assert not {"pydantic", "numpy", "gnuradio", "aerorig.bench"} & sys.modules.keys()
"""
    assert "1 passed" in users_pytest(text).stdout
