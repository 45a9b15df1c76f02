"""A programmable attenuator, set through the bench file's command."""

import json
import os
import re

import pytest

from aerorig.bench.attenuator import set_attenuator
from aerorig.bench.file import load_bench
from aerorig.core.errors import BenchError, UsageError
from tests.usrp.benches import run, virtual, write_bench

SUITE = """*** Settings ***
Library    aerorig.keywords.Aerorig

*** Test Cases ***
Faded
    Use Link    vhf    attenuator_db=30
    Fade Channel    Certificate    depth_db=30    for_s=1
    Complete Handshake
    Link Should Have Recovered Lost Frames
Unattenuated
    Complete Handshake
"""


def bench_with(folder, command="echo {db} > setting; echo {db} >> settings"):
    """The virtual radios read their attenuator's setting from a file."""
    plug = f"attenuator={folder / 'setting'}"
    return write_bench(folder, virtual(plug, plug, attenuator_command=command))


def handshake(folder, bench, db):
    options = ("--link-option", f"attenuator_db={db}", "--kex", "X25519", "--json", "--seed", 1)
    return run(folder, "handshake", "--bench", bench, *options)


def test_a_setting_and_a_fade_are_made_with_the_attenuator(tmp_path):
    (tmp_path / "fade.robot").write_text(SUITE)
    bench = bench_with(tmp_path)
    done = run(tmp_path, "run", "fade.robot", "--bench", bench, "--seed", 1, "--out", "o")
    assert done.code == 0, done.out
    assert (tmp_path / "settings").read_text().split() == ["0", "30", "60", "30", "0"]
    events = [json.loads(line) for line in (tmp_path / "o/events.jsonl").read_text().splitlines()]
    start = next(each for each in events if each["event"] == "run-started")
    heard = next(each for each in events if each["event"] == "burst-heard")
    unattenuated_db = start["bench"]["radios"]["vhf"]["ground"]["loop_test"]["snr_db"]
    assert heard["snr_db"] == pytest.approx(unattenuated_db - 30, abs=2)
    result = next(each["result"] for each in events if "result" in each)
    assert (result["overrides"]["attenuator_db"], result["snr_db"]) == (30, None)
    assert "echo" not in next((tmp_path / "o/inputs").rglob("lab.toml")).read_text()


def test_an_attenuator_that_does_not_attenuate_gives_no_result(tmp_path):
    done = handshake(tmp_path, bench_with(tmp_path, "true {db}"), 1.5)
    assert (done.code, done.out) == (3, "")
    assert re.search(r"set to 1\.5 dB, but .* ground radio fell by -?0(\.[1-3])? dB", done.err)


def test_a_command_that_fails_is_a_bench_fault(tmp_path):
    set_attenuator("test {db} = 2.5", 2.5, tmp_path)
    with pytest.raises(BenchError, match="attenuator_command for 20 dB failed with exit code 1"):
        set_attenuator("test {db} = 2.5", 20, tmp_path)


def test_a_command_that_hangs_is_ended_with_all_that_it_started(tmp_path, monkeypatch):
    monkeypatch.setattr("aerorig.bench.attenuator._PATIENCE_S", 0.2)
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    with pytest.raises(BenchError, match="did not end"):
        set_attenuator("sleep 600 > held & wait # {db}", 1, tmp_path)
    os.set_blocking(held, True)
    assert os.read(held, 1) == b""  # which waits for as long as anything has it open
    os.close(held)


def test_no_result_states_an_attenuation_that_nothing_applied(tmp_path):
    done = handshake(tmp_path, "loopback", 20)
    assert (done.code, done.out) == (2, "")
    assert "needs radios, and an attenuator_command in [radio.vhf]" in done.err
    with pytest.raises(UsageError, match="give attenuator_db or snr_db"):
        load_bench(None).link.choose("vhf", {"attenuator_db": 10, "snr_db": 20})
    with pytest.raises(UsageError, match=r"should hold \{db\}"):
        load_bench(bench_with(tmp_path, "set-attenuator 10"))
