"""Renders a page from the templates. Everything put into one is escaped."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2

REPORT_NAME = "report.html"

_PLAINLY = {
    "radio": "real radios, joined by a cable",
    "loopback": "the modems and a channel model",
    "virtual-radio": "the modems on a model of USRPs",
    "packet-model": "a model of rate, delay and loss",
    "board": "a board",
    "emulated": "an emulator",
    "local": "the rig's PC",
    "external": "a device outside the rig",
    "wall": "real time",
    "simulated+cpu": "simulated, with measured CPU time",
}


def number(value: Any, unit: str | None = None) -> str:
    """Word a value for a table. A number keeps all the digits that a verdict could turn on."""
    if value is None:
        return "–"
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    digits = f"{value:,}".removesuffix(".0").replace("-", "−")
    return f"{digits}\N{NO-BREAK SPACE}{unit}" if unit else digits


def fixed(value: float | None, places: int = 0, scale: float = 1) -> str:
    return "–" if value is None else f"{value * scale:,.{places}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def none_of(configurations: int) -> str:
    if configurations == 2:
        return "neither configuration"
    return f"none of {configurations:,} configurations"


def listed(words: Iterable[str], most: int = 4) -> str:
    """Join with commas and an "and". Beyond `most`, the rest are only counted."""
    every = list(words)
    if len(every) > most:
        every[most - 1 :] = [f"{len(every) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(every[:-1]), *every[-1:])))


def plainly(label: str | None) -> str:
    """Word one of a result's labels for a reader who doesn't know it."""
    return _PLAINLY.get(label or "", label or "–")


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {each.__name__: each for each in (number, fixed, counted, listed, plainly)}


def render(template: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
