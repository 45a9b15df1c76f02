"""One radio, cabled to itself, serves both stations."""

import pytest

from aeromodem.bursts import Arrival
from aeromodem.errors import RadioError
from aeromodem.usrp.pair import RadioPair
from aeromodem.usrp.settings import RadioSettings
from aeromodem.usrp.transmit import Transmission
from aeromodem.waveforms import waveform
from tests.usrp.isolation import isolated
from tests.usrp.radios import burst, carry, data_of, pass_time, settings

N210 = RadioSettings("type=usrp2,addr=127.210.0.2,board=wbx", 136.975e6, 300e3, tx_gain_db=10)


def open_one(radio):
    return RadioPair(waveform("vdl2"), {"a": radio, "b": radio}, stepped=True)


@pytest.mark.parametrize("radio", [settings()["a"], N210], ids=["b210", "n210"])
@isolated
def test_each_station_hears_the_other_and_not_itself(radio):
    sent = burst()
    with open_one(radio) as pair:
        for sender, receiver in ("ab", "ba"):
            start_s, heard = carry(pair, sent, sender)
            assert data_of(heard[receiver]) == sent.frames
            assert heard[receiver].frames[0].time_s == pytest.approx(start_s, abs=1e-5)
            assert (heard[sender].frames, heard[sender].carrier) == ([], [])


@pytest.mark.parametrize(
    ("after_s", "octets", "a_senses"),
    [(0.005, 11, False), (0.01, 300, True), (-0.003, 300, True)],
    ids=["inside", "outlasts", "begins-first"],
)
@isolated
def test_bursts_that_cross_are_both_lost_as_on_two_radios(after_s, octets, a_senses):
    with open_one(settings()["a"]) as pair:
        start_s = pair.now_s + 0.05
        pair.send("a", Transmission(Arrival(burst(octets=100), start_s)))
        pair.send("b", Transmission(Arrival(burst(octets=octets), start_s + after_s)))
        pass_time(pair.pace, pair.stations.values(), start_s + 0.3)
        pair.confirm()
        a, b = map(pair.poll, "ab")
        assert (a.frames, b.frames, True in a.carrier) == ([], [], a_senses)
        assert data_of(carry(pair, burst(), "b")[1]["a"]) == burst().frames


@isolated
def test_a_loop_without_its_cable_is_found():
    with pytest.raises(RadioError, match="did not hear"):
        open_one(settings(a="unplug=1")["a"])
