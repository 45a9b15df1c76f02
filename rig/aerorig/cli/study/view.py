"""What the studies' tables share."""

import math
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.table import Table

from aerorig.cli import common

_TEXT_COLUMNS = ("Algorithm", "Suite", "Operation", "Notes")
_WIDEST = 400


def this_pc() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else platform.machine()


def figure(value: float | None) -> str:
    """Give three digits, or all before the point."""
    if value is None:
        return "–"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value))) if value else 0}f}"


def spread(mean: float | None, stdev: float | None, scale: float = 1) -> str:
    shown = figure(mean and mean * scale)
    if stdev is None:
        return shown
    return f"{shown} ± {stdev * scale:,.{len(shown.partition('.')[2])}f}"


def show(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A narrow terminal wraps whole lines, so that no figure is cut or broken."""
    table = Table(box=None, pad_edge=False)
    for title in titles:
        table.add_column(title, justify="left" if title in _TEXT_COLUMNS else "right")
    for row in rows:
        table.add_row(*row)
    console = common.console()
    console.width = _WIDEST
    console.print(table)
