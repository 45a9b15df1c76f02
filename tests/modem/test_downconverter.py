import numpy as np
import pytest

from aeromodem.resampler import downconverter
from aeromodem.waveforms import WAVEFORMS

RATES = [("vdl2", 19_800), ("vdl2", 105_000), ("vdl2", 2_048_000), ("hfdl", 11_025.3)]


def convert(waveform, rate_hz, frequency_hz, cuts=()):
    turns = (waveform.centre_hz + frequency_hz) / rate_hz * np.arange(round(0.2 * rate_hz))
    pieces = np.split(np.exp(2j * np.pi * turns).astype(np.complex64), cuts)
    converter = downconverter(waveform, rate_hz)
    return np.concatenate([*map(converter.push, pieces), converter.finish()])


@pytest.mark.parametrize(("name", "rate_hz"), RATES)
def test_a_tone_at_the_signal_s_edge_keeps_its_level_and_time_however_it_is_cut(name, rate_hz):
    waveform = WAVEFORMS[name]
    edge_hz, count = -waveform.half_bandwidth_hz, round(0.2 * waveform.sample_rate_hz)
    expected = np.exp(2j * np.pi * edge_hz / waveform.sample_rate_hz * np.arange(count))
    for cuts in ((), (0, 1, 2, 9, 9, 700, 701, 1500)):
        out = convert(waveform, rate_hz, edge_hz, cuts)
        assert len(out) >= count
        np.testing.assert_allclose(out[:count][150:-150], expected[150:-150], atol=1e-3)


@pytest.mark.parametrize("frequency_hz", [-16_000, 25_000, 42_000, 100_000])
def test_other_channels_are_80_db_down(frequency_hz):
    assert np.abs(convert(WAVEFORMS["vdl2"], 250_000, frequency_hz)[150:-150]).max() < 1e-4
