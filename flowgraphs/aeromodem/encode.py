"""From frames to a file of samples."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aeromodem.bursts import Burst
from aeromodem.files import formats
from aeromodem.files.recording import PIECE_SAMPLES
from aeromodem.resampler import check_sample_rate
from aeromodem.waveforms import Samples, Waveform

BURST_START_S = 0.05
# Other decoders hold samples back in their filters and buffers, and drop them when a file ends.
_CLOSING_SILENCE_SYMBOLS = 1000
_RMS = 0.5  # of full scale; neither pulse peaks at twice its RMS


@dataclass(frozen=True)
class Encoded:
    """What was written."""

    format: str
    sample_rate_hz: float
    samples: int
    burst_start_s: float
    burst_duration_s: float


def encode_file(
    waveform: Waveform,
    burst: Burst,
    path: Path,
    *,
    format_name: str | None = None,
    sample_rate_hz: float | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Encoded:
    """Writes one burst, centred on `waveform.centre_hz`, with silence before and after it."""
    rate_hz = waveform.file_rate_hz if sample_rate_hz is None else sample_rate_hz
    check_sample_rate(waveform, rate_hz)
    modulator = waveform.modulator(burst, rate_hz)
    waveform.check_checksums(burst)
    before = round((BURST_START_S - waveform.modem.pulse_tail_s) * rate_hz)
    after = round(_CLOSING_SILENCE_SYMBOLS / waveform.modem.symbol_rate_hz * rate_hz)
    total = before + modulator.remaining + after

    def pieces() -> Iterator[Samples]:
        for first in range(0, total, PIECE_SAMPLES):
            index = np.arange(first, min(first + PIECE_SAMPLES, total))
            piece = np.zeros(len(index), np.complex64)
            silent = max(0, before - first)
            signal = modulator.take(len(piece[silent:]))
            piece[silent : silent + len(signal)] = signal
            piece *= _RMS * np.exp(2j * math.pi * waveform.centre_hz / rate_hz * index)
            yield piece
            progress(first + len(piece), total)

    used = formats.write(path, pieces(), rate_hz, format_name)
    return Encoded(used.name, rate_hz, total, BURST_START_S, waveform.duration_s(burst))
