"""Reads a DTLS 1.2 or 1.3 session from its datagrams."""

from collections.abc import Iterable, Sequence

from aerorig.wire.contents import Contents
from aerorig.wire.decryption import Decryption, Keys
from aerorig.wire.hellos import message_name
from aerorig.wire.names import Sender
from aerorig.wire.readings import Alert, Datagram, DatagramReading, Message, Wire
from aerorig.wire.reassembly import WholeMessage
from aerorig.wire.secrets import KeyLog
from aerorig.wire.terms import TermsReader

__all__ = ["Alert", "Datagram", "DatagramReading", "Message", "Sender", "Wire", "read_session"]


def read_session(datagrams: Sequence[Datagram], keylog: Iterable[str] | KeyLog) -> Wire:
    """Read every datagram of one session as it was sent, lost ones included. It never raises."""
    decryption = Decryption(datagrams, keylog)
    contents = Contents(decryption.is_13)
    for index, datagram in enumerate(datagrams):
        records, junk_size = decryption.split(datagram)
        for record in records:
            contents.add(index, datagram.sender, record, decryption.open(datagram.sender, record))
        if junk_size:
            contents.add_junk(index, datagram.payload[-junk_size:])

    readings = contents.readings(len(datagrams))
    messages = contents.assembler.whole_messages()
    numbers = sorted({0, *(each.heading.handshake for each in messages)})
    keys = [decryption.keys(number) for number in numbers]
    readers = [
        TermsReader([each for each in messages if each.heading.handshake == number], its_keys)
        for number, its_keys in zip(numbers, keys, strict=True)
    ]
    first, *later = (each.read() for each in readers)
    obstacle = next((f"the rig {each.obstacle}" for each in keys if each.obstacle), None)
    malformed = next(
        (f"{each.malformed} can't be parsed" for each in readers if each.malformed), None
    )
    unread = first_unread(datagrams, readings, keys)
    return Wire(
        **vars(first),
        renegotiations=later,
        connection_ids=decryption.connection_ids,
        obstacle=obstacle,
        readable=not (unread or malformed),
        why_unreadable=(obstacle or unread) if unread else malformed,
        alerts=contents.alerts,
        application_data=contents.application_data,
        messages=[summary(each) for each in messages],
        datagrams=readings,
    )


def first_unread(
    datagrams: Sequence[Datagram],
    readings: list[DatagramReading],
    keys: list[Keys],
    unit: str = "datagram",
) -> str | None:
    for number, (datagram, reading) in enumerate(zip(datagrams, readings, strict=True), start=1):
        if reading.retransmitted_bytes is not None:
            continue
        where = f"{unit} {number}, from the {datagram.sender}"
        if not any(label.startswith("encrypted") for label in reading.labels):
            return f"{where}, holds: {', '.join(reading.labels)}"
        if keys[0].secrets is None:
            return f"{where}, is encrypted, and the hellos that lead to its keys are not whole"
        if any(each.secrets and not each.secrets.logged for each in keys):
            return "no key log has this session's secrets"
        return f"{where}, holds a record that the logged secrets don't open"
    return None


def summary(message: WholeMessage) -> Message:
    heading = message.heading
    name = message_name(heading.type, message.body)
    return Message(
        heading.sender,
        name,
        heading.length,
        message.first_datagram,
        heading.sequence,
        heading.handshake,
    )
