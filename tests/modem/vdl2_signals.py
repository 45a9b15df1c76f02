"""VDL2 frames and signals for tests. The shaping here shares no code with the modem's."""

import json
import random
from pathlib import Path

import numpy as np

from aeromodem.bursts import Burst
from aeromodem.waveforms import waveform

VDL2 = waveform("vdl2")
SYMBOL_RATE_HZ = 10_500
RATE_HZ = 42_000
PREAMBLE_SYMBOLS = 21
HEADER_BITS = 25
EXAMPLE = bytes.fromhex("0412166ab0f4d8f70348697eff88fb")

_FIXTURE = Path(__file__).parents[2] / "fixtures" / "vectors" / "vdl2.json"
VECTORS = json.loads(_FIXTURE.read_text())["vectors"]
_TRIPLET_OF_STEP = [0b000, 0b001, 0b011, 0b010, 0b110, 0b111, 0b101, 0b100]


def frames_of(vector):
    return tuple(map(bytes.fromhex, vector["frames_hex"]))


def random_burst(*lengths, seed=0):
    draw = random.Random(seed)
    return Burst(tuple(VDL2.random_burst(draw, n, None, None).frames[0] for n in lengths))


def steps_of(burst):
    symbols = VDL2.symbols(burst)
    turns = np.angle(symbols * np.conj(np.r_[symbols[0], symbols[:-1]]))
    return (np.round(turns * 4 / np.pi).astype(int) % 8).tolist()


def flip_bits(steps, bits):
    """Flips bits, counted from the header's first, as a faulty transmitter would."""
    steps = list(steps)
    for bit in bits:
        symbol = PREAMBLE_SYMBOLS + bit // 3
        steps[symbol] = _TRIPLET_OF_STEP.index(_TRIPLET_OF_STEP[steps[symbol]] ^ (4 >> bit % 3))
    return steps


def spoil_octets(steps, octets):
    """Inverts octets, counted in the order sent."""
    return flip_bits(steps, [HEADER_BITS + 8 * octet + bit for octet in octets for bit in range(8)])


def symbols_of(steps):
    return np.exp(1j * np.pi / 4 * np.cumsum(steps))


def raised_cosine(symbols, roll_off=0.6):
    symbols = symbols + 1e-7  # off the formula's removable singularity
    return (
        np.sinc(symbols) * np.cos(np.pi * roll_off * symbols) / (1 - (2 * roll_off * symbols) ** 2)
    )


def shape(symbols):
    """At 42 kS/s. The first symbol period starts 30 samples in."""
    impulses = np.zeros(4 * len(symbols), complex)
    impulses[::4] = symbols
    return np.convolve(impulses, raised_cosine(np.arange(-32, 33) / 4))


def signal_of(steps):
    return shape(symbols_of(steps))


def noise(count, rms=1.0, seed=0):
    values = np.random.default_rng(seed).standard_normal(2 * count) * rms / np.sqrt(2)
    return values.view(complex)


def receive(*pieces, finish=True):
    receiver = VDL2.modem.make_receiver()
    frames = [frame for piece in pieces for frame in receiver.push(piece.astype(np.complex64))]
    return frames + receiver.finish() if finish else frames


def data_of(frames):
    return tuple(frame.data for frame in frames)
