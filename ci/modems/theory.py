"""Frame error rates of textbook receivers that are told the timing, the carrier and the channel.

They work on symbols, and share no code with the modems.
"""

import numpy as np
from numpy.typing import NDArray

from aeromodem.fading import Fading

Floats = NDArray[np.float64]

_VDL2_BLOCK_OCTETS = 255
_VDL2_MENDABLE_OCTETS = 3
_HFDL_SYMBOL_RATE_HZ = 1800
_HFDL_DATA_SYMBOLS = np.flatnonzero(np.arange(72 * 45) % 45 < 30)  # the rest are probes
_HFDL_GENERATORS = (0x6D, 0x4F)
_HFDL_STATES = 64


def vdl2_error_rate(snr_db: float, frames: int) -> float:
    """Coherent detection of one full block, with hard decisions and Reed-Solomon."""
    draw = np.random.default_rng(1)
    shape = (frames, _VDL2_BLOCK_OCTETS * 8 // 3 + 1)
    slips = np.rint(np.angle(1 + _noise(draw, shape) / 10 ** (snr_db / 20)) * 4 / np.pi)
    steps = draw.integers(8, size=(frames, shape[1] - 1))
    wrong = _gray(steps) ^ _gray((steps + np.diff(slips).astype(int)) % 8)
    wrong_octets = _bits(wrong, 3).reshape(frames, -1, 8).any(axis=2).sum(axis=1)
    return float(np.mean(wrong_octets > _VDL2_MENDABLE_OCTETS))


def hfdl_error_rate(
    snr_db: float, frames: int, bit_rate: int, octets: int, fading: Fading | None
) -> float:
    """Soft Viterbi decoding of one slot. An echo adds its power and causes no interference."""
    draw = np.random.default_rng(1)
    es_n0 = 10 ** (snr_db / 10) * 3000 / _HFDL_SYMBOL_RATE_HZ
    power = np.ones((frames, len(_HFDL_DATA_SYMBOLS)))
    if fading:
        power = sum(_path_power(draw, frames, fading.spread_hz) for _ in range(2)) / 2
    soft = _soft_bits(draw, np.sqrt(es_n0 * power), max(1, bit_rate // 600))
    soft = soft[:, draw.permutation(soft.shape[1])]
    if bit_rate == 300:
        soft = soft[:, ::2] + soft[:, 1::2]
    return _viterbi_error_rate(soft[:, : 16 * (octets + 1)])


def _noise(draw: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.complex128]:
    return (draw.standard_normal(shape) + 1j * draw.standard_normal(shape)) / np.sqrt(2)


def _gray(values: NDArray[np.int64]) -> NDArray[np.int64]:
    return values ^ (values >> 1)


def _bits(values: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    return (values[..., None] >> np.arange(count)[::-1]) & 1


def _path_power(draw: np.random.Generator, frames: int, spread_hz: float) -> Floats:
    """A sum of tones, whose frequencies are far closer together than a burst can resolve."""
    tones_hz = np.linspace(-2, 2, 81) * spread_hz
    shares = np.exp(-2 * (tones_hz / spread_hz) ** 2)
    tones = np.exp(2j * np.pi * np.outer(tones_hz, _HFDL_DATA_SYMBOLS / _HFDL_SYMBOL_RATE_HZ))
    gains = _noise(draw, (frames, len(tones_hz))) * np.sqrt(shares / shares.sum()) @ tones
    return np.abs(gains) ** 2


def _soft_bits(draw: np.random.Generator, amplitude: Floats, bits: int) -> Floats:
    """For random symbols, how far each bit's metric favours the value that was sent."""
    phases = np.arange(2**bits)
    points, labels = np.exp(2j * np.pi * phases / len(phases)), _bits(_gray(phases), bits)
    sent = draw.choice(phases, amplitude.shape)
    heard = amplitude * (amplitude * points[sent] + _noise(draw, amplitude.shape))
    metrics = np.array([(heard * point.conjugate()).real for point in points])
    for_zero = [metrics[bit == 0].max(axis=0) - metrics[bit == 1].max(axis=0) for bit in labels.T]
    return (np.stack(for_zero, axis=-1) * (1 - 2 * labels[sent])).reshape(len(sent), -1)


def _viterbi_error_rate(soft: Floats) -> float:
    """The code is linear, so a frame is lost when any path beats the one of all zeros."""
    histories = range(2 * _HFDL_STATES)
    ones = np.array([[(h & taps).bit_count() % 2 for taps in _HFDL_GENERATORS] for h in histories])
    costs = np.full((_HFDL_STATES, len(soft)), np.inf)
    costs[0] = 0
    for pair in soft.T.reshape(-1, 2, len(soft)):
        branches = costs.repeat(2, axis=0) + ones @ pair
        costs = np.minimum(branches[:_HFDL_STATES], branches[_HFDL_STATES:])
    return float(np.mean(costs[0] < 0))
