"""Judges a handshake from the wire, and holds the agents' own reports against that."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from aerorig.evidence.events import (
    SIDES,
    EndpointChanged,
    EndpointRestarted,
    MessageReceived,
    MessageSent,
    Side,
    other,
)
from aerorig.experiments.session import Session
from aerorig.experiments.shortcuts.findings import Findings
from aerorig.targets.caller import RefusedError
from aerorig.wire.session import Session as Wire


@dataclass(frozen=True)
class Agreed:
    """What the datagrams show to have been negotiated."""

    dtls: str | None
    cipher_suite: str | None
    kex: str | None
    cert: str | None
    client_cert: str | None


def read_agreement(session: Session, wire: Wire) -> Agreed:
    workshop = session.bench.workshop

    def leaf_algorithm(side: Side) -> str | None:
        if raw_key := wire.shortcuts.raw_keys.get(side):
            return workshop.identify(raw_key)
        if not wire.certificates[side]:
            return None
        try:
            return workshop.read_credentials(wire.certificates[side][0]).certificates[0].algorithm
        except RefusedError:
            return None

    kex = None if wire.group is None else workshop.catalogue.group(wire.group)
    return Agreed(
        wire.dtls, wire.cipher_suite, kex, leaf_algorithm("server"), leaf_algorithm("client")
    )


def find_faults(
    session: Session, wire: Wire, agreed: Agreed, findings: Findings, stop: str | None
) -> Iterator[str]:
    """Give each reason why the run doesn't count as a success, the root cause first."""
    undelivered = [fault for side in SIDES for fault in _undelivered(session, wire, side)]
    # A user's own program may close a session that has done its work.
    for change in endings(session):
        if change.state == "failed" or undelivered:
            yield f"{change.side}: {change.error or change.state}"
    if stop:
        yield stop
    yield from findings.faults()
    yield from _departures_from_plan(session, wire, agreed)
    yield from _disagreements_with_agents(session, wire, agreed)
    for side in SIDES:
        if not wire.finished[side] and not lacks_keys(session, wire):
            yield f"the {side}'s Finished does not verify against the datagrams"
    yield from undelivered


def endings(session: Session) -> list[EndpointChanged]:
    """Give the sides' failures and closures, in the order in which they happened."""
    restarted_s = {each.side: each.time_s for each in session.record.of(EndpointRestarted)}
    ends = (
        each
        for each in session.record.of(EndpointChanged)
        if each.state != "established" and each.time_s >= restarted_s.get(each.side, 0)
    )
    return sorted(ends, key=lambda each: each.happened_s)


def lacks_keys(session: Session, wire: Wire) -> bool:
    """Say whether no key log opens the records. An agent's always should, so it is no excuse."""
    opened = wire.readable or any(verified is not None for verified in wire.finished.values())
    return len(session.foreign) == len(SIDES) and wire.dtls is not None and not opened


def _departures_from_plan(session: Session, wire: Wire, agreed: Agreed) -> Iterator[str]:
    plan = session.plan
    wanted: list[tuple[str, str | None, str | None]] = [
        ("DTLS version", plan.profile.dtls, agreed.dtls),
        ("key exchange", plan.kex.name if plan.profile.exchanges_keys else None, agreed.kex),
    ]
    for side, cert in plan.shown_certs.items():
        leaf = agreed.cert if side == "server" else agreed.client_cert
        wanted.append((f"{side} certificate", cert.name, leaf))
    if plan.profile.cipher_suite:
        wanted.append(("cipher suite", plan.profile.cipher_suite.upper(), agreed.cipher_suite))
    for what, asked, seen in wanted:
        hidden = what.endswith("certificate") and wire.dtls == "1.3" and lacks_keys(session, wire)
        if asked != seen and not hidden:
            yield f"the {what} on the wire is {seen or 'absent'}, not {asked or 'absent'}"


def _disagreements_with_agents(session: Session, wire: Wire, agreed: Agreed) -> Iterator[str]:
    seen = (agreed.dtls, agreed.kex, agreed.cipher_suite)
    resumed = wire.shortcuts.identity is not None
    for side, endpoint in session.endpoints.items():
        if side in session.foreign:
            continue
        told = endpoint.negotiated
        # Where a handshake has no key exchange, OpenSSL reports that of the session before.
        if told is None or (told.dtls, agreed.kex and told.kex, told.cipher_suite) != seen:
            yield f"the {side} reports {told}, but the wire shows {seen}"
        elif told.resumed != resumed:
            yield f"the {side} and the wire disagree on whether a key was shared beforehand"
        elif other(side) in session.plan.profile.authenticated and not told.peer_verified:
            yield f"the {side} did not verify the {other(side)}'s certificate"


def _undelivered(session: Session, wire: Wire, sender: Side) -> Iterator[str]:
    if session.foreign:
        yield from _undelivered_with_own_stack(session, wire, sender)
        return
    sent = [each.data for each in session.record.of(MessageSent) if each.side == sender]
    received = [each.data for each in session.record.of(MessageReceived) if each.side != sender]
    if not sent or set(received) != set(sent):
        yield f"application data from the {sender} did not reach the {other(sender)}"
    elif Counter(received) - Counter(sent):
        yield f"the {other(sender)} accepted the {sender}'s application data twice"
    elif wire.application_data[sender] != sent:
        yield f"the {sender}'s application data can't be decrypted from the wire"


def _undelivered_with_own_stack(session: Session, wire: Wire, sender: Side) -> Iterator[str]:
    """An echo that comes back shows both directions. Another stack may add words of its own."""
    author = other(sender) if session.messages.echoes(sender) else sender
    witness = sender if session.messages.echoes(other(sender)) else other(sender)
    sent = [each.data for each in session.record.of(MessageSent) if each.side == author]
    if not sent or sent[0] not in b"".join(session.endpoints[witness].received):
        if len(session.messages.senders) == len(SIDES):
            yield f"application data from the {sender} did not reach the {other(sender)}"
        elif author == sender:
            yield f"the {other(sender)} did not send the {sender}'s application data back"
    elif sent[0] not in b"".join(wire.application_data[sender]) and not lacks_keys(session, wire):
        yield f"the {sender}'s application data can't be decrypted from the wire"
