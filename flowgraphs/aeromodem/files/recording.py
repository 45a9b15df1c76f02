"""An open file of samples, whatever its format."""

from collections.abc import Iterator
from dataclasses import dataclass

from aeromodem.waveforms import Samples

PIECE_SAMPLES = 1 << 16


@dataclass(frozen=True)
class Recording:
    pieces: Iterator[Samples]
    """Reads the file once, a piece at a time. Full scale is 1."""
    length: int
    sample_rate_hz: float | None
    """As the file states it."""
    real: bool = False
    """The file has one channel, such as a receiver's audio, and not I and Q."""
    cut_short: str | None = None
    """What shows that the file's end is missing. The samples before it can still be read."""
