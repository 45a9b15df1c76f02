"""The Watterson channel, measured from outside by sending it a tone or impulses."""

import random

import numpy as np
import pytest

from aeromodem import _native
from aeromodem.bursts import Arrival
from aeromodem.channel import make_scene, propagate
from aeromodem.errors import InputError
from aeromodem.fading import PRESETS, Fading
from aeromodem.waveforms import waveform
from tests.modem.hfdl_signals import HFDL, RATE_HZ, full_burst

BURST = full_burst(0, 300)
ECHO_SAMPLES = 18
SOUNDING_SAMPLES = 2 * ECHO_SAMPLES
SOUNDING_HZ = RATE_HZ / SOUNDING_SAMPLES


def send(samples, fading, *, start_s=0.0, fading_seed=1, seed=1):
    """What arrives of any samples, and the time of each since the first was sent."""
    arrival = Arrival(BURST, start_s + HFDL.modem.pulse_tail_s, fading_seed=fading_seed)
    scene = make_scene(HFDL, [arrival], seed, None, fading, ())
    origin_s, heard = _native.propagate(HFDL.modem, scene, [samples])
    first_s = origin_s - start_s
    return heard, first_s + np.arange(len(heard)) / RATE_HZ


def sound(spread_hz, seconds, **where):
    """Both paths' gains at SOUNDING_HZ, from pulses far enough apart to tell them."""
    period = np.zeros(SOUNDING_SAMPLES)
    period[:17] = np.hanning(17)
    count = round(seconds * SOUNDING_HZ)
    heard, times_s = send(
        np.tile(period, count), Fading(ECHO_SAMPLES / RATE_HZ, spread_hz), **where
    )
    first = np.argmin(np.abs(times_s))
    by_path = heard[first:][: count * SOUNDING_SAMPLES].reshape(count, 2, ECHO_SAMPLES)
    return (by_path.sum(axis=2) / period.sum()).T


@pytest.fixture(scope="module")
def gains():
    return np.hstack([sound(5, 600, fading_seed=seed) for seed in range(1, 5)])


def test_the_presets_are_those_of_the_recommendations():
    assert {name: (each.delay_s * 1000, each.spread_hz) for name, each in PRESETS.items()} == {
        "ccir-good": (0.5, 0.1),
        "ccir-moderate": (1, 0.5),
        "ccir-poor": (2, 1),
        "ccir-flutter": (0.5, 10),
        "low-quiet": (0.5, 0.5),
        "low-moderate": (2, 1.5),
        "low-disturbed": (6, 10),
        "mid-quiet": (0.5, 0.1),
        "mid-moderate": (1, 0.5),
        "mid-disturbed": (2, 1),
        "mid-nvis": (7, 1),
        "high-quiet": (1, 0.5),
        "high-moderate": (3, 10),
        "high-disturbed": (7, 30),
    }


def test_the_paths_are_independent_and_share_the_power_equally(gains):
    np.testing.assert_allclose(gains @ gains.conj().T / gains.shape[1], np.eye(2) / 2, atol=0.02)


@pytest.mark.parametrize("path", [0, 1])
def test_amplitudes_are_rayleigh_down_to_deep_fades_and_phases_uniform(gains, path):
    power = 2 * np.abs(gains[path]) ** 2
    for level in (0.01, 0.1, 0.5, 1, 2):
        assert np.mean(power < level) == pytest.approx(1 - np.exp(-level), rel=0.1)
    assert np.mean(power > 4) == pytest.approx(np.exp(-4), rel=0.25)
    counts, _ = np.histogram(np.angle(gains[path]), 8, (-np.pi, np.pi))
    np.testing.assert_allclose(counts / counts.mean(), 1, atol=0.08)


@pytest.mark.parametrize("path", [0, 1])
def test_the_doppler_spectrum_is_gaussian_with_half_the_spread_as_deviation(gains, path):
    segments = gains[path].reshape(-1, 200) * np.hanning(200)
    spectrum = np.mean(np.abs(np.fft.fft(segments)) ** 2, axis=0)
    expected = np.exp(-(np.fft.fftfreq(200, 1 / SOUNDING_HZ) ** 2) / (2 * 2.5**2))
    spectrum_db = 10 * np.log10(spectrum / spectrum.sum())
    near = expected > 1e-3
    np.testing.assert_allclose(
        spectrum_db[near], 10 * np.log10(expected[near] / expected.sum()), atol=1.0
    )
    assert spectrum[expected < 1e-6].sum() / spectrum.sum() < 1e-5


@pytest.mark.parametrize("spread_hz", sorted({each.spread_hz for each in PRESETS.values()}))
def test_each_preset_s_spread_is_twice_the_rms_doppler(spread_hz):
    seconds = min(300, 500 / spread_hz)
    power = slope = 0
    for fading_seed in range(round(500 / spread_hz / seconds)):
        tone, _ = send(
            np.ones(round(seconds * RATE_HZ)), Fading(0, spread_hz), fading_seed=fading_seed
        )
        power += np.sum(np.abs(tone[400:-400]) ** 2)
        slope += np.sum(np.abs(np.diff(tone[400:-400]) * RATE_HZ) ** 2)
    assert 2 * np.sqrt(slope / power) / (2 * np.pi) == pytest.approx(spread_hz, rel=0.06)


@pytest.mark.parametrize("delay_s", sorted({each.delay_s for each in PRESETS.values()}))
def test_what_arrives_is_the_signal_and_one_echo_at_the_delay(delay_s):
    def pulse(times_s):
        return np.exp(-((times_s - 0.01) ** 2) / (2 * 0.0005**2))

    heard, times_s = send(pulse(np.arange(100) / RATE_HZ), Fading(delay_s, 0.01))

    def unexplained(echo_s):
        paths = np.stack([pulse(times_s), pulse(times_s - echo_s)], axis=1)
        return np.linalg.lstsq(paths, heard, rcond=None)[1][0]

    tried_s = np.arange(1e-4, 8e-3, 1e-5)
    assert min(tried_s, key=unexplained) == pytest.approx(delay_s, abs=5e-6)
    assert unexplained(delay_s) < 1e-5 * np.sum(np.abs(heard) ** 2)


@pytest.mark.parametrize("start_s", [-2.0, 0.0, 86_400.0])
def test_fading_runs_on_between_bursts_whatever_the_noise_s_seed(start_s):
    whole = sound(1, 10, start_s=start_s, seed=1)
    later = sound(1, 3, start_s=start_s + 7, seed=2)
    # Each burst has a carrier phase of its own, which is the same on both paths.
    phase = np.vdot(later, whole[:, 700:]) / np.vdot(later, later)
    assert abs(phase) == pytest.approx(1, abs=0.002)
    np.testing.assert_allclose(later * phase, whole[:, 700:], atol=0.005)


def test_the_fading_seed_alone_picks_the_path():
    first, again, other = (sound(5, 60, fading_seed=seed).ravel() for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert abs(np.corrcoef(first, other)[0, 1]) < 0.1


@pytest.mark.parametrize("fading", [Fading(-1e-3, 1), Fading(2, 1), Fading(0, float("nan"))])
def test_impossible_fading_is_refused(fading):
    with pytest.raises(InputError, match="fading needs a delay from 0"):
        propagate(HFDL, [Arrival(BURST, 0)], seed=1, fading=fading)


def test_vhf_does_not_fade():
    vdl2 = waveform("vdl2")
    burst = vdl2.random_burst(random.Random(1), None, None, None)
    with pytest.raises(InputError, match="does not fade"):
        propagate(vdl2, [Arrival(burst, 0)], seed=1, fading=PRESETS["ccir-poor"])
