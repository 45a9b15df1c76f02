"""Reads a track from a CSV file, as flight trackers export them."""

import csv
import itertools
import math
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from aerorig.air.tracks import FOOT_M, KNOT_M_S, Place, Track
from aerorig.core.errors import UsageError
from aerorig.core.user_files import read_text

_HEADINGS = {
    "time": ("times", "time", "timestamp", "utc", "timeutc", "utctime", "datetime"),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "lng", "long"),
    "altitude_ft": ("altitudeft", "altft"),
    "altitude_m": ("altitudem", "altm"),
}
_LIMITS = {"latitude": 90, "longitude": 180, "altitude_ft": 70_000, "altitude_m": 21_000}
_SLOWEST_M_S, _FASTEST_M_S = 10 * KNOT_M_S, 800
_NEEDED = "latitude, longitude, and altitude_ft or altitude_m"


class _Layout(NamedTuple):
    lines_above: int
    """Those above the first position, the headings included."""
    delimiter: str
    width: int
    columns: dict[str, int]


def read_track(path: Path, speed_m_s: float) -> Track:
    """Without a column of times, it is flown at that speed."""
    lines = read_text(path).split("\n")
    layout = _layout(path, lines)
    rows = csv.reader(
        lines[layout.lines_above :], delimiter=layout.delimiter, skipinitialspace=True
    )
    times_s: list[float] = []
    places: list[Place] = []
    try:
        for row in rows:
            if any(cell.strip() for cell in row):
                _add(_values(row, layout), times_s, places)
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{path}, line {layout.lines_above + rows.line_num}: {error}") from None
    if len(places) < 2:
        raise UsageError(f"{path} needs two positions or more")
    flown = Track.flown(places, speed_m_s)
    if not times_s:
        return flown
    if flown.duration_s * speed_m_s / (times_s[-1] - times_s[0]) < _SLOWEST_M_S:
        raise UsageError(f"{path} is flown at under 10 knots; times should be in seconds")
    return Track(times_s, places).starting_at(0)


def _layout(path: Path, lines: list[str]) -> _Layout:
    """The delimiter is the one that parts the headings, whatever the other lines hold."""
    for (number, line), delimiter in itertools.product(enumerate(lines, 1), ",;\t"):
        try:
            row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if columns := _columns(row):
                return _Layout(number, delimiter, len(row), columns)
        except (ValueError, csv.Error) as error:
            raise UsageError(f"{path}, line {number}: {error}") from None
    raise UsageError(f"{path} has no line of headings with {_NEEDED}")


def _columns(row: list[str]) -> dict[str, int]:
    """Give nothing for a line above the headings."""
    names = [re.sub("[^a-z]", "", cell.lower()) for cell in row]
    found = {
        column: names.index(name)
        for column, spellings in _HEADINGS.items()
        for name in reversed(spellings)
        if name in names
    }
    if not {"latitude", "longitude"} & found.keys():
        return {}
    if {"altitude_ft", "altitude_m"} <= found.keys():
        raise ValueError("there are two altitudes; keep altitude_ft or altitude_m")
    if len(found.keys() - {"time"}) != 3:
        raise ValueError(f"the headings should include {_NEEDED}")
    if "time" not in found and (like := [cell for cell in row if "time" in cell.lower()]):
        raise ValueError(
            f"the column {like[0]!r} may hold the times; name it time, or remove it to fly at "
            "speed_kt"
        )
    return found


def _values(row: list[str], layout: _Layout) -> dict[str, float]:
    if any(cell.strip() for cell in row[layout.width :]):
        raise ValueError(
            f"it has more cells than there are headings; a number can't hold {layout.delimiter!r}, "
            "and a text that does needs quotes"
        )
    cells = dict(enumerate(row))
    return {
        name: _value(name, cells.get(at, ""), layout.delimiter)
        for name, at in layout.columns.items()
    }


def _add(values: dict[str, float], times_s: list[float], places: list[Place]) -> None:
    height_m = values["altitude_m"] if "altitude_m" in values else values["altitude_ft"] * FOOT_M
    place = Place(values["latitude"], values["longitude"], max(height_m, 0))
    if "time" in values:
        if times_s and (values["time"], place) == (times_s[-1], places[-1]):
            return
        if times_s and values["time"] <= times_s[-1]:
            raise ValueError("its time should be later than that of the line before")
        if times_s and places[-1].distance_m(place) / (values["time"] - times_s[-1]) > _FASTEST_M_S:
            raise ValueError("no airliner gets there in that time; times are in seconds")
        times_s.append(values["time"])
    places.append(place)


def _value(column: str, cell: str, delimiter: str) -> float:
    text = cell.strip().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"-?\d{1,3}[.,]\d{3}", text) and column.startswith("altitude"):
        raise ValueError(f"{column} is {text!r}; write it without a thousands separator")
    try:
        value = float(text if delimiter == "," else text.replace(",", "."))
    except ValueError:
        value = _date_s(text) if column == "time" else math.nan
    if not math.isfinite(value) or abs(value) > _LIMITS.get(column, math.inf):
        wanted = "seconds, or a time such as 2030-01-31T12:00:00Z"
        if column in _LIMITS:
            wanted = f"a number within ±{_LIMITS[column]}, with no unit or thousands separator"
        raise ValueError(f"{column} is {text!r}, and should be {wanted}")
    return value


def _date_s(text: str) -> float:
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        return math.nan
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
