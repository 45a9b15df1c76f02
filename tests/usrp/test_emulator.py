"""UHD's own usrp2 driver, on the emulated N210s."""

import os
import signal
import time
from contextlib import closing

import psutil
import pytest

from aeromodem.bursts import Arrival
from aeromodem.errors import RadioError
from aeromodem.usrp.device import Device
from aeromodem.usrp.emulator import Emulator
from aeromodem.usrp.settings import RadioSettings
from aeromodem.usrp.transmit import Transmission
from tests.usrp.isolation import isolated
from tests.usrp.radios import SHARED_TIME, VIRTUAL, burst, carry, data_of, open_n210s, pass_time


def lists(device):
    """All that UHD says can be chosen. A range of gains is its two ends."""
    source, sink = device.source, device.sink
    return {
        "clock sources": source.get_clock_sources(0),
        "time sources": source.get_time_sources(0),
        "antennas": [each.get_antennas(0) for each in (sink, source)],
        "gains": [
            (r.start(), r.stop()) for r in (sink.get_gain_range(0), source.get_gain_range(0))
        ],
        "rates": [rate_given(source, asked) for asked in (48e3, 250e3, 300e3, 600e3, 1.9e6)],
    }


def rate_given(block, asked_hz):
    block.set_samp_rate(asked_hz)
    return round(block.get_samp_rate())


@pytest.mark.parametrize(("board", "hz"), [("lf", 8.942e6), ("wbx", 136e6), ("ubx", 136e6)])
@isolated
def test_a_virtual_n210_offers_what_the_real_driver_does(board, hz):
    emulated = f"type=usrp2,addr=127.210.0.2,board={board}"
    virtual = f"{VIRTUAL},model=n210-{board},serial=a"
    with (
        closing(Emulator([emulated])),
        closing(Device("real", RadioSettings(emulated, hz))) as real,
        closing(Device("virtual", RadioSettings(virtual, hz))) as model,
    ):
        assert lists(model) == lists(real)
        assert "internal" not in lists(real)["time sources"]


@isolated
def test_the_virtual_b210_offers_what_uhd_s_source_lists():
    """From b200_impl.cpp and ad9361_ctrl.hpp of UHD 4.3."""
    with closing(Device("b", RadioSettings(f"{VIRTUAL},model=b210,serial=a", 136e6))) as device:
        assert lists(device) == {
            "clock sources": ["internal", "external", "gpsdo"],
            "time sources": ["none", "internal", "external", "gpsdo"],
            "antennas": [["TX/RX"], ["TX/RX", "RX2"]],
            "gains": [(0, 89.75), (0, 76)],
            "rates": [48e3, 250e3, 300e3, 600e3, 1.9e6],
        }


@pytest.mark.parametrize("board", ["wbx", "ubx"])
@isolated
def test_a_board_is_tuned_and_amplified_as_the_driver_believes(board):
    """The emulator knows only the words that went to the board's chips. The two radios' LOs lie
    apart, so a wrong reading of a synthesizer can't cancel out."""

    def level_db(**gains):
        with open_n210s(board=board, own={"lo_offset_hz": -412_345}, **gains) as pair:
            assert pair.facts["a"]["front_end"].lower().startswith(board)
            assert pair.facts["frequency_error_ppm"] == pytest.approx(0, abs=0.01)
            return -pair.facts["b"]["loop_test"]["headroom_db"]

    rise_db = level_db(tx_gain_db=21, rx_gain_db=8.5) - level_db(tx_gain_db=10, rx_gain_db=15)
    assert rise_db == pytest.approx(11 - 6.5, abs=0.6)


@isolated
def test_lf_boards_use_connector_a_unless_told_otherwise():
    with open_n210s(board="lf", **SHARED_TIME, a="ppm=3") as pair:
        assert pair.facts["a"]["front_end"] == "LFTX (A)"
        assert pair.facts["shared_pps"]
        assert pair.facts["frequency_error_ppm"] == pytest.approx(0, abs=0.2)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({"board": "lf", "subdev": "A:B"}, "did not hear .* it has no gain to raise"),
        ({"board": "lf", "b": "attenuation_db=50"}, "no gain to spare, so cut the loss"),
        ({"board": "lf", "tx_antenna": "A"}, "no tx_antenna 'A'; it has no choice"),
        ({"rx_antenna": "TX/RX"}, "did not hear .* raise tx_gain_db"),
        ({"daughterboard": "ubx"}, 'has WBXv4 RX.* fitted, but .* daughterboard = "ubx"'),
        ({"clock_source": "gpsdo"}, "no clock_source 'gpsdo'; choose from: 'internal', 'ext"),
        ({"a": "fpga_version=10"}, "a radio won't open: .*update the firmware and FPGA images"),
        ({"a": "ppm=fast"}, "the emulator won't start: ppm=fast should be a number"),
    ],
    ids=str,
)
@isolated
def test_a_mistake_on_an_n210_is_named(mistake, words):
    with pytest.raises(RadioError, match=words):
        open_n210s(**mistake)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("late=3", "a radio was given a burst too late"),
        ("underflow=3", "a radio ran dry in a burst"),
        ("overflow=3", "a radio lost received samples"),
        ("unplug=3", "nothing of the a radio's burst reached the b radio"),
    ],
)
@isolated
def test_the_device_s_events_come_through_the_driver_as_faults(fault, words):
    sent = burst()
    with open_n210s(a=fault) as pair:
        assert data_of(carry(pair, sent)[1]["b"]) == sent.frames
        with pytest.raises(RadioError, match=words):
            carry(pair, sent)


@isolated
def test_the_driver_can_send_only_a_buffer_s_worth_ahead():
    """The burst takes 2 s. An N210's megabyte holds 1.05 s of it."""
    sent = burst(octets=8000)
    with open_n210s() as pair:
        pair.send("a", Transmission(Arrival(sent, pair.now_s + 0.1)))
        emulator, queued = pair.pace._stepper, dict([pair.stations["a"].queued])
        assert not emulator.advance(pair.now_s + 0.1 + 1.1, queued, timeout_s=1)


@pytest.mark.xdist_group("realtime")
@isolated
def test_an_emulator_that_waits_for_the_cpu_makes_nothing_late_and_loses_nothing():
    sent = burst(octets=200)
    with open_n210s(stepped=False) as pair:
        [emulator] = [p for p in psutil.Process().children() if p.name() == "n210_emulator"]
        start_s = pair.now_s + 1
        pair.send("a", Transmission(Arrival(sent, start_s)))
        time.sleep(max(0, start_s - 0.05 - pair.now_s))
        os.kill(emulator.pid, signal.SIGSTOP)
        time.sleep(0.25)
        os.kill(emulator.pid, signal.SIGCONT)
        pass_time(pair.pace, pair.stations.values(), start_s + 0.4)
        pair.confirm()
        [frame] = pair.poll("b").frames
    assert (frame.data,) == sent.frames
    assert frame.time_s == pytest.approx(start_s, abs=1e-4)
