"""Failures that others have met with gr-uhd's bursts, and the half-duplex receiver."""

from unittest import mock

import pytest

from aeromodem.bursts import Arrival
from aeromodem.errors import RadioError
from aeromodem.fading import PRESETS
from aeromodem.usrp.transceiver import Transceiver
from aeromodem.usrp.transmit import Transmission
from tests.usrp.isolation import isolated
from tests.usrp.radios import burst, carry, cold_radios, data_of, open_pair, pass_time


@isolated
def test_a_lone_burst_of_any_length_decodes():
    """Against GNU Radio issue 1976, where a burst's last samples waited for the next burst."""
    with open_pair() as pair:
        for octets in [*range(11, 43), 249, 250, 1039, 4000]:
            sent = burst(octets=octets)
            assert data_of(carry(pair, sent)[1]["b"]) == sent.frames


@pytest.mark.parametrize("name", ["vdl2", "hfdl"])
@isolated
def test_the_first_two_bursts_after_a_cold_start_decode(name):
    """Against GNU Radio issue 1944."""
    sent = [burst(name, seed=1), burst(name, seed=2)]
    with cold_radios(name) as (pace, a, b):
        end_s = 0.05
        for each in sent:
            _, end_s = a.send(Transmission(Arrival(each, end_s + 0.05)))
        pass_time(pace, (a, b), end_s + 0.2)
        assert data_of(b.poll()) == sent[0].frames + sent[1].frames
        assert a.bursts_left == 2


@pytest.mark.parametrize(
    ("ahead_s", "words"), [(-0.01, r"was 1\d\.\d ms late"), (0.0015, "given a burst too late")]
)
@isolated
def test_a_burst_in_the_past_is_a_fault_and_not_a_loss(ahead_s, words):
    """Against borealis issue 286. The host sees the first; only the device can see the second."""

    def send_and_wait():
        pair.send("a", Transmission(Arrival(burst(), pair.pace.now_s + ahead_s)))
        pair.clear()

    with open_pair() as pair, pytest.raises(RadioError, match=words):
        send_and_wait()


@isolated
def test_a_radio_is_deaf_to_its_own_burst_only_because_it_blanks():
    sent = burst()
    with open_pair() as pair:
        _, heard = carry(pair, sent)
        assert (heard["a"].frames, heard["a"].carrier) == ([], [])
        assert heard["b"].carrier == [True, False]
        with mock.patch.object(Transceiver, "blank"):
            assert data_of(carry(pair, sent)[1]["a"]) == sent.frames


@isolated
def test_bursts_that_cross_are_both_lost_and_are_no_fault():
    with open_pair() as pair:
        start_s = pair.pace.now_s + 0.05
        pair.send("a", Transmission(Arrival(burst(), start_s)))
        pair.send("b", Transmission(Arrival(burst(), start_s + 0.005)))
        pass_time(pair.pace, pair.stations.values(), start_s + 0.2)
        pair.confirm()
        assert [radio.poll().frames for radio in pair.stations.values()] == [[], []]


@pytest.mark.parametrize("name", ["vdl2", "hfdl"])
@isolated
def test_a_burst_drowned_by_the_channel_model_is_a_loss_and_no_fault(name):
    sent = burst(name)
    with open_pair(name) as pair:
        assert data_of(carry(pair, sent, snr_db=20)[1]["b"]) == sent.frames
        drowned = carry(pair, sent, snr_db=-25)[1]["b"]
        assert (drowned.frames, drowned.carrier) == ([], [True, False])


@isolated
def test_the_cable_fades():
    with open_pair("hfdl") as pair:

        def snrs_db(**fading):
            heard = (carry(pair, burst("hfdl"), snr_db=25, **fading)[1]["b"] for _ in range(5))
            return [frame.snr_db for each in heard for frame in each.frames]

        steady, faded = snrs_db(), snrs_db(fading=PRESETS["ccir-good"])
    assert max(steady) - min(steady) < 1
    assert max(faded) - min(faded) > 2


@isolated
def test_closing_a_radio_cuts_its_burst_short():
    with cold_radios() as (pace, a, b):
        pass_time(pace, (a, b), 0.1)
        b.receive.carrier.set_threshold(10 * b.receive.carrier.take_mean_power())
        _, end_s = a.send(Transmission(Arrival(burst(octets=4000), 0.2)))
        pass_time(pace, (a, b), 0.4)
        assert b.busy
        a.radio.close()
        pass_time(pace, (b,), 0.5)
        assert not b.busy
        assert end_s > 1
