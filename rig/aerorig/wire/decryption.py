"""Finds a session's keys from its hellos and a key log, and opens its records with them."""

from collections.abc import Iterable
from contextlib import suppress

from aerorig.wire.cursor import MalformedError
from aerorig.wire.hellos import ServerHello, hello_random, read_server_hello
from aerorig.wire.names import SENDERS, Content, HandshakeType, Sender
from aerorig.wire.protection import Protection12, Protection13
from aerorig.wire.reassembly import Assembler, WholeMessage, of_type, split_fragments
from aerorig.wire.records import FullRecord, Plaintext, Record
from aerorig.wire.secrets import Secrets, read_key_log
from aerorig.wire.suites import aead_suite


class Decryption:
    def __init__(self, records: Iterable[tuple[Sender, Record]], keylog: Iterable[str]) -> None:
        """Look through all records for the hellos first, so that their order doesn't matter."""
        self.hello: ServerHello | None = None
        self.secrets: Secrets | None = None
        self._protection: dict[Sender, Protection12 | Protection13] = {}
        messages = _hellos(records)
        with suppress(MalformedError):
            if server_hellos := of_type(messages, "server", HandshakeType.SERVER_HELLO):
                self.hello = read_server_hello(server_hellos[-1].body)
        client_hellos = of_type(messages, "client", HandshakeType.CLIENT_HELLO)
        if self.hello and client_hellos:
            self._find_keys(self.hello, hello_random(client_hellos[-1].body), keylog)

    @property
    def is_13(self) -> bool:
        return self.hello is not None and self.hello.dtls == "1.3"

    def open(self, sender: Sender, record: Record) -> Plaintext | None:
        if isinstance(record, FullRecord) and record.epoch == 0:
            return Plaintext(record.content, 0, record.sequence, record.body)
        return self._protection[sender].open(record) if self._protection else None

    def seal(self, sender: Sender, like: Record, plain: Plaintext) -> bytes:
        """Give the bytes of a record that takes the place of one that `open` has read."""
        if isinstance(like, FullRecord) and like.epoch == 0:
            return like.header[:-2] + len(plain.data).to_bytes(2) + plain.data
        return self._protection[sender].seal(like, plain)

    def _find_keys(self, hello: ServerHello, client_random: bytes, keylog: Iterable[str]) -> None:
        if (suite := aead_suite(hello.cipher_suite)) is None:
            return
        self.secrets = Secrets(suite, read_key_log(keylog, client_random))
        for sender in SENDERS:
            if self.is_13:
                self._protection[sender] = Protection13(self.secrets, sender)
            elif master := self.secrets.master:
                randoms = hello.random + client_random
                self._protection[sender] = Protection12(suite, master, randoms, sender)


def _hellos(records: Iterable[tuple[Sender, Record]]) -> list[WholeMessage]:
    assembler = Assembler()
    for sender, record in records:
        if isinstance(record, FullRecord) and (record.content, record.epoch) == (
            Content.HANDSHAKE,
            0,
        ):
            with suppress(MalformedError):
                for fragment in split_fragments(sender, record.body):
                    if fragment.heading.type in (
                        HandshakeType.CLIENT_HELLO,
                        HandshakeType.SERVER_HELLO,
                    ):
                        assembler.add(fragment, datagram=0)
    return assembler.whole_messages()
