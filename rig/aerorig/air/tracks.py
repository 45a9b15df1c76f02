"""Where a station is at each time, on a spherical Earth."""

import bisect
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple, Self

EARTH_RADIUS_M = 6_371_000.0
NAUTICAL_MILE_M = 1852.0
FOOT_M = 0.3048
KNOT_M_S = NAUTICAL_MILE_M / 3600

_LONGEST_LEG_M = 150_000.0
"""Over this, a straight line stays within 450 m of the great circle."""

Vector = tuple[float, ...]
"""A point of the Earth's surface as x, y and z, and the height above it; or their rates."""


class Place(NamedTuple):
    latitude: float
    longitude: float
    height_m: float = 0.0

    @property
    def vector(self) -> Vector:
        north, east = math.radians(self.latitude), math.radians(self.longitude)
        ring_m = EARTH_RADIUS_M * math.cos(north)
        up_m = EARTH_RADIUS_M * math.sin(north)
        return ring_m * math.cos(east), ring_m * math.sin(east), up_m, self.height_m

    @classmethod
    def of(cls, vector: Vector) -> Self:
        x, y, z, height_m = vector
        north = math.atan2(z, math.hypot(x, y))
        return cls(math.degrees(north), math.degrees(math.atan2(y, x)), height_m)

    def distance_m(self, other: "Place") -> float:
        """Along the ground."""
        chord_m = math.dist(self.vector[:3], other.vector[:3])
        return 2 * EARTH_RADIUS_M * math.asin(min(chord_m / (2 * EARTH_RADIUS_M), 1))

    def moved(self, bearing_rad: float, distance_m: float) -> "Place":
        north, arc = math.radians(self.latitude), distance_m / EARTH_RADIUS_M
        sine = math.sin(north) * math.cos(arc)
        sine += math.cos(north) * math.sin(arc) * math.cos(bearing_rad)
        across = math.sin(bearing_rad) * math.sin(arc) * math.cos(north)
        turn = math.degrees(math.atan2(across, math.cos(arc) - math.sin(north) * sine))
        east = (self.longitude + turn + 180) % 360 - 180
        return Place(math.degrees(math.asin(sine)), east, self.height_m)


class Leg(NamedTuple):
    """Steady motion: the place at a time is `origin` plus that time's worth of `velocity`."""

    origin: Vector
    velocity: Vector
    until_s: float


class Track:
    """Great circles from one point to the next. Before the first and after the last, it stands."""

    def __init__(self, times_s: Sequence[float], places: Sequence[Place]) -> None:
        self.times_s, self.places = [times_s[0]], [places[0]]
        for (from_s, start), (to_s, end) in itertools.pairwise(zip(times_s, places, strict=True)):
            pieces = max(1, math.ceil(start.distance_m(end) / _LONGEST_LEG_M))
            for share in (piece / pieces for piece in range(1, pieces + 1)):
                self.times_s.append(from_s + share * (to_s - from_s))
                self.places.append(_between(start, end, share))

    @classmethod
    def flown(cls, places: Sequence[Place], speed_m_s: float) -> Self:
        legs_s = (a.distance_m(b) / speed_m_s for a, b in itertools.pairwise(places))
        return cls(list(itertools.accumulate(legs_s, initial=0.0)), places)

    @classmethod
    def standing(cls, place: Place) -> Self:
        return cls([0.0], [place])

    @property
    def duration_s(self) -> float:
        return self.times_s[-1] - self.times_s[0]

    def starting_at(self, start_s: float) -> "Track":
        return Track([each - self.times_s[0] + start_s for each in self.times_s], self.places)

    def leg(self, time_s: float) -> Leg:
        after = bisect.bisect_right(self.times_s, time_s)
        if after in (0, len(self.times_s)):
            until_s = math.inf if after else self.times_s[0]
            return Leg(self.places[max(after - 1, 0)].vector, (0.0,) * 4, until_s)
        (from_s, to_s), places = self.times_s[after - 1 : after + 1], self.places
        start, end = places[after - 1].vector, places[after].vector
        velocity = tuple((b - a) / (to_s - from_s) for a, b in zip(start, end, strict=True))
        origin = tuple(a - rate * from_s for a, rate in zip(start, velocity, strict=True))
        return Leg(origin, velocity, to_s)

    def at(self, time_s: float) -> Place:
        origin, velocity, _ = self.leg(time_s)
        return Place.of(tuple(a + rate * time_s for a, rate in zip(origin, velocity, strict=True)))


def _between(start: Place, end: Place, share: float) -> Place:
    arc = start.distance_m(end) / EARTH_RADIUS_M
    if share == 1 or not arc:
        return end
    of_start, of_end = math.sin((1 - share) * arc), math.sin(share * arc)
    x, y, z, _ = (of_start * a + of_end * b for a, b in zip(start.vector, end.vector, strict=True))
    return Place.of((x, y, z, start.height_m + share * (end.height_m - start.height_m)))
