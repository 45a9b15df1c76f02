"""Workbooks of Excel and LibreOffice."""

from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from aerorig.errors import UsageError
from aerorig.experiments.catalogue.table import Row, Table
from aerorig.user_files import read_bytes


def read(path: Path) -> list[Table]:
    read_bytes(path)  # Holds it to the limit.
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = (each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet)
            tables = [_table(path, book.get_sheet_by_name(each.name)) for each in sheets]
    except (CalamineError, OSError) as error:
        raise UsageError(
            f"{path} is not a readable workbook: {error}; if it opens, save it afresh as .xlsx"
        ) from None
    if not tables:
        raise UsageError(f"{path} is a workbook without a sheet")
    return tables


def _table(path: Path, sheet: CalamineSheet) -> Table:
    first, _ = sheet.start or (0, 0)
    rows = [
        Row(f"{path}, sheet {sheet.name!r}, row {number}", list(map(_text, cells)))
        for number, cells in enumerate(sheet.to_python(), first + 1)
        if any(cell != "" for cell in cells)
    ]
    return Table(rows, sheet.name)


def _text(value: object) -> str:
    """A workbook stores the id 101 as 101.0, and shows 15 digits of any number."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)
