"""Where aircraft fly: along routes, or across a sector."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from aerorig.air.tracks import FOOT_M, KNOT_M_S, NAUTICAL_MILE_M, Place, Track
from aerorig.scenarios.airspace.settings import Sector

SHORTEST_FLIGHT_S = 10.0


@dataclass(frozen=True)
class Route:
    track: Track
    links: tuple[str, ...]
    """In the order of preference."""
    share: float = 1.0


def draw_route(routes: Sequence[Route], random: Random, *, under_way: bool) -> Route:
    """A long route has a larger share of the aircraft under way than of those that enter."""
    weights = [each.share * (each.track.duration_s if under_way else 1) for each in routes]
    return random.choices(routes, weights)[0]


def draw_crossing(sector: Sector, random: Random, *, under_way: bool) -> Track:
    """Lines at an even distance from the centre fill the circle evenly."""
    while True:
        half_angle = math.acos(random.uniform(-1, 1))
        bearing = random.uniform(0, math.tau)
        height_m = random.uniform(*sector.altitude_ft) * FOOT_M
        centre = Place(sector.latitude, sector.longitude, height_m)
        radius_m = sector.radius_nm * NAUTICAL_MILE_M
        ends = [centre.moved(bearing + turn, radius_m) for turn in (half_angle, -half_angle)]
        track = Track.flown(ends, sector.speed_kt * KNOT_M_S)
        is_met = not under_way or random.random() < math.sin(half_angle)
        if is_met and track.duration_s >= SHORTEST_FLIGHT_S:
            return track
