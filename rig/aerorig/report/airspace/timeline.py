"""One aircraft's page: its links, its sessions and its transactions, along one axis of time."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator

from aerorig import events
from aerorig.report.airspace.history import History, Story
from aerorig.report.airspace.plots import colours
from aerorig.report.airspace.words import seconds
from aerorig.report.pages import render

_LEFT, _WIDTH, _THINNEST = 200, 780, 2
_CHANGES = {"entry": "Link to", "handoff": "Handoff to", "move": "Move to"}


class _Bar(NamedTuple):
    from_s: float
    until_s: float
    words: str
    style: str


def timeline_page(history: History, story: Story) -> str:
    zero_s = history.started.counted_s[0]
    span_s = max(story.last_s - story.entered_s, 1)

    def x(time_s: float) -> float:
        return round(_LEFT + _WIDTH * (time_s - story.entered_s) / span_s, 1)

    colour_of = colours(history)
    lanes = {"link": [_Bar(a, b, name, colour_of[name]) for a, b, name in story.spells()]}
    if sessions := list(_sessions(story)):
        lanes["session"] = sessions
    rows = [(each.time_s, words, "", "") for each in story.happenings if (words := _words(each))]
    for each in story.transactions.values():
        style = "bad" if history.is_missed(each) else ""
        took = "still open at the end" if each.took_s is None else seconds(each.took_s)
        if style and each.took_s != math.inf:
            took += ", expired"
        until_s = min(
            each.begun_s + (math.inf if each.took_s is None else each.took_s), story.last_s
        )
        if each.took_s == math.inf:
            until_s = each.begun_s
        bar = _Bar(each.begun_s, until_s, f"{each.kind}: {took}", "#b3261e" if style else "#1b2430")
        lanes.setdefault(each.kind, []).append(bar)
        rows.append((each.begun_s, each.kind, took, style))
    first_min, last_min = ((at_s - zero_s) / 60 for at_s in (story.entered_s, story.last_s))
    ticks = MaxNLocator(10).tick_values(first_min, max(last_min, first_min + 1 / 60))
    return render(
        "aircraft.html",
        story=story,
        stated=history.started.stated,
        lanes={
            name: [(x(b.from_s), max(x(b.until_s) - x(b.from_s), _THINNEST), b) for b in bars]
            for name, bars in lanes.items()
        },
        ticks=[(x(zero_s + 60 * at), f"{at:g}") for at in ticks if first_min <= at <= last_min],
        rows=[(at_s - zero_s, *rest) for at_s, *rest in sorted(rows, key=lambda row: row[0])],
    )


def _sessions(story: Story) -> Iterator[_Bar]:
    kinds = events.ConnectionBegun | events.ConnectionMade | events.ConnectionEnded
    changes = [each for each in story.happenings if isinstance(each, kinds)]
    ends_s = [*(each.time_s for each in changes[1:]), story.last_s]
    for each, end_s in zip(changes, ends_s, strict=False):
        if isinstance(each, events.ConnectionBegun) and each.on_air:
            yield _Bar(each.time_s, end_s, f"handshake: {seconds(end_s - each.time_s)}", "#d55e00")
        elif isinstance(each, events.ConnectionMade):
            yield _Bar(each.time_s, end_s, "established", "#566170")


def _words(event: events.RunEvent) -> str:
    match event:
        case events.Attached():
            what = _CHANGES.get(event.change, "New link to")
            where = f"{event.station} ({event.link})" if event.station else event.link
            return f"{what} {where}" + ("" if event.change == "entry" else f": {event.reason}")
        case events.Detached():
            return f"Link {'lost' if event.failed else 'given up'}: {event.reason}"
        case events.ConnectionBegun():
            return f"Handshake begins{'' if event.on_air else ', off the air'}: {event.reason}"
        case events.ConnectionMade():
            return f"Session established ({event.handshake})"
        case events.ConnectionEnded():
            return f"Session ends: {event.reason}"
        case events.KeyUpdateOrdered():
            return "Keys are updated"
    return "Enters" if isinstance(event, events.FlightEntered) else "Leaves"
