"""The one meaning of `air_s`: how long the aircraft and the ground station sent for each other."""

from collections.abc import Iterable

from aerorig.events import BurstSent, RunEvent

_OWN_STATIONS = ("aircraft", "ground")


def takes_air_time(burst: BurstSent) -> bool:
    """Other traffic doesn't count. Nor do HF's squitters, which go out with or without traffic."""
    squits = any(label.startswith("squitter") for label in burst.labels)
    return burst.station in _OWN_STATIONS and not squits


def air_time_s(events: Iterable[RunEvent]) -> float:
    bursts = (each for each in events if isinstance(each, BurstSent) and takes_air_time(each))
    return round(sum(each.end_s - each.start_s for each in bursts), 6)
