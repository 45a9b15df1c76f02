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
    """The version of this file format."""
    name: str
    """What results call the campaign. Unset, it is the file's name."""
    description: str = ""
    """A text for the top of the report."""
    runs: int = Field(100, ge=1, le=MOST_RUNS)
    """How many times each configuration is run."""
    seed: int | None = Field(None, ge=0, le=LARGEST_SEED)
    """The seed of each configuration's first run. Later runs count up from it. Unset, one is
    drawn."""
    bench: str | None = None
    """A bench's name or file. Unset, everything runs on this PC."""
    compare_with: Literal["hamel2023"] | None = None
    """The published results to show beside each configuration."""
    budgets: dict[str, str] = Field(default_factory=dict)
    """The time budget of each link, as in `{ hf = "rcp-240" }`. Unset, HF has `rcp-400`,
    `satellite` and `iridium` have `rcp-240`, and the others `cpdlc-europe`."""
    matrix: Axes = Field(default_factory=dict)
    """The axes, each with one value or a list. Every combination is run. An axis is `link`,
    `profile`, `mtu`, a key of a profile, or a link setting. A table such as `[matrix.vhf]` holds
    for that link alone. The axis `scenario` runs airspaces in place of handshakes."""
    case: list[Axes] = Field(default_factory=list)
    """More axes. Each `[[case]]` is combined with the matrix, and overrides it."""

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
