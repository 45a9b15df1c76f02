"""Judges a handshake from the wire, and holds the agents' own reports against that."""

from collections.abc import Iterator
from dataclasses import dataclass

from aerorig.evidence.events import (
    SIDES,
    EndpointChanged,
    MessageReceived,
    MessageSent,
    Side,
    other,
)
from aerorig.experiments.session import Session
from aerorig.targets.agent import RefusedError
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


def find_faults(session: Session, wire: Wire, agreed: Agreed, stop: str | None) -> Iterator[str]:
    """Give each reason why the run doesn't count as a success, the root cause first."""
    for change in session.record.of(EndpointChanged):
        if change.state != "established":
            yield f"{change.side}: {change.error or change.state}"
    if stop:
        yield stop
    yield from _departures_from_plan(session, agreed)
    yield from _disagreements_with_agents(session, agreed)
    for side in SIDES:
        if not wire.finished[side]:
            yield f"the {side}'s Finished does not verify against the datagrams"
        yield from _undelivered(session, wire, side)


def _departures_from_plan(session: Session, agreed: Agreed) -> Iterator[str]:
    plan = session.plan
    wanted = [
        ("DTLS version", plan.profile.dtls, agreed.dtls),
        ("key exchange", plan.kex.name, agreed.kex),
        ("server certificate", plan.certs["server"].name, agreed.cert),
    ]
    if plan.profile.mutual:
        wanted.append(("client certificate", plan.certs["client"].name, agreed.client_cert))
    if plan.profile.cipher_suite:
        wanted.append(("cipher suite", plan.profile.cipher_suite.upper(), agreed.cipher_suite))
    for what, asked, seen in wanted:
        if asked != seen:
            yield f"the {what} on the wire is {seen}, not {asked}"


def _disagreements_with_agents(session: Session, agreed: Agreed) -> Iterator[str]:
    seen = (agreed.dtls, agreed.kex, agreed.cipher_suite)
    for side, endpoint in session.endpoints.items():
        told = endpoint.negotiated
        if told is None or (told.dtls, told.kex, told.cipher_suite) != seen:
            yield f"the {side} reports {told}, but the wire shows {seen}"
        elif other(side) in session.plan.profile.authenticated and not told.peer_verified:
            yield f"the {side} did not verify the {other(side)}'s certificate"


def _undelivered(session: Session, wire: Wire, sender: Side) -> Iterator[str]:
    sent = [each.data for each in session.record.of(MessageSent) if each.side == sender]
    received = [each.data for each in session.record.of(MessageReceived) if each.side != sender]
    if not sent or set(received) != set(sent):
        yield f"application data from the {sender} did not reach the {other(sender)}"
    elif wire.application_data[sender] != sent:
        yield f"the {sender}'s application data can't be decrypted from the wire"
