"""The presets of equipment and conditions, which are data in fixtures/presets."""

import tomllib
from functools import cache
from typing import Any

from aerorig.core import shipped
from aerorig.core.settings import unknown

FOLDER = shipped.FIXTURES / "presets"
CHOICES = {"equipment": ("deployed", "ideal"), "conditions": ("quiet", "operational")}
"""The settings that name a preset. Where both give a value, that of the conditions holds."""


def preset_name(setting: str, given: object) -> str:
    name = str(given).strip().lower()
    if name not in CHOICES[setting]:
        raise ValueError(unknown(setting, str(given), CHOICES[setting]))
    return name


@cache
def preset_values(name: str, link: str) -> dict[str, Any]:
    """Give the settings that a preset has for one link."""
    tables = tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
    return {
        key: entry["value"]
        for links, table in tables.items()
        if link in links.split()
        for key, entry in table.items()
    }
