"""SigMF recordings: a .sigmf-meta and .sigmf-data pair, or an archive of such pairs."""

import hashlib
import json
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from io import BufferedIOBase
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import sigmf
from sigmf.error import SigMFError
from sigmf.sigmffile import dtype_info, get_dataset_filename_from_metadata

from aeromodem.errors import InputError
from aeromodem.files import raw, sigmf_layout
from aeromodem.files.recording import Recording, TruncatedError
from aeromodem.files.spans import Span, read_spans
from aeromodem.waveforms import Samples

ARCHIVE, META, DATA = ".sigmf", ".sigmf-meta", ".sigmf-data"
ARCHIVES = (ARCHIVE, ".sigmf.gz", ".sigmf.xz", ".sigmf.zip")

# The libraries let out whatever their own parts raise on a broken file.
_BROKEN = (
    *(SigMFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError),
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError),
)
_LARGEST_META_BYTES = 100_000_000


class _Member(NamedTuple):
    """A file, on disk or in an archive."""

    size: int
    open: Callable[[], AbstractContextManager[BufferedIOBase]]


def read(path: Path) -> list[Recording]:
    with _explaining(path):
        return _read_archive(path) if path.name.lower().endswith(ARCHIVES) else _read_pair(path)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"{path} is not valid SigMF: it lacks {error}") from None
    except _BROKEN as error:
        reason = str(error).partition("\n")[0].rstrip(":")
        raise InputError(f"{path} is not a readable SigMF recording: {reason}") from None


def _read_pair(path: Path) -> list[Recording]:
    def member(file: Path) -> _Member:
        return _Member(file.stat().st_size, lambda: file.open("rb"))

    metadata = _metadata(member(meta := path.with_suffix(META)))
    if (data := get_dataset_filename_from_metadata(meta, metadata)) is None:
        raise ValueError(f"{path.with_suffix(DATA)} is missing")
    return list(_recordings(path, metadata, member(data)))


def _read_archive(path: Path) -> list[Recording]:
    """The library would give only the last recording."""
    members = {PurePosixPath(name): member for name, member in _members(path)}
    # macOS adds a file named "._NAME" beside each.
    metas = [name for name in members if name.suffix == META and not name.name.startswith("._")]
    if not metas:
        raise ValueError(f"it holds no {META} file")
    recordings, unread = [], {n for n in members if n.suffix == DATA and n.name[:2] != "._"}
    for meta in metas:
        metadata = _metadata(members[meta])
        data = meta.with_name(metadata["global"].get("core:dataset") or meta.stem + DATA)
        if data not in members:
            raise ValueError(f"{data} is missing")
        unread.discard(data)
        name = str(meta.with_suffix("")) if len(metas) > 1 else None
        recordings += [
            replace(each, name=name) for each in _recordings(path, metadata, members[data])
        ]
    if unread:
        raise ValueError(f"{min(unread).with_suffix(META)} is missing")
    return recordings


def _members(path: Path) -> list[tuple[str, _Member]]:
    @contextmanager
    def opened(member: Any) -> Iterator[Any]:
        if isinstance(member, zipfile.ZipInfo):
            with zipfile.ZipFile(path) as zipped, zipped.open(member) as file:
                yield file
        else:
            with tarfile.open(path) as archive:
                yield archive.extractfile(member)

    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            files = zipped.infolist()
        return [(each.filename, _Member(each.file_size, partial(opened, each))) for each in files]
    with tarfile.open(path) as archive:
        return [(m.name, _Member(m.size, partial(opened, m))) for m in archive if m.isfile()]


def _metadata(meta: _Member) -> Any:
    if meta.size > _LARGEST_META_BYTES:
        raise ValueError(f"its metadata is over the limit of {_LARGEST_META_BYTES // 10**6} MB")
    with meta.open() as file:
        return json.load(file, parse_float=_number)  # Given bytes, this passes a byte-order mark.


def _number(text: str) -> int | float:
    """Spreadsheets and data frames write 1 as 1.0."""
    return int(number) if (number := float(text)).is_integer() else number


def _recordings(path: Path, metadata: Any, data: _Member) -> Iterator[Recording]:
    """Give one for each stretch in which the radio stayed on one frequency."""
    fields = metadata["global"]
    if (channels := sigmf_layout.count(fields, "core:num_channels", least=1)) != 1:
        raise ValueError(f"it has {channels} channels; it must have one")
    rate_hz = sigmf_layout.number(fields, "core:sample_rate")
    datatype = dtype_info(fields["core:datatype"])
    if stated_hash := fields.get("core:sha512"):
        with data.open() as file:
            if hashlib.file_digest(file, "sha512").hexdigest() != stated_hash.lower():
                raise ValueError("its data's hash does not match core:sha512")
    size = datatype["sample_size"]
    captures, cut_short = sigmf_layout.captures(metadata, data.size, size)

    def pieces(spans: list[Span], is_last: bool) -> Iterator[Samples]:
        with _explaining(path), data.open() as file:
            yield from (_samples(each, datatype) for each in read_spans(file, spans, size))
        if is_last and cut_short:
            raise TruncatedError(cut_short)

    first = 0
    for frequency_hz, group in groupby(captures, key=lambda capture: capture.frequency_hz):
        stretch = list(group)
        spans = [capture.span for capture in stretch]
        length, real = sum(span.size for span in spans) // size, not datatype["is_complex"]
        source = pieces(spans, is_last=stretch[-1] is captures[-1])
        yield Recording(source, length, rate_hz, real, frequency_hz, first)
        first += length


def _samples(data: bytes, datatype: Any) -> Samples:
    with np.errstate(invalid="ignore", over="ignore"):  # a file of floats may hold anything
        values = np.frombuffer(data, datatype["component_dtype"]).astype(np.float32)
    if datatype["is_fixedpoint"]:
        values *= 2.0 ** (1 - 8 * datatype["component_size"])
        values -= datatype["is_unsigned"]
    return values.view(np.complex64) if datatype["is_complex"] else values.astype(np.complex64)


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
