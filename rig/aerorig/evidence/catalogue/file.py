"""Reads a catalogue of requirements, in the format that its name tells."""

import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from aerorig.core import shipped
from aerorig.core.errors import UsageError
from aerorig.core.redaction import without_keys
from aerorig.core.settings import Settings
from aerorig.core.user_files import TomlFile, read_bytes
from aerorig.events.plan import Requirement
from aerorig.evidence.catalogue.columns import Columns
from aerorig.evidence.catalogue.entry import Entries, Entry, tidy

DEFAULT_CATALOGUE = "aerorig"

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_REQIF = (".reqif", ".reqifz")


class _File(Settings):
    version: Literal[1] = 1
    """The version of this file format."""
    title: str = ""
    """A note on what the catalogue is."""
    requirement: list[dict[str, Any]] = []  # noqa: RUF012 - Pydantic copies defaults
    """A `[[requirement]]` for each requirement."""


def find_catalogue(name_or_path: str | None) -> Path:
    given = DEFAULT_CATALOGUE if name_or_path is None else name_or_path
    return shipped.find("catalogue", given, shipped.FIXTURES / "requirements", ".toml")


def read_catalogue(path: Path, columns: Sequence[str] = ()) -> list[Requirement]:
    """Spacing and line breaks in a text don't count, so they can't make a result stale."""
    is_toml = path.suffix.lower() == ".toml"
    if is_toml and columns:
        raise UsageError(f"--column is for a catalogue in CSV, xlsx or ReqIF, not for {path}")
    found: dict[str, Requirement] = {}
    for place, entry in _toml_entries(path) if is_toml else _table_entries(path, Columns(columns)):
        name = tidy(entry.id)
        text, source = (tidy(without_keys(each)) for each in (entry.text, entry.source))
        if not (name and text):
            subject = repr((name or text)[:80]) if name or text else "this row has no text, and"
            raise UsageError(f"{place()}: {subject} has no {'text' if name else 'id'}")
        if name.casefold() in found:
            raise UsageError(f"{place()}: {name} is there twice")
        tests = list(filter(None, map(tidy, entry.shipped_tests)))
        found[name.casefold()] = Requirement(
            id=name, text=text, source=source or None, shipped_tests=tests
        )
    if not found:
        raise UsageError(f"{path} holds no requirement")
    return list(found.values())


def copy_for_bundle(path: Path) -> bytes:
    """Give the file without keys and passwords. A workbook or ReqIF file with one is not read."""
    if path.suffix.lower() in (*_WORKBOOKS, *_REQIF):
        return read_bytes(path)
    if path.suffix.lower() == ".toml":
        return without_keys(read_bytes(path).decode()).encode()
    from aerorig.evidence.catalogue.csv_files import read_text

    clean = without_keys(text := read_text(path))
    return read_bytes(path) if clean == text else clean.encode()


def _toml_entries(path: Path) -> Entries:
    source = TomlFile(path)
    for index, fields in enumerate(source.validate(_File, source.values).requirement):
        keys = ("requirement", index)
        yield partial(source.place, keys), source.validate(Entry, fields, keys)


def _table_entries(path: Path, columns: Columns) -> Entries:
    # The libraries are slow to import, and the shipped catalogue needs none of them.
    from aerorig.evidence.catalogue import csv_files, reqif_files, table, workbooks

    suffix = path.suffix.lower()
    if suffix not in (*_WORKBOOKS, *_REQIF):
        return table.entries(path, csv_files.read(path, columns), columns)
    tables = reqif_files.read(path) if suffix in _REQIF else workbooks.read(path)
    texts = [(row.place, cell) for each in tables for row in each.rows for cell in row.cells]
    if zipfile.is_zipfile(path):  # A hyperlink's target is in no cell.
        with zipfile.ZipFile(path) as parts:
            links = (name for name in parts.namelist() if name.endswith((".rels", "content.xml")))
            texts += ((f"A link in {path}", parts.read(name).decode("latin-1")) for name in links)
    for place, text in texts:
        if without_keys(text) != text:
            raise UsageError(
                f"{place} holds a password or a private key; take it out, "
                "since the whole file is copied into the bundle"
            )
    return table.entries(path, tables, columns)
