import math

import numpy as np
import pytest
from scipy import stats

from aeromodem.bursts import Arrival, Burst
from aeromodem.channel import propagate
from aeromodem.errors import InputError
from tests.modem.vdl2_signals import (
    EXAMPLE,
    RATE_HZ,
    SYMBOL_RATE_HZ,
    VDL2,
    raised_cosine,
    random_burst,
)

SHORT = Burst((EXAMPLE,))
LONG = random_burst(16_000)


def signal_and_noise(arrival, snr_db, seed=1):
    _, signal = propagate(VDL2, [arrival], seed=seed)
    _, air = propagate(VDL2, [arrival], seed=seed, snr_db=snr_db)
    return signal.astype(complex), (air - signal).astype(complex)


@pytest.mark.parametrize(("snr_db", "gain_db"), [(16.5, 0), (-3, 0), (30, -12)])
def test_es_over_n0_is_as_asked(snr_db, gain_db):
    signal, noise = signal_and_noise(Arrival(LONG, 0, gain_db), snr_db)
    symbol_energy = np.sum(np.abs(signal) ** 2) / RATE_HZ / len(VDL2.symbols(LONG))
    density = np.abs(np.fft.fft(noise)) ** 2 / len(noise) / RATE_HZ
    in_band = np.abs(np.fft.fftfreq(len(noise), 1 / RATE_HZ)) < 8_400
    measured_db = 10 * np.log10(symbol_energy / density[in_band].mean())
    assert measured_db == pytest.approx(snr_db + gain_db, abs=0.05)


def test_noise_is_white_circular_and_gaussian_into_its_tails():
    noise = np.concatenate([signal_and_noise(Arrival(LONG, 0), 0, seed)[1] for seed in range(4)])
    noise /= np.sqrt(np.mean(np.abs(noise) ** 2))
    spread = 1 / math.sqrt(len(noise))
    assert abs(np.mean(noise)) < 4 * spread
    assert abs(np.mean(noise**2)) < 5 * spread
    correlation = np.fft.ifft(np.abs(np.fft.fft(noise)) ** 2) / len(noise)
    assert np.abs(correlation[1:]).max() < 5 * spread  # so it does not repeat either
    for level in (1, 4, 9):
        expected = len(noise) * math.exp(-level)
        assert abs(np.sum(np.abs(noise) ** 2 > level) - expected) < 4 * math.sqrt(expected)


def test_noise_fits_the_normal_distribution_and_its_streams_are_independent():
    far_apart = [Arrival(SHORT, start_s, gain_db=-200) for start_s in (0, 100)]
    noise = propagate(VDL2, far_apart, seed=5, snr_db=10 * math.log10(2))[1].astype(complex)
    for part in (noise.real, noise.imag, (noise * np.exp(0.25j * np.pi)).real):
        counts, edges = np.histogram(part, np.r_[-np.inf, -4.5:4.51:0.25, np.inf])
        assert stats.chisquare(counts, len(part) * np.diff(stats.norm.cdf(edges))).pvalue > 1e-3
    power = np.abs(noise) ** 2 / 2 - 1
    for lag in (1, 7, 8, 64):
        assert abs(np.mean(power[lag:] * power[:-lag])) < 4 / math.sqrt(len(power))


def test_delay_gain_and_both_offsets_are_as_asked():
    burst = random_burst(100)
    arrival = Arrival(burst, 1000.000_013, -6, carrier_offset_hz=-730, clock_offset_ppm=500)
    origin_s, air = propagate(VDL2, [arrival], seed=2)
    time_s = origin_s - arrival.start_s + np.arange(len(air)) / RATE_HZ
    symbols = VDL2.symbols(burst)
    from_centres = time_s[:, None] * SYMBOL_RATE_HZ * 1.0005 - (np.arange(len(symbols)) + 0.5)
    expected = raised_cosine(from_centres) @ symbols * np.exp(-2j * np.pi * 730 * time_s)
    expected *= 10 ** (-6 / 20) / np.sqrt(0.85) * np.exp(1j * np.angle(np.vdot(expected, air)))
    assert np.abs(air - expected).max() < 3e-3


def test_overlapping_bursts_are_summed():
    _, one = propagate(VDL2, [Arrival(LONG, 0)], seed=3)
    _, two = propagate(VDL2, [Arrival(LONG, 0), Arrival(SHORT, 1.0, gain_db=3)], seed=3)
    added_energy = np.sum(np.abs(two - one) ** 2) / RATE_HZ
    assert added_energy == pytest.approx(2 * VDL2.duration_s(SHORT), rel=0.05)


def test_blanking_silences_signal_and_noise_in_its_intervals_only():
    blanked = [(5.002, 5.004), (-math.inf, 4.999), (7, 8)]
    origin_s, air = propagate(VDL2, [Arrival(SHORT, 5)], seed=4, snr_db=20, blanked=blanked)
    time_s = origin_s + np.arange(len(air)) / RATE_HZ
    assert np.array_equal(air == 0, (time_s < 4.999) | ((time_s >= 5.002) & (time_s < 5.004)))


def test_the_seed_draws_the_lead_in_and_the_phase():
    scenes = [propagate(VDL2, [Arrival(SHORT, 0)], seed=seed) for seed in range(50)]
    assert np.ptp([origin_s * RATE_HZ % 1 for origin_s, _ in scenes]) > 0.8
    assert abs(np.mean([air.sum() / abs(air.sum()) for _, air in scenes])) < 0.4


@pytest.mark.parametrize(
    ("arrivals", "snr_db", "message"),
    [
        ([Arrival(SHORT, 0)], math.nan, "SNR"),
        ([Arrival(SHORT, math.inf)], None, "time between bursts"),
        ([Arrival(SHORT, 0), Arrival(SHORT, 1e6)], None, "time between bursts"),
        ([Arrival(SHORT, 0, gain_db=1e3)], None, "gain"),
        ([Arrival(SHORT, 0, carrier_offset_hz=42_000)], None, "carrier offset"),
        ([Arrival(SHORT, 0, clock_offset_ppm=-1e6)], None, "clock offset"),
    ],
)
def test_impossible_scenes_are_refused(arrivals, snr_db, message):
    with pytest.raises(InputError, match=message):
        propagate(VDL2, arrivals, seed=0, snr_db=snr_db)
