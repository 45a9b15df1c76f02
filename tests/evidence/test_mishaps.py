"""Runs that are killed, starved or let down by their own suites never read as a pass."""

import json
import signal
import subprocess
import time

import pytest

from aerorig.evidence.verify import UNFINISHED, verify
from tests.evidence.running import AERORIG, HEAD

STALLS = f"""{HEAD}
*** Test Cases ***
First
    Complete Handshake
Stalls
    Touch    reached
    Sleep    10 minutes
Last
    No Operation
"""


def results(folder):
    return json.loads((folder / "results.json").read_text())


def verdicts(folder):
    return results(folder)["verdict"], [test["verdict"] for test in results(folder)["tests"]]


@pytest.fixture
def stopped_by(tmp_path):
    def stopped_by(number):
        (tmp_path / "mine.robot").write_text(STALLS)
        command = [AERORIG, "run", "mine.robot", "--out", "out"]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
            while not (tmp_path / "reached").exists():
                assert process.poll() is None
                time.sleep(0.05)
            process.send_signal(number)
        return process.returncode

    return stopped_by


def test_a_killed_run_is_marked_and_what_was_logged_survives(stopped_by, aerorig, tmp_path):
    stopped_by(signal.SIGKILL)

    assert verdicts(tmp_path / "out")[0] == "unfinished"
    assert "<strong>unfinished</strong>" in (tmp_path / "out/report.html").read_text()
    assert "unfinished" in verify(tmp_path / "out").problems[0]
    assert aerorig("report", "out", "--out", "rescued").code == 0
    assert verdicts(tmp_path / "rescued") == ("unfinished", ["passed", "not run", "not run"])
    assert results(tmp_path / "rescued")["tests"][0]["attempts"][0]["handshakes"][0]["result"]["ok"]


def test_a_terminated_run_is_sealed_as_unfinished(stopped_by, tmp_path):
    assert stopped_by(signal.SIGTERM) == 130

    assert verdicts(tmp_path / "out") == ("unfinished", ["passed", "not run", "not run"])
    assert verify(tmp_path / "out").problems == [UNFINISHED]


@pytest.mark.parametrize("fills", ["during a test", "after the last test"])
def test_a_full_disk_is_a_bench_fault_and_loses_nothing_logged(aerorig, tmp_path, fills):
    fill = "Run    cat /dev/zero > disk/filler"
    tests = f"First\n    Complete Handshake\nSecond\n    {fill}\n    Complete Handshake\n"
    settings = ""
    if fills == "after the last test":
        tests, settings = "First\n    Complete Handshake\n", f"Suite Teardown    {fill}\n"
    (tmp_path / "mine.robot").write_text(f"{HEAD}{settings}*** Test Cases ***\n{tests}")
    (tmp_path / "disk").mkdir()
    script = """mount -t tmpfs -o size=4m small disk || exit 99
        "$0" run mine.robot --out disk/out; status=$?
        cp -r disk/out out; exit $status"""
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, AERORIG]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)

    assert done.returncode == 3, done.stderr
    assert "No space left on device" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
    assert verdicts(tmp_path / "out")[0] == "unfinished"
    assert not verify(tmp_path / "out").ok
    assert aerorig("report", "out", "--out", "rescued").code == 0
    run, (first, *later) = verdicts(tmp_path / "rescued")
    assert (run, first, "passed" in later) == ("unfinished", "passed", False)


THREADS = """
import logging, threading
from robot.api import logger

def in_a_thread(how):
    actions = {
        "raise": lambda: 1 / 0,
        "robot": lambda: logger.error("the probe fell off"),
        "logging": lambda: logging.error("the cable is loose"),
    }
    thread = threading.Thread(target=actions[how], name="sampler")
    thread.start()
    thread.join()
"""


def test_errors_that_robot_drops_reach_the_log_and_the_verdict(aerorig, tmp_path):
    """None of these suites imports the rig's library."""
    cases = "*** Test Cases ***\n"
    (tmp_path / "threads.py").write_text(THREADS)
    suites = {
        "a": f"*** Settings ***\nLibrary  threads.py\n{cases}"
        + "".join(f"{how}\n  In A Thread  {how}\n" for how in ("raise", "robot", "logging"))
        + "Logs\n  Log  bad  ERROR\nFine\n  Should Be True  1\n",
        "b": f"*** Settings ***\nSuite Setup  Fail  no power\n{cases}A\n  No Operation\n",
        "c": f"*** Settings ***\nSuite Teardown  Fail  still on\n{cases}A\n  Should Be True  1\n",
    }
    for name, text in suites.items():
        (tmp_path / f"{name}.robot").write_text(text)
    done = aerorig("run", "a.robot", "b.robot", "c.robot", "--out", "out", "--json")

    assert done.code == 3
    expected = ["bench error"] * 3 + ["failed", "passed", "failed", "failed"]
    assert verdicts(tmp_path / "out") == ("bench error", expected)
    causes = ("ZeroDivisionError", "probe", "cable", "bad", "", "no power", "still on")
    assert all(cause in line["message"] for cause, line in zip(causes, done.lines, strict=True))
    assert results(tmp_path / "out")["faults"][0]["source"] == "The background thread sampler"


@pytest.mark.parametrize(
    ("settings", "step", "code", "verdict"),
    [
        ("Resource    missing.resource", "No Operation", 2, "input error"),
        ("Test Tgas    req:X", "No Operation", 2, "input error"),
        ("Test Template    Skip If", "False\n    True    one row", 1, "incomplete"),
    ],
)
def test_a_broken_or_empty_run_is_no_pass(aerorig, tmp_path, settings, step, code, verdict):
    text = f"*** Settings ***\n{settings}\n*** Test Cases ***\nA\n    {step}\n"
    (tmp_path / "mine.robot").write_text(text)

    assert aerorig("run", "mine.robot", "--out", "out").code == code
    assert verdicts(tmp_path / "out")[0] == verdict


def test_a_retry_makes_up_for_the_bench_but_not_for_a_failed_check(aerorig, tmp_path):
    (tmp_path / "threads.py").write_text(THREADS)
    once = "IF  not os.path.exists('{0}')\n    Touch  {0}\n    {1}In A Thread  raise\n  END"
    once += "\n  Should Be True  1"
    check = "Run Keyword And Continue On Failure  Fail  broken\n    "
    tests = f"A\n  {once.format('a', '')}\nB\n  {once.format('b', check)}\n"
    (tmp_path / "mine.robot").write_text(f"{HEAD}Library  threads.py\n*** Test Cases ***\n{tests}")
    aerorig("run", "mine.robot", "--retries", 3, "--out", "out")

    assert verdicts(tmp_path / "out") == ("failed", ["passed", "failed"])
    attempts = [[a["verdict"] for a in t["attempts"]] for t in results(tmp_path / "out")["tests"]]
    assert attempts == [["bench error", "passed"], ["failed", "passed"]]


def test_two_tests_cannot_share_an_id(aerorig, tmp_path):
    test = "\n    [Tags]    id:X-1\n    No Operation\n"
    (tmp_path / "mine.robot").write_text(f"*** Test Cases ***\nA{test}B{test}")
    done = aerorig("run", "mine.robot")

    assert (done.code, "several tests have the id X-1" in done.err) == (2, True)


def test_plain_robot_logs_its_tests_too(tmp_path):
    body = "A\n  Complete Handshake\nB\n  Run Keyword And Ignore Error  Use Link  uhf\n"
    (tmp_path / "mine.robot").write_text(f"{HEAD}*** Test Cases ***\n{body}")
    done = subprocess.run([AERORIG.with_name("robot"), "mine.robot"], cwd=tmp_path, timeout=600)
    events = [json.loads(line) for line in (tmp_path / "events.jsonl").read_text().splitlines()]

    assert done.returncode == 1
    assert [e["verdict"] for e in events if e["event"] == "test-ended"] == ["passed", "input error"]
    assert events[-1]["event"] == "log-ended"
    assert (tmp_path / "capture.pcapng").stat().st_size > 3000
