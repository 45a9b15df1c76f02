"""Reads a catalogue of requirements, in TOML or as a spreadsheet saves it."""

import csv
import io
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from aerorig import shipped
from aerorig.errors import UsageError
from aerorig.evidence.plan import Requirement
from aerorig.settings import Settings
from aerorig.user_files import TomlFile, read_text

DEFAULT_CATALOGUE = "aerorig"

_DELIMITERS = ",;\t"
_HEADINGS = {
    "id": ("id", "requirement id", "req id", "identifier", "key"),
    "text": ("text", "requirement text", "requirement", "object text", "statement", "description"),
    "source": ("source",),
}
"""For each field, the headings that can name its column, best first."""


class _Entry(Settings):
    id: str
    text: str
    source: str = ""


class _File(Settings):
    version: Literal[1] = 1
    title: str = ""
    requirement: list[dict[str, Any]] = []  # noqa: RUF012 - Pydantic copies defaults


_Entries = Iterator[tuple[Callable[[], str], _Entry]]
"""Each with what names its place, which is slow to find."""


def find_catalogue(name_or_path: str | None) -> Path:
    given = DEFAULT_CATALOGUE if name_or_path is None else name_or_path
    return shipped.find("catalogue", given, shipped.FIXTURES / "requirements", ".toml")


def read_catalogue(path: Path, columns: Sequence[str] = ()) -> list[Requirement]:
    """Spacing and line breaks in a text don't count, so they can't make a result stale."""
    is_toml = path.suffix.lower() == ".toml"
    entries = _toml_entries(path) if is_toml else _csv_entries(path, columns)
    found: dict[str, Requirement] = {}
    for place, entry in entries:
        name, text, source = map(_tidy, (entry.id, entry.text, entry.source))
        if not (name and text):
            raise UsageError(f"{place()}: {name or text!r} has no {'text' if name else 'id'}")
        if name.casefold() in found:
            raise UsageError(f"{place()}: {name} is there twice")
        found[name.casefold()] = Requirement(id=name, text=text, source=source or None)
    if not found:
        raise UsageError(f"{path} holds no requirement")
    return list(found.values())


def _tidy(text: str) -> str:
    """Fixed-width exports pad with NUL."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", " ").split())


def _toml_entries(path: Path) -> _Entries:
    source = TomlFile(path)
    for index, fields in enumerate(source.validate(_File, source.values).requirement):
        keys = ("requirement", index)
        yield partial(source.place, keys), source.validate(_Entry, fields, keys)


def _csv_entries(path: Path, named: Sequence[str]) -> _Entries:
    pairs = (each.partition("=") for each in named)
    known = _HEADINGS | {field: tuple(_headings([name])) for field, _, name in pairs}
    lines = io.StringIO(read_text(path, save_as="CSV UTF-8")).readlines()
    above, delimiter, headings = _find_header(path, lines, known)
    columns = _columns(headings, known)
    rows = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            place = f"{path}, line {above + rows.line_num}"
            if any(cell.strip() for cell in row[len(headings) :]):
                raise UsageError(
                    f"{place} has more cells than the header; "
                    f"put a text that holds {delimiter!r} in quotes"
                )
            if any(cell.strip() for cell in row) and _headings(row) != headings:
                cells = {name: row[n] if n < len(row) else "" for name, n in columns.items()}
                yield partial(str, place), _Entry(**cells)
    except csv.Error as error:
        raise UsageError(
            f"{path}, line {above + rows.line_num}: {error}; check the quotes up to there"
        ) from None


def _find_header(path: Path, lines: list[str], known: dict[str, Any]) -> tuple[int, str, list[str]]:
    """Pass over titles. The header also shows which delimiter the file has."""
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS:
            headings = _headings(line.split(delimiter))
            if {"id", "text"} <= _columns(headings, known).keys():
                return number, delimiter, headings
    raise UsageError(
        f"{path} has no header row with the columns id and text; a catalogue is CSV or .toml"
    )


def _headings(row: list[str]) -> list[str]:
    headings = [_tidy(cell.replace("_", " ").replace('"', "")).lower() for cell in row]
    while headings and not headings[-1]:
        headings.pop()
    return headings


def _columns(headings: list[str], known: dict[str, Any]) -> dict[str, int]:
    return {
        field: headings.index(present[0])
        for field, names in known.items()
        if (present := [name for name in names if name in headings])
    }
