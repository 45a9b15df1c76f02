"""SigMF recordings: a .sigmf-meta and .sigmf-data pair, or a .sigmf archive of both."""

import json
import tarfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import sigmf
from sigmf.error import SigMFError
from sigmf.sigmffile import get_dataset_filename_from_metadata

from aeromodem.errors import InputError
from aeromodem.files import raw
from aeromodem.files.recording import PIECE_SAMPLES, Recording
from aeromodem.waveforms import Samples

ARCHIVE, META, DATA = ".sigmf", ".sigmf-meta", ".sigmf-data"

# The library lets out whatever its own parts raise on a broken file.
_BROKEN = (
    SigMFError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    tarfile.TarError,
)
_LEAST_COUNTS = {"core:num_channels": 1, "core:offset": 0, "core:trailing_bytes": 0}
_LARGEST_META_BYTES = 100_000_000


def read(path: Path) -> Recording:
    try:
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            signal = _open(path)
    except KeyError as error:
        raise InputError(f"{path} is not valid SigMF: it lacks {error}") from None
    except _BROKEN as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{path} is not a readable SigMF recording: {reason}") from None
    if signal.num_channels != 1:
        raise InputError(f"{path} has {signal.num_channels} channels; it must have one")
    rate_hz = signal.get_global_field("core:sample_rate")
    if not isinstance(rate_hz, int | float | None):
        raise InputError(f"{path} gives core:sample_rate as {rate_hz!r}, which is not a number")

    def pieces() -> Iterator[Samples]:
        for first in range(0, signal.sample_count, PIECE_SAMPLES):
            count = min(PIECE_SAMPLES, signal.sample_count - first)
            yield signal.read_samples(first, count).astype(np.complex64)

    short = any(str(note.message).startswith("Data source") for note in notes)
    cut_short = "its data ends inside a sample or before its last annotation" if short else None
    return Recording(pieces(), signal.sample_count, rate_hz, not signal.is_complex_data, cut_short)


def _open(path: Path) -> sigmf.SigMFFile:
    if path.suffix == ARCHIVE:
        return sigmf.fromarchive(path)
    meta = path.with_suffix(META)
    if meta.stat().st_size > _LARGEST_META_BYTES:
        raise ValueError(f"{meta.name} is over the limit of {_LARGEST_META_BYTES // 10**6} MB")
    # Given bytes, this passes a byte-order mark.
    metadata = json.loads(meta.read_bytes(), parse_float=_number)
    for key, least in _LEAST_COUNTS.items():
        if not isinstance(count := metadata["global"].get(key, least), int) or count < least:
            raise ValueError(f"{key} is {count!r}, but should be a whole number from {least}")
    data = get_dataset_filename_from_metadata(meta, metadata)
    if data is None:
        raise ValueError(f"{path.with_suffix(DATA)} is missing")
    return sigmf.SigMFFile(metadata, data)


def _number(text: str) -> int | float:
    """Spreadsheets and data frames write 1 as 1.0."""
    return int(number) if (number := float(text)).is_integer() else number


def write(
    path: Path, pieces: Iterable[Samples], sample_format: raw.SampleFormat, sample_rate_hz: float
) -> None:
    data = path.with_suffix(DATA)
    raw.write(data, pieces, sample_format)
    signal = sigmf.SigMFFile(
        data_file=data,
        global_info={
            "core:datatype": sample_format.sigmf_datatype,
            "core:sample_rate": sample_rate_hz,
            "core:recorder": "aeromodem",
        },
    )
    signal.add_capture(0)
    signal.tofile(path)
    if path.suffix == ARCHIVE:
        data.unlink()
