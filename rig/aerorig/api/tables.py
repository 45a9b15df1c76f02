"""Loads a campaign's tables into pandas."""

import csv
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from aerorig.analysis.result import VOID_AFTER_A_FAILURE
from aerorig.core.errors import UsageError
from aerorig.evidence.seal import SEAL_NAME
from aerorig.evidence.verify import verify
from aerorig.report.tables import ESCAPE

if TYPE_CHECKING:
    from pandas import DataFrame

_TEXT_LIKE_NUMBERS = ("tls", "sha256", "label", "dropped", "drops_not_reached")


def load_runs(folder: str | PathLike[str]) -> "DataFrame":
    """Load a finished campaign's runs into pandas, a row for each.

    A run that failed has no sizes or times, so none enters a mean. A table that has changed since
    it was sealed is refused.
    """
    runs = _load(Path(folder, "runs.csv"))
    if "ok" in runs:  # Airspaces have no such column.
        void = [name for name in VOID_AFTER_A_FAILURE if name in runs]
        runs[void] = runs[void].where(runs["ok"], axis=0)
    return runs


def load_summary(folder: str | PathLike[str]) -> "DataFrame":
    """Load a finished campaign's summary into pandas, a row for each configuration."""
    return _load(Path(folder, "summary.csv"))


def _load(path: Path) -> "DataFrame":
    try:
        import pandas
    except ImportError:
        raise UsageError("this needs pandas: pip install 'aerorig[pandas]'") from None
    if not path.is_file():
        raise UsageError(f"{path.parent} is no finished campaign: it has no {path.name}")
    for problem in verify(path.parent).problems:
        if path.name in problem or SEAL_NAME in problem:
            raise UsageError(f"{path.parent} is not as it was sealed ({problem})")
    with path.open(encoding="utf-8-sig", newline="") as file:
        columns = next(csv.reader(file))
    text = {name: "string" for name in columns if name.endswith(_TEXT_LIKE_NUMBERS)}
    table = pandas.read_csv(
        path, dtype=text, keep_default_na=False, na_values=[""], float_precision="round_trip"
    )
    return table.replace(ESCAPE, "", regex=True)
