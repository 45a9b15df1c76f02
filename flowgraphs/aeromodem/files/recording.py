"""An open source of samples, whatever its format."""

from collections.abc import Iterator
from dataclasses import dataclass

from aeromodem.waveforms import Samples

PIECE_SAMPLES = 1 << 15


class TruncatedError(Exception):
    """Follows a recording's last piece if its end is missing, and says what shows that."""


@dataclass(frozen=True)
class Recording:
    pieces: Iterator[Samples]
    """Reads the source once, a piece at a time. Full scale is 1."""
    length: int | None
    """A pipe has none."""
    sample_rate_hz: float | None
    """As the file states it."""
    real: bool = False
    """The file has one channel, such as a receiver's audio, and not I and Q."""
    frequency_hz: float | None = None
    """What the radio was tuned to."""
    first_sample: int = 0
    """Where it starts in its file. Each retuning of the radio starts a new recording."""
    name: str | None = None
    """Its name in an archive of several."""
