"""What keeps a handshake from showing what a test takes it to show."""

from collections.abc import Iterator

from aerorig.analysis import refusal
from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.core.errors import LackingError
from aerorig.core.ids import SIDES, Side, other
from aerorig.events import (
    MOST_PRINTED_BYTES,
    DatagramDelivered,
    DatagramSent,
    FaultInjected,
    MessageReceived,
    MessageSent,
    ProgramCrashed,
    ProgramPrinted,
)
from aerorig.events.records import SessionRecord

_CERTIFICATES = {"Certificate", "CompressedCertificate"}


def crashes(record: SessionRecord) -> Iterator[str]:
    return (f"The {each.side}'s own stack failed: {each.how}" for each in record.of(ProgramCrashed))


def handshake_datagrams_given_to(dtls: DtlsRecord, side: Side) -> int:
    """Count those that reached it. A side that got none has had nothing to refuse."""
    record = dtls.record
    arrived = {each.datagram for each in record.of(DatagramDelivered)}
    return sum(
        sent.sender == other(side) and sent.datagram in arrived and not reading.alert_bytes
        for sent, reading in dtls.datagrams
    )


def flaws_never_shown(dtls: DtlsRecord) -> Iterator[tuple[Side, str]]:
    """Name the bad certificates that no peer got. A refusal then had some other cause."""
    arrived = {each.datagram for each in dtls.record.of(DatagramDelivered)}
    shown = {
        sent.sender
        for sent, reading in dtls.datagrams
        if sent.datagram in arrived and not _CERTIFICATES.isdisjoint(reading.message_names)
    }
    if not dtls.hides_certificates:
        yield from (each for each in dtls.planned.expected.flaws.items() if each[0] not in shown)


def silence(dtls: DtlsRecord) -> str | None:
    """Say so if nothing from the rig's own side crossed the link, and no planned fault is why."""
    record = dtls.record
    ours = [side for side in SIDES if side not in dtls.own_stacks] or list(SIDES)
    sent = [
        each
        for each, reading in dtls.datagrams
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


def no_refusal(dtls: DtlsRecord) -> str | None:
    """Say so if a failed handshake, in which nothing was spoilt, is no own stack's refusal."""
    if len(dtls.own_stacks) != 1 or dtls.of(FaultInjected) or dtls.planned.expected.flaws:
        return None
    (side,) = dtls.own_stacks
    if refusal.session_shown(dtls):
        return f"the {side} completed"
    ended_by_the_rig = refusal.forestalled(dtls, side)
    return f"the rig's own {other(side)} ended" if ended_by_the_rig else None


def last_steps(dtls: DtlsRecord) -> Iterator[str]:
    """Say how far each own stack got in a failed handshake."""
    for side in dtls.own_stacks:
        sent = [each.name for each in dtls.wire.messages if each.sender == side]
        if not any(each.sender == side for each, _ in dtls.datagrams):
            if handshake_datagrams_given_to(dtls, side):
                yield f"the {side} never answered"
        elif sent and "Finished" not in sent:
            yield f"the {side} got no further than its {sent[-1]}"
        elif dtls.state(other(side)) == "failed" and (ignored := _unanswered(dtls, side)) > 1:
            yield f"the {side} answered none of the last {ignored} datagrams that reached it"
    if dtls.own_stacks and dtls.result.faults:
        yield f"the rig was to {' and to '.join(dtls.result.faults)}"


def _unanswered(dtls: DtlsRecord, side: Side) -> int:
    sent = dtls.of(DatagramSent)
    last_s = max(each.time_s for each in sent if each.sender == side)
    later = (each for each in dtls.of(DatagramDelivered) if each.time_s > last_s)
    return sum(sent[each.datagram - 1].sender != side for each in later)


def printed_again(dtls: DtlsRecord, side: Side) -> int:
    """Count the bytes of messages that a program printed more often than they were delivered.

    What an echo prints is only its log.
    """
    if not dtls.planned.endpoints[side].sends:
        return 0
    output = "".join(each.text for each in dtls.of(ProgramPrinted) if each.side == side).encode()
    if len(output) >= MOST_PRINTED_BYTES:
        raise LackingError(f"the {side} printed more than the log keeps")
    received = [each.data for each in dtls.of(MessageReceived) if each.side == side]
    return sum(
        len(message) * max(0, output.count(message.rstrip(b"\n")) - received.count(message))
        for message in {each.data for each in dtls.of(MessageSent) if each.side != side}
    )
