"""Reads a scenario file, with the files that it names and the options that override it."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from aerorig.air.tracks import FOOT_M, KNOT_M_S, Place, Track
from aerorig.bench.link_settings import Link, PacketLink
from aerorig.bench.links import Links
from aerorig.core import shipped
from aerorig.core.errors import UsageError
from aerorig.core.flat import flat
from aerorig.core.settings import Keys, SettingError, unknown, validate, with_defaults
from aerorig.core.user_files import TomlFile, typed_path
from aerorig.protocols.dtls.profile import Profile, load_profile
from aerorig.scenarios.airspace.routes import SHORTEST_FLIGHT_S, Route
from aerorig.scenarios.airspace.settings import (
    HF_WARM_UP_S,
    NO_SECURITY,
    PLAIN_KEYS,
    TABLES,
    RouteSettings,
    ScenarioFile,
    StationSettings,
)
from aerorig.scenarios.airspace.track_file import read_track
from aerorig.traffic.file import Traffic, find_traffic, load_traffic

Loaded = TypeVar("Loaded")

DTLS_KEYS = {*Profile.model_fields, "mtu"} - {"version", "name"}
_SET_BY_THE_AIRSPACE = {
    "vhf": ("load", "snr_db", "implementation_loss_db"),
    "hf": (),
    "either": ("delay_s", "carrier_offset_hz", "clock_offset_ppm", "tx_lead_s"),
}


@dataclass(frozen=True)
class Scenario:
    name: str
    file: ScenarioFile
    profile: Profile | None
    """None is no security."""
    traffic: Traffic
    links: dict[str, Link]
    """As a lone aircraft would have them. DTLS timers are made for these."""
    stations: tuple[StationSettings, ...]
    routes: tuple[Route, ...]
    options: dict[str, Any]
    """What was given besides the file."""
    source: TomlFile

    def with_its_line(self, error: UsageError) -> UsageError:
        """Add the line of the DTLS setting whose value an error quotes, if the file has that."""
        quoted = (key for key, value in self.file.dtls.items() if repr(str(value)) in str(error))
        key = next((each for each in quoted if each not in self.options), None)
        return self.source.error(error, ("dtls", key)) if key else error

    def shared(self, name: str) -> Link:
        """Give a radio link without the other traffic of its preset, which the aircraft replace."""
        link = self.links[name]
        keeps_its_load = isinstance(link, PacketLink) or "load" in self.file.link.get(name, {})
        return link if keeps_its_load else link.model_copy(update={"load": 0.0})

    @property
    def best_case(self) -> list[str]:
        """Name the links that are kinder than deployed ones in service."""
        eased = {"vhf"} if self.file.radio.is_best_case else set()
        return [name for name, link in self.links.items() if link.is_best_case or name in eased]

    @property
    def as_logged(self) -> dict[str, Any]:
        return self.file.model_dump(mode="json", exclude={"dtls", "link"}) | {
            "profile": self.profile and self.profile.model_dump(mode="json"),
            "link": {name: self.shared(name).as_logged for name in self.links},
            "tracks": [[*zip(r.track.times_s, r.track.places, strict=True)] for r in self.routes],
        }


def load_scenario(name_or_path: str, links: Links, options: Mapping[str, Any]) -> Scenario:
    """An option is a plain key, a profile's key, or a table's or a link's as `vhf.window`."""
    path = shipped.find("scenario", name_or_path, shipped.FIXTURES / "scenarios", ".toml")
    given = {key: value for key, value in flat(dict(options)).items() if value is not None}
    return _Reader(path, links, given).read()


class _Reader:
    def __init__(self, path: Path, links: Links, options: dict[str, Any]) -> None:
        self._source = source = TomlFile(path)
        self._links, self._options = links, options
        self._given: dict[tuple[str | int, ...], str] = {}
        """Each option's place among the file's keys."""
        source.validate(ScenarioFile, source.values)
        values = copy.deepcopy(source.values)
        if "profile" in options:
            values.pop("dtls", None)
        for key, value in options.items():
            *tables, last = place = self._place(key)
            table = values
            for name in tables:
                table = table.setdefault(name, {})
            table[last], self._given[place] = value, key
        with self._blaming():
            self._file = validate(ScenarioFile, values, "")

    def read(self) -> Scenario:
        file = self._file
        if bool(file.sector) == bool(file.route):
            raise self._error("a scenario needs either a [sector] or [[route]] tables", "sector")
        if file.restart and file.restart.at_s >= file.duration_s:
            cause = f"the restart at {file.restart.at_s:g} s isn't within {file.duration_s:g} s"
            keys: Keys = ("duration_s",) if "duration_s" in self._options else ("restart", "at_s")
            raise self._error(cause, *keys)
        stations = tuple(self._stations())
        routes = tuple(self._route(place, each) for place, each in enumerate(file.route))
        users: dict[str, Keys] = {name: ("links",) for name in file.links if file.sector}
        for place, route in enumerate(routes):
            keys = ("route", place, "links") if "links" in file.route[place] else ("links",)
            users = dict.fromkeys(route.links, keys) | users
        order = sorted(users, key=lambda name: (*file.links, name).index(name))
        links = {name: self._link(name, users[name], stations) for name in order}
        for name in file.link.keys() - links.keys():
            self._link(name, ("link", name), None)
        return Scenario(
            self._source.path.stem,
            with_defaults(file, warm_up_s=HF_WARM_UP_S) if "hf" in links else file,
            self._profile(),
            self._named("traffic", file.traffic, lambda name: load_traffic(find_traffic(name))),
            links,
            tuple(each for each in stations if each.link in links),
            routes,
            self._options,
            self._source,
        )

    def _place(self, option: str) -> tuple[str, ...]:
        table, dot, key = option.partition(".")
        if dot and table in TABLES:
            return table, key
        if dot and table in dict(self._links):
            return "link", table, key
        if option in PLAIN_KEYS or option in DTLS_KEYS:
            return (option,) if option in PLAIN_KEYS else ("dtls", option)
        choices = [*PLAIN_KEYS, *(f"{each}.KEY" for each in (*TABLES, *dict(self._links)))]
        listing = f"{', '.join(choices)}, or a profile's key"
        cause = unknown("setting", option, [*choices, *sorted(DTLS_KEYS)], listing=listing)
        raise SettingError("", cause, [option])

    def _error(self, cause: object, *keys: str | int) -> UsageError:
        """What an option has set has no line in the file."""
        for place, option in self._given.items():
            if place[: len(keys)] == keys:
                return SettingError("", str(cause), [option])
        return self._source.error(cause, *(keys[:end] for end in range(len(keys), 0, -1)))

    @contextmanager
    def _blaming(self, *under: str | int) -> Iterator[None]:
        try:
            yield
        except SettingError as error:
            raise self._error(error.cause, *under, *error.keys) from None
        except UsageError as error:
            raise self._error(error, *under) from None

    def _named(self, key: str, name: str, load: Callable[[str], Loaded]) -> Loaded:
        """A file that the scenario names is looked for beside it."""
        beside = self._source.path.parent / typed_path(name)
        with self._blaming(key):
            return load(str(beside) if key not in self._options and beside.is_file() else name)

    def _profile(self) -> Profile | None:
        name, changes = self._file.profile, self._file.dtls
        if name and name.lower() == NO_SECURITY:
            for key in changes:
                raise self._error(
                    f"the profile {NO_SECURITY} has no DTLS, so no {key}", "dtls", key
                )
            return None
        profile = Profile() if name is None else self._named("profile", name, load_profile)
        with self._blaming("dtls"):
            return profile.amended(changes)

    def _stations(self) -> Iterator[StationSettings]:
        names = set()
        for place, values in enumerate(self._file.station):
            station = self._source.validate(StationSettings, values, ("station", place))
            if station.name in names or station.name.startswith("aircraft-"):
                raise self._error(f"the name {station.name!r} is taken", "station", place, "name")
            names.add(station.name)
            yield station

    def _route(self, place: int, values: dict[str, Any]) -> Route:
        route = self._source.validate(RouteSettings, values, ("route", place))
        speed_m_s = route.speed_kt * KNOT_M_S
        if route.csv:
            with self._blaming("route", place, "csv"):
                track = read_track(self._source.path.parent / typed_path(route.csv), speed_m_s)
        else:
            points = [
                Place(north, east, max(ft, 0) * FOOT_M) for north, east, ft in route.waypoints
            ]
            track = Track.flown(points, speed_m_s)
        if track.duration_s < SHORTEST_FLIGHT_S:
            raise self._error(
                f"a route should take {SHORTEST_FLIGHT_S:g} s or more", "route", place
            )
        own_links = route.links if "links" not in self._options else ()
        return Route(track, own_links or self._file.links, route.share)

    def _link(self, name: str, keys: Keys, stations: tuple[StationSettings, ...] | None) -> Link:
        file, settings = self._file, self._file.link.get(name, {})
        if name not in dict(self._links):
            raise self._error(unknown("link", name, dict(self._links)), *keys)
        presets = {"equipment": file.equipment, "conditions": file.conditions}
        with self._blaming():
            self._links.choose("packet", presets)
        with self._blaming("link", name):
            link = self._links.choose(name, presets | settings)
        if isinstance(link, PacketLink):
            return link
        if name not in _SET_BY_THE_AIRSPACE:
            raise self._error(f"aircraft can't share the {name} link's channel", *keys)
        for key in {*_SET_BY_THE_AIRSPACE[name], *_SET_BY_THE_AIRSPACE["either"]} & settings.keys():
            cause = f"{key} can't be set: the aircraft, their places and [radio] decide it"
            raise self._error(cause, "link", name, key)
        if stations is not None and all(each.link != name for each in stations):
            raise self._error(f"the {name} link has no [[station]]", *keys)
        return link
