"""Lays a handshake out as a ladder diagram, to scale, over the bursts that carried it."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from aerorig.events import BurstHeard, BurstSent, ChannelFaded, RunEvent, RunStarted
from aerorig.report.timeline import TimelineEntry, start_s, timeline

_TOP, _LINE, _LEAST_HEIGHT = 34, 12, 170
_LABEL_COLUMNS = 46
_SIDE_OF = {"aircraft": "client", "ground": "server", "client": "client", "server": "server"}


@dataclass(frozen=True)
class Rung:
    """A flight's arrow, or a moment on one side's line. Distances run down from the top."""

    side: str
    y: float
    arrival_y: float | None
    is_flight: bool
    label_y: float
    lines: list[str]
    is_fault: bool


@dataclass(frozen=True)
class Ladder:
    height: int
    ticks: list[tuple[float, str]]
    rungs: list[Rung]
    bursts: dict[tuple[str, str], list[tuple[float, float]]]
    """The top and the length of each, by side (or `other`) and by `heard`, `resent` or `lost`."""
    fades: list[tuple[float, float]]
    """The top and the length of each fade or outage that the rig made."""


def ladder(events: Sequence[RunEvent], earlier: Sequence[RunEvent] = ()) -> Ladder:
    """Time counts from the first ClientHello or, if there never was one, from the start."""
    zero_s = start_s(events)
    entries = [e for e in timeline(events, earlier) if e.time_s >= 0 and e.what != "link up"]
    span_s = max(events[-1].time_s - zero_s, 1e-3)
    labels = [_label(entry) for entry in entries]
    rows: Counter[str] = Counter()
    for entry, lines in zip(entries, labels, strict=True):
        rows[_SIDE_OF.get(entry.who, "server")] += len(lines) * _LINE + 4
    height = max(_LEAST_HEIGHT, *rows.values(), 0) + 2 * _LINE

    def y(time_s: float) -> float:
        return round(_TOP + min(max(time_s / span_s, 0), 1) * height, 1)

    rungs, free_y = [], {"client": 0.0, "server": 0.0}
    for entry, lines in zip(entries, labels, strict=True):
        side = _SIDE_OF.get(entry.who, "server")
        label_y = max(min(y(entry.time_s), _TOP + height + _LINE - rows[side]), free_y[side])
        free_y[side] = label_y + len(lines) * _LINE + 4
        rows[side] -= len(lines) * _LINE + 4
        arrival_y = None if entry.arrived_s is None else y(entry.arrived_s)
        flight = entry.datagrams is not None
        rungs.append(
            Rung(side, y(entry.time_s), arrival_y, flight, round(label_y, 1), lines, entry.is_fault)
        )

    bursts: dict[tuple[str, str], list[tuple[float, float]]] = {}
    for burst, fate in _fates(events):
        top, bottom = y(burst.start_s - zero_s), y(burst.end_s - zero_s)
        if burst.end_s > zero_s and burst.start_s < zero_s + span_s:
            lane = _SIDE_OF.get(burst.station, "other"), fate
            bursts.setdefault(lane, []).append((top, round(max(bottom - top, 0.6), 1)))
    ticks = [(y(time_s), f"{time_s:g} s") for time_s in _ticks(span_s)]
    spans = [
        (y(e.time_s - zero_s), y(e.until_s - zero_s)) for e in events if isinstance(e, ChannelFaded)
    ]
    fades = [(top, round(bottom - top, 1)) for top, bottom in spans]
    return Ladder(_TOP + height + 2 * _LINE, ticks, rungs, bursts, fades)


def _label(entry: TimelineEntry) -> list[str]:
    size = "" if entry.size_bytes is None else f" · {entry.size_bytes:,}\N{NO-BREAK SPACE}B"
    return textwrap.wrap(f"{entry.what}{size}", _LABEL_COLUMNS)


def _fates(events: Sequence[RunEvent]) -> Iterator[tuple[BurstSent, str]]:
    heard: Counter[int | None] = Counter()
    for event in events:
        if isinstance(event, BurstHeard):
            heard[event.burst] += event.intact_frames
    delay_s = next(event.link["delay_s"] for event in events if isinstance(event, RunStarted))
    for burst in (event for event in events if isinstance(event, BurstSent)):
        over = burst.station in _SIDE_OF and burst.end_s + delay_s <= events[-1].time_s
        if over and heard[burst.burst] < len(burst.frames):
            yield burst, "lost"
        else:
            yield burst, "resent" if burst.resent_frames else "heard"


def _ticks(span_s: float) -> list[float]:
    decade = 10.0 ** math.floor(math.log10(span_s / 3))
    step_s = next(decade * m for m in (1, 2, 5, 10) if span_s / (decade * m) <= 7)
    return [n * step_s for n in range(int(span_s / step_s) + 1)]
