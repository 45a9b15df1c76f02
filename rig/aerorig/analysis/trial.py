"""Derives from a trial's events what the stack did when the scripted peer met it."""

from collections.abc import Iterator

from pydantic import BaseModel

from aerorig.analysis.wiretap import read_events
from aerorig.core.ids import Side, other
from aerorig.events import (
    DatagramDelivered,
    DatagramSent,
    EndpointChanged,
    EndpointStepped,
    FaultInjected,
    FaultPlanned,
    MessageReceived,
    MessageSent,
    PeerRead,
    PeerWrote,
    ProgramCrashed,
    ProgramPrinted,
    RunEvent,
    TrialStarted,
)
from aerorig.events.records import SessionRecord
from aerorig.wire.session import Wire

_ACCEPTED_DATA = "accepted application data"


class TrialResult(BaseModel):
    stack: Side
    seeded: bool = True
    dtls: str | None
    cipher_suite: str | None
    group: int | None
    departures: list[str]
    not_shown: list[str]
    """The departures that never reached a stack that was still in the session, each with why."""
    heard: list[str]
    """The stack's messages, once each."""
    alerts: list[str]
    ended: bool
    """Whether the stack sent a fatal alert or close_notify, said that it failed, or exited."""
    crash: str | None
    went_on: str | None
    """What the stack did after the first departure that one which refuses doesn't do."""
    kept_waiting: bool
    """Whether it is known to have awaited the rest of the handshake after the departure."""
    data_accepted: bool
    """Whether it took the rig's data after the handshake."""
    carried_on: bool
    """Whether data still crossed both ways at the script's end."""
    scripted_data: list[int]
    """How often it took each record of data that the script sent."""
    finished_verify: bool
    """Whether both Finished messages verify against the datagrams."""


def times_accepted(record: SessionRecord, data: bytes) -> int:
    """The agent reports what it takes. Another stack prints it, or sends it back."""
    started = record.of(TrialStarted)[0]
    stack = other(started.side)
    witness = started.side if started.echoes else stack
    received = b"".join(each.data for each in record.of(MessageReceived) if each.side == witness)
    printed = "".join(each.text for each in record.of(ProgramPrinted) if not started.echoes)
    return max(received.count(data.strip()), printed.encode().count(data.strip()))


def has_answered(record: SessionRecord) -> bool:
    """Say whether the stack's own data has reached the peer. An echo's has, if it took any."""
    started = record.of(TrialStarted)[0]
    received = b"".join(e.data for e in record.of(MessageReceived) if e.side == started.side)
    sent = (each.data for each in record.of(MessageSent) if each.side != started.side)
    return started.echoes or any(each in received for each in sent)


def trial_result(record: SessionRecord) -> TrialResult:
    stack = other(record.of(TrialStarted)[0].side)
    wire, reads = read_events(record.events), record.of(PeerRead)
    taken: dict[str | None, list[int]] = {"opening": [], "scripted": [], "closing": []}
    for each in record.of(PeerWrote):
        if each.data:
            taken[each.purpose].append(times_accepted(record, each.data))
    later = list(after_departure(record))
    later_reads = [each for each in later if isinstance(each, PeerRead)]
    alerts = [each.alert for each in reads if each.alert]
    alerts += (each.name for each in wire.alerts if each.sender == stack)
    ended = any(_ends(each, stack) for each in record.events)
    return TrialResult(
        stack=stack,
        seeded=record.of(TrialStarted)[0].seeded,
        dtls=wire.dtls,
        cipher_suite=wire.cipher_suite,
        group=wire.group,
        departures=[each.what for each in record.of(FaultPlanned)],
        not_shown=list(_not_shown(record, stack)),
        heard=list(dict.fromkeys(name for each in reads for name in each.names)),
        alerts=list(dict.fromkeys(alerts)),
        ended=ended,
        crash=next((each.how for each in record.of(ProgramCrashed)), None),
        went_on=_went_on(record, later, wire),
        kept_waiting=_kept_waiting(record, later_reads, ended=ended),
        data_accepted=any(taken["opening"]),
        carried_on=any(taken["closing"] or taken["opening"]) and has_answered(record),
        scripted_data=taken["scripted"],
        finished_verify=all(wire.finished.values()),
    )


def after_departure(record: SessionRecord) -> Iterator[RunEvent]:
    """Give the events from the peer's writing of its last departure on."""
    firsts: dict[int, FaultInjected] = {}
    for each in record.of(FaultInjected):
        firsts.setdefault(each.fault, each)
    last = next(reversed(firsts.values()), None)
    events = iter(record.events)
    if last is not None:
        next(each for each in events if each is last)
    return events


def _kept_waiting(record: SessionRecord, later: list[PeerRead], *, ended: bool) -> bool:
    """One that resends has not aborted, even if it gives up in the end. The agent says so."""
    deeds = record.of(FaultInjected)
    arrivals_s = {each.datagram: each.time_s for each in record.of(DatagramDelivered)}
    arrived_s = max((arrivals_s.get(each.datagram or 0, 0.0) for each in deeds), default=0.0)
    stack = other(record.of(TrialStarted)[0].side)
    sent_since = any(e.sender == stack and e.time_s > arrived_s for e in record.of(DatagramSent))
    if sent_since and any(each.resent for each in later):
        return True
    return not ended and (bool(record.of(EndpointStepped)) or any("ACK" in e.names for e in later))


def _ends(event: RunEvent, stack: Side) -> bool:
    if isinstance(event, PeerRead):
        return event.fatal or event.alert == "close_notify"
    ending = isinstance(event, EndpointChanged) and event.state in ("failed", "closed")
    return ending and vars(event)["side"] == stack


def _not_shown(record: SessionRecord, stack: Side) -> Iterator[str]:
    """Departures in one flight count together, since the first may be reason enough to refuse."""
    delivered = {each.datagram for each in record.of(DatagramDelivered)}
    for planned in record.of(FaultPlanned):
        deeds = [each for each in record.of(FaultInjected) if each.fault == planned.fault]
        if not deeds:
            yield f"{planned.what}: the session had no place for that"
        elif not any(each.datagram is None or each.datagram in delivered for each in deeds):
            yield f"{planned.what}: its datagram never arrived"
        elif any(_ends(e, stack) for e in record.events[: _place(record, deeds[0])]):
            yield f"{planned.what}: the {stack} had ended the session before"


def _place(record: SessionRecord, event: RunEvent) -> int:
    return next(place for place, each in enumerate(record.events) if each is event)


def _went_on(record: SessionRecord, later: list[RunEvent], wire: Wire) -> str | None:
    """A Finished counts even if no key opens it, as after a key share that was spoilt."""
    names = {
        name
        for each in later
        if isinstance(each, PeerRead)
        for name in each.names
        if name not in each.resent
    }
    before = record.events[: len(record.events) - len(later)]
    names -= {name for each in before if isinstance(each, PeerRead) for name in each.names}
    sent_later = (each.data for each in later if isinstance(each, PeerWrote))
    if any(times_accepted(record, each) for each in sent_later if each):
        return _ACCEPTED_DATA
    if names & {"Finished", "ChangeCipherSpec", "NewSessionTicket"}:
        return "completed the handshake"
    if "ServerHello" in names and wire.dtls == "1.3":
        return "answered with its ServerHello"
    return None
