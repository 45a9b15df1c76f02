"""Ctrl-C and SIGTERM, in the middle of the work, leave no child and lose nothing that was done."""

import contextlib
import json
import os
import signal
import subprocess

import dpkt
import psutil
import pytest

from aerorig.campaigns.folder import earlier_manifest
from aerorig.campaigns.journal import Journal
from aerorig.events import LogEnded, Measured
from aerorig.events.log import read_log
from aerorig.evidence.verify import UNFINISHED, verify
from tests.evidence.running import AERORIG, HEAD
from tests.protocols.dtls.own_stacks import wait_for

ENDLESS = f"""{HEAD}
*** Test Cases ***
First
    Complete Handshake
Endless
    Touch    reached
    WHILE    True    limit=NONE
        Complete Handshake
    END
"""


def in_session(leader):
    """Orphans too, which are no longer its children."""
    for each in psutil.process_iter():
        with contextlib.suppress(OSError, psutil.Error):
            if os.getsid(each.pid) == leader.pid and each.status() != psutil.STATUS_ZOMBIE:
                yield each


def is_tracker(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return "resource_tracker" in str(process.cmdline())
    return False


@pytest.fixture(params=["Ctrl-C", "SIGTERM"])
def interrupt(request, tmp_path):
    """A terminal signals the whole group, agents included. A service manager signals one."""

    def interrupt(arguments, under_way, least_children):
        with (tmp_path / "printed").open("w") as printed:
            process = subprocess.Popen(
                [AERORIG, *arguments.split(), "--out", "out"],
                cwd=tmp_path,
                stdout=printed,
                stderr=printed,
                start_new_session=True,
                # A shell starts its background jobs with Ctrl-C ignored, which would be inherited.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        try:
            wait_for(lambda: process.poll() is not None or under_way())
            assert len(list(in_session(process))) >= 1 + least_children
            # Python's own helper of a pool ends just after its parent, and loses its name first.
            trackers = [each for each in in_session(process) if is_tracker(each)]
            if request.param == "Ctrl-C":
                os.killpg(process.pid, signal.SIGINT)
            else:
                process.terminate()
            process.wait(120)
            assert [each for each in in_session(process) if each not in trackers] == []
            wait_for(lambda: not list(in_session(process)))
        finally:
            for each in in_session(process):
                each.kill()
        text = (tmp_path / "printed").read_text()
        assert ("Traceback" in text, "bench fault" in text) == (False, False), text
        return process.returncode

    return interrupt


def has(path, text):
    return lambda: path.exists() and text in path.read_text()


def packets(folder):
    with (folder / "capture.pcapng").open("rb") as capture:
        return len(list(dpkt.pcapng.Reader(capture)))


def test_run(interrupt, tmp_path):
    (tmp_path / "mine.robot").write_text(ENDLESS)

    assert interrupt("run mine.robot", (tmp_path / "reached").exists, 3) == 130
    results = json.loads((tmp_path / "out/results.json").read_text())
    assert results["verdict"] == "unfinished"
    assert [test["verdict"] for test in results["tests"]] == ["passed", "not run"]
    assert verify(tmp_path / "out").problems == [UNFINISHED]
    assert packets(tmp_path / "out") > 5


def test_handshake(interrupt, tmp_path):
    assert interrupt("handshake --runs 100000 --json", has(tmp_path / "printed", '"ok"'), 3) == 130
    events = list(read_log(tmp_path / "out/events.jsonl"))
    assert {event.result["ok"] for event in events if isinstance(event, Measured)} == {True}
    assert not isinstance(events[-1], LogEnded)
    assert packets(tmp_path / "out") > 5


def test_campaign(interrupt, tmp_path):
    (tmp_path / "mine.toml").write_text("runs = 100000")
    stored = tmp_path / "out/unfinished.sqlite-wal"

    def under_way():
        return stored.exists() and stored.stat().st_size > 100_000

    assert interrupt("campaign mine.toml --workers 2", under_way, 6) == 130
    assert earlier_manifest(tmp_path / "out").runs == 100_000
    with contextlib.closing(Journal(tmp_path / "out")) as journal:
        assert {row["ok"] for _, row in journal.rows(1)} == {True}
    assert not verify(tmp_path / "out").ok


def test_bridge(interrupt, tmp_path):
    """A signal is its usual end, so its log is a finished one."""
    up = has(tmp_path / "printed", "Link up")

    assert interrupt("bridge --listen 0 --forward 9", up, 0) == 0
    assert isinstance(list(read_log(tmp_path / "out/events.jsonl"))[-1], LogEnded)
    assert packets(tmp_path / "out") == 0
