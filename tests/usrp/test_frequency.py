"""The error between the radios' references is taken off, and followed."""

import numpy as np
import pytest

from aeromodem.errors import RadioError
from aeromodem.usrp.comparison import compare
from tests.usrp.isolation import isolated
from tests.usrp.radios import B210, burst, carry, data_of, open_n210s, open_pair, pass_time


@pytest.mark.parametrize(
    ("name", "changes"),
    [("vdl2", {}), ("hfdl", {"frequency_hz": 21.997e6}), ("hfdl", vars(B210))],
    ids=["vhf", "top-of-hf", "hfdl-at-vhf"],
)
@isolated
def test_5_ppm_between_the_radios_never_reaches_the_receiver(name, changes):
    with open_pair(name, a="ppm=2.5", b="ppm=-2.5", **changes) as pair:
        assert pair.facts["frequency_error_ppm"] == pytest.approx(5, abs=0.01)
        for sender, receiver in ("ab", "ba"):
            [frame] = carry(pair, burst(name, 200), sender)[1][receiver].frames
            assert frame.carrier_offset_hz == pytest.approx(0, abs=2 if name == "vdl2" else 0.3)


@isolated
def test_110_hz_is_corrected_low_in_the_hf_band_too():
    with open_pair("hfdl", a="ppm=12.3") as pair:
        assert pair.facts["b"]["loop_test"]["carrier_offset_hz"] == pytest.approx(110, abs=0.2)


@isolated
def test_a_larger_error_is_named_and_not_blamed_on_the_cable():
    with pytest.raises(RadioError, match=r"references are 7\.0 ppm apart \(154 Hz\)"):
        open_pair("hfdl", a="ppm=7", frequency_hz=21.997e6)


@isolated
def test_a_drift_is_followed_while_no_frame_decodes():
    """0.08 ppm a second is 11 Hz here. In 9 s that would leave the receiver's range."""
    sent = burst("hfdl")
    with open_n210s("hfdl", a="drift_ppm_per_s=0.08") as pair:
        for seed in range(4):
            assert not carry(pair, sent, snr_db=-20, seed=seed)[1]["b"].frames
        assert pair.frequency_error_ppm() == pytest.approx(0.08 * pair.now_s, abs=0.02)
        [frame] = carry(pair, sent, "b")[1]["a"].frames
        assert abs(frame.carrier_offset_hz) < 15


@isolated
def test_a_drift_that_was_not_followed_is_a_fault_and_no_loss():
    sent = burst()
    with open_n210s(a="drift_ppm_per_s=0.9") as pair:
        assert data_of(carry(pair, sent)[1]["b"]) == sent.frames
        pass_time(pair.pace, pair.stations.values(), 5.2)
        with pytest.raises(RadioError, match="faster than the rig can follow"):
            carry(pair, sent)


def test_a_comparison_finds_the_offset_and_gain_and_nothing_in_noise():
    random = np.random.default_rng(1)
    sent = np.repeat(1j ** random.integers(4, size=500), 4)
    noise = random.normal(size=(2200, 2)) @ [0.1, 0.1j]
    received = noise.copy()
    received[77:2077] += 0.5 * sent * np.exp(2j * np.pi * -0.0123 * np.arange(2000))
    turns, gain_db = compare(sent, received, 4)
    assert turns == pytest.approx(-0.0123, abs=1e-5)
    assert gain_db == pytest.approx(-6.02, abs=0.15)
    assert compare(sent, noise, 4) is None
    assert compare(sent, 0 * noise, 4) is None
