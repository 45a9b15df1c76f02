"""The report of a campaign of airspaces: capacities, recoveries, and every configuration."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from aerorig.analysis.labels import CLOCKS, MODES, PLACES, least
from aerorig.report.airspace.answer import answer
from aerorig.report.airspace.words import seconds
from aerorig.report.campaign_rows import AXIS_PREFIX, Row
from aerorig.report.pages import REPORT_NAME, render

PLOT_NAME = "answer.svg"
_LABELS = {"mode": MODES, "client_runs_on": PLACES, "server_runs_on": PLACES, "clock": CLOCKS}


def write_airspace_campaign_report(
    folder: Path,
    manifest: Mapping[str, Any],
    summary: Sequence[Row],
    capacities: Sequence[Row],
    signer: str | None,
) -> None:
    from aerorig.report.airspace import campaign_plots  # Slow to load, and no worker needs it.

    rows, groups = _named(summary), _named(capacities)
    recoveries = _named([row for row in summary if row["recovery_s"] is not None])
    bars = campaign_plots.bars(groups, recoveries)
    if bars:
        (folder / PLOT_NAME).write_bytes(bars.svg)
    page = render(
        "airspaces.html",
        manifest=manifest,
        signer=signer,
        label={name: least((row[name] for row in rows), order) for name, order in _LABELS.items()},
        rows=rows,
        capacities=groups,
        answer=answer(rows, groups, recoveries),
        bars=bars,
        curves=campaign_plots.curves(groups, rows),
        seconds=seconds,
    )
    (folder / REPORT_NAME).write_text(page, encoding="utf-8")


def _named(rows: Sequence[Row]) -> list[Row]:
    """Name each by its label, and by the axes that tell it from the others with that label."""
    named = []
    for row in rows:
        alike = [each for each in rows if each["label"] == row["label"]]
        axes = [
            f"{key.removeprefix(AXIS_PREFIX)} {value}"
            for key, value in row.items()
            if key.startswith(AXIS_PREFIX) and value is not None
            if any(each[key] != value for each in alike)
        ]
        name = ", ".join(filter(None, [row["label"], *axes])) or row[f"{AXIS_PREFIX}scenario"]
        named.append(row | {"name": name + (" (a best case)" if row["best_case"] else "")})
    return named
