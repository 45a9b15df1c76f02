"""A link in real time keeps running while its test does something else."""

import threading

import pytest

import aerorig
from aerorig.core.errors import BenchError

SUITE = """*** Settings ***
Library    aerorig.keywords.Aerorig
Library    equipment.py

*** Test Cases ***
Sleeps
    Use Link    satellite    delay_s=0    jitter_s=0
    Complete Handshake
    Send Without Waiting
    Wait Until Keyword Succeeds    60 s    0.05 s    The Message Should Have Arrived
Breaks Meanwhile
    Use Link    satellite    delay_s=0    jitter_s=0
    Complete Handshake
    Break The Bench
"""
EQUIPMENT = """
import threading

from robot.libraries.BuiltIn import BuiltIn

from aerorig.core.errors import BenchError
from aerorig.events import MessageReceived

def _handshake():
    return BuiltIn().get_library_instance("aerorig.keywords.Aerorig").context.link_run

def send_without_waiting():
    handshake = _handshake()
    handshake.run.scheduler.clock.post(lambda: handshake.session.endpoints["client"].send(b"LATE"))

def the_message_should_have_arrived():
    assert _handshake().record.of(MessageReceived)[-1].data == b"LATE"

def break_the_bench():
    broken = threading.Event()

    def fail():
        broken.set()
        raise BenchError("the cable fell out")

    _handshake().run.scheduler.clock.post(fail)
    assert broken.wait(60)
"""


@pytest.fixture
def wall(tmp_path):
    (tmp_path / "wall.toml").write_text('clock = "wall"')
    return tmp_path / "wall.toml"


def test_a_suite_s_link_runs_through_a_sleep_and_its_faults_count(aerorig, tmp_path, wall):
    (tmp_path / "sleep.robot").write_text(SUITE)
    (tmp_path / "equipment.py").write_text(EQUIPMENT)
    done = aerorig("run", "sleep.robot", "--bench", wall, "--json", "--seed", 1, "--out", "o")
    assert [line["verdict"] for line in done.lines] == ["passed", "bench error"]
    assert "the cable fell out" in done.lines[1]["message"]


def test_a_script_s_link_runs_between_its_calls(wall):
    ran = threading.Semaphore(0)

    def fail():
        ran.release()
        raise BenchError("the cable fell out")

    with aerorig.open_bench(wall, seed=1) as bench:
        bench.handshake("satellite", {"delay_s": 0, "jitter_s": 0}, kex="X25519")
        clock = bench._latest.run.scheduler.clock
        clock.post(ran.release)
        assert ran.acquire(timeout=60)
        bench.check.at_most("retransmitted_bytes", 10**6)
        clock.post(fail)
        assert ran.acquire(timeout=60)
        with pytest.raises(BenchError, match="the cable fell out"):
            bench.send("client", b"STILL THERE")
        assert bench.fault
