"""Tests that run at once give the bundle that they would have given in order."""

import json
import os
import signal
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
from robot.api import ExecutionResult

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.errors import UsageError
from aerorig.events import RunEvent
from aerorig.events.log import read_log
from aerorig.evidence.verify import UNFINISHED, verify
from aerorig.suites.selection import select
from aerorig.suites.side_by_side.shares import choose_jobs, share_out
from tests.protocols.dtls.own_stacks import S_SERVER, is_running, wait_for, write_bench

HEAD = """\
*** Settings ***
Library    aerorig.keywords.Aerorig
Library    OperatingSystem
"""
INDEPENDENT = HEAD + "Test Tags    independent\n"
MIXED = f"""{INDEPENDENT}\
Suite Setup    Use Link    vhf    snr_db=30
*** Test Cases ***
Resumes
    Configure DTLS    reconnect=resume
    Complete Handshake
Fails
    Use Profile    own.toml
    Complete Handshake
    Create File    ${{OUTPUT_DIR}}/note.txt    kept
    Measurement Should Be At Most    link_s    0
Checks Nothing
    Use Profile    own.toml
    Attempt Handshake
"""
TORN_DOWN = f"""{INDEPENDENT}\
Suite Teardown    Fail    the cable fell out
*** Test Cases ***
One
    Should Be True    True
Two
    Should Be True    True
"""
IN_ORDER = f"""{HEAD}\
*** Test Cases ***
Sets
    Set Suite Variable    ${{VALUE}}    1
    Should Be True    True
Reads
    Should Be Equal    ${{VALUE}}    1
"""


def results(folder):
    return json.loads((folder / "results.json").read_text())


def attempts(folder):
    return {t["name"]: [a["verdict"] for a in t["attempts"]] for t in results(folder)["tests"]}


def write_suites(folder, **suites):
    for name, text in suites.items():
        (folder / f"{name}.robot").write_text(text)
    return [f"{name}.robot" for name in suites]


def essence(folder):
    """Leaves out only what the PC's clock and its CPU decide."""
    outcome = ExecutionResult(folder / "output.xml").suite
    return {
        "tests": [(t["id"], t["verdict"], t["message"]) for t in results(folder)["tests"]],
        "runs": [
            (run["run"], run["origin_s"], run["seed"], run["air_sha256"], run["recordings"])
            for test in results(folder)["tests"]
            for run in test["attempts"][0]["handshakes"]
        ],
        "checks": [
            [check["run"] for check in test["attempts"][0]["checks"]]
            for test in results(folder)["tests"]
        ],
        "inputs": results(folder)["inputs"],
        "events": [
            (each.event, each.run, each.time_s)
            for each in read_log(folder / "events.jsonl")
            if isinstance(each, RunEvent)
        ],
        "robot": [(t.id, t.full_name, t.status, t.message, len(t.body)) for t in outcome.all_tests],
        "files": sorted(str(each.relative_to(folder)) for each in folder.rglob("*")),
    }


def test_the_bundle_is_the_same_as_in_order(aerorig, tmp_path):
    (tmp_path / "own.toml").write_text('kex = "X25519"\n')
    suites = write_suites(tmp_path, mixed=MIXED, torn=TORN_DOWN, ordered=IN_ORDER)
    for jobs in (1, 3):
        assert aerorig("run", *suites, "--seed", 5, "--jobs", jobs, "--out", jobs).code == 1

    expected = essence(tmp_path / "1")
    assert essence(tmp_path / "3") == expected
    assert [verdict for _, verdict, _ in expected["tests"]] == [
        *("passed", "failed", "failed", "failed", "failed", "passed", "passed")
    ]
    assert {"note.txt", "bursts"} <= set(expected["files"])
    assert results(tmp_path / "3")["configuration"]["jobs"] == 3
    assert verify(tmp_path / "3").problems == []

    def recorded_after_s(folder):
        meta = max(folder.glob("bursts/*.sigmf-meta"))
        began = json.loads(meta.read_text())["captures"][0]["core:datetime"]
        started = datetime.fromisoformat(results(folder)["started"])
        return (datetime.fromisoformat(began) - started).total_seconds()

    assert recorded_after_s(tmp_path / "3") == pytest.approx(
        recorded_after_s(tmp_path / "1"), abs=1e-4
    )


def test_only_what_is_independent_and_comes_first_is_shared_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mixed, torn, ordered = write_suites(tmp_path, mixed=MIXED, torn=TORN_DOWN, ordered=IN_ORDER)

    def sizes(*names):
        return [len(share.tests) for share in share_out(select(names, (), ()).suite)]

    assert sizes(mixed, torn, ordered) == [1, 1, 1, 2]
    assert sizes(torn, ordered, mixed) == [2]
    assert sizes(ordered, "smoke") == sizes(ordered) == []
    assert set(sizes("smoke", ordered)) == {1}


@pytest.mark.parametrize(
    ("server", "reason"),
    [
        ({"address": 5914}, "fixed `address`"),
        ({"command": S_SERVER, "address": 5914}, "fixed `address`"),
        ({"command": S_SERVER, "keylog": "keys.log"}, "fixed `keylog`"),
        ({"kind": "qemu", "board": "p2020"}, "on a board"),
    ],
)
def test_a_bench_that_cannot_be_shared_runs_one_test_at_a_time(tmp_path, server, reason):
    bench = Bench(load_bench(write_bench(tmp_path, server=server, clock="wall")))
    suite = select(["smoke"], (), ()).suite

    assert choose_jobs(bench, suite, None)[0] == 1
    assert reason in choose_jobs(bench, suite, None)[1][-1]
    with pytest.raises(UsageError, match=reason):
        choose_jobs(bench, suite, 2)


def test_tests_on_the_wall_clock_wait_together(aerorig, tmp_path):
    """Each can end only while all of the others are running."""
    meet = "".join(f"    Wait Until Created    ${{CURDIR}}/{n}    120\n" for n in range(4))
    tests = (
        f"Test {n}\n    Create File    ${{CURDIR}}/{n}\n{meet}    Should Be True    True\n"
        for n in range(4)
    )
    suites = write_suites(tmp_path, mine=f"{INDEPENDENT}*** Test Cases ***\n{''.join(tests)}")
    done = aerorig("run", *suites, "--clock", "wall")

    assert (done.code, "4 passed" in done.out) == (0, True), done.out


HELD_UP = f"""{INDEPENDENT}\
*** Test Cases ***
Held Up
    Use Link    packet
    Complete Handshake
    ${{first}} =    Evaluate    not os.path.exists("held")
    Create File    held
    Evaluate    $first and os.system("kill -STOP $PPID; sleep 1; kill -CONT $PPID")
    Send Message    client    WILCO
Dies
    Evaluate    os.kill(os.getpid(), signal.SIGKILL)
    Should Be True    True
"""


def test_overload_and_a_workers_death_are_bench_errors(aerorig, tmp_path):
    suites = write_suites(tmp_path, mine=HELD_UP)
    done = aerorig("run", *suites, "--clock", "wall", "--jobs", 2, "--out", "out")
    held_up, dies = results(tmp_path / "out")["tests"]

    assert done.code == 3
    assert attempts(tmp_path / "out") == {
        "Held Up": ["bench error", "passed"],
        "Dies": ["bench error"],
    }
    assert "the PC was overloaded" in held_up["attempts"][0]["message"]
    assert "died, with exit code -9" in dies["message"]
    assert held_up["attempts"][1]["handshakes"][0]["result"]["late_s"] >= 0
    assert verify(tmp_path / "out").problems == []


STALLS = f"""{INDEPENDENT}\
*** Test Cases ***
Quick
    Should Be True    True
Stalls
    Stall    one
Stalls Too
    Stall    two
Never Starts
    Should Be True    True
*** Keywords ***
Stall
    [Arguments]    ${{name}}
    Evaluate    pathlib.Path("new-${{name}}").write_text(str(os.getpid()))
    Move File    new-${{name}}    ${{name}}
    Sleep    600
    Should Be True    True
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_keeps_what_has_ended_and_leaves_no_worker(tmp_path, stop):
    command = [Path(sys.executable).with_name("aerorig"), "run", "--jobs", "2", "--out", "out"]
    command += write_suites(tmp_path, mine=STALLS)
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as rig:
        try:
            wait_for(lambda: (tmp_path / "one").exists() and (tmp_path / "two").exists())
        finally:
            os.kill(rig.pid, stop)

    workers = [(tmp_path / name).read_text() for name in ("one", "two")]
    assert wait_for(lambda: not any(map(is_running, workers)))
    ended = [e for e in read_log(tmp_path / "out/events.jsonl") if e.event == "test-ended"]
    assert (ended[0].verdict, results(tmp_path / "out")["verdict"]) == ("passed", "unfinished")
    if stop == signal.SIGINT:
        assert rig.returncode == 130
        assert list(attempts(tmp_path / "out").values()) == [
            *(["passed"], ["not run"], ["not run"], [])
        ]
        assert verify(tmp_path / "out").problems == [UNFINISHED]
