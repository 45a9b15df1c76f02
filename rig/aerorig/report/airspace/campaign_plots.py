"""The plots of a campaign of airspaces."""

import math
import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from aerorig.report.airspace.plots import BAD, COLOURS
from aerorig.report.campaign_rows import Row
from aerorig.report.figures import MARKERS, Plot, as_plot, new_plot, plot_style

_MOST_BARS, _MOST_LINES = 40, 8
_NAME_LETTERS = 44


def bars(capacities: Sequence[Row], recoveries: Sequence[Row]) -> Plot | None:
    caption = "Each bound holds with 95 % confidence. An arrow marks a bound that the runs lack."
    if max(len(capacities), len(recoveries)) > _MOST_BARS:
        caption += f" Only the first {_MOST_BARS} are plotted; the tables have all."
    with plot_style():
        return _bars(capacities[:_MOST_BARS], recoveries[:_MOST_BARS], caption)


def curves(capacities: Sequence[Row], rows: Sequence[Row]) -> list[Plot]:
    with plot_style():
        return [
            _curves(capacities[first : first + _MOST_LINES], rows)
            for first in range(0, min(len(capacities), _MOST_BARS), _MOST_LINES)
        ]


def _bars(capacities: Sequence[Row], recoveries: Sequence[Row], caption: str) -> Plot | None:
    parts = [each for each in ((_capacities, capacities), (_recoveries, recoveries)) if each[1]]
    if not parts:
        return None
    lines = max(len(_name(row)) for _, rows in parts for row in rows)
    heights = [0.7 + max(0.38, 0.17 * lines) * len(rows) for _, rows in parts]
    figure = Figure(figsize=(8, sum(heights)), layout="constrained")
    plots = figure.subplots(len(parts), squeeze=False, height_ratios=heights)[:, 0]
    for plot, (draw, rows) in zip(plots, parts, strict=True):
        draw(plot, rows)
        plot.set_yticks(range(len(rows)), ["\n".join(_name(row)) for row in rows])
        plot.set_ylim(len(rows) - 0.4, -0.6)
        plot.margins(x=0.3)
        plot.set_xlim(left=0)
        plot.grid(alpha=0.3)
        plot.set_axisbelow(True)
        plot.spines[["top", "right"]].set_visible(False)
    plots[0].set_title("Simulated", loc="left", fontsize=8)
    return as_plot(plots[0], caption, is_wide=True)


def _name(row: Row) -> list[str]:
    return textwrap.wrap(row["name"], _NAME_LETTERS)


def _capacities(plot: Axes, rows: Sequence[Row]) -> None:
    for place, row in enumerate(rows):
        value, low, high = (row[f"capacity{end}"] for end in ("", "_low", "_high"))
        fewest, most = row["fewest_aircraft"] or 0, row["most_aircraft"] or 0
        words = _capacity_words(row) + (_bounds_words(low, high) if value else "")
        if row["limited_by"]:
            words += f"\nlimit: {row['budget']}"
        if value:
            _bar(plot, place, value, (low, fewest), (high, most), words)
        elif row["standing"] == "above the range" and low:
            _bar(plot, place, most, (low, fewest), (None, most), words)
        else:
            plot.annotate(words, (0, place), (6, 0), textcoords="offset points", va="center")
    unjudged = dict.fromkeys(name for row in rows for name in row["unjudged_budgets"])
    which = f"; too few runs to judge {', '.join(unjudged)}" if unjudged else ""
    plot.set_xlabel(f"aircraft at a time, by the strictest budget{which}")


def _capacity_words(row: Row) -> str:
    if row["standing"] == "below the range":
        return f"under {row['fewest_aircraft']}"
    if row["standing"] == "above the range":
        is_shown = row["capacity_low"]
        return f"over {row['most_aircraft']}" if is_shown else "too few transactions to tell"
    return str(row["capacity"] or row["standing"])


def _bounds_words(low: float | None, high: float | None) -> str:
    """The words stand at the upper bound, where a lone number would be read as that bound."""
    if low is None:
        return " (no bounds)" if high is None else f" (at most {high:,.0f})"
    return f" (at least {low:,.0f})" if high is None else f" ({low:,.0f} to {high:,.0f})"


def _recoveries(plot: Axes, rows: Sequence[Row]) -> None:
    for place, row in enumerate(rows):
        value, low, high = (row[f"recovery{end}_s"] for end in ("", "_low", "_high"))
        if value == math.inf:
            words = "not within the run"
            plot.annotate(words, (0, place), (6, 0), textcoords="offset points", va="center")
        else:
            bounded = None if high == math.inf else high
            words = f"{value:,.0f} s{_bounds_words(low, bounded)}"
            _bar(plot, place, value, (low, value), (bounded, value), words)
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
    for group, colour, marker in zip(groups, COLOURS, MARKERS, strict=False):
        own = [row for row in rows if row["configuration"] in group["configurations"]]
        own.sort(key=lambda row: row["aircraft"])
        shares = [math.nan if row["missed_share"] is None else row["missed_share"] for row in own]
        sizes, name = [row["aircraft"] for row in own], group["name"]
        plot.plot(sizes, shares, label=name, color=colour, marker=marker, lw=1, clip_on=False)
    for limit in {row["missed_share_limit"] for row in rows} - {None}:
        plot.axhline(limit, color=BAD, linestyle="--", linewidth=1)
    plot.set_yscale("symlog", linthresh=0.001)
    plot.set(xlabel="aircraft at a time", ylabel="transactions that expired", ylim=(0, 1))
    plot.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
    titles = " or ".join(dict.fromkeys(row["budget"] for row in rows if row["budget"]))
    return as_plot(plot, f"The runs, by the first budget ({titles}). The dashed line is its limit.")
