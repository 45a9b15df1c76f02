"""A campaign's report: one HTML file, made from its summary."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aerorig.analysis.labels import CLOCKS, MODES, PLACES, least
from aerorig.analysis.statistics import runs_needed
from aerorig.evidence.target_words import hash_words, machine_words
from aerorig.report.campaign_answer import answers, is_emulated, most_secure_that_meet
from aerorig.report.campaign_rows import (
    FINDINGS,
    Row,
    finding,
    name_configurations,
    ranked,
    seconds,
    span_of_waits,
    typical_s,
)
from aerorig.report.pages import render

if TYPE_CHECKING:
    from aerorig.report.figures import Plot

_PARTS = {
    "setup": "Set-up or logon",
    "sending": "Air time",
    "waiting": "Waiting",
    "resending": "Resends",
    "cpu": "CPU",
}
_LABELS = {"mode": MODES, "client_runs_on": PLACES, "server_runs_on": PLACES, "clock": CLOCKS}


def write_campaign_report(
    path: Path, manifest: Mapping[str, Any], summary: Sequence[Row], signer: str | None
) -> None:
    named = name_configurations(summary)
    rows = [row for row in named if not row["skipped"]]
    for row in rows:
        row |= {"parts": _parts(row), "finding": finding(row)}
    links = {
        link: ranked([row for row in rows if row["link"] == link])
        for link in dict.fromkeys(row["link"] for row in rows)
    }
    page = render(
        "campaign.html",
        manifest=manifest,
        signer=signer,
        rows=rows,
        skipped=[row for row in named if row["skipped"]],
        machine_words=machine_words,
        hash_words=hash_words,
        label={name: least((row[name] for row in rows), order) for name, order in _LABELS.items()},
        links=links,
        answers=answers(named),
        judged=not is_emulated(rows),
        findings=FINDINGS,
        most_secure_that_meet=most_secure_that_meet,
        plots=_plots([row for row in rows if not row["refused"]]),
        runs_needed=runs_needed,
        part_names=_PARTS,
        seconds=seconds,
        span_of_waits=span_of_waits,
        typical_s=typical_s,
        infinity=math.inf,
        values=lambda column: sorted({str(row[column]) for row in rows if row[column]}),
    )
    path.write_text(page, encoding="utf-8")


def summary_as_json(row: Row) -> Row:
    """JSON has no infinity, so a percentile that falls among the failed runs is the word."""
    return {name: "inf" if value == math.inf else value for name, value in row.items()}


def _plots(rows: Sequence[Row]) -> list["Plot"]:
    """Matplotlib is slow to load, and neither a worker nor a lone configuration needs it."""
    if len(rows) < 2:
        return []
    from aerorig.report.campaign_plots import plots

    return plots(rows)


def _parts(row: Row) -> dict[str, float]:
    """Split the mean time of the completed runs. On the wall clock, waiting holds the CPU time."""
    if row["mean_sending_s"] is None:
        return {}
    parts = {name: row[f"mean_{name}_s"] or 0.0 for name in ("sending", "waiting", "resending")}
    cpu_s = (row["mean_client_cpu_s"] or 0.0) + (row["mean_server_cpu_s"] or 0.0)
    if row["clock"] != "simulated":
        parts["waiting"] = max(0.0, parts["waiting"] - cpu_s)
    return {"setup": row["mean_setup_s"], **parts, "cpu": cpu_s}
