"""The campaign file."""

from typing import Any, Literal, Self

from pydantic import Field

from aerorig.bench.presets import preset_name
from aerorig.core import shipped
from aerorig.core.errors import UsageError
from aerorig.core.seeds import LARGEST_SEED
from aerorig.core.settings import Settings
from aerorig.core.user_files import TomlFile
from aerorig.protocols.dtls.configuration import MOST_RUNS
from aerorig.scenarios.airspace.settings import TABLES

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

    @property
    def has_scenarios(self) -> bool:
        """Whether its runs are airspaces, and not handshakes."""
        return any("scenario" in axes for axes in (self.matrix, *self.case))

    def with_presets(self, **presets: str | None) -> Self:
        """Give every configuration these presets, whatever the file says. None changes nothing."""
        try:
            given = {
                key: preset_name(key, name) for key, name in presets.items() if name is not None
            }
        except ValueError as error:
            raise UsageError(str(error)) from None

        def changed(axes: Axes) -> Axes:
            tables = {key: table | given for key, table in axes.items() if isinstance(table, dict)}
            return axes | {key: each for key, each in tables.items() if key not in TABLES} | given

        cases = list(map(changed, self.case))
        return self.model_copy(update={"matrix": changed(self.matrix), "case": cases})


def load_campaign(name_or_path: str) -> tuple[CampaignFile, TomlFile]:
    path = shipped.find("campaign", name_or_path, shipped.FIXTURES / "campaigns", ".toml")
    source = TomlFile(path)
    return source.validate(CampaignFile, {"name": path.stem} | source.values), source
