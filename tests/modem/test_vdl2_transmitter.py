import numpy as np
import pytest

from aeromodem import vdl2
from aeromodem.bursts import Burst
from aeromodem.errors import InputError
from tests.modem.vdl2_signals import (
    EXAMPLE,
    SYMBOL_RATE_HZ,
    VDL2,
    VECTORS,
    frames_of,
    raised_cosine,
    random_burst,
    steps_of,
)


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_every_symbol_matches_the_vector(vector):
    burst = Burst(frames_of(vector))
    assert steps_of(burst) == vector["phase_steps"]
    assert VDL2.duration_s(burst) == vector["n_symbols"] / SYMBOL_RATE_HZ
    VDL2.check_checksums(burst)


def test_fcs_has_the_published_check_value():
    assert vdl2.fcs(b"123456789") == (0x906E).to_bytes(2, "little")


@pytest.mark.parametrize("rate_hz", [42_000, 48_000, 250_000])
def test_pulse_is_a_full_raised_cosine_centred_in_its_symbol_period(rate_hz):
    burst = Burst((EXAMPLE,))
    symbols, samples = VDL2.symbols(burst), VDL2.samples(burst, rate_hz)
    time_s = np.arange(len(samples)) / rate_hz - VDL2.modem.pulse_tail_s
    from_centres = time_s[:, None] * SYMBOL_RATE_HZ - (np.arange(len(symbols)) + 0.5)
    expected = raised_cosine(from_centres) @ symbols / np.sqrt(0.85)
    assert np.abs(samples - expected).max() < 2e-3


def test_mean_power_is_one():
    burst = random_burst(16_000)
    energy = np.sum(np.abs(VDL2.samples(burst)) ** 2) / VDL2.sample_rate_hz
    assert energy / VDL2.duration_s(burst) == pytest.approx(1, abs=0.003)


def test_spectrum_has_the_pulses_shape_and_spares_the_neighbouring_channels():
    rate_hz = 250_000
    samples = VDL2.samples(random_burst(16_000), rate_hz)
    power = np.abs(np.fft.fft(samples.astype(complex))) ** 2
    frequency_hz = np.fft.fftfreq(len(samples), 1 / rate_hz)

    def band_db(centre_hz, width_hz):
        inside = np.abs(np.abs(frequency_hz) - centre_hz) < width_hz / 2
        return 10 * np.log10(power[inside].sum() / 2 / power.sum())

    flat_db = band_db(500, 500)
    assert band_db(1_800, 500) - flat_db == pytest.approx(0, abs=0.4)
    assert band_db(5_250, 500) - flat_db == pytest.approx(-6, abs=0.4)  # a root would give −3
    assert band_db(9_000, 500) - flat_db < -60
    assert band_db(25_000, 25_000) < -70
    assert band_db(50_000, 25_000) < -75


def test_the_length_field_is_the_only_limit():
    fits = Burst((bytes(16_381),))  # 131,064 bits with its flags, and nothing to stuff
    assert VDL2.duration_s(fits) == pytest.approx(4.26, abs=0.01)
    with pytest.raises(InputError, match=r"131072 bits .* at most 131071"):
        VDL2.duration_s(Burst((bytes(16_382),)))


@pytest.mark.parametrize(
    ("burst", "message"),
    [
        (Burst(()), "at least one frame"),
        (Burst((EXAMPLE, bytes(10))), "frame 2 has 10 octets"),
        (Burst((EXAMPLE,), bit_rate=300), "one rate"),
        (Burst((EXAMPLE,), slots=1), "no slots"),
        (Burst((EXAMPLE,), bit_rate=10**30), "neither a bit rate"),
    ],
)
def test_impossible_bursts_are_refused(burst, message):
    with pytest.raises(InputError, match=message):
        VDL2.samples(burst)
