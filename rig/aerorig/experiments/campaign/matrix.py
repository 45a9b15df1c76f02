"""Spreads a campaign's matrix into its configurations."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from aerorig.bench.link_settings import Link, Links
from aerorig.errors import UsageError
from aerorig.experiments.campaign.file import Axes, CampaignFile
from aerorig.experiments.profile import Profile, load_profile
from aerorig.settings import Settings, unknown, validate
from aerorig.targets.catalogue import fold

MOST_CONFIGURATIONS = 20_000

_DTLS_KEYS = {*Profile.model_fields, "mtu"} - {"version", "name"}


class Notes(Settings):
    """What a case says about itself, for the summary and the report."""

    label: str = ""
    gives_up: str = ""
    published_s: float | None = None
    published_by: str = ""


@dataclass(frozen=True)
class Configuration:
    number: int
    axes: dict[str, Any]
    """Its settings, as the file gives them."""
    notes: Notes
    link: Link
    profile: Profile


def spread(
    campaign: CampaignFile, path: Path, links: Links, only: Mapping[str, str]
) -> list[Configuration]:
    """Give each case's combinations with the matrix. `only` keeps those with such values."""

    @cache
    def profile_named(name: str | None) -> Profile:
        beside = path.parent / (name or "")
        return load_profile(str(beside) if beside.is_file() else name)

    configurations: list[Configuration] = []
    distinct: set[str] = set()
    for case in campaign.case or [{}]:
        notes = validate(Notes, _pick(case, set(Notes.model_fields)), str(path))
        settings = {key: value for key, value in case.items() if key not in Notes.model_fields}
        for axes in _combinations(campaign.matrix, settings, links, path):
            shown = axes | {"label": notes.label}
            if any(fold(str(shown.get(key))) != fold(value) for key, value in only.items()):
                continue
            if (seen := repr((notes.label, sorted(axes.items())))) in distinct:
                continue
            distinct.add(seen)
            try:
                link = _link(axes, links)
                name = str(axes["profile"]) if "profile" in axes else None
                profile = profile_named(name).amended(_pick(axes, _DTLS_KEYS))
            except UsageError as error:
                raise UsageError(f"{path}: {error}") from None
            configurations.append(
                Configuration(len(configurations) + 1, axes, notes, link, profile)
            )
            _check_size(len(configurations), path)
    if not configurations:
        wanted = ", ".join(f"{key}={value}" for key, value in only.items())
        raise UsageError(f"{path} has no configuration with {wanted}")
    return configurations


def _combinations(matrix: Axes, case: Axes, links: Links, path: Path) -> Iterator[dict[str, Any]]:
    names = dict(links)
    for key, value in (*matrix.items(), *case.items()):
        if isinstance(value, dict) and key not in names:
            raise UsageError(f"{path}: {unknown('link', key, names)}")
    for link in _values("link", (matrix | case).get("link", "vhf"), path):
        own = str(link).lower()
        axes = {**matrix, **_table(matrix, own), **case, **_table(case, own), "link": link}
        lists = {k: _values(k, v, path) for k, v in axes.items() if not isinstance(v, dict)}
        _check_size(math.prod(map(len, lists.values())), path)
        for values in itertools.product(*lists.values()):
            yield dict(zip(lists, values, strict=True))


def _table(axes: Axes, link: str) -> Axes:
    table = axes.get(link)
    return table if isinstance(table, dict) else {}


def _values(key: str, given: Any, path: Path) -> list[Any]:
    values = given if isinstance(given, list) else [given]
    if not values:
        raise UsageError(f"{path}: {key} is an empty list, which leaves nothing to run")
    if len(set(map(repr, values))) < len(values):
        raise UsageError(f"{path}: {key} lists a value twice")
    return values


def _link(axes: Mapping[str, Any], links: Links) -> Link:
    name = str(axes["link"])
    own_keys = type(links.choose(name, {})).model_fields
    settings = {k: v for k, v in axes.items() if k not in _DTLS_KEYS | {"link", "profile"}}
    for key in settings.keys() - own_keys:
        if others := [other for other, link in links if key in type(link).model_fields]:
            raise UsageError(f"the {name} link has no {key}; put it under [matrix.{others[0]}]")
        raise UsageError(
            unknown("setting", key, ["link", "profile", *sorted(_DTLS_KEYS), *own_keys])
        )
    return links.choose(name, settings)


def _pick(axes: Mapping[str, Any], keys: set[str]) -> dict[str, Any]:
    return {key: value for key, value in axes.items() if key in keys}


def _check_size(configurations: int, path: Path) -> None:
    if configurations > MOST_CONFIGURATIONS:
        raise UsageError(
            f"{path}: the matrix has over {MOST_CONFIGURATIONS:,} configurations; split it up"
        )
