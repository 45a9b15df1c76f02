"""The benches that come with the rig, against UHD's real driver and the models' lists."""

import json
import re
from contextlib import closing

import pytest

from aeromodem.usrp.device import Device
from aeromodem.usrp.emulator import Emulator
from aerorig.bench.file import find_bench, load_bench
from aerorig.bench.radio_settings import ENDS
from aerorig.bench.radios import Radios
from aerorig.bench.safety import lo_offset_hz
from aerorig.core import shipped
from aerorig.core.errors import BenchError
from tests.usrp.benches import run
from tests.usrp.isolation import isolated

SMALL = ("--kex", "X25519", "--cert", "ECDSA-P256", "--json", "--seed", 1)
WITH_RADIOS = sorted(
    each.stem
    for each in (shipped.FIXTURES / "benches").glob("*.toml")
    if "[radio." in each.read_text()
)


def copy(folder, name, *changes):
    text = find_bench(name).read_text()
    for old, new in changes:
        assert re.search(old, text)
        text = re.sub(old, new, text)
    (folder / "lab.toml").write_text(text)
    return str(folder / "lab.toml")


@pytest.mark.parametrize("name", WITH_RADIOS)
@isolated
def test_each_radio_takes_every_setting_of_its_bench(name):
    """An N210's meet the real driver, and a B210's the model."""
    for table in load_bench(name).radio.by_link.values():
        for end in ENDS:
            given = table.arguments(end)
            if given["type"] == "b200":
                given = {"type": "soapy", "driver": "aerorig", "model": "b210", "serial": "A"}
            elif given["type"] == "usrp2":
                given |= {"addr": "127.210.0.2", "board": table.daughterboard[end]}
            settings = table.settings(end, given, lo_offset_hz(table))
            n210 = settings.arguments if "addr" in given else "addr=127.210.0.2"
            with closing(Emulator([n210])), closing(Device(end, settings)) as device:
                assert device.rx_rate_hz == device.tx_rate_hz == table.sample_rate_hz
                assert device.facts["tx_gain_db"] == settings.tx_gain_db
                assert device.facts["rx_gain_db"] == settings.rx_gain_db


@pytest.mark.xdist_group("realtime")
@pytest.mark.parametrize("link", ["vhf", pytest.param("hf", marks=pytest.mark.long)])
def test_two_n210_needs_only_other_addresses(tmp_path, link):
    """In real time. The lead is the longest allowed, so only a host that stalls is late."""
    bench = copy(tmp_path, "two-n210", (r"192\.168", "127.210"))
    lead = ["--tx-lead", 1] if link == "vhf" else []
    done = run(tmp_path, "handshake", "--bench", bench, "--link", link, *lead, *SMALL)
    assert done.code == 0, done.err
    [result] = done.lines
    assert (result["ok"], result["mode"], result["clock"]) == (True, "virtual-radio", "wall")
    assert result["test_frequency_hz"] == (8_942_000 if link == "vhf" else None)


@pytest.mark.parametrize(("link", "board"), [("vhf", "WBXv4"), ("hf", "LFTX")])
def test_a_handshake_crosses_the_real_usrp2_driver(tmp_path, link, board):
    bench = copy(tmp_path, "emulated-n210", ('"wall"', '"stepped"'))
    options = ("--link", link, "--equipment", "ideal", "--out", "out")
    done = run(tmp_path, "handshake", "--bench", bench, *options, *SMALL)
    assert done.code == 0, done.err
    [result] = done.lines
    assert (result["ok"], result["mode"], result["frames_lost"]) == (True, "virtual-radio", 0)
    events = map(json.loads, (tmp_path / "out/events.jsonl").read_text().splitlines())
    radios = next(each for each in events if "bench" in each)["bench"]["radios"][link]
    assert (radios["ground"]["hardware"], radios["ground"]["serial"]) == ("N210r4", "GROUND")
    assert radios["ground"]["front_end"].startswith(board)
    assert radios["frequency_error_ppm"] == pytest.approx(2.5, abs=0.02)


@pytest.mark.parametrize("named", [True, False], ids=["the-emulator", "any-program"])
@isolated
def test_a_radio_at_an_address_of_this_pc_is_never_hardware(tmp_path, named):
    bench = copy(tmp_path, "two-n210", (r"192\.168\.10", "127.0.0"), (r"192\.168\.20", "127.0.1"))
    radios = ["addr=127.0.0.2,serial=AIRCRAFT", "addr=127.0.1.2,serial=GROUND"]
    with (
        pytest.MonkeyPatch.context() as patch,
        closing(Emulator(radios)),
        closing(Radios(load_bench(bench), require_hardware=True)) as found,
    ):
        if named:
            patch.setattr("aerorig.bench.detection._is_this_pc", lambda _: False)
        else:
            patch.setattr("aeromodem.usrp.emulator.NAME", "another")
        assert found.findings["hf"].mode == "virtual-radio"
        with pytest.raises(BenchError, match="hardware is required, but the HF radios are virtual"):
            found.mode("hf")


@pytest.mark.parametrize("tags", [["--exclude", "hf"], pytest.param([], marks=pytest.mark.long)])
def test_smoke_passes_on_one_radio(tmp_path, tags):
    virtual = 'type=soapy,driver=aerorig,serial=ONE"\nvirtual_clock = "stepped'
    bench = copy(tmp_path, "one-b210", ("type=b200,serial=SINGLE", virtual))
    done = run(tmp_path, "run", "smoke", "--bench", bench, "--json", "--out", "out", *tags)
    assert done.code == 0, done.out + done.err
    assert {mode for line in done.lines for mode in line["modes"]} == {"virtual-radio"}
    notices = [notice for line in done.lines for notice in line["notices"]]
    assert notices
    assert all("one radio serves both" in each for each in notices)
    assert "One radio serves both stations" in (tmp_path / "out/report.html").read_text()
    assert "HF link runs outside its band, at the test frequency 136.975 MHz" in done.err
    assert tags or "test frequency 136.975 MHz" in (tmp_path / "out/report.html").read_text()
