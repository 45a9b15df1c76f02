"""The campaign file."""

from typing import Any, Literal

from pydantic import Field

from aerorig import shipped
from aerorig.experiments.setup import MOST_RUNS
from aerorig.seeds import LARGEST_SEED
from aerorig.settings import Settings
from aerorig.user_files import TomlFile

Axes = dict[str, Any]
"""Settings, each with one value or a list of them, and tables of those for one link alone."""


class CampaignFile(Settings):
    version: Literal[1] = 1
    name: str
    description: str = ""
    runs: int = Field(100, ge=1, le=MOST_RUNS)
    seed: int | None = Field(None, ge=0, le=LARGEST_SEED)
    bench: str | None = None
    compare_with: Literal["hamel2023"] | None = None
    budgets: dict[str, str] = Field(default_factory=dict)
    """A time budget's name, by link."""
    matrix: Axes = Field(default_factory=dict)
    case: list[Axes] = Field(default_factory=list)


def load_campaign(name_or_path: str) -> tuple[CampaignFile, TomlFile]:
    path = shipped.find("campaign", name_or_path, shipped.FIXTURES / "campaigns", ".toml")
    source = TomlFile(path)
    return source.validate(CampaignFile, {"name": path.stem} | source.values), source
