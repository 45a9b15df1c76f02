"""Spreads a matrix that has the axis `scenario` into its airspaces."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from aerorig.bench.links import Links
from aerorig.campaigns.file import CampaignFile
from aerorig.campaigns.matrix import MOST_CONFIGURATIONS, as_lists, is_among
from aerorig.core.errors import UsageError
from aerorig.core.flat import flat
from aerorig.core.settings import SettingError, Settings
from aerorig.core.user_files import TomlFile
from aerorig.scenarios.airspace.file import Scenario, load_scenario
from aerorig.scenarios.airspace.settings import TABLES

_FILE_AXES = ("scenario", "profile", "traffic")


class Notes(Settings):
    """The keys of a case that are no axes."""

    label: str = ""
    """The case's name in the summary and the report."""
    runs_factor: int = Field(1, ge=1, le=1000)
    """Gives this case's configurations so many times the campaign's `runs`."""


@dataclass(frozen=True)
class AirspaceCell:
    number: int
    case: int
    label: str
    runs: int
    axes: dict[str, Any]
    """Its settings, with those of a table as `radio.busy_dbm`."""
    scenario: Scenario


def spread_airspaces(
    campaign: CampaignFile, source: TomlFile, links: Links, only: Mapping[str, str]
) -> list[AirspaceCell]:
    for key in ("budgets", "compare_with"):
        if getattr(campaign, key):
            raise source.error(f"{key} is for campaigns of handshakes, not of scenarios", (key,))
    cells: list[AirspaceCell] = []
    for case, notes, lists in list(_grids(campaign, source, links)):
        for values in itertools.product(*lists.values()):
            axes = dict(zip(lists, values, strict=True))
            if not is_among(axes | {"label": notes.label}, only):
                continue
            options = axes | {
                key: str(beside) if (beside := source.path.parent / name).is_file() else name
                for key in _FILE_AXES
                if (name := str(axes.get(key, "")))
            }
            try:
                scenario = load_scenario(options.pop("scenario"), links, options)
            except UsageError as error:
                raise blame(source, case, axes, error) from None
            runs = notes.runs_factor * campaign.runs
            cells.append(AirspaceCell(len(cells) + 1, case, notes.label, runs, axes, scenario))
    if not cells:
        wanted = ", ".join(f"{key}={value}" for key, value in only.items())
        raise UsageError(f"{source.path} has no configuration with {wanted}")
    return cells


def blame(source: TomlFile, case: int, axes: Mapping[str, Any], error: UsageError) -> UsageError:
    """Add the line of the setting that an error is about, or whose value it quotes."""
    keys = [key for key, value in axes.items() if repr(str(value)) in str(error)]
    if isinstance(error, SettingError) and error.keys:
        keys = [str(error.keys[0])]
    places = (
        (*table, *key.split("."))
        for key in (*keys, "scenario")
        for table in (("case", case), ("matrix",))
    )
    return source.error(error, *places)


def _grids(
    campaign: CampaignFile, source: TomlFile, links: Links
) -> Iterator[tuple[int, Notes, dict[str, list[Any]]]]:
    tables, count = (*TABLES, *dict(links)), 0
    matrix = flat(as_lists(campaign.matrix, source, ("matrix",), tables, "table"))
    for case, given in enumerate(campaign.case or [{}]):
        settings = {key: value for key, value in given.items() if key not in Notes.model_fields}
        notes = {key: value for key, value in given.items() if key not in settings}
        lists = matrix | flat(as_lists(settings, source, ("case", case), tables, "table"))
        if "scenario" not in lists:
            raise source.error("every case needs a scenario, since one has it", ("case", case))
        if (count := count + math.prod(map(len, lists.values()))) > MOST_CONFIGURATIONS:
            cause = f"the matrix has over {MOST_CONFIGURATIONS:,} configurations; split it up"
            raise source.error(cause)
        yield case, source.validate(Notes, notes, ("case", case)), lists
