"""On a clean channel a receiver loses nothing, whatever the data."""

import random

import numpy as np
import pytest

from aeromodem import channel
from aeromodem.bursts import Arrival
from aeromodem.waveforms import WAVEFORMS

VDL2 = WAVEFORMS["vdl2"]
DC_STRETCH_SAMPLES = 256


def heard(waveform, samples):
    receiver = waveform.modem.make_receiver()
    return tuple(frame.data for frame in receiver.push(samples) + receiver.finish())


@pytest.mark.parametrize("seed", [28045, 29744, 133730])
def test_symbols_that_happen_to_lean_one_way_are_not_taken_for_dc(seed):
    burst = VDL2.random_burst(random.Random(seed), 1039, None, None)
    _, air = channel.propagate(VDL2, [Arrival(burst, 0)], seed=seed)
    means = np.convolve(air, np.ones(DC_STRETCH_SAMPLES)) / DC_STRETCH_SAMPLES

    assert np.abs(means).max() > 0.5
    for delay in range(0, DC_STRETCH_SAMPLES, 4):
        assert heard(VDL2, np.pad(air, (delay, 0))) == burst.frames


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "octets", "count"), [("vdl2", 1039, 100_000), ("hfdl", None, 10_000)]
)
def test_no_burst_is_lost_without_noise_or_at_30_db(name, octets, count):
    waveform, lost = WAVEFORMS[name], []
    for seed in range(count):
        draw = random.Random(seed)
        burst = waveform.random_burst(draw, octets, None, None)
        arrivals, snr_db = [Arrival(burst, draw.random())], [None, 30][seed % 2]
        _, air = channel.propagate(waveform, arrivals, seed=seed, snr_db=snr_db)
        if heard(waveform, air) != burst.frames:
            lost.append(seed)

    assert lost == []
