"""What all plots share: their style, and their way into a page."""

import base64
import io
import math
import textwrap
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

_STYLE: dict[Any, Any] = {
    "svg.hashsalt": "aerorig",
    "svg.fonttype": "none",  # Words stay words, in any script, and the file stays small.
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "text.parse_math": False,
    "font.size": 9,
}
MARKERS = "osD^v<>p"
"""They tell lines apart where colour can't, as on paper."""
_LEGEND_POINTS, _LEGEND_ROW_INCHES, _LETTERS_AN_INCH = 8, 0.17, 13


@dataclass(frozen=True)
class Plot:
    caption: str
    svg: bytes
    is_wide: bool = False

    @property
    def data_url(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()


def plot_style() -> AbstractContextManager[Any]:
    return matplotlib.rc_context(_STYLE)


def new_plot(inches: tuple[float, float] = (5.2, 3.1)) -> Axes:
    return Figure(figsize=inches, layout="constrained").add_subplot()


def as_plot(plot: Axes, caption: str, *, is_wide: bool = False) -> Plot:
    assert isinstance(plot.figure, Figure)
    plot.grid(alpha=0.3)
    _legend_below(plot, plot.figure)
    picture = io.BytesIO()
    plot.figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return Plot(caption, picture.getvalue(), is_wide)


def _legend_below(plot: Axes, figure: Figure) -> None:
    """The figure grows by the legend's height, so that the legend hides no data."""
    handles, labels = plot.get_legend_handles_labels()
    if not handles:
        return
    letters = int(figure.get_figwidth() * _LETTERS_AN_INCH)
    labels = [textwrap.fill(label, letters - 6) for label in labels]
    columns = max(1, min(len(labels), letters // (max(map(len, labels)) + 6)))
    rows = math.ceil(sum(1 + label.count("\n") for label in labels) / columns)
    figure.set_figheight(figure.get_figheight() + _LEGEND_ROW_INCHES * rows)
    figure.legend(
        handles,
        labels,
        loc="outside lower center",
        ncols=columns,
        fontsize=_LEGEND_POINTS,
        frameon=False,
    )
