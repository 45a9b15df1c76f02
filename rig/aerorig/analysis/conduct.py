"""Rules for what a stack sends. Each gives the breach in a trial, or None if there is none."""

from collections import Counter
from collections.abc import Callable

from aerorig.analysis.wiretap import read_events
from aerorig.events import DatagramDelivered, PeerRead, PeerWrote
from aerorig.events.records import SessionRecord
from aerorig.wire.names import Extension

_COOKIE_REQUESTS = {"HelloVerifyRequest", "HelloRetryRequest"}
_NO_HANDSHAKE = {"ACK", "Alert", "ChangeCipherSpec", "application data"}
_DOWNGRADE_TO_12 = b"DOWNGRD\x01"
_CROSSING_S = 1.0
"""A resend may have left before the ACK had been read."""


def _new_record_numbers(record: SessionRecord) -> str | None:
    reads = [each for each in record.of(PeerRead) if each.epoch is not None]
    counts = Counter((e.epoch, e.sequence) for e in reads if not _COOKIE_REQUESTS & set(e.names))
    (epoch, sequence), most = counts.most_common(1)[0]
    return f"used the record number {epoch}.{sequence} {most} times" if most > 1 else None


def _faithful_resends(record: SessionRecord) -> str | None:
    changed = (e for e in record.of(PeerRead) if e.differs and not _COOKIE_REQUESTS & set(e.names))
    return next((f"resent its {e.names[0]} with other bytes or keys" for e in changed), None)


def _true_acks(record: SessionRecord) -> str | None:
    written = [each for wrote in record.of(PeerWrote) for each in wrote.records]
    of_handshake = {(epoch, number) for name, epoch, number in written if name not in _NO_HANDSHAKE}
    acks = [each for each in record.of(PeerRead) if each.acknowledges]
    for ack in acks:
        for epoch, number in ack.acknowledges:
            if (epoch, number) not in of_handshake:
                return f"acknowledged {epoch}.{number}, which was no handshake record of the peer's"
            if epoch > (ack.epoch or 0):
                return f"acknowledged a record of epoch {epoch} in epoch {ack.epoch}"
    return None if acks else "acknowledged nothing"


def _acknowledges_all(record: SessionRecord) -> str | None:
    acknowledged = {each for read in record.of(PeerRead) for each in read.acknowledges}
    later = [each for wrote in record.of(PeerWrote) for each in wrote.records if each[1] > 2]
    names = {name for name, *_ in later if name not in _NO_HANDSHAKE}
    missed = names - {name for name, epoch, number in later if (epoch, number) in acknowledged}
    return f"never acknowledged the {min(missed)}" if missed else None


def _rests_once_acknowledged(record: SessionRecord) -> str | None:
    acks = {e.datagram for e in record.of(PeerWrote) if any(r[0] == "ACK" for r in e.records)}
    since_s = next((e.time_s for e in record.of(DatagramDelivered) if e.datagram in acks), None)
    if since_s is None:
        return "was sent no ACK"
    late = (e for e in record.of(PeerRead) if e.resent and e.time_s > since_s + _CROSSING_S)
    return next((f"resent its {e.resent[0]}, which had been acknowledged" for e in late), None)


def _no_change_cipher_spec(record: SessionRecord) -> str | None:
    sent = any("ChangeCipherSpec" in each.names for each in record.of(PeerRead))
    return "sent a ChangeCipherSpec" if sent else None


def _no_session_id_echo(record: SessionRecord) -> str | None:
    hello = read_events(record.events).hello
    return "echoed the client's legacy_session_id" if hello and hello.session_id else None


def _record_version(record: SessionRecord) -> str | None:
    for each in record.of(PeerRead):
        is_early = {"ClientHello", "HelloVerifyRequest"} & set(each.names)
        if each.version not in (None, "fefd", *(["feff"] if is_early else [])):
            return f"sent its {each.names[0]} in a record of version {each.version}"
    return None


def _echoes_record_number(record: SessionRecord) -> str | None:
    hellos = {n for w in record.of(PeerWrote) for name, _, n in w.records if name == "ClientHello"}
    requests = [each for each in record.of(PeerRead) if "HelloVerifyRequest" in each.names]
    if not requests:
        return "sent no HelloVerifyRequest"
    number = requests[0].sequence
    return (
        None if number in hellos else f"numbered its HelloVerifyRequest {number}, unlike the hello"
    )


def _same_second_hello(record: SessionRecord) -> str | None:
    offers = read_events(record.events).offers
    if len(offers) < 2:
        return "sent no second ClientHello"
    kept = ("random", "versions", "suites", "compression")
    changed = [name for name in kept if getattr(offers[0], name) != getattr(offers[1], name)]
    if not offers[1].cookie and Extension.COOKIE not in offers[1].extensions:
        return "left the cookie out of its second ClientHello"
    return f"changed its {changed[0]} in the second ClientHello" if changed else None


def _only_offered_extensions(record: SessionRecord) -> str | None:
    wire = read_events(record.events)
    if not (wire.hello and wire.offers):
        return "sent no ServerHello"
    unasked = wire.hello.extensions.keys() - wire.offers[-1].extensions.keys()
    return f"answered with the extension {min(unasked)}, unasked" if unasked else None


def _marks_downgrade(record: SessionRecord) -> str | None:
    hello = read_events(record.events).hello
    return None if hello and hello.random.endswith(_DOWNGRADE_TO_12) else "left the mark out"


def _uses_connection_id(record: SessionRecord) -> str | None:
    bare = (each for each in record.of(PeerRead) if each.epoch and not each.connection_id)
    return next((f"sent its {each.names[0]} without the connection ID" for each in bare), None)


def _uses_new_connection_id(record: SessionRecord) -> str | None:
    used = [each.connection_id for each in record.of(PeerRead) if each.epoch]
    return None if used[0] != used[-1] else "went on with the old connection ID"


RULES: dict[str, Callable[[SessionRecord], str | None]] = {
    "each record has a new number": _new_record_numbers,
    "resends are unchanged": _faithful_resends,
    "ACKs name only handshake records that came": _true_acks,
    "messages after the handshake are acknowledged": _acknowledges_all,
    "what is acknowledged is not resent": _rests_once_acknowledged,
    "no ChangeCipherSpec is sent": _no_change_cipher_spec,
    "the session ID is not echoed": _no_session_id_echo,
    "records have the version of DTLS 1.2": _record_version,
    "a HelloVerifyRequest has the hello's record number": _echoes_record_number,
    "the second hello repeats the first": _same_second_hello,
    "only offered extensions are answered": _only_offered_extensions,
    "a downgrade is marked in the random": _marks_downgrade,
    "protected records have the connection ID": _uses_connection_id,
    "the new connection ID is used": _uses_new_connection_id,
}
