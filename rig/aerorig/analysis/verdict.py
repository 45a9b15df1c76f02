"""Judges a handshake from the wire, and holds the agents' own reports against that."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from aerorig.analysis import honesty
from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.analysis.garbling import garblings
from aerorig.analysis.shortcuts import ShortcutsShown
from aerorig.analysis.tls import never_arrived
from aerorig.core.ids import SIDES, Side, other
from aerorig.events import (
    DatagramDelivered,
    DatagramSent,
    EndpointStepped,
    KeysShown,
    MessageReceived,
    MessageSent,
)
from aerorig.wire.session import Wire
from aerorig.wire.suites import why_broken

_TELLING_BYTES = 16


@dataclass(frozen=True)
class Agreed:
    """What the datagrams show to have been negotiated."""

    dtls: str | None
    cipher_suite: str | None
    kex: str | None
    cert: str | None
    client_cert: str | None


def key_on_wire(wire: Wire, side: Side) -> bytes | None:
    """Give a side's raw key, or the first certificate of its chain."""
    return wire.shortcuts.raw_keys.get(side) or next(iter(wire.certificates[side]), None)


def keys_shown(dtls: DtlsRecord, side: Side) -> KeysShown | None:
    """The rig's reading counts only if it is of the very bytes that are on the wire."""
    key, read = key_on_wire(dtls.wire, side), dtls.ended.keys.get(side)
    return read if key and read and read.sha256 == hashlib.sha256(key).hexdigest() else None


def read_agreement(dtls: DtlsRecord) -> Agreed:
    wire, ended = dtls.wire, dtls.ended
    client, server = (keys and keys.algorithm for keys in (keys_shown(dtls, s) for s in SIDES))
    kex = ended.kex_name if ended.group == wire.group else None
    return Agreed(wire.dtls, wire.cipher_suite, kex, server or None, client or None)


def reasons_to_fail(dtls: DtlsRecord, agreed: Agreed, shortcuts: ShortcutsShown) -> Iterator[str]:
    """Give each reason why the handshake doesn't count as a success, the root cause first."""
    undelivered = [*garblings(dtls), *(why for side in SIDES for why in _undelivered(dtls, side))]
    yield from shortcuts.obstacles()
    # A user's own program may close a session that has done its work.
    for change in dtls.endings:
        if change.state == "failed" or undelivered:
            yield f"{change.side}: {change.error or change.state}"
    if dtls.ended.stop:
        # Where neither side reports, only the wire can show that a handshake has ended.
        unread = dtls.unreported == list(SIDES) and not dtls.lacks_keys and dtls.wire.why_unreadable
        yield f"{dtls.ended.stop}; {unread}" if unread else dtls.ended.stop
    yield from shortcuts.departures()
    yield from _departures_from_plan(dtls, agreed)
    yield from _disagreements_with_agents(dtls, agreed)
    yield from _unverified(dtls)
    yield from never_arrived(dtls) if dtls.is_tls else ()
    yield from _in_clear(dtls, agreed)
    yield from honesty.breaches(dtls)
    yield from undelivered
    arrived = {each.datagram for each in dtls.of(DatagramDelivered)}
    for side in SIDES:
        if not any(e.sender == side and e.datagram in arrived for e in dtls.of(DatagramSent)):
            yield f"no datagram from the {side} arrived"


def _unverified(dtls: DtlsRecord) -> Iterator[str]:
    wire = dtls.wire
    for side in SIDES:
        if any(each.finished[side] is False for each in (wire, *wire.renegotiations)):
            yield f"the {side}'s Finished does not verify against the datagrams"
        elif wire.finished[side] is None and not dtls.lacks_keys:
            why = wire.why_unreadable or "it, or a message before it, is not on the wire"
            yield f"the {side}'s Finished can't be checked: {why}"


def _in_clear(dtls: DtlsRecord, agreed: Agreed) -> Iterator[str]:
    """A suite without encryption is the policy's to judge. The rig's probes are random."""
    if not dtls.own_stacks or why_broken(agreed.cipher_suite or ""):
        return
    probes = [
        each.data.strip() for each in dtls.of(MessageSent) if len(each.data) >= _TELLING_BYTES
    ]
    for sent in (each for each in dtls.of(DatagramSent) if each.sender in dtls.own_stacks):
        if any(probe in sent.payload for probe in probes):
            yield f"the {sent.sender} sent application data in clear"


def _departures_from_plan(dtls: DtlsRecord, agreed: Agreed) -> Iterator[str]:
    expected = dtls.planned.expected
    wanted: list[tuple[str, str | None, str | None]] = [
        (f"{dtls.record.opened.protocol.upper()} version", expected.dtls, agreed.dtls),
        ("key exchange", expected.kex, agreed.kex),
    ]
    for side, cert in expected.certificates.items():
        leaf = agreed.cert if side == "server" else agreed.client_cert
        wanted.append((f"{side} certificate", cert, leaf))
    if expected.cipher_suite:
        wanted.append(("cipher suite", expected.cipher_suite.upper(), agreed.cipher_suite))
    for what, asked, seen in wanted:
        hidden = what.endswith("certificate") and dtls.hides_certificates
        if asked != seen and not hidden:
            yield f"the {what} on the wire is {seen or 'absent'}, not {asked or 'absent'}"


def _disagreements_with_agents(dtls: DtlsRecord, agreed: Agreed) -> Iterator[str]:
    seen = (agreed.dtls, agreed.kex, agreed.cipher_suite)
    resumed = dtls.wire.shortcuts.identity is not None
    for side in (side for side in SIDES if side not in dtls.unreported):
        steps = reversed(dtls.since_start(side, EndpointStepped))
        told = next((each.negotiated for each in steps if each.negotiated), None)
        if told and side in dtls.own_stacks:  # A kit target need not know its key exchange.
            told = told.model_copy(update={"kex": told.kex or agreed.kex})
        # Where a handshake has no key exchange, OpenSSL reports that of the session before.
        if told is None or (told.dtls, agreed.kex and told.kex, told.cipher_suite) != seen:
            said = told and (told.dtls, told.kex, told.cipher_suite)
            yield f"the {side} reports {said}, but the wire shows {seen}"
        elif told.resumed != resumed:
            yield f"the {side} and the wire disagree on whether a key was shared beforehand"
        elif told.early_data and not dtls.wire.shortcuts.early_data and not dtls.lacks_keys:
            yield f"the {side} reports early data, which the server did not accept on the wire"
        elif told.connection_id and not any(dtls.wire.connection_ids.values()):
            yield f"the {side} reports a connection ID, and the hellos agree on none"
        elif other(side) in dtls.planned.expected.authenticated and not told.peer_verified:
            yield f"the {side} did not verify the {other(side)}'s certificate"


def _undelivered(dtls: DtlsRecord, sender: Side) -> Iterator[str]:
    if not all(each.binary for each in dtls.planned.endpoints.values()):
        yield from _undelivered_as_text(dtls, sender)
        return
    sent = [each.data for each in dtls.of(MessageSent) if each.side == sender]
    received = [each.data for each in dtls.of(MessageReceived) if each.side != sender]
    if not sent or set(received) != set(sent):
        yield f"application data from the {sender} did not reach the {other(sender)}"
    elif Counter(received) - Counter(sent):
        yield f"the {other(sender)} accepted the {sender}'s application data twice"
    elif dtls.wire.application_data[sender] != sent and not dtls.lacks_keys:
        yield f"the {sender}'s application data can't be decrypted from the wire"


def _undelivered_as_text(dtls: DtlsRecord, sender: Side) -> Iterator[str]:
    """An echo that comes back shows both directions. `garblings` finds what was added to it."""
    sends = {side: each.sends for side, each in dtls.planned.endpoints.items()}
    author = sender if sends[sender] else other(sender)
    witness = other(sender) if sends[other(sender)] else sender
    sent = [each.data for each in dtls.of(MessageSent) if each.side == author]
    if not sent or sent[0] not in dtls.received(witness):
        if all(sends.values()):
            yield f"application data from the {sender} did not reach the {other(sender)}"
        elif author == sender:
            yield f"the {other(sender)} did not send the {sender}'s application data back"
    elif sent[0] not in b"".join(dtls.wire.application_data[sender]) and not dtls.lacks_keys:
        yield f"the {sender}'s application data can't be decrypted from the wire"
