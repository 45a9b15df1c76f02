"""Reads what one side's TLS stream holds, and where."""

from bisect import bisect_right
from dataclasses import dataclass

from aerorig.wire.contents import count_bytes, read_alert
from aerorig.wire.cursor import MalformedError
from aerorig.wire.hellos import message_name
from aerorig.wire.names import Content, HandshakeType, Sender
from aerorig.wire.readings import Alert, DatagramReading
from aerorig.wire.reassembly import Heading, WholeMessage
from aerorig.wire.records import Plaintext
from aerorig.wire.tcp import Segment
from aerorig.wire.tls.records import HEADER, Opener, Record, split_records

_MESSAGE_HEADER_SIZE = 4


@dataclass(frozen=True)
class _Stretch:
    """It runs from where the one before ends."""

    end: int
    content: int | None
    name: str
    readable: bool = True
    epoch: int = 0


class Stream:
    """Its messages and alerts have, in place of a datagram's index, their place in the stream."""

    def __init__(self, sender: Sender, data: bytes, opener: Opener, *, is_13: bool) -> None:
        self.messages: list[WholeMessage] = []
        self.alerts: list[Alert] = []
        self.application_data: list[bytes] = []
        self.finished_end: int | None = None
        """Of the record that completes its first Finished."""
        self.hidden_end: int | None = None
        """Of the first record that no key opens."""
        self._sender, self._opener, self._is_13 = sender, opener, is_13
        self._stretches: list[_Stretch] = []
        self._partial, self._partial_start = b"", 0
        """The start of a handshake message that goes on in the next record, and where it began."""
        records, may_go_on = split_records(data)
        for record in records:
            self._add(record)
        if (records[-1].end if records else 0) < len(data):
            name = "part of a record" if may_go_on else "not TLS"
            self._stretches.append(_Stretch(len(data), None, name, readable=False))

    def reading(self, segment: Segment) -> DatagramReading:
        reading, at = DatagramReading(retransmitted_bytes=segment.resent_bytes), segment.start
        first = bisect_right(self._stretches, at, key=lambda each: each.end)
        for stretch in self._stretches[first:]:
            if at >= segment.end:
                break
            count_bytes(reading, stretch.content, min(stretch.end, segment.end) - at)
            reading.message_names.append(stretch.name)
            if not stretch.readable:
                reading.retransmitted_bytes = None
            elif stretch.content == Content.APPLICATION_DATA and not segment.is_resend:
                reading.data_epochs.append(stretch.epoch)
            at = stretch.end
        reading.message_names = list(dict.fromkeys(reading.message_names))
        return reading

    def _add(self, record: Record) -> None:
        if (plain := self._opener.open(record)) is None:
            self.hidden_end = self.hidden_end or record.end
            content = None if self._is_13 else record.content
            kind = "record" if content is None else content.name.lower().replace("_", " ")
            self._stretches.append(_Stretch(record.end, content, f"encrypted {kind}", False))
        elif plain.content == Content.HANDSHAKE and plain.data:
            self._add_messages(record, plain)
        else:
            try:
                name, readable = self._take(record, plain), True
            except MalformedError:
                name, readable = "malformed record", False
            self._stretches.append(_Stretch(record.end, plain.content, name, readable, plain.epoch))

    def _take(self, record: Record, plain: Plaintext) -> str:
        match plain.content:
            case Content.CHANGE_CIPHER_SPEC:
                return "ChangeCipherSpec"
            case Content.ALERT:
                alert = read_alert(record.start, self._sender, plain.data, is_13=self._is_13)
                self.alerts.append(alert)
                return f"Alert {alert.name}"
            case Content.APPLICATION_DATA if plain.epoch and self.finished_end:
                self.application_data.append(plain.data)
                return "application data"
        raise MalformedError

    def _add_messages(self, record: Record, plain: Plaintext) -> None:
        """A record may hold several messages, and a message may span records."""
        data, start = self._partial + plain.data, record.start
        while data:
            self._partial_start = self._partial_start if self._partial else start
            size = _MESSAGE_HEADER_SIZE + int.from_bytes(data[1:_MESSAGE_HEADER_SIZE])
            message, data = data[:size], data[size:]
            kind, body = message[0], message[_MESSAGE_HEADER_SIZE:]
            start = record.start + HEADER.size + len(plain.data) - len(data) if data else record.end
            self._stretches.append(_Stretch(start, Content.HANDSHAKE, message_name(kind, body)))
            self._partial = message if len(message) < size else b""
            if not self._partial:
                self._keep(kind, body, record, plain.epoch)

    def _keep(self, kind: int, body: bytes, record: Record, epoch: int) -> None:
        renegotiates = not self._is_13 and self.finished_end is not None
        heading = Heading(self._sender, kind, len(body), len(self.messages), int(renegotiates))
        if kind == HandshakeType.FINISHED and not epoch:
            return  # One in the clear proves nothing.
        self.messages.append(WholeMessage(heading, body, self._partial_start))
        self._opener.note(kind)
        if kind == HandshakeType.FINISHED:
            self.finished_end = self.finished_end or record.end
