"""Spreads a campaign's matrix into its configurations."""

import itertools
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator

from aerorig.bench.link_settings import Link
from aerorig.bench.links import Links
from aerorig.campaigns.file import Axes, CampaignFile
from aerorig.core.errors import UsageError
from aerorig.core.settings import Keys, SettingError, Settings, unknown
from aerorig.core.user_files import TomlFile
from aerorig.evidence import published
from aerorig.protocols.dtls.profile import Profile, load_profile
from aerorig.scenarios.break_even import SealedAxes, choose_sealed
from aerorig.targets.catalogue import fold

MOST_CONFIGURATIONS = 20_000

_DTLS_KEYS = {*Profile.model_fields, "mtu", "tls"} - {"version", "name"}
_SEALED_KEYS = set(SealedAxes.model_fields)


def _known_suite(given: str) -> str:
    suites = {fold(name): name for name in published.pi_handshakes()}
    if fold(given) not in suites:
        raise ValueError(unknown("suite", given, suites.values()))
    return suites[fold(given)]


class Notes(Settings):
    """What a case says about itself, for the summary and the report."""

    label: str = ""
    """The case's name in the summary and the report."""
    gives_up: str = ""
    """What this case gives up in security, for the report."""
    published_s: float | None = None
    """A published handshake time to show beside the rig's."""
    published_memory: str = ""
    """A published memory figure to show."""
    published_by: str = ""
    """Who published those figures."""
    published_suite: Annotated[str, AfterValidator(_known_suite)] = ""
    """A row of Johansson and Strahl's results, whose figures replace those three keys."""


@dataclass(frozen=True)
class Cell:
    number: int
    axes: dict[str, Any]
    """Its settings, as the file gives them."""
    notes: Notes
    link: Link
    profile: Profile
    grid: "Grid"
    sealed: SealedAxes | None
    """The sealed messages that its sessions are compared with."""


@dataclass(frozen=True)
class Grid:
    """The axes that one case has on one link, each with its values."""

    source: TomlFile
    case: int
    link: str
    lists: dict[str, list[Any]]

    def blame(self, error: UsageError, axes: Mapping[str, Any]) -> UsageError:
        """Add the line of the setting that an error is about, or whose value it quotes."""
        if isinstance(error, SettingError) and error.keys:
            keys = [str(error.keys[0])]
            keys += ["mtu"] if keys[0] in ("client_mtu", "server_mtu") else []
        else:
            keys = [key for key, value in axes.items() if repr(str(value)) in str(error)]
        case: Keys = ("case", self.case)
        tables = ((*case, self.link), case, ("matrix", self.link), ("matrix",))
        return self.source.error(error, *((*table, key) for key in keys for table in tables), case)


def spread(
    campaign: CampaignFile, source: TomlFile, links: Links, only: Mapping[str, str]
) -> list[Cell]:
    """Give each case's combinations with the matrix. `only` keeps those with such values."""

    @cache
    def profile_named(name: str | None) -> Profile:
        beside = source.path.parent / (name or "")
        return load_profile(str(beside) if beside.is_file() else name)

    configurations: list[Cell] = []
    distinct: set[str] = set()
    for notes, grid in _grids(campaign, source, links):
        for values in itertools.product(*grid.lists.values()):
            axes = dict(zip(grid.lists, values, strict=True))
            if not is_among(axes | {"label": notes.label}, only):
                continue
            if (seen := repr((notes.label, sorted(axes.items())))) in distinct:
                continue
            distinct.add(seen)
            try:
                link = _link(axes, links)
                name = str(axes["profile"]) if "profile" in axes else None
                profile = profile_named(name).amended(_pick(axes, _DTLS_KEYS))
                sealed = choose_sealed(_pick(axes, _SEALED_KEYS), profile)
            except UsageError as error:
                raise grid.blame(error, axes) from None
            configurations.append(
                Cell(len(configurations) + 1, axes, notes, link, profile, grid, sealed)
            )
    if not configurations:
        wanted = ", ".join(f"{key}={value}" for key, value in only.items())
        raise UsageError(f"{source.path} has no configuration with {wanted}")
    return configurations


def is_among(axes: Mapping[str, Any], only: Mapping[str, str]) -> bool:
    return all(fold(str(axes.get(key))) == fold(value) for key, value in only.items())


def _grids(campaign: CampaignFile, source: TomlFile, links: Links) -> list[tuple[Notes, Grid]]:
    """Count the configurations before any is made, so that too many are refused at once."""
    grids, count = [], 0
    matrix = as_lists(campaign.matrix, source, ("matrix",), dict(links))
    for index, given in enumerate(campaign.case or [{}]):
        notes = source.validate(Notes, _pick(given, set(Notes.model_fields)), ("case", index))
        settings = {key: value for key, value in given.items() if key not in Notes.model_fields}
        case = as_lists(settings, source, ("case", index), dict(links))
        for link in (matrix | case).get("link", ["vhf"]):
            own = str(link).lower()
            axes = {**matrix, **_table(matrix, own), **case, **_table(case, own), "link": [link]}
            lists = {key: values for key, values in axes.items() if not isinstance(values, dict)}
            grids.append((notes, Grid(source, index, own, lists)))
            if (count := count + math.prod(map(len, lists.values()))) > MOST_CONFIGURATIONS:
                raise source.error(
                    f"the matrix has over {MOST_CONFIGURATIONS:,} configurations; split it up"
                )
    return grids


def as_lists(
    axes: Axes, source: TomlFile, under: Keys, tables: Collection[str] = (), what: str = "link"
) -> Axes:
    """Make each setting a list, also in those tables."""
    lists: Axes = {}
    for key, given in axes.items():
        keys = (*under, key)
        if isinstance(given, dict):
            if key not in tables:
                cause = unknown(what, key, tables) if tables else f"{key} can't be a table"
                raise source.error(cause, keys)
            lists[key] = as_lists(given, source, keys)
            continue
        lists[key] = values = given if isinstance(given, list) else [given]
        if not values:
            raise source.error(f"{key} is an empty list, which leaves nothing to run", keys)
        if len(set(map(repr, values))) < len(values):
            raise source.error(f"{key} lists a value twice", keys)
    return lists


def _table(axes: Axes, link: str) -> Axes:
    table = axes.get(link)
    return table if isinstance(table, dict) else {}


def _link(axes: Mapping[str, Any], links: Links) -> Link:
    name = str(axes["link"])
    own_keys = type(links.choose(name, {})).model_fields
    not_its_own = ["link", "profile", *sorted(_DTLS_KEYS | _SEALED_KEYS)]
    settings = {k: v for k, v in axes.items() if k not in not_its_own}
    for key in settings.keys() - own_keys:
        if others := [other for other, link in links if key in type(link).model_fields]:
            cause = f"the {name} link has no {key}; put it under [matrix.{others[0]}]"
        else:
            cause = unknown("setting", key, [*not_its_own, *own_keys])
        raise SettingError("", cause, [key])
    return links.choose(name, settings)


def _pick(axes: Mapping[str, Any], keys: set[str]) -> dict[str, Any]:
    return {key: value for key, value in axes.items() if key in keys}
