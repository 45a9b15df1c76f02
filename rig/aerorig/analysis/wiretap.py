"""Reads a session's DTLS or TLS from its events.

Once the rig has altered a datagram or restarted a side, the two sides no longer share one
transcript, nor perhaps one set of keys. Each datagram is then read as its sender saw the session.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from aerorig.core.ids import SIDES, Side, other
from aerorig.events import (
    DatagramDelivered,
    DatagramSent,
    EndpointRestarted,
    KeyLogged,
    RunEvent,
    TunnelOpened,
)
from aerorig.wire.session import Datagram, DatagramReading, Wire, read_session
from aerorig.wire.tls.session import read_tls_session

SEEN_ON_THE_WIRE = (DatagramSent, DatagramDelivered, KeyLogged, EndpointRestarted)
"""No other event changes a reading."""


@dataclass
class View:
    """What one side has sent and been given, since it last started."""

    side: Side
    datagrams: list[Datagram] = field(default_factory=list)
    own: dict[int, int] = field(default_factory=dict)
    """For each that it sent, by its index here, its index among all that were sent."""
    altered: set[int] = field(default_factory=set)
    """The indices here of those that the rig changed on their way to it."""
    keys: list[str] = field(default_factory=list)
    """Its own lines come last, and so count. The peer's serve a stack that logs none."""


def read_events(events: Sequence[RunEvent]) -> Wire:
    """The result has a reading for each `DatagramSent`, in order. It may span several runs."""
    sent = [each for each in events if type(each) is DatagramSent]
    kinds = set(map(type, events))
    disturbed = any(each.altered or each.copy_of for each in sent)
    if not (disturbed or EndpointRestarted in kinds):
        keys = [each.line for each in events if type(each) is KeyLogged]
        read = read_tls_session if TunnelOpened in kinds else read_session
        return read([Datagram(each.sender, each.payload) for each in sent], keys)
    return _joined(sent, [(view, _read(view)) for view in views(events)])


def latest_view(events: Iterable[RunEvent], side: Side) -> View:
    return [view for view in views(events) if view.side == side][-1]


def views(events: Iterable[RunEvent]) -> list[View]:
    """Give each side's, and one more for each restart."""
    current = {side: View(side) for side in SIDES}
    found = list(current.values())
    sent: dict[tuple[int, int], DatagramSent] = {}
    for event in events:
        match event:
            case DatagramSent():
                if event.copy_of is None:
                    view = current[event.sender]
                    view.own[len(view.datagrams)] = len(sent)
                    view.datagrams.append(Datagram(event.sender, event.payload))
                sent[event.run, event.datagram] = event
            case DatagramDelivered():
                arrived = sent[event.run, event.datagram]
                view = current[other(arrived.sender)]
                if arrived.altered is not None:
                    view.altered.add(len(view.datagrams))
                view.datagrams.append(Datagram(arrived.sender, arrived.on_link))
            case KeyLogged():
                for view in current.values():
                    view.keys.insert(len(view.keys) if view.side == event.side else 0, event.line)
            case EndpointRestarted():
                current[event.side] = View(event.side)
                found.append(current[event.side])
    return found


def _read(view: View) -> Wire:
    """A side may have set an altered datagram aside, and used its resend.

    It did if the peer's Finished verifies only without that datagram. Had it used the altered one,
    its own Finished would fail in the peer's view.
    """
    peer = other(view.side)
    session = read_session(view.datagrams, view.keys)
    if session.finished[peer] or not view.altered:
        return session
    intact = [
        Datagram(peer, b"") if index in view.altered else each
        for index, each in enumerate(view.datagrams)
    ]
    without = read_session(intact, view.keys)
    return without if without.finished[peer] else session


def _joined(sent: list[DatagramSent], read: list[tuple[View, Wire]]) -> Wire:
    """The terms are those that the client last saw. A Finished must verify as it was received."""
    readings: dict[int, DatagramReading] = {}
    for view, session in read:
        readings |= {index: session.datagrams[place] for place, index in view.own.items()}
    indices = {(each.run, each.datagram): index for index, each in enumerate(sent)}
    for index, each in enumerate(sent):
        if each.copy_of is not None:
            original = readings[indices[each.run, each.copy_of]]
            readings[index] = replace(original, retransmitted_bytes=0)
    latest = {view.side: session for view, session in read}
    alerts = [
        replace(alert, datagram=view.own[alert.datagram])
        for view, session in read
        for alert in session.alerts
        if alert.sender == view.side
    ]
    messages = [
        replace(message, datagram=view.own[message.datagram])
        for view, session in read
        for message in session.messages
        if message.sender == view.side
    ]
    readable = all(each.retransmitted_bytes is not None for each in readings.values())
    causes = (session.why_unreadable for _, session in read)
    return replace(
        latest["client"] if latest["client"].dtls else latest["server"],
        readable=readable,
        why_unreadable=None if readable else next(filter(None, causes), None),
        alerts=sorted(alerts, key=lambda each: each.datagram),
        messages=sorted(messages, key=lambda each: each.datagram),
        application_data={
            side: [data for v, s in read if v.side == side for data in s.application_data[side]]
            for side in SIDES
        },
        finished={side: latest[other(side)].finished[side] for side in SIDES},
        datagrams=[readings[index] for index in range(len(sent))],
    )
