"""A handshake's flights in time order, derived from its events."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from aerorig.evidence.events import (
    DatagramDelivered,
    DatagramSent,
    EndpointChanged,
    HandshakeStarted,
    KeyLogged,
    LinkChanged,
    MessageSent,
    RunEvent,
    RunStarted,
    SealedMeasured,
    SealingStarted,
    TimerExpired,
)
from aerorig.wire.session import Datagram, DatagramReading, read_session

_WALL_CLOCK_FLIGHT_GAP_S = 0.05
"""A live endpoint's datagrams reach the rig one by one."""


@dataclass(frozen=True)
class Entry:
    """A flight, or a moment such as a timer's expiry. Times count from the first ClientHello."""

    time_s: float
    who: str
    what: str
    size_bytes: int | None = None
    datagrams: int | None = None
    arrived_s: float | None = None


def start_s(events: Sequence[RunEvent]) -> float:
    """Give the time of the first ClientHello or sealed message, or 0 if there was none."""
    return next((e.time_s for e in events if isinstance(e, HandshakeStarted | SealingStarted)), 0.0)


def timeline(events: Sequence[RunEvent]) -> list[Entry]:
    zero_s = start_s(events)
    if any(isinstance(e, SealingStarted) for e in events):
        return list(_sealed_messages(events, zero_s))
    sent = [e for e in events if isinstance(e, DatagramSent)]
    wire = read_session(
        [Datagram(each.sender, each.payload) for each in sent],
        [e.line for e in events if isinstance(e, KeyLogged)],
    )
    readings = {each.datagram: r for each, r in zip(sent, wire.datagrams, strict=True)}
    arrivals_s = {e.datagram: e.time_s - zero_s for e in events if isinstance(e, DatagramDelivered)}

    live = any(isinstance(e, RunStarted) and e.clock == "wall" for e in events)
    gap_s = _WALL_CLOCK_FLIGHT_GAP_S if live else 0.0
    flight_s = {each.datagram: each.time_s for each in sent}
    for before, each in itertools.pairwise(sent):
        if each.time_s - before.time_s <= gap_s:
            flight_s[each.datagram] = flight_s[before.datagram]

    def flight_of(event: RunEvent) -> object:
        if not isinstance(event, DatagramSent):
            return None
        is_data = readings[event.datagram].application_bytes > 0
        return event.sender, flight_s[event.datagram], is_data

    entries: list[Entry] = []
    shown = (DatagramSent, TimerExpired, EndpointChanged, LinkChanged)
    for _, group in itertools.groupby((e for e in events if isinstance(e, shown)), flight_of):
        together = list(group)
        if flight := [e for e in together if isinstance(e, DatagramSent)]:
            entries.append(_flight(flight, readings, arrivals_s, zero_s))
        else:
            for event in together:
                time_s = event.happened_s if isinstance(event, EndpointChanged) else event.time_s
                entries += (Entry(time_s - zero_s, *words) for words in _moment(event))
    return entries


def _sealed_messages(events: Sequence[RunEvent], zero_s: float) -> Iterator[Entry]:
    sent_s = zero_s
    for event in events:
        if isinstance(event, MessageSent):
            sent_s = event.time_s
        elif isinstance(event, SealedMeasured) and event.result["datagrams"]:
            result, time_s = event.result, sent_s - zero_s
            arrived_s = result["link_s"] and time_s + result["link_s"]
            sizes = result["total_bytes"], result["datagrams"]
            yield Entry(time_s, result["sender"], "sealed message", *sizes, arrived_s)


def _flight(
    flight: list[DatagramSent],
    readings: dict[int, DatagramReading],
    arrivals_s: dict[int, float],
    zero_s: float,
) -> Entry:
    read = [readings[each.datagram] for each in flight]
    what = ", ".join(dict.fromkeys(name for each in read for name in each.message_names))
    if any(each.retransmitted_bytes for each in read):
        what += " (resent)"
    if dropped := [str(each.datagram) for each in flight if each.dropped]:
        what += f" (datagram {', '.join(dropped)} dropped)"
    whole = all(each.datagram in arrivals_s for each in flight)
    return Entry(
        flight[0].time_s - zero_s,
        flight[0].sender,
        what,
        size_bytes=sum(len(each.payload) for each in flight),
        datagrams=len(flight),
        arrived_s=arrivals_s[flight[-1].datagram] if whole else None,
    )


def _moment(event: RunEvent) -> Iterator[tuple[str, str]]:
    if isinstance(event, TimerExpired):
        early = " while the link was still busy" if event.datagrams_in_transit else ""
        yield event.side, f"timer expired{early}"
    elif isinstance(event, EndpointChanged):
        yield event.side, event.state + (f": {event.error}" if event.error else "")
    elif isinstance(event, LinkChanged):
        yield event.station, "link up" if event.up else f"link down: {event.reason}"
