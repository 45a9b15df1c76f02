"""WAV files, with I on the left and Q on the right."""

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
import soundfile
from numpy.typing import NDArray

from aeromodem.errors import InputError
from aeromodem.files.raw import SampleFormat
from aeromodem.files.recording import PIECE_SAMPLES, Recording, TruncatedError
from aeromodem.files.spans import Span, read_spans
from aeromodem.waveforms import Samples

# A recorder that writes to a pipe can't know the length, and states one this large instead.
_UNKNOWN_LENGTH_BYTES = 0x7FFF_0000
_ORDERS: dict[bytes, Literal["little", "big"]] = {
    b"RIFF": "little",
    b"RF64": "little",
    b"RIFX": "big",
}
_VALUE_BYTES = {"PCM_U8": 1, "PCM_16": 2, "PCM_24": 3, "PCM_32": 4, "FLOAT": 4, "DOUBLE": 8}
_PROBE_BYTES = 4096
_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")


def read(path: Path) -> Recording:
    """libsndfile reads the format and the samples, but it stops where the first length says."""
    with path.open("rb") as file:
        order = _ORDERS.get(file.read(4))
    stated, end, head_bytes = 0, 0, 0
    for span in _sample_spans(path, order) if order else ():
        stated, end = stated + span.size, span.start + span.size
        head_bytes = head_bytes or span.start + min(span.size, _PROBE_BYTES)
    present = stated - max(0, end - path.stat().st_size)
    try:
        with path.open("rb") as file:
            info = soundfile.info(io.BytesIO(file.read(head_bytes)) if head_bytes else path)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path} is not a readable WAV file: {error.error_string}") from None
    if info.channels > 2:
        raise InputError(f"{path} has {info.channels} channels; it must have two, I and Q")
    if order and info.subtype in _VALUE_BYTES:
        sample_bytes = info.channels * _VALUE_BYTES[info.subtype]
        blocks, length = _blocks(path, info, order, sample_bytes), present // sample_bytes
    else:
        blocks = soundfile.blocks(path, PIECE_SAMPLES, dtype="float32")
        length = soundfile.info(path).frames

    def pieces() -> Iterator[Samples]:
        for block in blocks:
            yield block.astype(np.complex64) if block.ndim == 1 else block.view(np.complex64)[:, 0]
        if present < stated:
            raise TruncatedError(
                f"it has {present} of the {stated} bytes of samples that its header states"
            )

    return Recording(pieces(), length, info.samplerate, info.channels == 1)


def _blocks(
    path: Path, info: Any, order: Literal["little", "big"], sample_bytes: int
) -> Iterator[NDArray[np.float32]]:
    layout = {name: getattr(info, name) for name in ("samplerate", "channels", "subtype")}
    with path.open("rb") as file:
        for data in read_spans(file, _sample_spans(path, order), sample_bytes):
            yield soundfile.read(
                io.BytesIO(data), dtype="float32", format="RAW", endian=order.upper(), **layout
            )[0]


def _sample_spans(path: Path, order: Literal["little", "big"]) -> Iterator[Span]:
    """Give every data chunk. A KiwiSDR writes one for each time stamp."""
    file_bytes, at, long_size = path.stat().st_size, 12, None
    with path.open("rb") as file:

        def chunk(at: int) -> tuple[bytes, int]:
            file.seek(at)
            return file.read(4), int.from_bytes(file.read(4), order)

        while at + 8 <= file_bytes:
            (name, size), start = chunk(at), at + 8
            if name == b"ds64":  # RF64 keeps the length of its samples here.
                long_size = int.from_bytes(file.read(16)[8:], order)
            if name == b"data":
                size = size if long_size is None else long_size
                unknown = long_size is None and size >= _UNKNOWN_LENGTH_BYTES
                end = min(start + size + size % 2, file_bytes)
                following, its_size = chunk(end)
                fits = following in (b"kiwi", b"data") or end + 8 + its_size <= file_bytes
                # A recorder that crashed leaves the length at 0, or where it last noted it.
                if (end + 8 <= file_bytes and not (_CHUNK_NAME.match(following) and fits)) or (
                    unknown and end == file_bytes
                ):
                    size = file_bytes - start
                yield Span(start, size)
            at = start + size + size % 2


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
