"""Picks the requirements out of tables, whichever kind of file these came from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from aerorig.core.errors import UsageError
from aerorig.evidence.catalogue.columns import Columns, as_heading
from aerorig.evidence.catalogue.entry import Entries, Entry, tidy
from aerorig.evidence.catalogue.markup import plain_text

HEADER_WITHIN_ROWS = 1000

_STRUCTURE = {"heading", "folder"}
"""Types of row that are no requirement, even with a text."""
_CONTAINERS = {"set", "component", "document", "section", "chapter"}
"""Types of row that are no requirement if they have no text."""


@dataclass(frozen=True)
class Row:
    place: str
    cells: Sequence[str]


@dataclass(frozen=True)
class Table:
    rows: Sequence[Row]
    sheet: str | None = None


def entries(path: Path, tables: Sequence[Table], columns: Columns) -> Entries:
    for table in _chosen(path, tables, columns):
        if (start := _header_number(table, columns)) is None:
            raise _no_header(path, [table], columns)
        yield from _entries(table.rows[start], table.rows[start + 1 :], columns)


def _chosen(path: Path, tables: Sequence[Table], columns: Columns) -> Sequence[Table]:
    """A second sheet may hold more requirements, or a list of tests. Only the user knows."""
    sheets = {as_heading(table.sheet): table for table in tables if table.sheet is not None}
    if unknown := [name for name in columns.sheets if name not in sheets]:
        raise UsageError(f"{path} has no sheet {unknown[0]!r}; it has: {_names(tables) or 'none'}")
    if columns.sheets:
        return [sheets[name] for name in dict.fromkeys(columns.sheets)]
    if not sheets:
        return tables
    usable = [table for table in tables if _header_number(table, columns) is not None]
    if not usable:
        raise _no_header(path, tables, columns)
    if len(usable) > 1:
        raise UsageError(
            f"{path} has ids and texts in the sheets {_names(usable)}; "
            "name each that holds requirements with --column sheet=NAME"
        )
    for row in (row for table in tables if table is not usable[0] for row in table.rows):
        if _demands(row):
            raise UsageError(
                f'{row.place} says "shall", but that sheet has no header with an id and a text; '
                "give it one, or name the sheets to read with --column sheet=NAME"
            )
    return usable


def _demands(row: Row) -> bool:
    """A requirement that is passed over in silence would flatter the share that is verified."""
    return any(re.search(r"\bshall\b", cell, re.IGNORECASE) for cell in row.cells)


def _names(tables: Sequence[Table]) -> str:
    return ", ".join(repr(table.sheet) for table in tables if table.sheet is not None)


def _header_number(table: Table, columns: Columns) -> int | None:
    """Pass over titles."""
    rows = enumerate(table.rows[:HEADER_WITHIN_ROWS])
    return next((number for number, row in rows if columns.is_header(row.cells)), None)


def _no_header(path: Path, tables: Sequence[Table], columns: Columns) -> UsageError:
    rows = [row for table in tables for row in table.rows[:HEADER_WITHIN_ROWS] if any(row.cells)]
    if not rows:
        return UsageError(f"{path} is empty")
    best = min(rows, key=lambda row: (len(columns.lacking(row.cells)), -len(_headings(row))))
    shown = ", ".join(repr(tidy(cell)[:40]) for cell in best.cells[:60] if tidy(cell))
    return UsageError(
        f"{best.place}: no header row has a column {' and one '.join(columns.lacking(best.cells))}"
        f". The nearest is this: {shown}. Name yours with --column id=HEADING --column text=HEADING"
    )


def _headings(row: Row) -> list[str]:
    return list(filter(None, map(as_heading, row.cells)))


def _entries(header: Row, rows: Sequence[Row], columns: Columns) -> Entries:
    found, body = columns.find(header.cells), []
    for row in filter(_headings, rows):
        cells = {field: _first_filled(row, numbers) for field, numbers in found.items()}
        if re.search(r"\d", cells["id"]) or not columns.is_header(row.cells):
            body.append((row, cells))
        elif columns.find(row.cells) != found:
            raise UsageError(f"{row.place} is a second header, with other columns than the first")
    # Where headings have a type of their own, a requirement's title does not make it a heading.
    typed = any(as_heading(cells["type"]) == "heading" for _, cells in body)
    for row, cells in body:
        kind = as_heading(cells["type"])
        is_group = kind in _CONTAINERS or (cells["heading"] and not typed)
        if kind in _STRUCTURE or (is_group and not cells["text"]):
            if _demands(Row(row.place, [cells["heading"], cells["text"]])):
                raise UsageError(
                    f'{row.place} is a heading, but says "shall"; make it a requirement with a '
                    "text, or reword it"
                )
            continue
        tests = re.split(r"[;\r\n]", cells["shipped_tests"])
        entry = Entry(
            id=cells["id"], text=cells["text"], source=cells["source"], shipped_tests=tests
        )
        yield partial(str, row.place), entry


def _first_filled(row: Row, numbers: Sequence[int]) -> str:
    texts = (plain_text(row.cells[number]) for number in numbers if number < len(row.cells))
    return next(filter(tidy, texts), "")
