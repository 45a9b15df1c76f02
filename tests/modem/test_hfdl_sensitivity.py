"""MPDUs of 64, 128, 256 and 400 octets, ±40 Hz and ±20 ppm off. A missed burst is an error."""

import numpy as np
import pytest

from aeromodem.bursts import Arrival
from aeromodem.channel import propagate
from aeromodem.curve import Conditions, measure_curve
from aeromodem.fading import PRESETS
from tests.modem.hfdl_signals import HFDL, RATE_HZ, full_burst, intact, noise, receive, shape

BIT_RATES = (300, 600, 1200, 1800)


def points(white_db, fading_db):
    return [
        (channel, bit_rate, snr_db)
        for channel, snrs_db in (("awgn", white_db), ("ccir-poor", fading_db))
        for bit_rate, snr_db in zip(BIT_RATES, snrs_db, strict=True)
    ]


# The SNRs in 3 kHz at which 95 % must decode: for the link to work, and to be close to theory.
WORKING = points((-5, -1.5, 2, 5.5), (5, 8, 11.5, 16))
NEAR_THEORY = points((-5.5, -2.5, 1, 5), (0, 3, 6, 10))
BEST = points((-6, -2.8, 0.5, 4.5), (-2, 1, 4, 8))


def measure(channel, bit_rate, snr_db, bursts):
    conditions = Conditions(1, bursts, None, bit_rate, 1, channel, 40, 20)
    (point,) = measure_curve(HFDL, [snr_db], conditions)
    assert point.wrong == 0
    return point


@pytest.mark.parametrize("bursts", [120, pytest.param(1000, marks=pytest.mark.long)])
@pytest.mark.parametrize(("channel", "bit_rate", "snr_db"), WORKING)
def test_the_whole_confidence_interval_is_under_5_percent(channel, bit_rate, snr_db, bursts):
    assert measure(channel, bit_rate, snr_db, bursts).error_rate_high < 0.05


@pytest.mark.parametrize("bursts", [200, pytest.param(2000, marks=pytest.mark.long)])
@pytest.mark.parametrize(("channel", "bit_rate", "snr_db"), NEAR_THEORY)
def test_95_percent_decode_close_to_theory(channel, bit_rate, snr_db, bursts):
    assert measure(channel, bit_rate, snr_db, bursts).error_rate <= 0.05


@pytest.mark.long
@pytest.mark.parametrize(("channel", "bit_rate", "snr_db"), BEST)
def test_95_percent_decode_at_the_receiver_s_best(channel, bit_rate, snr_db):
    assert measure(channel, bit_rate, snr_db, 2000).error_rate <= 0.05


@pytest.mark.parametrize(
    ("channel", "bit_rate", "snr_db"), points((-9, -5.5, -2, 2), (-9, -6, -3, 1))
)
def test_it_fails_where_this_code_must_and_invents_nothing(channel, bit_rate, snr_db):
    """So far under an ideal Viterbi receiver's threshold, success means too little noise."""
    assert measure(channel, bit_rate, snr_db, 20).error_rate >= 0.8


@pytest.mark.parametrize("channel", PRESETS)
def test_a_strong_signal_crosses_every_preset(channel):
    # At 30 Hz of spread the path changes between one probe and the next.
    bit_rate, least = (300, 8) if channel == "high-disturbed" else (1800, 10)
    assert measure(channel, bit_rate, 35, 10).decoded >= least


@pytest.mark.long
@pytest.mark.parametrize("channel", ["ccir-good", "mid-nvis", "low-disturbed"])
def test_no_strong_burst_is_lost_in_a_thousand(channel):
    assert measure(channel, 1800, 35, 1000).decoded == 1000


def test_the_channel_s_noise_is_calibrated_in_3_khz():
    arrivals = [Arrival(full_burst(1, 1800, 2), 0)]
    start_s, clean = propagate(HFDL, arrivals, seed=1)
    _, noisy = propagate(HFDL, arrivals, seed=1, snr_db=7)
    on_air = clean[round(-start_s * RATE_HZ) :][: round(4.74 * RATE_HZ)]
    spectrum = np.abs(np.fft.fft(noisy - clean) / len(clean)) ** 2
    in_3_khz = spectrum[np.abs(np.fft.fftfreq(len(clean), 1 / RATE_HZ)) < 1500].sum()
    assert 10 * np.log10(np.mean(np.abs(on_air) ** 2) / in_3_khz) == pytest.approx(7, abs=0.1)


def test_raw_errors_are_those_of_ideal_bpsk_in_noise_made_elsewhere():
    """At 0 dB in 3 kHz, Es/N0 is 2.22 dB, and Q(√(2·Es/N0)) is 3.39 %."""
    draw = np.random.default_rng(2)
    corrections = 0
    for seed in range(20):
        burst = full_burst(seed, 600)
        signal = shape(HFDL.symbols(burst))
        frames = receive(signal + noise(draw, len(signal), 0))
        assert intact(frames) == list(burst.frames)
        corrections += frames[0].corrections
    assert corrections / (20 * 134 * 16) == pytest.approx(0.0339, rel=0.08)
