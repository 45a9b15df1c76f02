"""Plots handshake time against size, and against each number that a campaign varies."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from matplotlib.transforms import ScaledTranslation

from aerorig.analysis.labels import TIERS
from aerorig.report.campaign_rows import (
    AXIS_PREFIX,
    Row,
    axes_of,
    describe,
    name_configurations,
    seconds,
    tier,
    typical_s,
    varying,
)
from aerorig.report.figures import MARKERS, Plot, as_plot, new_plot, plot_style
from aerorig.report.named_points import Point, name_points, plot_for
from aerorig.report.pages import listed

_AXIS_TITLES = {
    "snr_db": "SNR, dB",
    "implementation_loss_db": "implementation loss, dB",
    "loss": "share of datagrams lost",
    "load": "share taken by other traffic",
    "rate": "rate, bit/s",
    "delay_s": "one-way delay, s",
    "mtu": "MTU, bytes",
    "frame_octets": "largest frame, octets",
}
_LINES_A_PLOT = 8
_PLOTS_AN_AXIS = 6
_POINTS_A_PLOT = 48
_PLOTS_A_LINK = 6
_WIDE_RANGE, _WIDE_RANGE_OF_POINTS = 20, 6
"""Values that span more than this factor get a logarithmic scale."""
_ALGORITHMS = ("kex", "cert")
_TIER_MARKS = (
    ("x", "#566170"),
    ("o", "#0072b2"),
    ("s", "#cc79a7"),
    ("D", "#009e73"),
    ("^", "#d55e00"),
)
"""For a configuration with no known tier of security, and then for each tier."""


def plots(rows: Sequence[Row]) -> list[Plot]:
    with plot_style():
        swept = [plot for axis in varying(rows) for plot in _against_axis(rows, axis)]
        return [*swept, *_against_size(rows)]


def _against_axis(rows: Sequence[Row], axis: str) -> Iterator[Plot]:
    column = AXIS_PREFIX + axis
    groups: dict[str, list[Row]] = {}
    for row in rows:
        if type(row[column]) in (int, float):
            others = {name: value for name, value in axes_of(row).items() if name != axis}
            groups.setdefault(repr((row["label"], others)), []).append(row)
    lines = [sorted(g, key=lambda row: row[column]) for g in groups.values() if len(g) > 1]
    title = _AXIS_TITLES.get(axis, axis)
    shown = _LINES_A_PLOT * _PLOTS_AN_AXIS
    for first in range(0, min(len(lines), shown), _LINES_A_PLOT):
        batch = lines[first : first + _LINES_A_PLOT]
        heads = [line[0] for line in batch]
        differing = [name for name in varying(heads) if name != axis]
        plot = new_plot()
        colours = []
        for line, marker in zip(batch, MARKERS, strict=False):
            name = ": ".join(filter(None, (line[0]["label"], describe(line[0], differing))))
            colours.append(_draw_line(plot, column, line, name + _failures_words(line), marker))
        points = [row for line in batch for row in line]
        caption = f"Time against {title}."
        if shared := describe(
            heads[0], (n for n in axes_of(heads[0]) if n not in (*differing, axis))
        ):
            caption += f" With {shared}."
        if len(lines) > shown:
            caption += f" Only {shown} of {len(lines)} lines are plotted; summary.csv has all."
        _scale(plot, title, [row[column] for row in points], points, _WIDE_RANGE)
        _mark_open_ends(plot, column, batch, colours)
        yield as_plot(plot, caption)


def _draw_line(plot: Axes, column: str, line: list[Row], name: str, marker: str) -> Any:
    xs, times_s = [row[column] for row in line], [_finite(typical_s(row)) for row in line]
    (drawn,) = plot.plot(xs, times_s, marker=marker, markersize=5, label=name.strip() or None)
    colour = drawn.get_color()
    lows, highs = (
        [_finite(row[f"total_median_{end}_s"]) for row in line] for end in ("low", "high")
    )
    plot.vlines(xs, lows, highs, colors=[colour], linewidth=3, alpha=0.35)
    if spoilt := [n for n, row in enumerate(line) if row["completed"] < row["runs"]]:
        places = [xs[n] for n in spoilt], [times_s[n] for n in spoilt]
        plot.plot(*places, marker, color=colour, markerfacecolor="white", markersize=6)
    return colour


def _mark_open_ends(plot: Axes, column: str, lines: list[list[Row]], colours: list[Any]) -> None:
    """Show what failed runs put beyond the top. Crosses at one place stand side by side."""
    top_s, crosses = plot.set_ylim(plot.get_ylim())[1], Counter[float]()
    for line, colour in zip(lines, colours, strict=True):
        for row in line:
            x = row[column]
            if typical_s(row) == math.inf:
                aside = ScaledTranslation(crosses[x] / 10, 0, plot.figure.dpi_scale_trans)
                top = plot.get_xaxis_transform() + aside
                plot.plot([x], [1], "x", color=colour, transform=top, clip_on=False, scalex=False)
                crosses[x] += 1
            elif row["total_median_high_s"] == math.inf:
                low_s = row["total_median_low_s"]
                plot.vlines(x, low_s, top_s, colors=[colour], linewidth=3, alpha=0.35)


def _failures_words(rows: Sequence[Row]) -> str:
    runs, completed = (sum(row[name] for row in rows) for name in ("runs", "completed"))
    return f" ({runs - completed:,} of {runs:,} runs failed)" if completed < runs else ""


def _against_size(rows: Sequence[Row]) -> Iterator[Plot]:
    for link in dict.fromkeys(row["link"] for row in rows):
        on_link = [row for row in rows if row["link"] == link]
        points = [row for row in on_link if typical_s(row) < math.inf]
        batches = _batches(points) if len(points) > 1 else []
        shown = batches[:_PLOTS_A_LINK]
        remarks = ""
        if untimed := [f"“{row['name']}”" for row in on_link if typical_s(row) == math.inf]:
            remarks += f" Left out, since runs failed or were not timed: {listed(untimed)}."
        if len(shown) < len(batches):
            remarks += (
                f" Only {sum(map(len, shown)):,} of the link's {len(points):,} configurations "
                "are plotted; the ranking has all."
            )
        for batch in shown:
            caption, names = f"Time against size, on the {link} link.", [r["name"] for r in batch]
            if len(batches) > 1:
                named = name_configurations(batch)
                names = [row["name"] for row in named]
                same = (axis for axis in varying(points) if axis not in varying(batch))
                caption += f" With {shared}." if (shared := describe(batch[0], same)) else ""
            yield _scatter(batch, names, caption + remarks)


def _batches(rows: Sequence[Row]) -> list[list[Row]]:
    """Where one plot can't name them all, those that differ only in algorithms stay together."""
    if len(rows) <= _POINTS_A_PLOT:
        return [list(rows)]
    groups: dict[str, list[Row]] = {}
    for row in rows:
        others = {name: value for name, value in axes_of(row).items() if name not in _ALGORITHMS}
        groups.setdefault(repr((row["label"], others)), []).append(row)
    batches: list[list[Row]] = [[]]
    for group in groups.values():
        for first in range(0, len(group), _POINTS_A_PLOT):
            part = group[first : first + _POINTS_A_PLOT]
            if len(batches[-1]) + len(part) > _POINTS_A_PLOT:
                batches.append([])
            batches[-1] += part
    return batches


def _scatter(rows: Sequence[Row], names: Sequence[str], caption: str) -> Plot:
    points = [
        Point(
            row["mean_total_bytes"],
            typical_s(row),
            name + _time_words(row) + _failures_words([row]),
        )
        for row, name in zip(rows, names, strict=True)
    ]
    plot = plot_for(points)
    for number, (marker, colour) in enumerate(_TIER_MARKS):
        if chosen := [p for p, row in zip(points, rows, strict=True) if tier(row) == number - 1]:
            xs, ys, _ = zip(*chosen, strict=True)
            label = TIERS[number - 1] if number else "security unknown"
            plot.plot(xs, ys, marker, color=colour, markersize=4.5, label=label, zorder=3)
    sizes = [point.x for point in points]
    _scale(plot, "mean bytes, resends included", sizes, rows, _WIDE_RANGE_OF_POINTS)
    name_points(plot, points)
    return as_plot(plot, caption, is_wide=True)


def _time_words(row: Row) -> str:
    return f" · {seconds(typical_s(row))} s".replace(" ", "\N{NO-BREAK SPACE}")


def _scale(plot: Axes, title: str, xs: list[float], rows: Sequence[Row], wide: float) -> None:
    times_s = [time_s for row in rows if (time_s := typical_s(row)) < math.inf]
    plot.update_datalim([(min(xs), 1), (max(xs), 1)], updatey=False)
    plot.autoscale_view()
    for axis, set_scale, values in (
        (plot.xaxis, plot.set_xscale, xs),
        (plot.yaxis, plot.set_yscale, times_s),
    ):
        if values and min(values) > 0 and max(values) > wide * min(values):
            set_scale("log")
            ratio = max(values) / min(values)
            marks = (1, 2, 5) if ratio < 30 else (1, 3) if ratio < 1e3 else (1,)
            axis.set_major_locator(LogLocator(subs=marks))
            axis.set_minor_formatter(NullFormatter())
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    if plot.get_yscale() == "linear":
        plot.set_ylim(bottom=0)
    has_median = any(row["total_median_s"] is not None for row in rows)
    cpu = "emulated CPU" if any(row["emulated_times"] for row in rows) else "CPU"
    plot.set(xlabel=title, ylabel=f"{'median' if has_median else 'mean'} time with {cpu}, s")
    plot.set_title(_provenance(rows), loc="left", fontsize=8)


def _provenance(rows: Sequence[Row]) -> str:
    """A plot may be copied out of its page, so it says itself what could make it flatter."""
    links = listed(dict.fromkeys(row["link"] for row in rows), 3)
    mode = "cabled radios" if all(row["mode"] == "radio" for row in rows) else "simulated"
    best = [row for row in rows if row["budget_best_case"]]
    cases = "" if not best else ", best cases" if len(best) == len(rows) else ", some best cases"
    return f"{links}: {mode}{cases}, without link set-up"


def _finite(value: float | None) -> float:
    return math.nan if value is None or value == math.inf else value
