"""Chooses a file's format from its name, and reads or writes it."""

import os
import sys
import tempfile
from collections.abc import Iterable
from io import BufferedIOBase
from pathlib import Path
from typing import cast

from aeromodem.errors import InputError
from aeromodem.files import raw, sigmf_files, wav
from aeromodem.files.raw import SAMPLE_FORMATS, SampleFormat
from aeromodem.files.recording import Recording
from aeromodem.waveforms import Samples

STANDARD_INPUT = Path("-")

_SIGMF_SUFFIXES = (sigmf_files.META, sigmf_files.DATA, sigmf_files.ARCHIVE)
_CHOICES = ", ".join(SAMPLE_FORMATS)


def read(path: Path, format_name: str | None = None) -> list[Recording]:
    """Opens a file or a pipe. `format_name` is for raw samples, which don't state their format."""
    asked = _named_format(format_name)
    if path == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("nothing is piped to standard input")
        if asked is None:
            raise InputError(f"standard input needs --format ({_CHOICES}); rtl_sdr writes cu8")
        return [raw.read_stream(cast(BufferedIOBase, sys.stdin.buffer), name_of(path), asked)]
    if path.is_fifo():
        return [raw.read(path, asked or _format_from_suffix(path))]
    _check_is_file_or_absent(path)
    with path.open("rb") as file:
        head = file.read(12)
    if not head:
        raise InputError(f"{path} is empty")
    if path.suffix.lower() == ".wav" or head[8:] == b"WAVE":
        recordings = [wav.read(path)]
    elif path.name.lower().endswith(_SIGMF_SUFFIXES + sigmf_files.ARCHIVES):
        recordings = sigmf_files.read(path)
    else:
        recordings = [raw.read(path, asked or _format_from_suffix(path))]
    if not any(each.length for each in recordings):
        raise InputError(f"{path} holds no samples")
    return recordings


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def write(
    path: Path, pieces: Iterable[Samples], sample_rate_hz: float, format_name: str | None = None
) -> SampleFormat:
    """Writes the whole file, or leaves what was there untouched. Gives the format it used."""
    asked = _named_format(format_name)
    try:
        _check_is_file_or_absent(path)
        with tempfile.TemporaryDirectory(prefix=".aeromodem-", dir=path.parent) as folder:
            used = _write_new(Path(folder, path.name), pieces, sample_rate_hz, asked)
            moves = {draft: path.with_name(draft.name) for draft in Path(folder).iterdir()}
            for target in moves.values():
                _check_is_file_or_absent(target)
                if target.exists() and not os.access(target, os.W_OK):
                    raise InputError(f"cannot write {target}: it is read-only")
            for draft, target in moves.items():
                draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return used


def _write_new(
    path: Path, pieces: Iterable[Samples], sample_rate_hz: float, asked: SampleFormat | None
) -> SampleFormat:
    if path.suffix.lower() == ".wav":
        sample_format = asked or SAMPLE_FORMATS["cs16"]
        wav.write(path, pieces, sample_format, sample_rate_hz)
    elif path.suffix in _SIGMF_SUFFIXES:
        sample_format = asked or SAMPLE_FORMATS["cf32"]
        sigmf_files.write(path, pieces, sample_format, sample_rate_hz)
    else:
        sample_format = asked or _format_from_suffix(path)
        raw.write(path, pieces, sample_format)
    return sample_format


def _named_format(name: str | None) -> SampleFormat | None:
    if name is not None and name.lower() not in SAMPLE_FORMATS:
        raise InputError(f"unknown format {name!r}; choose from {_CHOICES}")
    return SAMPLE_FORMATS[name.lower()] if name else None


def _format_from_suffix(path: Path) -> SampleFormat:
    try:
        return SAMPLE_FORMATS[path.suffix.lower().removeprefix(".")]
    except KeyError:
        raise InputError(
            f"the name {path.name} does not tell its format. Give --format ({_CHOICES}), "
            "or use a name that ends in one of those, .wav or .sigmf-meta"
        ) from None


def _check_is_file_or_absent(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is {'a folder' if path.is_dir() else 'not an ordinary file'}")
