"""The bench-check suite finds what was put into the emulator."""

import json
import math
import re
import tomllib
from unittest import mock

import pytest
import sigmf

from aerorig.analysis.radio_check import radio_result
from aerorig.events import RadioTried
from tests.usrp.benches import emulated, run, virtual, write_bench


def check(folder, table, *options, link="vhf"):
    bench = write_bench(folder, table, link)
    done = run(folder, "run", "bench-check", "--bench", bench, "--json", "--out", "o", *options)
    events = [json.loads(line) for line in (folder / "o/events.jsonl").read_text().splitlines()]
    found = {}
    for each in events:
        found |= each["result"] if each["event"] == "radios-measured" else {}
    return done, found, events


def only(*numbers):
    return [word for number in numbers for word in ("--include", f"id:BENCH-0{number}*")]


def test_a_good_pair_passes_and_each_injected_value_is_found(tmp_path):
    path = "delay_s=0.000310,latency_s=0.012"
    table = emulated(f"ppm=1.7,drift_ppm_per_s=0.005,{path}", f"ppm=-2.1,{path}", tx_gain_db=0)
    done, found, events = check(tmp_path, table | {"attenuation_db": 58}, "--seed", 1)
    assert done.code == 0, done.out
    assert [line["verdict"] for line in done.lines] == [
        *(3 * ["passed", "not applicable"]),
        *(2 * ["not applicable"]),
    ]
    assert found["delay_s"] == pytest.approx(0.000310, abs=3e-6)
    last_s = [each for each in events if each["event"] == "radio-tried"][15]["start_s"]
    assert found["frequency_error_ppm"] == pytest.approx(3.8 + 0.005 * last_s, abs=0.01)
    assert found["drift_ppm_per_minute"] == pytest.approx(0.3, abs=0.02)
    assert found["shortest_safe_lead_s"] == 0.015
    assert abs(found["sensitivity_loss_db"]) <= 0.25
    # The model's WBX sends -11 dBm at no gain, less 14 dB. At this gain, the input's, the
    # converter's and the rounding's noise come to -164.3 dBm in each hertz.
    snr_db = -11 - 14 - 58 + 164.3 - 10 * math.log10(10_500)
    assert found["snr_db"] == pytest.approx(snr_db, abs=1.5)
    assert run(tmp_path, "verify", "o", "--unsigned").code == 0

    proposed = (tmp_path / "o/proposed-bench.toml").read_text()
    assert proposed.startswith("# the VHF radios are emulated")
    assert set(tomllib.loads(proposed)["radio"]["vhf"]) == {"tx_gain_db", "rx_gain_db"}
    assert "Proposed for [radio.vhf]: tx_gain_db" in done.lines[0]["message"]


@pytest.mark.parametrize(("clock", "proposed"), [("wall", {"tx_lead_s": 0.04}), ("stepped", {})])
def test_a_lead_is_proposed_only_in_real_time_and_above_every_late_burst(clock, proposed):
    leads = [(0.02, False), (0.015, False), (0.01, True), (0.015, True), (0.02, False)]
    record = mock.Mock(start=mock.Mock(clock=clock, link={"tx_lead_s": 0.05}))
    record.of.return_value = [
        RadioTried(sender="ground", burst_seed=0, lead_s=lead_s, late=late)
        for lead_s, late in leads
    ]
    found = radio_result(record, "lead")
    assert (found["shortest_safe_lead_s"], found["proposed"]) == (0.02, proposed)


@pytest.mark.long
def test_the_proposed_gains_give_the_levels_that_they_aim_at(tmp_path):
    table = emulated(tx_gain_db=0, attenuation_db=58)
    proposed = check(tmp_path, table, *only(1))[1]["proposed"]
    (again := tmp_path / "again").mkdir()
    _, found, events = check(again, table | {k: v["ground"] for k, v in proposed.items()}, *only(1))
    radios = next(each for each in events if "bench" in each)["bench"]["radios"]["vhf"]
    assert radios["ground"]["loop_test"]["snr_db"] >= 45
    assert 12 <= found["headroom_db"] <= 30
    assert found["proposed"]["rx_gain_db"] == proposed["rx_gain_db"]


@pytest.mark.long
def test_a_noisy_transmitter_that_the_weak_loop_test_passes_is_found(tmp_path):
    own_db = 20.0
    noise = f"noise_dbc_hz={-own_db - 10 * math.log10(10_500):.2f}"
    done, found, _ = check(tmp_path, emulated(noise, noise), "--seed", 1, *only(1, 3))
    assert [line["verdict"] for line in done.lines] == 2 * ["failed", "not applicable"]
    assert found["snr_db"] == pytest.approx(own_db, abs=0.7)
    # Its noise adds to the added noise, so less of that is needed.
    left = 1 - 10 ** ((found["loopback_threshold_db"] - own_db) / 10)
    assert found["threshold_db"] - found["loopback_threshold_db"] == pytest.approx(
        -10 * math.log10(left), abs=0.5
    )


def test_the_bundle_of_radios_that_fail_to_open_holds_what_they_heard(tmp_path):
    done, found, events = check(tmp_path, emulated("unplug=1"), *only(1))
    assert (done.code, found) == (3, {})
    [diagnosis] = [each for each in events if each["event"] == "radios-diagnosed"]
    assert "did not hear the aircraft radio's test burst" in diagnosis["fault"]
    assert int(diagnosis["host"]["net.core.rmem_max"] or 1) > 0
    samples = sigmf.fromfile(str(tmp_path / "o" / diagnosis["recording"])).read_samples()
    assert len(samples) > 8000
    assert 0 < abs(samples).max() < 1e-3


def one_radio(folder, arguments, *, attenuator):
    both = f"type=soapy,driver=aerorig,serial=V1,attenuator={folder / 'setting'},{arguments}"
    command = "echo {db} > setting" if attenuator else None
    return virtual(attenuator_command=command) | {"both": both, "aircraft": None, "ground": None}


NO_CABLE = "unplug=1,isolation_db=50"


def test_one_radio_that_hears_only_its_own_leak_does_not_pass(tmp_path):
    done, _, _ = check(tmp_path, one_radio(tmp_path, NO_CABLE, attenuator=False), *only(1, 4))
    signal, _, cable, _ = done.lines
    assert (signal["verdict"], cable["verdict"], done.code) == ("passed", "skipped", 1)
    assert "take the cable off" in cable["message"]


def test_an_attenuator_finds_out_that_leak(tmp_path):
    done, _, _ = check(tmp_path, one_radio(tmp_path, NO_CABLE, attenuator=True), *only(4))
    assert done.code == 3
    fell_db = re.search(r"set to 10 dB, .* fell by (\S+) dB", done.lines[0]["message"])[1]
    assert float(fell_db) == pytest.approx(0, abs=0.3)  # The radio's noise is new in each run.


def test_an_attenuator_proves_one_radios_cable(tmp_path):
    done, found, _ = check(tmp_path, one_radio(tmp_path, "", attenuator=True), *only(4))
    assert done.code == 0, done.out
    assert found["fallen_db"] == pytest.approx(10, abs=0.5)
    assert run(tmp_path, "verify", "o", "--unsigned").code == 0


def test_a_bench_without_radios_does_not_pass(tmp_path):
    done = run(tmp_path, "run", "bench-check", "--json")
    assert (done.code, {line["verdict"] for line in done.lines}) == (1, {"not applicable"})
    done = run(tmp_path, "run", "bench-check", "--json", "--bench", "two-b210", *only(1))
    assert (done.code, "are not attached" in done.lines[0]["message"]) == (3, True)


@pytest.mark.long
def test_the_injected_values_are_found_on_hf_too(tmp_path):
    path = "delay_s=0.000310,latency_s=0.012"
    boards = {"frequency_hz": 21_997_000, "daughterboard": "lf", "attenuation_db": 40}
    gains = {"tx_gain_db": 0, "rx_gain_db": 0}
    table = emulated(f"ppm=2.5,{path}", f"ppm=-2.5,{path}") | boards | gains
    done, found, _ = check(tmp_path, table, "--seed", 1, link="hf")
    assert done.code == 0, done.out
    assert found["delay_s"] == pytest.approx(0.000310, abs=1e-5)
    assert found["frequency_error_ppm"] == pytest.approx(5, abs=0.01)
    assert found["shortest_safe_lead_s"] == 0.02  # An HF burst's first sample leaves 4 ms early.
