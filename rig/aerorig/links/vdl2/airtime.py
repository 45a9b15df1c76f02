"""How long frames keep the channel, from the burst format of ICAO Annex 10."""

from collections.abc import Iterable
from math import ceil

FLAG_BITS = 8
LONGEST_STREAM_BITS = 2**17 - 1
"""The most that the burst header's length field can state."""

_SYMBOL_RATE_HZ = 10_500
_BITS_PER_SYMBOL = 3
_TRAINING_SYMBOLS = 5 + 16
_HEADER_BITS = 25
_BLOCK_OCTETS = 249
_BLOCK_PARITY_OCTETS = 6
# A short last block gains two parity octets on reaching each of these sizes.
_SHORT_BLOCK_STEPS = (3, 31, 68)


def frame_bits(frame: bytes) -> int:
    """Count a frame's bits on the air: its own, the stuffed zeros, and its closing flag."""
    stuffed = f"{int.from_bytes(frame, 'little'):b}".count("11111")
    return 8 * len(frame) + stuffed + FLAG_BITS


def stream_s(stream_bits: int) -> float:
    """Give the length of a burst whose header states `stream_bits`."""
    octets = ceil(stream_bits / 8)
    blocks, rest = divmod(octets, _BLOCK_OCTETS)
    parity = blocks * _BLOCK_PARITY_OCTETS + sum(2 for step in _SHORT_BLOCK_STEPS if rest >= step)
    symbols = ceil((_HEADER_BITS + 8 * (octets + parity)) / _BITS_PER_SYMBOL)
    return (_TRAINING_SYMBOLS + symbols) / _SYMBOL_RATE_HZ


def burst_s(frames: Iterable[bytes]) -> float:
    return stream_s(FLAG_BITS + sum(map(frame_bits, frames)))


def longest_burst_s(frame_sizes: Iterable[int]) -> float:
    """Give the length of a burst of frames that are all ones, and so need the most stuffing."""
    return stream_s(FLAG_BITS + sum(8 * size + 8 * size // 5 + FLAG_BITS for size in frame_sizes))
