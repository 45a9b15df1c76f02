"""Names a plot's points in a column beside it, so that no name can cover another, or a point."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from aerorig.report.figures import new_plot

_FONT_POINTS = 8
_LINE_INCHES = 0.155
_WIDTH_INCHES, _LEAST_INCHES, _MARGIN_INCHES = 8.2, 2.6, 0.8
_LETTERS, _MOST_LINES = 52, 3
_ELBOW, _COLUMN = 1.0, 1.05
"""Where a line from a point bends, and where it ends, in widths of the plot."""


class Point(NamedTuple):
    x: float
    y: float
    name: str


def plot_for(points: Sequence[Point]) -> Axes:
    """Make a plot that is tall enough for their names."""
    return new_plot((_WIDTH_INCHES, _inches(points) + _MARGIN_INCHES))


def name_points(plot: Axes, points: Sequence[Point]) -> None:
    """Call it once the scales are set. The names keep the points' order, so few lines cross."""
    plot.autoscale_view()
    ordered = sorted(points, key=lambda point: (point.y, -point.x))
    to_shares = plot.transScale + plot.transLimits
    places = to_shares.transform([(point.x, point.y) for point in ordered])
    names = [_lines(point.name) for point in ordered]
    heights = [len(lines) * _LINE_INCHES / _inches(points) for lines in names]
    middles = _spread([y for _, y in places], heights)
    for lines, y in zip(names, middles, strict=True):
        words = "\n".join(lines)
        plot.text(
            _COLUMN + 0.01, y, words, transform=plot.transAxes, fontsize=_FONT_POINTS, va="center"
        )
    leaders = LineCollection(
        [[place, (_ELBOW, y), (_COLUMN, y)] for place, y in zip(places, middles, strict=True)],
        colors="#7d8794",
        linewidths=0.5,
        transform=plot.transAxes,
        clip_on=False,
        in_layout=False,
    )
    plot.add_collection(leaders, autolim=False)
    plot.spines[["top", "right"]].set_visible(False)


def _lines(name: str) -> list[str]:
    """A name that is too long loses its middle, since its end is what sets it apart."""
    lines = textwrap.wrap(name, _LETTERS, break_on_hyphens=False)
    return lines if len(lines) <= _MOST_LINES else [f"{lines[0]}…", *lines[1 - _MOST_LINES :]]


def _inches(points: Sequence[Point]) -> float:
    return max(_LEAST_INCHES, _LINE_INCHES * sum(len(_lines(point.name)) for point in points))


def _spread(wanted: Sequence[float], heights: Sequence[float]) -> list[float]:
    """Stack boxes between 0 and 1, each as near to its wanted middle as those below it allow."""
    middles, floor, above = [], 0.0, sum(heights)
    for y, height in zip(wanted, heights, strict=True):
        bottom = max(floor, min(y - height / 2, 1 - above))
        middles.append(bottom + height / 2)
        floor, above = bottom + height, above - height
    return middles
