"""WAV files, with I on the left and Q on the right."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soundfile

from aeromodem.errors import InputError
from aeromodem.files.raw import SampleFormat
from aeromodem.files.recording import PIECE_SAMPLES, Recording
from aeromodem.waveforms import Samples

# A recorder that writes to a pipe can't know the length, and states one this large instead.
_UNKNOWN_LENGTH_BYTES = 0x7FFF_0000


def read(path: Path) -> Recording:
    try:
        info = soundfile.info(path)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} is not a readable WAV file: {error.error_string}") from None
    if info.channels > 2:
        raise InputError(f"{path} has {info.channels} channels; it must have two, I and Q")

    def pieces() -> Iterator[Samples]:
        for block in soundfile.blocks(path, PIECE_SAMPLES, dtype="float32"):
            yield block.astype(np.complex64) if block.ndim == 1 else block.view(np.complex64)[:, 0]

    # libsndfile reads a short file without complaint, and only notes the fact in its log.
    sizes = re.search(r"^data : (\d+) \(should be (\d+)\)", info.extra_info, re.MULTILINE)
    cut_short = None
    if sizes and int(sizes[2]) < int(sizes[1]) < _UNKNOWN_LENGTH_BYTES:
        cut_short = f"it has {sizes[2]} of the {sizes[1]} bytes of samples that its header states"
    return Recording(pieces(), info.frames, info.samplerate, info.channels == 1, cut_short)


def write(
    path: Path, pieces: Iterable[Samples], sample_format: SampleFormat, sample_rate_hz: float
) -> None:
    if sample_rate_hz != int(sample_rate_hz):
        raise InputError(f"a WAV file needs a whole sample rate, not {sample_rate_hz}; use SigMF")
    try:
        with soundfile.SoundFile(
            path, "w", int(sample_rate_hz), 2, sample_format.wav_subtype, format="WAV"
        ) as file:
            for piece in pieces:
                file.write(piece.view(np.float32).reshape(-1, 2))
    except soundfile.LibsndfileError as error:
        raise OSError(error.code, error.error_string) from None
