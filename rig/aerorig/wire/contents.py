"""Sorts records by what they hold, and describes each datagram."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from aerorig.wire.cursor import MalformedError
from aerorig.wire.hellos import message_name
from aerorig.wire.names import ALERT_NAMES, SENDERS, Content, HandshakeType, Sender
from aerorig.wire.readings import Alert, DatagramReading
from aerorig.wire.reassembly import Assembler, Fragment, fragments_of
from aerorig.wire.records import FullRecord, Plaintext, Record, from_connection_id
from aerorig.wire.resends import Acknowledgements, read_ack, resent_in_handshake_record

_RESENT = " (resent)"
_FATAL = 2
_CLOSING_ALERTS = ("close_notify", "user_canceled")
"""DTLS 1.3 makes every other alert fatal, whatever its level says."""


class _Piece(NamedTuple):
    fragment: Fragment
    is_new: bool


class _Entry(NamedTuple):
    """A record, as far as it could be read."""

    datagram: int
    content: int | None
    size: int
    parts: list[str] | list[_Piece]
    resent: int | None
    epoch: int | None = None


class Contents:
    """Takes a session's records in order."""

    def __init__(self, is_13: bool) -> None:
        self._is_13 = is_13
        self.assembler = Assembler()
        self.alerts: list[Alert] = []
        self.application_data: dict[Sender, list[bytes]] = {sender: [] for sender in SENDERS}
        self._entries: list[_Entry] = []
        self._acknowledgements = Acknowledgements()
        self._partial_acks: Counter[int] = Counter()
        self._cipher_changes: set[tuple[Sender, int]] = set()
        self._data_records: set[tuple[Sender, int, int]] = set()

    def add(self, datagram: int, sender: Sender, record: Record, plain: Plaintext | None) -> None:
        size = len(record.header) + len(record.body)
        if plain is None:
            states_it = isinstance(record, FullRecord) and not record.connection_id
            stated = Content(record.header[0]) if states_it else None
            kind = "record" if stated is None else stated.name.lower().replace("_", " ")
            self._entries.append(_Entry(datagram, stated, size, [f"encrypted {kind}"], None))
            return
        try:
            parts, resent = self._read(datagram, sender, plain, size)
        except MalformedError:
            parts, resent = ["malformed record"], None
        self._entries.append(_Entry(datagram, plain.content, size, parts, resent, plain.epoch))

    def add_junk(self, datagram: int, junk: bytes) -> None:
        has_id = from_connection_id(junk) is not None
        label = "record with an unknown connection ID" if has_id else "not DTLS"
        self._entries.append(_Entry(datagram, None, len(junk), [label], None))

    def readings(self, count: int) -> list[DatagramReading]:
        """Describe the datagrams. It comes last, since a label depends on later fragments."""
        readings = [DatagramReading(partial_acks=self._partial_acks[n]) for n in range(count)]
        numbering = dict(self._numbering())
        for entry in self._entries:
            reading, resent = readings[entry.datagram], entry.resent
            count_bytes(reading, entry.content, entry.size)
            if entry.content == Content.APPLICATION_DATA and entry.epoch is not None:
                reading.data_epochs.append(entry.epoch)
            for part in entry.parts:
                if isinstance(part, str):
                    name, detail = part, _RESENT if entry.resent else ""
                else:
                    name = self._name(part.fragment)
                    detail = numbering[part.fragment] if part.is_new else _RESENT
                    if self._is_altered(part.fragment):
                        detail, resent = " (differs from its first copy)", None
                reading.labels.append(name + detail)
                reading.message_names.append(name)
            so_far = reading.retransmitted_bytes
            reading.retransmitted_bytes = (
                None if so_far is None or resent is None else so_far + resent
            )
        for reading in readings:
            reading.message_names = list(dict.fromkeys(reading.message_names))
        return readings

    def _read(
        self, datagram: int, sender: Sender, plain: Plaintext, size: int
    ) -> tuple[list[str] | list[_Piece], int | None]:
        """Give a record's parts and its resent bytes."""
        match plain.content:
            case Content.HANDSHAKE:
                fragments = fragments_of(sender, plain, is_13=self._is_13)
                self._acknowledgements.note_record(sender, (plain.epoch, plain.sequence), fragments)
                seen = [self.assembler.add(each, datagram) for each in fragments]
                pieces = [_Piece(each, new) for each, (new, _) in zip(fragments, seen, strict=True)]
                for piece in (each for each in pieces if each.is_new):
                    self._acknowledgements.note_new(sender, piece.fragment)
                return pieces, resent_in_handshake_record(size, seen)
            case Content.CHANGE_CIPHER_SPEC:
                is_repeat = (sender, plain.epoch) in self._cipher_changes
                self._cipher_changes.add((sender, plain.epoch))
                return ["ChangeCipherSpec"], size * is_repeat
            case Content.ACK:
                is_repeat = self._acknowledgements.is_repeat(sender, read_ack(plain.data))
                self._partial_acks[datagram] += self._acknowledgements.leave_a_gap(sender)
                return ["ACK"], size * is_repeat
            case Content.ALERT:
                self.alerts.append(read_alert(datagram, sender, plain.data, is_13=self._is_13))
                return [f"Alert {self.alerts[-1].name}"], 0
            case Content.APPLICATION_DATA if plain.epoch == 0:
                return ["unprotected application data"], None
            case Content.APPLICATION_DATA:
                if (sender, plain.epoch, plain.sequence) not in self._data_records:
                    self._data_records.add((sender, plain.epoch, plain.sequence))
                    self.application_data[sender].append(plain.data)
                return ["application data"], 0
            case Content.HEARTBEAT | Content.RETURN_ROUTABILITY_CHECK if plain.epoch:
                return [Content(plain.content).name.lower().replace("_", " ")], 0
        raise MalformedError

    def _numbering(self) -> Iterator[tuple[Fragment, str]]:
        for assembly in self.assembler.assemblies.values():
            total = "?" if assembly.body is None else len(assembly.fragments)
            in_order = sorted(assembly.fragments, key=lambda each: each.offset)
            for number, fragment in enumerate(in_order, start=1):
                yield fragment, "" if total == 1 else f" {number}/{total}"

    def _name(self, fragment: Fragment) -> str:
        heading = fragment.heading
        return message_name(heading.type, self.assembler.assemblies[heading].body or b"")

    def _is_altered(self, fragment: Fragment) -> bool:
        # A server keeps no copy of its HelloVerifyRequest, and may make the next with a new cookie.
        if fragment.heading.type == HandshakeType.HELLO_VERIFY_REQUEST:
            return False
        # After a renegotiation that was refused, the next starts with the same number.
        if fragment.heading.handshake and fragment.heading.type == HandshakeType.CLIENT_HELLO:
            return False
        return self.assembler.assemblies[fragment.heading].contradicts(fragment)


def read_alert(datagram: int, sender: Sender, data: bytes, *, is_13: bool) -> Alert:
    if len(data) != 2:
        raise MalformedError
    level, code = data
    name = ALERT_NAMES.get(code, str(code))
    fatal = level == _FATAL or (is_13 and name not in _CLOSING_ALERTS)
    return Alert(sender, code, name, fatal, datagram)


def count_bytes(reading: DatagramReading, content: int | None, size: int) -> None:
    match content:
        case Content.HANDSHAKE | Content.CHANGE_CIPHER_SPEC | Content.ACK:
            reading.handshake_bytes += size
        case Content.APPLICATION_DATA:
            reading.application_bytes += size
        case Content.ALERT:
            reading.alert_bytes += size
        case _:
            reading.unknown_bytes += size
