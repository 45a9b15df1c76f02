"""What keeps a handshake from showing what a test takes it to show."""

from collections.abc import Iterator

from aerorig.evidence.events import (
    SIDES,
    DatagramDelivered,
    DatagramSent,
    FaultInjected,
    ProgramCrashed,
    Side,
    other,
)
from aerorig.evidence.log import RunRecord
from aerorig.experiments.session import Session
from aerorig.experiments.verdict import lacks_keys

_CERTIFICATES = {"Certificate", "CompressedCertificate"}
_LAST_GASP_S = 0.2
"""A program that dies of its last datagram takes a moment to do so."""


def crashes(record: RunRecord) -> Iterator[str]:
    return (f"The {each.side}'s own stack failed: {each.how}" for each in record.of(ProgramCrashed))


def look_for_a_late_crash(session: Session) -> None:
    if session.foreign and not session.over:
        session.progress.wait(lambda: False, _LAST_GASP_S)
        for stack in session.foreign.values():
            stack.last_look()


def handshake_datagrams_given_to(session: Session, side: Side) -> int:
    """Count those that reached it. A side that got none has had nothing to refuse."""
    record = session.record
    arrived = {each.datagram for each in record.of(DatagramDelivered)}
    return sum(
        sent.sender == other(side) and sent.datagram in arrived and not reading.alert_bytes
        for sent, reading in zip(record.of(DatagramSent), session.wire().datagrams, strict=True)
    )


def flaws_never_shown(session: Session) -> Iterator[tuple[Side, str]]:
    """Name the bad certificates that no peer got. A refusal then had some other cause."""
    profile, wire = session.plan.profile, session.wire()
    arrived = {each.datagram for each in session.record.of(DatagramDelivered)}
    shown = {
        sent.sender
        for sent, reading in zip(session.record.of(DatagramSent), wire.datagrams, strict=True)
        if sent.datagram in arrived and not _CERTIFICATES.isdisjoint(reading.message_names)
    }
    for side in () if lacks_keys(session, wire) and wire.dtls == "1.3" else profile.authenticated:
        flaw = profile.issuer(side) if profile.flaw(side) == "none" else profile.flaw(side)
        if flaw != "trusted" and side not in shown:
            yield side, flaw


def silence(session: Session) -> str | None:
    """Say so if nothing from the rig's own side crossed the link, and no planned fault is why."""
    record = session.record
    ours = [side for side in SIDES if side not in session.foreign] or list(SIDES)
    sent = [
        each
        for each, reading in zip(record.of(DatagramSent), session.wire().datagrams, strict=True)
        # A client that can't make a hello sends an alert in its place.
        if each.sender in ours and not (each.sender == "client" and reading.alert_bytes)
    ]
    arrived = {each.datagram for each in record.of(DatagramDelivered)}
    if any(each.datagram in arrived or each.dropped for each in sent):
        return None
    asked = bool(sent) or ours == ["server"]
    if asked and record.of(FaultInjected):
        return None
    if sent:
        return f"nothing that the {ours[0]} sent arrived"
    return f"the {ours[0]} sent nothing of a handshake"
