"""A link in real time keeps running while its test does something else."""

import json
import time

import pytest

import aerorig
from aerorig.core.errors import BenchError

SUITE = """*** Settings ***
Library    aerorig.keywords.Aerorig
Library    equipment.py

*** Test Cases ***
Sleeps
    Use Link    vhf    load=0.3    equipment=ideal
    Configure DTLS    kex=X25519    cert=ECDSA-P256
    Complete Handshake
    Sleep    1.5
    Send Message    client    STILL THERE
Breaks Meanwhile
    Use Link    satellite    delay_s=0    jitter_s=0
    Complete Handshake
    Break The Bench Soon
    Sleep    0.5
"""
EQUIPMENT = """
from robot.libraries.BuiltIn import BuiltIn
from aerorig.core.errors import BenchError

def break_the_bench_soon():
    def fail():
        raise BenchError("the cable fell out")

    run = BuiltIn().get_library_instance("aerorig.keywords.Aerorig").context.link_run.run
    run.scheduler.clock.post(lambda: run.scheduler.call_at(run.scheduler.now_s + 0.1, fail))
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
    events = [json.loads(line) for line in (tmp_path / "o/events.jsonl").read_text().splitlines()]
    first = [each for each in events if each.get("run") == 1 and "time_s" in each]
    woke_s = [each["time_s"] for each in first if each["event"] == "message-sent"][-1]
    bursts_s = [each["time_s"] for each in first if each["event"] == "burst-sent"]
    assert any(woke_s - 1.4 < time_s < woke_s - 0.1 for time_s in bursts_s)


def test_a_script_s_link_runs_between_its_calls(wall):
    def fail():
        raise BenchError("the cable fell out")

    with aerorig.open_bench(wall, seed=1) as bench:
        bench.handshake("satellite", {"delay_s": 0, "jitter_s": 0}, kex="X25519")
        scheduler, ran = bench._latest.run.scheduler, []
        for use in (lambda: None, lambda: bench.check.at_most("retransmitted_bytes", 10**6)):
            use()
            scheduler.clock.post(lambda: ran.append(True))
            give_up_s = time.monotonic() + 30
            while not ran and time.monotonic() < give_up_s:
                time.sleep(0.01)
            assert ran.pop()
        scheduler.clock.post(fail)
        time.sleep(0.2)
        with pytest.raises(BenchError, match="the cable fell out"):
            bench.send("client", b"STILL THERE")
        assert bench.fault
