"""A handshake's flights in time order, derived from its events."""

import heapq
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from aerorig.analysis.tcp import Crossing, crossings
from aerorig.analysis.wiretap import read_events
from aerorig.events import (
    DatagramDelivered,
    DatagramLost,
    DatagramReleased,
    DatagramSent,
    EndpointChanged,
    FaultInjected,
    HandshakeStarted,
    KeyUpdateOrdered,
    LinkChanged,
    MessageSent,
    RunEvent,
    RunStarted,
    SealedMeasured,
    SealingStarted,
    TimerExpired,
    TunnelOpened,
)
from aerorig.wire.session import DatagramReading, Wire

_WALL_CLOCK_FLIGHT_GAP_S = 0.05
"""A live endpoint's datagrams reach the rig one by one."""
_MOST_DEEDS_NAMED = 4


@dataclass(frozen=True)
class TimelineEntry:
    """A flight, or a moment such as a timer's expiry. Times count from the first ClientHello."""

    time_s: float
    who: str
    what: str
    size_bytes: int | None = None
    datagrams: int | None = None
    arrived_s: float | None = None
    is_fault: bool = False
    """Whether it is the rig's doing."""


def start_s(events: Sequence[RunEvent]) -> float:
    """Give the time of the first ClientHello, SYN or sealed message, or 0 if there was none."""
    if any(isinstance(e, TunnelOpened) for e in events):
        return next((e.happened_s for e in events if isinstance(e, DatagramSent)), 0.0)
    return next((e.time_s for e in events if isinstance(e, HandshakeStarted | SealingStarted)), 0.0)


def timeline(events: Sequence[RunEvent], earlier: Sequence[RunEvent] = ()) -> list[TimelineEntry]:
    """A session that has carried on can be read only with its `earlier` run's events."""
    zero_s = start_s(events)
    if any(isinstance(e, SealingStarted) for e in events):
        return list(_sealed_messages(events, zero_s))
    sent = [e for e in events if isinstance(e, DatagramSent)]
    wire = read_events([*earlier, *events])
    if wire.tcp:
        return _over_tcp(events, wire, zero_s)
    own = wire.datagrams[len(wire.datagrams) - len(sent) :]
    readings = {each.datagram: r for each, r in zip(sent, own, strict=True)}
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
        return event.sender, flight_s[event.datagram], is_data, event.copy_of is None

    entries: list[TimelineEntry] = []
    shown = (DatagramSent, TimerExpired, EndpointChanged, LinkChanged, KeyUpdateOrdered)
    for _, group in itertools.groupby((e for e in events if isinstance(e, shown)), flight_of):
        together = list(group)
        if flight := [e for e in together if isinstance(e, DatagramSent)]:
            entries.append(_flight(flight, readings, arrivals_s, zero_s))
        else:
            for event in together:
                time_s = event.happened_s if isinstance(event, EndpointChanged) else event.time_s
                entries += (TimelineEntry(time_s - zero_s, *words) for words in _moment(event))
    faults = _faults(events, zero_s)
    return list(heapq.merge(entries, faults, key=lambda each: round(each.time_s, 6)))


def _over_tcp(events: Sequence[RunEvent], wire: Wire, zero_s: float) -> list[TimelineEntry]:
    """A flight ends where TCP waited to hear from the peer. Bare acknowledgements are left out."""
    assert wire.tcp
    flights: list[list[Crossing]] = []

    def kind(each: Crossing) -> object:
        is_data = wire.datagrams[each.number - 1].application_bytes > 0
        return each.segment.sender, each.trips, each.segment.is_resend, is_data

    for each in (e for e in crossings(events, wire.tcp) if not e.segment.only_acknowledges):
        if flights and kind(flights[-1][-1]) == kind(each):
            flights[-1].append(each)
        else:
            flights.append([each])
    lost = {each.datagram for each in events if isinstance(each, DatagramLost)}
    entries = [_segments(flight, wire, lost, zero_s) for flight in flights]
    for event in events:
        time_s = event.happened_s if isinstance(event, EndpointChanged) else event.time_s
        entries += (TimelineEntry(time_s - zero_s, *words) for words in _moment(event))
    return sorted(entries, key=lambda each: each.time_s)


def _segments(flight: list[Crossing], wire: Wire, lost: set[int], zero_s: float) -> TimelineEntry:
    names = (name for each in flight for name in wire.datagrams[each.number - 1].message_names)
    what = ", ".join(dict.fromkeys(names)) + " (resent)" * flight[0].segment.is_resend
    if count := sum(each.number in lost for each in flight):
        what += f" ({count} lost)"
    arrivals_s = [each.arrived_s - zero_s for each in flight if each.arrived_s is not None]
    return TimelineEntry(
        flight[0].sent_s - zero_s,
        flight[0].segment.sender,
        what,
        size_bytes=sum(each.segment.size for each in flight),
        datagrams=len(flight),
        arrived_s=max(arrivals_s) if len(arrivals_s) == len(flight) else None,
    )


def _faults(events: Sequence[RunEvent], zero_s: float) -> Iterator[TimelineEntry]:
    """What the rig did to one side at one time makes one entry."""
    senders = {e.datagram: e.sender for e in events if isinstance(e, DatagramSent)}
    deeds = []
    for event in events:
        if isinstance(event, FaultInjected):
            deeds.append((event.time_s, event.side, event.what))
        elif isinstance(event, DatagramReleased):
            deeds.append(
                (event.time_s, senders[event.datagram], f"datagram {event.datagram} let go")
            )
    for (_, side), group in itertools.groupby(deeds, lambda each: (round(each[0], 2), each[1])):
        together = list(group)
        words = [what for *_, what in together]
        if len(words) > _MOST_DEEDS_NAMED:
            words[_MOST_DEEDS_NAMED - 1 :] = [f"and {len(words) - _MOST_DEEDS_NAMED + 1} more"]
        yield TimelineEntry(
            together[-1][0] - zero_s, side, f"FAULT: {'; '.join(words)}", is_fault=True
        )


def _sealed_messages(events: Sequence[RunEvent], zero_s: float) -> Iterator[TimelineEntry]:
    sent_s = zero_s
    for event in events:
        if isinstance(event, MessageSent):
            sent_s = event.time_s
        elif isinstance(event, SealedMeasured) and event.result["datagrams"]:
            result, time_s = event.result, sent_s - zero_s
            arrived_s = result["link_s"] and time_s + result["link_s"]
            sizes = result["total_bytes"], result["datagrams"]
            yield TimelineEntry(time_s, result["sender"], "sealed message", *sizes, arrived_s)


def _flight(
    flight: list[DatagramSent],
    readings: dict[int, DatagramReading],
    arrivals_s: dict[int, float],
    zero_s: float,
) -> TimelineEntry:
    read = [readings[each.datagram] for each in flight]
    what = ", ".join(dict.fromkeys(name for each in read for name in each.message_names))
    if flight[0].copy_of:
        what += " (the rig's copy)"
    elif any(each.retransmitted_bytes for each in read):
        what += " (resent)"
    if dropped := [str(each.datagram) for each in flight if each.dropped]:
        what += f" (datagram {', '.join(dropped)} dropped)"
    whole = all(each.datagram in arrivals_s for each in flight)
    return TimelineEntry(
        flight[0].time_s - zero_s,
        flight[0].sender,
        what,
        size_bytes=sum(len(each.payload) for each in flight),
        datagrams=len(flight),
        arrived_s=max(arrivals_s[each.datagram] for each in flight) if whole else None,
        is_fault=flight[0].copy_of is not None,
    )


def _moment(event: RunEvent) -> Iterator[tuple[str, str]]:
    if isinstance(event, TimerExpired):
        early = " while the link was still busy" if event.datagrams_in_transit else ""
        yield event.side, f"timer expired{early}"
    elif isinstance(event, EndpointChanged):
        yield event.side, event.state + (f": {event.error}" if event.error else "")
    elif isinstance(event, KeyUpdateOrdered):
        yield event.side, "told to update " + ("both sides' keys" if event.both else "its keys")
    elif isinstance(event, LinkChanged):
        yield event.station, "link up" if event.up else f"link down: {event.reason}"
