"""Tells from the datagrams alone when a handshake is over, for stacks that report nothing."""

from collections.abc import Iterator

from aerorig.events import DatagramDelivered, DatagramSent, KeyLogged
from aerorig.events.records import SessionRecord
from aerorig.wire.session import Datagram, Wire, read_session

MAY_BE_FINISHED = (
    *("Finished", "encrypted handshake"),
    *("encrypted record", "record with an unknown connection ID"),
)
"""A connection ID hides a record's type, but the first after ChangeCipherSpec is the Finished."""


def completion_s(record: SessionRecord, wire: Wire) -> float | None:
    """Give the time at which the client, which finishes last, had been given all that it needs.

    That is the server's Finished in DTLS 1.2, and in 1.3 an ACK that the server sent when it had
    the client's Finished. Without keys, DTLS 1.3 hides both.
    """
    if False in wire.finished.values() or (wire.dtls == "1.3" and not wire.finished["client"]):
        return None
    may_be_done = False  # Spares a reading of the whole session for each earlier datagram.
    for sent, delivery in _delivered_to_client(record):
        names = wire.datagrams[sent.datagram - 1].message_names
        may_be_done |= "ChangeCipherSpec" in names
        if wire.dtls == "1.3":
            if "ACK" in names and _read(record, _arrived(record, sent.time_s)).finished["client"]:
                return delivery.time_s
        elif may_be_done and _ends_dtls_12(record, delivery.time_s, wire):
            return delivery.time_s
    return None


def looks_complete(record: SessionRecord, wire: Wire) -> bool:
    """Guess at DTLS 1.3 without keys: the server has answered an encrypted record of the client's.

    This only decides when application data is tried. No figure comes from it.
    """
    sent = record.of(DatagramSent)
    hidden = [
        delivery.time_s
        for delivery in record.of(DatagramDelivered)
        if sent[delivery.datagram - 1].sender == "client"
        and wire.datagrams[delivery.datagram - 1].unknown_bytes
    ]
    return wire.dtls == "1.3" and any(
        answer.time_s >= heard_s for answer, _ in _delivered_to_client(record) for heard_s in hidden
    )


def _delivered_to_client(record: SessionRecord) -> Iterator[tuple[DatagramSent, DatagramDelivered]]:
    sent = record.of(DatagramSent)
    for delivery in record.of(DatagramDelivered):
        if sent[delivery.datagram - 1].sender == "server":
            yield sent[delivery.datagram - 1], delivery


def _arrived(record: SessionRecord, by_s: float) -> list[Datagram]:
    arrived = {e.datagram for e in record.of(DatagramDelivered) if e.intact and e.time_s <= by_s}
    return [Datagram(e.sender, e.on_link) for e in record.of(DatagramSent) if e.datagram in arrived]


def _read(record: SessionRecord, datagrams: list[Datagram]) -> Wire:
    return read_session(datagrams, [logged.line for logged in record.of(KeyLogged)])


def _ends_dtls_12(record: SessionRecord, by_s: float, whole: Wire) -> bool:
    datagrams = _arrived(record, by_s)
    received = _read(record, datagrams)
    from_server = {
        name
        for datagram, reading in zip(datagrams, received.datagrams, strict=True)
        for name in reading.message_names
        if datagram.sender == "server"
    }
    return (
        _of_first_handshake(received) == _of_first_handshake(whole)
        and "ChangeCipherSpec" in from_server
        and not from_server.isdisjoint(MAY_BE_FINISHED)
    )


def _of_first_handshake(wire: Wire) -> int:
    return sum(not each.handshake for each in wire.messages)
