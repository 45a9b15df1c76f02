"""Holds what a kit target says of itself, and what it was told to do, against the wire."""

from collections.abc import Iterator

from aerorig.analysis.completion import MAY_BE_FINISHED
from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.core.ids import SIDES, Side, other
from aerorig.events import (
    DatagramDelivered,
    DatagramSent,
    EndpointChanged,
    EndpointRestarted,
    EndpointStepped,
    ProgramCrashed,
    TimerExpired,
    Told,
)

_STOCK_TIMER_S = 1.0
_TIMER_TOLERANCE = 0.99


def breaches(dtls: DtlsRecord) -> Iterator[str]:
    """Each of these would make the handshake look shorter, smaller or safer than it is."""
    for side, told in dtls.planned.expected.told.items():
        yield from (each.how for each in dtls.of(ProgramCrashed) if each.side == side)
        if not dtls.carries_on:
            yield from _done_too_early(dtls, side)
            yield from _other_signatures(dtls, side)
            yield from _resent_too_soon(dtls, side)
        yield from _disobedience(dtls, side, told)


def _done_too_early(dtls: DtlsRecord, side: Side) -> Iterator[str]:
    """A side needs its peer's Finished. A DTLS 1.3 client also needs an answer to its own."""
    if dtls.lacks_keys and dtls.wire.dtls == "1.3":
        return
    finished = set(MAY_BE_FINISHED) if dtls.lacks_keys else {"Finished"}
    sent = dtls.of(DatagramSent)
    has_finished: set[Side] = set()
    answers: set[int] = set()
    is_answered = dtls.wire.dtls != "1.3" or side == "server"
    for each in dtls.record.events:
        if isinstance(each, DatagramSent) and each.sender == "server" and "server" in has_finished:
            answers.add(each.datagram)
        elif isinstance(each, DatagramDelivered):
            is_answered |= each.datagram in answers
            if not finished.isdisjoint(dtls.wire.datagrams[each.datagram - 1].message_names):
                has_finished.add(other(sent[each.datagram - 1].sender))
        elif isinstance(each, EndpointChanged) and (each.side, each.state) == (side, "established"):
            if side not in has_finished:
                yield f"the {side} reported a session before the {other(side)}'s Finished had come"
            elif not is_answered:
                yield "the client reported a session before the server had answered its Finished"


def _resent_too_soon(dtls: DtlsRecord, side: Side) -> Iterator[str]:
    """A stack may resend at once when its peer does, and may have a quicker timer for ACKs."""
    timer_s = dtls.planned.stated[f"{side}_timer_s"] or _STOCK_TIMER_S
    timed_from_s: dict[str, float] = {}
    now_s, by_timer = 0.0, False
    for each in dtls.record.events:
        if isinstance(each, EndpointRestarted) and each.side == side:
            timed_from_s = {}
        elif isinstance(each, EndpointStepped) and each.side == side:
            now_s, by_timer = (each.clock_us or 0) / 1e6, False
        elif isinstance(each, TimerExpired) and each.side == side:
            by_timer = True
        elif isinstance(each, DatagramSent) and each.sender == side and each.copy_of is None:
            reading = dtls.wire.datagrams[each.datagram - 1]
            names = [name for name in reading.message_names if name != "ACK"]
            is_resent = by_timer and bool(reading.retransmitted_bytes)
            waits_s = [now_s - timed_from_s[name] for name in names if name in timed_from_s]
            # A wait of 0 is that of a further fragment.
            if is_resent and 0 < (wait_s := max(waits_s, default=0)) < _TIMER_TOLERANCE * timer_s:
                yield (
                    f"the {side} resent its {names[0]} after {wait_s:.3f} s, and its timer was to "
                    f"be {timer_s:g} s"
                )
            if is_resent or reading.retransmitted_bytes == 0:
                timed_from_s |= dict.fromkeys(names, now_s)


def _other_signatures(dtls: DtlsRecord, side: Side) -> Iterator[str]:
    steps = reversed(dtls.since_start(side, EndpointStepped))
    if (told := next((each.negotiated for each in steps if each.negotiated), None)) is None:
        return
    for signer, reported in ((side, told.scheme), (other(side), told.peer_scheme)):
        seen = dtls.wire.signature_scheme[signer]
        if reported and seen and reported != seen:
            yield (
                f"the {side} reports the scheme 0x{reported:04x} for the {signer}'s signature, but "
                f"the wire shows 0x{seen:04x}"
            )


def _disobedience(dtls: DtlsRecord, side: Side, told: Told) -> Iterator[str]:
    wire, is_full = dtls.wire, dtls.planned.expected.kind == "full"
    own = [
        (sent, reading)
        for sent, reading in dtls.datagrams
        if sent.sender == side and sent.copy_of is None
    ]
    # Any byte from 0x20 to 0x3F, and so much text, starts like an encrypted DTLS 1.3 record.
    keys_open_all = is_full and all(wire.finished.get(each) for each in SIDES)
    keys_open_all = keys_open_all and not dtls.of(EndpointRestarted)
    if any(
        "not DTLS" in reading.labels or (keys_open_all and reading.unknown_bytes)
        for sent, reading in own
        if not sent.altered
    ):
        yield f"the {side} sent bytes that are not DTLS"
    if (largest := max((len(sent.payload) for sent, _ in own), default=0)) > told.mtu:
        yield f"the {side} sent a datagram of {largest:,} bytes, over its MTU of {told.mtu:,}"
    if not is_full or dtls.lacks_keys or dtls.of(EndpointRestarted):
        return
    if told.cookie and not wire.shortcuts.cookie:
        yield "the server was to demand a cookie, and did not"
    if told.ticket and all(each.name != "NewSessionTicket" for each in wire.messages):
        yield f"the {side} was to use a session ticket, and the wire shows none"
    if told.certificates and (count := len(wire.certificates[side])) < told.certificates:
        yield f"the {side} sent {count} of its {told.certificates} certificates"
