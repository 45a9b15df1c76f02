"""Workbooks of Excel and LibreOffice."""

import zipfile
from pathlib import Path

from lxml import etree
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from aerorig.core.errors import UsageError
from aerorig.core.user_files import read_bytes
from aerorig.evidence.catalogue.table import Row, Table

_NO_VALUE = "@t='e' or (*[local-name()='f'] and not(@t='str' or *[local-name()='v']/text()))"
_ROWS_WITHOUT_VALUES = f"//*[local-name()='row'][*[{_NO_VALUE}]][not(*[not({_NO_VALUE})][*])]/@r"
"""Those of a sheet's XML that hold only errors, and formulas that were never worked out."""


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
    if path.suffix.lower() in (".xlsx", ".xlsm") and zipfile.is_zipfile(path):
        _refuse_rows_without_values(path)
    return tables


def _refuse_rows_without_values(path: Path) -> None:
    """The library reads such cells as empty, so their row would vanish."""
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, recover=True)
    with zipfile.ZipFile(path) as book:
        for name in (each for each in book.namelist() if Path(each).match("xl/worksheets/*.xml")):
            sheet = etree.fromstring(book.read(name) or b"<empty/>", parser)
            for row in sheet.xpath(_ROWS_WITHOUT_VALUES) if sheet is not None else ():
                raise UsageError(
                    f"{path}, {Path(name).stem}, row {row} holds only errors such as #REF!, or "
                    "formulas with no stored result; mend it in a spreadsheet, and save it again"
                )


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
