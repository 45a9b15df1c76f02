"""Tells from the wire whether a side refused what it was given, whatever its way of saying so."""

from dataclasses import dataclass

from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.analysis.picks import holds
from aerorig.core.errors import LackingError
from aerorig.core.ids import Side, other
from aerorig.events import (
    DatagramDelivered,
    DatagramSent,
    EndpointChanged,
    MessageReceived,
    RunEvent,
)

_WITHDRAWN_ALERTS = {21: "decryption_failed", 41: "no_certificate", 60: "export_restriction"}
"""RFC 5246, 7.2.2, and RFC 8446, B.2, let no implementation send these."""
_CLOSURES = ("close_notify", "user_canceled")


@dataclass(frozen=True)
class Provocation:
    """What a side is to refuse."""

    what: str
    """Such as "an expired certificate"."""
    alert: str | None = None
    clause: str | None = None
    """The only alert that the standard allows for it, and where it says so."""


def acceptance(dtls: DtlsRecord, side: Side) -> str | None:
    """Say how a side showed that it took the handshake for sound, after the flaw had reached it.

    A Finished that it had sent before then says nothing, and nor does a resend of that.
    """
    later, readings = _since_the_flaw(dtls, side), dtls.wire.datagrams
    sent_later = {each.datagram for each in later if isinstance(each, DatagramSent)}
    own = [e.datagram for e in dtls.of(DatagramSent) if e.sender == side and e.copy_of is None]

    def first_sent_later(*messages: str) -> bool:
        with_it = (n for n in own if any(holds(readings[n - 1], name) for name in messages))
        return next(with_it, None) in sent_later

    answers = [readings[number - 1] for number in own if number in sent_later]
    signs = {
        "sent its Finished": first_sent_later("Finished", "encrypted handshake"),
        "issued a ticket": first_sent_later("NewSessionTicket"),
        "took application data": any(each.side == side for each in dtls.of(MessageReceived)),
        "sent application data": any(each.application_bytes for each in answers),
    }
    return ", and ".join(sign for sign, shown in signs.items() if shown) or None


def session_shown(dtls: DtlsRecord) -> str | None:
    """Say what shows that the two sides had a session. Only an agent's own state is known."""
    done = (each.side for each in dtls.of(EndpointChanged) if each.state == "established")
    if dtls.of(MessageReceived) or any(each.application_bytes for each in dtls.wire.datagrams):
        return "application data crossed the link"
    return next((f"the {side} completed" for side in done if side not in dtls.unreported), None)


def require_readable_answer(dtls: DtlsRecord, side: Side) -> None:
    """In DTLS 1.3, a record that no key opens could be a Finished."""
    for each in (each for each in _since_the_flaw(dtls, side) if isinstance(each, DatagramSent)):
        if each.sender == side and dtls.wire.datagrams[each.datagram - 1].unknown_bytes:
            raise LackingError(f"the {side}'s answer can't be read without its own key log")


def forestalled(dtls: DtlsRecord, side: Side) -> str | None:
    """Give the alert with which a side's peer ended the handshake while that side still went on."""
    first = next((a for a in dtls.wire.alerts if a.fatal or a.name == "close_notify"), None)
    if first is None or first.sender == side:
        return None
    alert_s = dtls.of(DatagramSent)[first.datagram].time_s
    gave_up = any(each.side == side and each.happened_s < alert_s for each in dtls.endings)
    return None if gave_up else first.name


def forbidden_alert(dtls: DtlsRecord, side: Side, provocation: Provocation) -> str | None:
    """Say what is wrong with a side's alert. Silence is always allowed, and mostly any alert."""
    for alert in (each for each in dtls.wire.alerts if each.sender == side):
        if name := _WITHDRAWN_ALERTS.get(alert.code):
            return f"{name}, which RFC 5246, 7.2.2, and RFC 8446, B.2, forbid"
        if alert.name in _CLOSURES:
            continue
        if dtls.planned.expected.dtls == "1.3" and not alert.fatal:
            return f"{alert.name} as a warning, where RFC 8446, 6, demands a fatal alert"
        if provocation.alert not in (None, alert.name):
            return f"{alert.name}, where {provocation.clause}, allows only {provocation.alert}"
        if alert.fatal:
            break
    return None


def _since_the_flaw(dtls: DtlsRecord, side: Side) -> list[RunEvent]:
    """A flaw that never travels to this side, as in its own hello, is there from the start."""
    events, sent = dtls.record.events, dtls.of(DatagramSent)
    bad_certificate = other(side) in dtls.planned.expected.flaws
    for place, each in enumerate(events):
        if isinstance(each, DatagramDelivered) and sent[each.datagram - 1].sender != side:
            with_certificate = holds(dtls.wire.datagrams[each.datagram - 1], "Certificate")
            if sent[each.datagram - 1].altered or (bad_certificate and with_certificate):
                return events[place:]
    on_its_way = any(each.altered and each.sender != side for each in sent)
    return [] if bad_certificate or on_its_way else events
