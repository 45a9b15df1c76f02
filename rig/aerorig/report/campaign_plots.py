"""Plots handshake time against size, and against each number that a campaign varies."""

import itertools
import math
from collections.abc import Iterator, Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from aerorig.analysis.labels import TIERS
from aerorig.report.campaign_rows import (
    AXIS_PREFIX,
    Row,
    axes_of,
    describe,
    typical_s,
    varying,
)
from aerorig.report.figures import Plot, as_plot, new_plot, plot_style

_AXIS_TITLES = {
    "snr_db": "SNR, dB",
    "implementation_loss_db": "implementation loss, dB",
    "loss": "share of datagrams lost",
    "load": "share taken by other traffic",
    "rate": "rate, bit/s",
    "delay_s": "one-way delay, s",
    "mtu": "MTU, bytes",
}
_LINES_A_PLOT = 8
_PLOTS_AN_AXIS = 6
_WIDE_RANGE = 20
"""Values that span more than this factor get a logarithmic scale."""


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
        for line, marker in zip(batch, itertools.cycle("osD^v<>p")):
            name = " ".join(filter(None, (line[0]["label"], describe(line[0], differing))))
            _draw_line(plot, [row[column] for row in line], line, name, marker)
        points = [row for line in batch for row in line]
        caption = f"Time against {title}."
        if shared := describe(
            heads[0], (n for n in axes_of(heads[0]) if n not in (*differing, axis))
        ):
            caption += f" With {shared}."
        if len(lines) > shown:
            caption += f" Only {shown} of {len(lines)} lines are plotted; summary.csv has all."
        yield _finish(plot, title, [row[column] for row in points], points, caption)


def _draw_line(plot: Axes, xs: list[float], line: list[Row], name: str, marker: str) -> None:
    times_s = [_finite(typical_s(row)) for row in line]
    (drawn,) = plot.plot(xs, times_s, marker=marker, markersize=4, label=name or None)
    lows, highs = (
        [_finite(row[f"total_median_{end}_s"]) for row in line] for end in ("low", "high")
    )
    plot.fill_between(xs, lows, highs, color=drawn.get_color(), alpha=0.15, linewidth=0)
    failed = [x for x, time_s in zip(xs, times_s, strict=True) if math.isnan(time_s)]
    top = plot.get_xaxis_transform()
    plot.plot(failed, [1] * len(failed), "x", color=drawn.get_color(), transform=top, clip_on=False)


def _against_size(rows: Sequence[Row]) -> Iterator[Plot]:
    for link in dict.fromkeys(row["link"] for row in rows):
        points = [row for row in rows if row["link"] == link and typical_s(row) < math.inf]
        if len(points) < 2:
            continue
        plot = new_plot()
        for number, tier in enumerate(TIERS):
            if chosen := [row for row in points if row["security_tier"] == tier]:
                sizes = [row["mean_total_bytes"] for row in chosen]
                times_s = [typical_s(row) for row in chosen]
                plot.scatter(sizes, times_s, 18, f"C{number}", marker="osD^"[number], label=tier)
        sizes = [row["mean_total_bytes"] for row in points]
        caption = f"Time against size, on the {link} link."
        yield _finish(plot, "mean bytes, resends included", sizes, points, caption)


def _finish(plot: Axes, title: str, xs: list[float], rows: list[Row], caption: str) -> Plot:
    times_s = [time_s for row in rows if (time_s := typical_s(row)) < math.inf]
    for axis, set_scale, values in (
        (plot.xaxis, plot.set_xscale, xs),
        (plot.yaxis, plot.set_yscale, times_s),
    ):
        if values and min(values) > 0 and max(values) > _WIDE_RANGE * min(values):
            set_scale("log")
            axis.set_major_locator(
                LogLocator(subs=(1, 3) if max(values) < 1e3 * min(values) else (1,))
            )
            axis.set_minor_formatter(NullFormatter())
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    if plot.get_yscale() == "linear":
        plot.set_ylim(bottom=0)
    has_median = rows[0]["total_median_s"] is not None
    cpu = "emulated CPU" if any(row["emulated_times"] for row in rows) else "CPU"
    plot.set(xlabel=title, ylabel=f"{'median' if has_median else 'mean'} time with {cpu}, s")
    return as_plot(plot, caption)


def _finite(value: float | None) -> float:
    return math.nan if value is None or value == math.inf else value
