import random

import numpy as np
import pytest

from aeromodem import scope
from aeromodem.bursts import Arrival
from aeromodem.channel import propagate
from aeromodem.waveforms import waveform


def received(name, snr_db, octets=None, offset_hz=0):
    modem = waveform(name)
    burst = modem.random_burst(random.Random(1), octets, None, None)
    arrival = Arrival(burst, 1.0, carrier_offset_hz=offset_hz)
    return modem, burst, propagate(modem, [arrival], seed=1, snr_db=snr_db)[1]


def likeness(modem, burst, samples):
    """The correlation of the points with the symbols that were sent."""
    points, sent = scope.constellation(modem, burst, samples), modem.symbols(burst)
    sent = sent[(len(sent) - len(points)) // 2 :][: len(points)]
    return abs(np.vdot(sent, points)) / len(points)


@pytest.mark.parametrize(
    ("name", "offset_hz", "es_n0_db"),
    [("vdl2", 700, 12), ("hfdl", 50, 12 + 10 * np.log10(3000 / 1800))],
)
def test_a_constellation_shows_the_channels_own_noise(name, offset_hz, es_n0_db):
    match = likeness(*received(name, 12, 200, offset_hz)) ** 2

    assert 10 * np.log10(match / (1 - match)) == pytest.approx(es_n0_db, abs=1)


def test_noise_alone_is_not_drawn_as_a_signal():
    assert likeness(*received("vdl2", -40, 11)) < 0.4


def test_a_spectrum_shows_the_carrier_offset():
    modem, _, samples = received("vdl2", None, 500, 1000)
    power = 10 ** (scope.spectrum_db(samples) / 10)
    hz = np.linspace(-0.5, 0.5, len(power), endpoint=False) * modem.sample_rate_hz

    assert np.average(hz, weights=power) == pytest.approx(1000, abs=200)
