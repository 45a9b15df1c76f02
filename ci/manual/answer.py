"""Draws the README's picture, from the table of results in docs/results/budgets.md."""

import re
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

DOCS = Path(__file__).parents[2] / "docs"
PICTURE = DOCS / "images/answer.svg"

_COLUMN = "Operational: 95th percentile, s"
_HANDSHAKES = {
    "classical first contact": "Classical first contact",
    "first contact, ML-DSA-44": "Post-quantum first contact",
    "reconnection": "Post-quantum reconnection",
}
_WITHIN, _OVER = "#2b7bba", "#c8553d"


class Link(NamedTuple):
    name: str
    budget_s: float
    waits: dict[str, str]
    """As the page has them, by the kind of handshake."""


def results() -> list[Link]:
    page = (DOCS / "results/budgets.md").read_text(encoding="utf-8")
    table = next(each for each in page.split("\n\n") if each.startswith("| Link and budget |"))
    headings, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in table.splitlines())
    links: list[Link] = []
    for row in rows:
        if found := re.fullmatch(r"(.+), (\d+) s", row[0]):
            links.append(Link(found[1], float(found[2]), {}))
        if row[1] in _HANDSHAKES:
            links[-1].waits[_HANDSHAKES[row[1]]] = row[headings.index(_COLUMN)]
    return [each for each in links if each.name in ("VHF", "HF")]


def draw() -> None:
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure = Figure(figsize=(9, 2.2), layout="constrained")
        links = results()
        for axes, link in zip(figure.subplots(1, len(links), sharey=True), links, strict=True):
            _panel(axes, link)
        figure.supxlabel(
            "The wait that 95 % of handshakes keep within. "
            "Simulated, on a busy and noisy channel, with no cookie exchange.",
            fontsize="medium",
        )
        figure.savefig(PICTURE, metadata={"Date": None, "Creator": None})


def _panel(axes: Axes, link: Link) -> None:
    waits_s = [float(each.replace(",", "")) for each in link.waits.values()]
    colours = [_WITHIN if each <= link.budget_s else _OVER for each in waits_s]
    bars = axes.barh(list(link.waits), waits_s, height=0.66, color=colours)
    labels = [f"{each} s" for each in link.waits.values()]
    for label in axes.bar_label(bars, labels, padding=-4, color="white", weight="bold"):
        label.set_horizontalalignment("right")
    axes.axvline(link.budget_s, color="black", linestyle="--", linewidth=1.2)
    axes.set_xticks([link.budget_s], [f"budget: {link.budget_s:g} s"])
    axes.set_ylim(len(waits_s) - 0.5, -0.5)
    axes.set_title(link.name, loc="left", weight="bold")
    axes.tick_params(length=0)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
