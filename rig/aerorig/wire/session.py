"""Reads a DTLS 1.2 or 1.3 session from its datagrams."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from aerorig.wire import credentials, shortcuts
from aerorig.wire.contents import Contents
from aerorig.wire.cursor import MalformedError
from aerorig.wire.decryption import Decryption
from aerorig.wire.hellos import ServerHello, message_name
from aerorig.wire.names import SENDERS, HandshakeType, Sender
from aerorig.wire.readings import Alert, Datagram, DatagramReading, Message, Shortcuts, Wire
from aerorig.wire.reassembly import WholeMessage, of_type
from aerorig.wire.records import split_records
from aerorig.wire.transcript import verify_finished

__all__ = ["Alert", "Datagram", "DatagramReading", "Message", "Sender", "Wire", "read_session"]

Value = TypeVar("Value")


def read_session(datagrams: Sequence[Datagram], keylog: Iterable[str]) -> Wire:
    """Read every datagram of one session as it was sent, lost ones included. It never raises."""
    split = [(each.sender, *split_records(each.payload)) for each in datagrams]
    decryption = Decryption(
        ((sender, record) for sender, records, _ in split for record in records), keylog
    )
    contents = Contents(decryption.is_13)
    for index, (sender, records, junk_size) in enumerate(split):
        for record in records:
            contents.add(index, sender, record, decryption.open(sender, record))
        if junk_size:
            contents.add_junk(index, junk_size)

    readings = contents.readings(len(datagrams))
    messages = contents.assembler.whole_messages()
    hello, secrets = decryption.hello, decryption.secrets
    terms = _Terms(messages, hello)
    return Wire(
        dtls=hello.dtls if hello else None,
        cipher_suite=hello.cipher_suite if hello else None,
        group=terms.group,
        signature_scheme=terms.signature_scheme,
        certificates=terms.certificates,
        shortcuts=terms.shortcuts,
        readable=terms.sound and all(each.retransmitted_bytes is not None for each in readings),
        alerts=contents.alerts,
        application_data=contents.application_data,
        messages=[_summary(each) for each in messages],
        finished=(
            verify_finished(messages, secrets, decryption.is_13)
            if secrets
            else dict.fromkeys(SENDERS)
        ),
        datagrams=readings,
    )


class _Terms:
    """The group, signature schemes and certificates. Their formats depend on the ServerHello."""

    def __init__(self, messages: list[WholeMessage], hello: ServerHello | None) -> None:
        self._messages = messages
        self.sound = hello is not None or not of_type(
            messages, "server", HandshakeType.SERVER_HELLO
        )
        self.group: int | None = None
        self.signature_scheme: dict[Sender, int | None] = dict.fromkeys(SENDERS)
        self.certificates: dict[Sender, list[bytes]] = {sender: [] for sender in SENDERS}
        self.shortcuts = Shortcuts()
        self._raw_senders: list[Sender] = []
        if hello is not None and hello.dtls in ("1.2", "1.3"):
            self._read_shortcuts(hello)
            self._read(hello)

    def _read_shortcuts(self, hello: ServerHello) -> None:
        try:
            self._raw_senders = [
                each for each in SENDERS if shortcuts.sends_raw_key(self._messages, hello, each)
            ]
            self.shortcuts = shortcuts.read_shortcuts(self._messages, hello)
        except MalformedError:
            self.sound = False

    def _read(self, hello: ServerHello) -> None:
        for sender in SENDERS:
            if sender not in self._raw_senders:
                self.certificates[sender] = self._chain(sender, hello) or []
            self.signature_scheme[sender] = self._first(
                sender, HandshakeType.CERTIFICATE_VERIFY, credentials.read_signature_scheme
            )
        if hello.dtls == "1.3":
            self.group = hello.group
        else:
            self.group, _key, self.signature_scheme["server"] = (
                self._first(
                    "server",
                    HandshakeType.SERVER_KEY_EXCHANGE,
                    credentials.read_server_key_exchange,
                    hello.cipher_suite,
                )
                or credentials.ServerKeyExchange()
            )

    def _chain(self, sender: Sender, hello: ServerHello) -> list[bytes] | None:
        return self._first(
            sender, HandshakeType.CERTIFICATE, credentials.read_certificates, hello.dtls
        ) or self._first(
            sender, HandshakeType.COMPRESSED_CERTIFICATE, shortcuts.read_compressed_certificates
        )

    def _first(
        self, sender: Sender, kind: HandshakeType, read: Callable[..., Value], *context: str | None
    ) -> Value | None:
        found = of_type(self._messages, sender, kind)
        try:
            return read(found[0].body, *context) if found else None
        except MalformedError:
            self.sound = False
            return None


def _summary(message: WholeMessage) -> Message:
    heading = message.heading
    name = message_name(heading.type, message.body)
    return Message(heading.sender, name, heading.length, message.first_datagram)
