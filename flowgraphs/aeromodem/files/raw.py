"""Interleaved I and Q, little-endian, with no header."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from aeromodem import _native
from aeromodem.errors import InputError
from aeromodem.files.recording import PIECE_SAMPLES, Recording, TruncatedError
from aeromodem.waveforms import Samples


@dataclass(frozen=True)
class SampleFormat:
    name: str
    dtype: str
    zero: float
    full_scale: float
    sigmf_datatype: str
    wav_subtype: str

    @property
    def sample_bytes(self) -> int:
        return 2 * np.dtype(self.dtype).itemsize

    def to_samples(self, data: bytes) -> Samples:
        stored = np.frombuffer(data, self.dtype)
        if stored.dtype in (np.int16, np.uint8):  # the usual ones, over which NumPy is slow
            return _native.to_floats(stored, self.zero, 1 / self.full_scale).view(np.complex64)
        values = stored.astype(np.float32)
        with np.errstate(invalid="ignore"):  # a file of floats may hold anything
            if self.zero:
                values -= self.zero
            values *= 1 / self.full_scale
        return values.view(np.complex64)

    def to_bytes(self, samples: Samples) -> bytes:
        values = samples.view(np.float32) * self.full_scale + self.zero
        if np.issubdtype(self.dtype, np.integer):
            limits = np.iinfo(self.dtype)
            values = values.round().clip(limits.min, limits.max)
        return values.astype(self.dtype).tobytes()


SAMPLE_FORMATS = {
    "cs16": SampleFormat("cs16", "<i2", 0, 32768, "ci16_le", "PCM_16"),
    "cf32": SampleFormat("cf32", "<f4", 0, 1, "cf32_le", "FLOAT"),
    "cu8": SampleFormat("cu8", "u1", 127.5, 127.5, "cu8", "PCM_U8"),  # as an RTL-SDR gives it
}


def read(path: Path, sample_format: SampleFormat) -> Recording:
    def pieces() -> Iterator[Samples]:
        with path.open("rb") as file:
            yield from read_stream(file, str(path), sample_format).pieces

    length = path.stat().st_size // sample_format.sample_bytes if path.is_file() else None
    return Recording(pieces(), length, None)


def read_stream(stream: BufferedIOBase, name: str, sample_format: SampleFormat) -> Recording:
    """Gives samples as soon as they come, so that frames from a live radio do not wait."""
    size = sample_format.sample_bytes

    def pieces() -> Iterator[Samples]:
        held = stream.read(12)
        if not held:
            raise InputError(f"{name} is empty")
        if held[8:] == b"WAVE":
            raise InputError(f"{name} holds a WAV file; a pipe takes only raw samples")
        while True:
            held += (data := stream.read1(size * PIECE_SAMPLES))
            if whole := len(held) - len(held) % size:
                yield sample_format.to_samples(held[:whole])
            held = held[whole:]
            if not data:
                break
        if held:
            raise TruncatedError(f"it ends inside a sample, or is not {sample_format.name}")

    return Recording(pieces(), None, None)


def write(path: Path, pieces: Iterable[Samples], sample_format: SampleFormat) -> None:
    with path.open("wb") as file:
        file.writelines(map(sample_format.to_bytes, pieces))
