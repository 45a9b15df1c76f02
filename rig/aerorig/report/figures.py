"""What all plots share: their style, and their way into a page."""

import base64
import io
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

_STYLE: dict[Any, Any] = {"svg.hashsalt": "aerorig", "text.parse_math": False, "font.size": 9}


@dataclass(frozen=True)
class Plot:
    caption: str
    svg: bytes

    @property
    def data_url(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()


def plot_style() -> AbstractContextManager[Any]:
    return matplotlib.rc_context(_STYLE)


def new_plot(inches: tuple[float, float] = (6.2, 3.6)) -> Axes:
    return Figure(figsize=inches, layout="constrained").add_subplot()


def as_plot(plot: Axes, caption: str) -> Plot:
    plot.grid(alpha=0.3)
    if plot.get_legend_handles_labels()[0]:
        plot.legend(fontsize=8)
    picture = io.BytesIO()
    assert isinstance(plot.figure, Figure)
    plot.figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return Plot(caption, picture.getvalue())
