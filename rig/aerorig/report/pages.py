"""Renders a page from the templates. Everything put into one is escaped."""

from pathlib import Path
from typing import Any

import jinja2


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


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"number": number, "fixed": fixed}


def render(template: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
