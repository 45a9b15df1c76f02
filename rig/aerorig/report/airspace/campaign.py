"""The report of a campaign of airspaces: capacities, recoveries, and every configuration."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from aerorig.analysis.labels import CLOCKS, MODES, PLACES, least
from aerorig.report.airspace.plots import BAD, COLOURS
from aerorig.report.airspace.run import REPORT_NAME
from aerorig.report.airspace.words import seconds
from aerorig.report.campaign_rows import AXIS_PREFIX, Row
from aerorig.report.figures import Plot, as_plot, new_plot, plot_style
from aerorig.report.pages import render

PLOT_NAME = "answer.svg"
_LABELS = {"mode": MODES, "client_runs_on": PLACES, "server_runs_on": PLACES, "clock": CLOCKS}
_MOST_BARS, _MOST_LINES = 40, 8


def write_airspace_campaign_report(
    folder: Path,
    manifest: Mapping[str, Any],
    summary: Sequence[Row],
    capacities: Sequence[Row],
    signer: str | None,
) -> None:
    rows, groups = _named(summary), _named(capacities)
    recoveries = _named([row for row in summary if row["recovery_s"] is not None])
    with plot_style():
        answer = _answer(groups[:_MOST_BARS], recoveries[:_MOST_BARS])
        curves = [
            _curves(groups[first : first + _MOST_LINES], rows)
            for first in range(0, min(len(groups), _MOST_BARS), _MOST_LINES)
        ]
    if answer:
        (folder / PLOT_NAME).write_bytes(answer.svg)
    page = render(
        "airspaces.html",
        manifest=manifest,
        signer=signer,
        label={name: least((row[name] for row in rows), order) for name, order in _LABELS.items()},
        rows=rows,
        capacities=groups,
        answer=answer,
        curves=curves,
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


def _answer(capacities: Sequence[Row], recoveries: Sequence[Row]) -> Plot | None:
    parts = [each for each in ((_capacities, capacities), (_recoveries, recoveries)) if each[1]]
    if not parts:
        return None
    heights = [0.7 + 0.3 * len(rows) for _, rows in parts]
    figure = Figure(figsize=(8, sum(heights)), layout="constrained")
    plots = figure.subplots(len(parts), squeeze=False, height_ratios=heights)[:, 0]
    for plot, (draw, rows) in zip(plots, parts, strict=True):
        draw(plot, rows)
        plot.set_yticks(range(len(rows)), [row["name"] for row in rows])
        plot.set_ylim(len(rows) - 0.4, -0.6)
        plot.margins(x=0.3)
        plot.set_xlim(left=0)
        plot.grid(alpha=0.3)
        plot.set_axisbelow(True)
    return as_plot(plots[0], "Each bound holds with 95 % confidence. An arrow is an open bound.")


def _capacities(plot: Axes, rows: Sequence[Row]) -> None:
    """The bars are all of one budget. Another that is shown to carry fewer is named beside them."""
    titles: dict[str, None] = {}
    for place, overall in enumerate(rows):
        row = _of_first_budget(overall)
        value, low, high = (row.get(f"capacity{end}") for end in ("", "_low", "_high"))
        fewest, most = row.get("fewest_aircraft") or 0, row.get("most_aircraft") or 0
        words = _capacity_words(row)
        if overall["budget"] != row["budget"]:
            words += f" ({overall['budget']}: {_capacity_words(overall)})"
        if value:
            _bar(plot, place, value, (low, fewest), (high, most), words)
        elif row["standing"] == "above the range":
            _bar(plot, place, most, (low, fewest), (None, most), words)
        else:
            plot.annotate(words, (0, place), (6, 0), textcoords="offset points", va="center")
        titles[row["budget"] or "none"] = None
    plot.set_xlabel(f"aircraft at a time, within the budget: {' or '.join(titles)}")


def _of_first_budget(row: Row) -> Row:
    titled = (key for key in row if key.startswith("budgets.") and key.endswith(".budget"))
    prefix = next(titled, "budget").removesuffix("budget")
    return {key.removeprefix(prefix): value for key, value in row.items() if key.startswith(prefix)}


def _capacity_words(row: Row) -> str:
    outside = {
        "above the range": f"over {row.get('most_aircraft')}",
        "below the range": f"under {row.get('fewest_aircraft')}",
    }
    return str(row.get("capacity") or outside.get(row["standing"], row["standing"]))


def _recoveries(plot: Axes, rows: Sequence[Row]) -> None:
    for place, row in enumerate(rows):
        value, low, high = (row[f"recovery{end}_s"] for end in ("", "_low", "_high"))
        if value == math.inf:
            words = "not within the run"
            plot.annotate(words, (0, place), (6, 0), textcoords="offset points", va="center")
        else:
            bounded = None if high == math.inf else high
            _bar(plot, place, value, (low, value), (bounded, value), f"{value:,.0f} s")
    plot.set_xlabel("seconds from the restart until 95 % of aircraft have a session, median")


def _bar(
    plot: Axes,
    place: int,
    value: float,
    low: tuple[float | None, float],
    high: tuple[float | None, float],
    words: str,
) -> None:
    """Each bound comes with the value at which an arrow stands in for it."""
    plot.barh(place, value, height=0.6, color=COLOURS[4])
    ends = [stand_in if bound is None else bound for bound, stand_in in (low, high)]
    plot.plot(ends, [place] * 2, color="black", linewidth=1)
    for end, (bound, _), arrow in zip(ends, (low, high), "<>", strict=True):
        plot.plot(end, place, arrow if bound is None else "|", color="black", markersize=6)
    plot.annotate(words, (ends[1], place), (8, 0), textcoords="offset points", va="center")


def _curves(groups: Sequence[Row], rows: Sequence[Row]) -> Plot:
    plot = new_plot()
    for group, colour in zip(groups, COLOURS, strict=False):
        own = [row for row in rows if row["configuration"] in group["configurations"]]
        points = sorted((row["aircraft"], row["missed_share"] or 0) for row in own)
        plot.plot(*zip(*points, strict=True), "o-", color=colour, label=group["name"], linewidth=1)
    for limit in {row["missed_share_limit"] for row in rows} - {None}:
        plot.axhline(limit, color=BAD, linestyle="--", linewidth=1)
    plot.set_yscale("symlog", linthresh=0.001)
    plot.set(xlabel="aircraft at a time", ylabel="transactions that expired", ylim=(0, 1))
    plot.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
    return as_plot(plot, "The runs behind the capacities. The dashed line is the budget's limit.")
