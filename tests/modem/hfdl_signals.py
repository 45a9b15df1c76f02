"""HFDL bursts for tests, and a way to make their samples that shares no code with the modem."""

import json
import random
from pathlib import Path

import numpy as np

from aeromodem.bursts import Burst
from aeromodem.waveforms import waveform

HFDL = waveform("hfdl")
RATE_HZ = HFDL.sample_rate_hz
SYMBOL_RATE_HZ = 1800
ROLL_OFF = 0.31
VECTORS = json.loads((Path(__file__).parents[2] / "fixtures/vectors/hfdl.json").read_text())[
    "vectors"
]
LARGEST_PDU = {
    (300, 1): 66,
    (600, 1): 134,
    (1200, 1): 269,
    (1800, 1): 404,
    (300, 2): 156,
    (600, 2): 314,
    (1200, 2): 629,
    (1800, 2): 944,
}
MODES = list(LARGEST_PDU)


def vector_burst(vector):
    return Burst((bytes.fromhex(vector["mpdu_hex"]),), vector["bit_rate"], vector["slots"])


def full_burst(seed, bit_rate, slots=1):
    return HFDL.random_burst(random.Random(seed), LARGEST_PDU[bit_rate, slots], bit_rate, slots)


def raised_cosine_spectrum(frequencies_hz):
    beyond_flat = (np.abs(frequencies_hz) / SYMBOL_RATE_HZ - (1 - ROLL_OFF) / 2) / ROLL_OFF
    return (1 + np.cos(np.pi * np.clip(beyond_flat, 0, 1))) / 2


def shape(symbols, margin=200):
    """Unit-power samples at the receiver's rate. Symbol 0 peaks at sample `margin`."""
    step = round(RATE_HZ / SYMBOL_RATE_HZ)
    impulses = np.zeros(step * len(symbols) + 2 * margin, complex)
    impulses[margin:-margin:step] = symbols
    response = step * np.sqrt(raised_cosine_spectrum(np.fft.fftfreq(len(impulses), 1 / RATE_HZ)))
    return np.fft.ifft(np.fft.fft(impulses) * response)


def noise(draw, count, snr_db):
    """White noise that is `snr_db` under a unit signal in 3 kHz."""
    power = RATE_HZ / 3000 * 10 ** (-snr_db / 10)
    return np.sqrt(power / 2) * (draw.standard_normal(count) + 1j * draw.standard_normal(count))


def receive(*pieces):
    receiver = HFDL.modem.make_receiver()
    frames = [frame for piece in pieces for frame in receiver.push(piece.astype(np.complex64))]
    return frames + receiver.finish()


def intact(frames):
    return [frame.data for frame in frames if frame.intact]
