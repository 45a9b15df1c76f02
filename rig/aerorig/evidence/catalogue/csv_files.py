"""CSV, as spreadsheets and requirement tools save it."""

import csv
import io
import logging
import re
from itertools import islice, product
from pathlib import Path

from bs4 import UnicodeDammit

from aerorig.core.errors import UsageError
from aerorig.core.user_files import LARGEST_FILE_BYTES, read_bytes
from aerorig.evidence.catalogue.columns import Columns
from aerorig.evidence.catalogue.entry import tidy
from aerorig.evidence.catalogue.table import HEADER_WITHIN_ROWS, Row, Table

_DELIMITERS = ",;\t|"
_ENCODINGS = ["utf-8", "windows-1252"]
_LINES_OF_A_HEADER = 100

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # What it warns of is refused below.


def read_text(path: Path) -> str:
    """A byte-order mark decides, if there is one."""
    decoded = UnicodeDammit(read_bytes(path), user_encodings=_ENCODINGS)
    if not decoded.unicode_markup:
        raise UsageError(f"{path} is empty")
    marked = decoded.detector.sniffed_encoding
    allowed = [marked] if marked else _ENCODINGS
    if decoded.contains_replacement_characters or decoded.original_encoding not in allowed:
        raise UsageError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV UTF-8 or .xlsx"
        )
    return decoded.unicode_markup


def read(path: Path, columns: Columns) -> list[Table]:
    csv.field_size_limit(LARGEST_FILE_BYTES)  # HTML may hold a whole picture.
    lines = io.StringIO(read_text(path), newline=None).readlines()
    above, delimiter, header = _likeliest_header(lines, columns)
    if not columns.is_header(header):
        if path.suffix.lower() not in (".csv", ".tsv", ".txt"):
            raise UsageError(
                f"{path} is not CSV with an id and a text column, "
                "and its name doesn't end in .toml, .xlsx, .reqif or .reqifz"
            )
        return [Table([Row(f"{path}, line {above + 1}", header)])]
    width = max(number for number, cell in enumerate(header, 1) if tidy(cell))
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True)
    rows = [Row(f"{path}, line {above + 1}", next(reader))]
    above += reader.line_num
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        while True:
            place = f"{path}, line {above + reader.line_num + 1}"
            if (cells := next(reader, None)) is None:
                return [Table(rows)]
            if any(map(tidy, cells[width:])):
                raise UsageError(
                    f"{place} has more cells than the header; "
                    f"put a text that holds {delimiter!r} in quotes"
                )
            if swallowed := _swallowed_row(cells, delimiter):
                raise UsageError(
                    f"{place} has a quote that is closed only after the row {swallowed!r}; "
                    "check the quotes from there on"
                )
            rows.append(Row(place, cells))
    except csv.Error as error:
        raise UsageError(f"{place}: {error}; check the quotes from there on") from None


def _swallowed_row(cells: list[str], delimiter: str) -> str | None:
    """Find a line inside a cell that starts as the row does, with an id of the same form."""
    if not re.fullmatch(r"[A-Za-z][\w.-]*\d", cells[0] if cells else ""):
        return None
    form = re.sub(r"\d+", r"\\d+", re.escape(cells[0]))
    found = re.search(rf"\n({form}){re.escape(delimiter)}\S", "".join(cells))
    return found[1] if found else None


def _likeliest_header(lines: list[str], columns: Columns) -> tuple[int, str, list[str]]:
    """Give the number of lines above it, the delimiter that it shows, and its cells."""
    candidates = []
    for above, delimiter in product(islice(range(len(lines)), HEADER_WITHIN_ROWS), _DELIMITERS):
        part = lines[above : above + _LINES_OF_A_HEADER]
        cells = next(csv.reader(part, delimiter=delimiter, skipinitialspace=True))
        if columns.is_header(cells):
            return above, delimiter, cells
        candidates.append(((len(columns.lacking(cells)), -len(cells)), (above, delimiter, cells)))
    return min(candidates)[1] if candidates else (0, ",", [])
