"""Refusals that come before any radio is looked for. Loading a bench never reaches UHD."""

import subprocess
import sys

import pytest

from aerorig.bench.file import load_bench
from aerorig.bench.safety import lo_offset_hz
from aerorig.core.errors import UsageError
from tests.usrp.benches import B210S, run, write_bench
from tests.usrp.isolation import isolated

N210S = {
    "frequency_hz": 8_942_000,
    "aircraft": "type=usrp2,addr=127.0.0.2",
    "ground": "type=usrp2,addr=127.0.0.3",
    "path": "cabled",
    "attenuation_db": 40,
}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"path": None}, 'unless path = "cabled"'),
        ({"path": "antenna"}, 'unless path = "cabled"'),
        ({"attenuation_db": None}, "attenuation_db is missing"),
        ({"attenuation_db": 29, "tx_gain_db": 0}, "needs 30 dB or more"),
        ({"attenuation_db": 39, "tx_gain_db": 89.75}, "needs 40 dB or more"),
        ({"tx_gain_db": 95}, "at most 89.75"),
        ({"tx_gain_db": True}, "tx_gain_db = True: should be a value"),
        ({"frequency_hz": 121_500_000}, "distress frequency 121.5 MHz"),
        ({"frequency_hz": 121_475_000}, "distress frequency 121.5 MHz"),
        ({"frequency_hz": 123_125_000}, "distress frequency 123.1 MHz"),
        ({"frequency_hz": 136.975}, "outside the VHF band, 118_000_000 to 137_000_000 Hz"),
        ({"ground": "serial=NOBODY1, type=b200"}, "the same radio"),
        ({"ground": "type=b210,serial=X"}, r"radio.vhf.ground: unknown type .*did you mean b200"),
        ({"ground": "type=b200 serial=X"}, "with commas between them"),
        ({"ground": "type=sim"}, "unknown type of radio 'sim'"),
        ({"frequency_hz": 8_942_000}, "outside the VHF band"),
        (
            {"both": "type=b200,serial=X"},
            "`both` for one radio, or `aircraft` and `ground` for two",
        ),
        ({"ground": "type=usrp2,addr=127.210.0.2"}, "no cable can join an emulated radio"),
        ({"virtual_clock": "stepped"}, "only virtual radios"),
        ({"atenuation_db": 50}, "'radio.vhf.atenuation_db' .did you mean attenuation_db"),
        ({"ground": None}, "radio.vhf.ground is missing"),
    ],
    ids=str,
)
def test_an_unsafe_vhf_bench_is_refused(tmp_path, changes, words):
    with pytest.raises(UsageError, match=words):
        load_bench(write_bench(tmp_path, B210S | changes))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        *(({"frequency_hz": khz * 1000}, "distress") for khz in (2182, 3023, 4125, 5680, 8364)),
        ({"frequency_hz": 8_288_000}, "distress frequency 8.291 MHz"),
        ({"aircraft": "type=b200,serial=X"}, "a B2xx can't reach 8.942 MHz"),
        ({"daughterboard": "wbx"}, "a WBX can't reach"),
        ({"daughterboard": "ubx"}, "a UBX can't reach"),
        ({"ground": "type=n3xx,product=n310,addr=127.0.0.3"}, "N310 can't reach"),
        ({"attenuation_db": 39}, "needs 40 dB or more"),
    ],
    ids=str,
)
def test_an_unsafe_hf_bench_is_refused(tmp_path, changes, words):
    with pytest.raises(UsageError, match=words):
        load_bench(write_bench(tmp_path, N210S | changes, "hf"))


ONE_B210 = B210S | {"aircraft": None, "ground": None, "both": "type=b200,serial=X"}
LF = N210S | {"daughterboard": "lf"}


@pytest.mark.parametrize(
    ("link", "table", "words"),
    [
        ("hf", ONE_B210 | {"frequency_hz": 121_550_000}, "distress frequency 121.5 MHz"),
        ("hf", ONE_B210 | {"frequency_hz": 100e6}, "outside the HF band.* no test frequency in"),
        ("hf", ONE_B210 | {"path": None}, 'unless path = "cabled"'),
        ("hf", ONE_B210 | {"attenuation_db": 29}, "needs 30 dB or more"),
        ("hf", LF | {"frequency_hz": 136_975_000}, "LFRX can't reach"),
        ("vhf", LF | {"frequency_hz": 8_310_000}, "8.291 MHz; keep more than 22.5 kHz away"),
        ("vhf", LF | {"frequency_hz": 27e6}, "outside the VHF band.* no test frequency in"),
    ],
    ids=range(7),
)
def test_every_rule_holds_for_one_radio_and_at_a_test_frequency(tmp_path, link, table, words):
    with pytest.raises(UsageError, match=words):
        load_bench(write_bench(tmp_path, table, link))


def test_one_radio_has_one_value_for_each_setting(tmp_path):
    bench = write_bench(tmp_path, ONE_B210, after='rx_antenna = { ground = "RX2" }')
    with pytest.raises(UsageError, match="give rx_antenna one value"):
        load_bench(bench)


def test_the_attenuation_must_suit_the_stronger_radio(tmp_path):
    table = B210S | {"attenuation_db": 35, "tx_gain_db": None}
    load_bench(write_bench(tmp_path, table, after="tx_gain_db = { aircraft = 84, ground = 10 }"))
    with pytest.raises(UsageError, match=r"radio\.vhf\.ground: attenuation_db = 35 is too little"):
        load_bench(write_bench(tmp_path, table, after="tx_gain_db = { ground = 86 }"))


@isolated
def test_arguments_that_would_broadcast_need_a_search_to_be_asked_for(tmp_path):
    for arguments in [
        "",
        "serial=31A0001",
        "name=left",
        "addr=127.0.0.2",
        "driver=aerorig,serial=V1",
        "type=usrp2",
        "type=x300,serial=31A0001",
        "type=n3xx,mgmt_addr=127.0.0.2",
        "type=usrp2,addr=",
        "type=usrp2,addr=255.255.255.255",
        "type=usrp2,addr=127.255.255.255",
        "type=usrp2,addr=224.0.0.1",
        "type=usrp2,addr=127.0.0.2,serial1=31A0001",
    ]:
        table = N210S | {"aircraft": arguments}
        with pytest.raises(UsageError, match="would make UHD broadcast"):
            load_bench(write_bench(tmp_path, table, "hf"))
        assert load_bench(write_bench(tmp_path, table | {"search": True}, "hf")).radio.hf.search


@isolated
def test_a_small_subnet_s_broadcast_address_is_refused(tmp_path):
    script = 'PATH="$PATH:/usr/sbin" ip address add 192.0.2.1/25 brd + dev lo'
    subprocess.run(script, shell=True, check=True)
    load_bench(write_bench(tmp_path, N210S | {"ground": "type=usrp2,addr=192.0.2.126"}, "hf"))
    with pytest.raises(UsageError, match="would make UHD broadcast"):
        load_bench(write_bench(tmp_path, N210S | {"ground": "type=usrp2,addr=192.0.2.127"}, "hf"))


@pytest.mark.parametrize(("mhz", "offset_hz"), [(136.975, 300e3), (121.2, -300e3), (120.9, -300e3)])
def test_the_lo_and_its_image_keep_away_from_distress_frequencies(tmp_path, mhz, offset_hz):
    bench = load_bench(write_bench(tmp_path, B210S | {"frequency_hz": mhz * 1e6}))
    assert lo_offset_hz(bench.radio.vhf) == offset_hz


def test_loading_a_bench_does_not_load_uhd(tmp_path):
    check = "import sys; from aerorig.bench.file import load_bench as load; load(sys.argv[1]); "
    check += "sys.exit('gnuradio' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", check, write_bench(tmp_path, B210S)]).returncode == 0
    )


@pytest.mark.parametrize("command", ["handshake", "run", "doctor"])
def test_a_refusal_is_one_line_and_exit_2(tmp_path, command):
    done = run(tmp_path, command, "--bench", write_bench(tmp_path, B210S | {"path": None}))
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert "lab.toml, line 2: radio.vhf: nothing is transmitted" in done.err
