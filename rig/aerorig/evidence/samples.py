"""Gathers measurements by configuration, and pairs two runs' configurations for comparing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from aerorig.events import FaultPlanned, HandshakeStarted, RunStarted
from aerorig.events.log import LOG_NAME, read_log
from aerorig.evidence.results import Activity

Result = Mapping[str, Any]
Settings = dict[str, Any]

SIZE = "bytes without resends"
LINK_TIMES = (
    "link_s",
    "setup_s + link_s",
    "dtls_handshake_air_s",
    "dtls_message_air_s",
    "sealed_message_air_s",
    "air_s",
)
CPU_TIMES = {
    "client_cpu_s": "client_runs_on",
    "server_cpu_s": "server_runs_on",
    "seal_cpu_s": "sender_runs_on",
    "open_cpu_s": "recipient_runs_on",
}
"""Each with the field that says whose CPU it was."""

_OF_A_HANDSHAKE = ("stage", "dropped")
_OF_A_MESSAGE = ("suite", "hpke_mode", "sender", "plaintext_bytes", "mtu")
_ALWAYS_NAMED = ("link.name", "profile.dtls", "profile.kex", "profile.cert", "suite")
_PRESETS_OF_VERSION_1 = {"link.equipment": "ideal", "link.conditions": "quiet"}
"""What a log or a campaign that names no presets ran with."""
_PATHS = ("_certificate", "server_key", "client_key", "trust", "revocation_list")


@dataclass
class Samples:
    """One configuration's handshakes, or its sealed messages."""

    settings: Settings
    seeds: list[int] = field(default_factory=list)
    completed: int = 0
    labels: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    values: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """Of those that completed."""

    def add(self, result: Result) -> None:
        self.seeds.append(result["seed"])
        if not result["ok"]:
            return
        self.completed += 1
        for name in ("mode", "clock", "security_tier", *CPU_TIMES.values()):
            if result.get(name):
                self.labels[name].add(result[name])
        for name, value in _figures(result).items():
            if value is not None:
                self.values[name].append(value)


def _figures(result: Result) -> dict[str, float | None]:
    figures = {name: result.get(name) for name in (*LINK_TIMES, *CPU_TIMES)}
    if "suite" in result:
        return figures | {SIZE: result["total_bytes"]}
    del figures["air_s"]  # A handshake's was once counted with the squitters.
    if None not in (result["total_bytes"], result["retransmitted_bytes"]):
        figures[SIZE] = result["total_bytes"] - result["retransmitted_bytes"]
    if None not in (result["setup_s"], result["link_s"]):
        figures["setup_s + link_s"] = result["setup_s"] + result["link_s"]
    return figures


def settings_of(**tables: Mapping[str, Any]) -> Settings:
    """Files go by their names, since two runs may be made from different folders."""
    return _PRESETS_OF_VERSION_1 | {
        f"{table}.{key}": PurePath(value).name if value and key.endswith(_PATHS) else value
        for table, values in tables.items()
        for key, value in values.items()
    }


def logged_settings(bundle: Path) -> dict[int, Settings]:
    """Give every setting of each run in a bundle's log, by the run's number."""
    runs: dict[int, Settings] = {}
    for event in read_log(bundle / LOG_NAME):
        match event:
            case RunStarted():
                runs[event.run] = settings_of(link=event.link) | {"faults": []}
            case HandshakeStarted():
                runs[event.run] = settings_of(profile=event.profile) | runs[event.run]
            case FaultPlanned():
                runs[event.run]["faults"].append(event.what)
    return runs


def gather(activity: Activity, settings: Mapping[int, Settings]) -> list[Samples]:
    groups: dict[str, Samples] = {}
    for run in activity.handshakes:
        for result in filter(None, (run.result, *run.sealed)):
            names = _OF_A_HANDSHAKE if result is run.result else _OF_A_MESSAGE
            own = settings[run.run] | {name: result[name] for name in names if name in result}
            groups.setdefault(key_of(own, own), Samples(own)).add(result)
    return list(groups.values())


def key_of(settings: Settings, names: Iterable[str]) -> str:
    return repr([(name, settings.get(name)) for name in sorted(names)])


@dataclass(frozen=True)
class Pair:
    name: str
    old: "Samples | None"
    new: "Samples | None"
    changed: str = ""
    """The settings in which the two differ."""


def paired(scope: str, old: Sequence[Samples], new: Sequence[Samples]) -> Iterator[Pair]:
    """Pair by every setting that both runs know of, since a later Aerorig may have more.

    As many left over in both are paired in order, so that a changed setting hides no regression.
    """
    before, after = _values(old), _values(new)
    telling = {key for each in (before, after) for (_, key), v in each.items() if len(v) > 1}
    shared = defaultdict(list)
    for link, key in before.keys() & after.keys():
        shared[link].append(key)

    def identity(samples: Samples) -> str:
        return key_of(samples.settings, ["link.name", *shared[samples.settings["link.name"]]])

    def name(samples: Samples) -> str:
        settings = samples.settings
        words = [str(settings[key]) for key in _ALWAYS_NAMED if key in settings]
        others = (key for key in settings if key in telling and key not in _ALWAYS_NAMED)
        return f"{scope} ({', '.join([*words, *(f'{key} {settings[key]}' for key in others)])})"

    earlier = {identity(each): each for each in old}
    matches = [(earlier.get(identity(each)), each) for each in new]
    yield from (Pair(name(now), was, now) for was, now in matches if was)
    matched = {id(was) for was, _ in matches}
    gone = [each for each in old if id(each) not in matched]
    come = [now for was, now in matches if not was]
    if len(gone) == len(come):
        for was, now in zip(gone, come, strict=True):
            values = ((key, a, now.settings.get(key, a)) for key, a in was.settings.items())
            changed = ", ".join(f"{key} {a} → {b}" for key, a, b in values if a != b)
            yield Pair(name(was), was, now, changed or "other settings")
    else:
        yield from (Pair(name(each), each, None) for each in gone)
        yield from (Pair(name(each), None, each) for each in come)


def _values(groups: Sequence[Samples]) -> dict[tuple[str, str], set[str]]:
    """Give the values that each setting has on each link."""
    values = defaultdict(set)
    for each in groups:
        for name, value in each.settings.items():
            values[each.settings["link.name"], name].add(repr(value))
    return values
