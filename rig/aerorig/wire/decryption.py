"""Finds a session's keys from its hellos and a key log, and opens its records with them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from aerorig.wire.cursor import Cursor, MalformedError
from aerorig.wire.hellos import ServerHello, hello_random, read_client_hello, read_server_hello
from aerorig.wire.names import PEER, SENDERS, Content, Extension, HandshakeType, Sender
from aerorig.wire.protection import Protection13
from aerorig.wire.protection12 import Protection12
from aerorig.wire.readings import Datagram
from aerorig.wire.reassembly import Assembler, Fragment, fragments_of, of_type
from aerorig.wire.records import FullRecord, Plaintext, Record, split_records
from aerorig.wire.secrets import KeyLog, Secrets
from aerorig.wire.suites import suite_of

_HELLOS = (HandshakeType.CLIENT_HELLO, HandshakeType.SERVER_HELLO)
_DRAFT_CONNECTION_IDS = (53, 254)
"""The extension's numbers before RFC 9146, whose records are authenticated in other ways."""


@dataclass
class Keys:
    """Those of one handshake, as far as they could be found."""

    hello: ServerHello | None = None
    secrets: Secrets | None = None
    obstacle: str | None = None
    protection: dict[Sender, Protection12 | Protection13] = field(default_factory=dict)


class Decryption:
    def __init__(self, datagrams: Iterable[Datagram], keylog: Iterable[str] | KeyLog) -> None:
        """Look through all datagrams for the hellos first, so that their order doesn't matter."""
        self._keylog = keylog if isinstance(keylog, KeyLog) else KeyLog(keylog)
        self._hellos: list[tuple[int, Fragment]] = []
        self._keys: dict[int, Keys] = {}
        self.connection_ids: dict[Sender, list[bytes]] = {sender: [] for sender in SENDERS}
        """Those that each side may put in its records, the hellos' first."""
        self._without_ids: dict[bytes, tuple[list[Record], int]] = {}
        """Each datagram's records, as they are read while its sender has no connection ID."""
        for each in datagrams:
            self._without_ids[each.payload] = records, _ = split_records(each.payload)
            for record in records:
                if isinstance(record, FullRecord) and record.epoch == 0:
                    self._note(each.sender, _unprotected(record))
        first = self.keys(0)
        self.hello, self.secrets, self.obstacle = first.hello, first.secrets, first.obstacle

    @property
    def is_13(self) -> bool:
        return self.hello is not None and self.hello.dtls == "1.3"

    def split(self, datagram: Datagram) -> tuple[list[Record], int]:
        """Cut a datagram up, knowing the connection IDs from the records opened so far."""
        known = self.connection_ids[datagram.sender]
        if not known and datagram.payload in self._without_ids:
            return self._without_ids[datagram.payload]
        return split_records(datagram.payload, known)

    def open(self, sender: Sender, record: Record) -> Plaintext | None:
        if isinstance(record, FullRecord) and record.epoch == 0:
            return _unprotected(record)
        protection = self._protecting(record).get(sender)
        if plain := protection.open(record) if protection else None:
            self._note(sender, plain)
        return plain

    def seal(self, sender: Sender, like: Record, plain: Plaintext) -> bytes:
        """Give the bytes of a record that takes the place of one that `open` has read."""
        if isinstance(like, FullRecord) and like.epoch == 0:
            return like.header[:-2] + len(plain.data).to_bytes(2) + plain.data
        return self._protecting(like)[sender].seal(like, plain)

    def keys(self, handshake: int) -> Keys:
        """Handshake 0 is the first. Each renegotiation's hellos are in the epoch of its number."""
        if handshake not in self._keys:
            self._keys[handshake] = self._find_keys(handshake)
        return self._keys[handshake]

    def _protecting(self, record: Record) -> dict[Sender, Protection12 | Protection13]:
        return self.keys(record.epoch - 1 if isinstance(record, FullRecord) else 0).protection

    def _note(self, sender: Sender, plain: Plaintext) -> None:
        """Keep what later records can't be opened without."""
        if plain.content != Content.HANDSHAKE:
            return
        with suppress(MalformedError):
            for fragment in fragments_of(sender, plain, is_13=True):
                if fragment.heading.type in _HELLOS:
                    self._hellos.append((plain.epoch, fragment))
                    self._keys.pop(plain.epoch, None)
                elif fragment.heading.type == HandshakeType.NEW_CONNECTION_ID and plain.epoch:
                    listed = Cursor(Cursor(fragment.data).vector(2))
                    while listed.remaining:
                        self.connection_ids[PEER[sender]].append(listed.vector(1))

    def _find_keys(self, handshake: int) -> Keys:
        assembler = Assembler()
        for epoch, fragment in self._hellos:
            if epoch == handshake:
                assembler.add(fragment, datagram=0)
        messages = assembler.whole_messages()
        offers, answers = (of_type(messages, *each) for each in zip(SENDERS, _HELLOS, strict=True))
        try:
            hello = read_server_hello(answers[-1].body) if answers else None
        except MalformedError:
            hello = None
        if hello is None or not offers:
            return Keys(hello)
        self._note_connection_ids(offers[-1].body, hello)
        suite = suite_of(hello.cipher_suite)
        if (obstacle := obstacle_in(hello)) or suite is None:
            return Keys(hello, obstacle=obstacle or f"can't decrypt {hello.cipher_suite}")
        client_random = hello_random(offers[-1].body)
        keys = Keys(hello, secrets := Secrets(suite, self._keylog.of(client_random)))
        for sender in SENDERS:
            if hello.dtls == "1.3":
                keys.protection[sender] = Protection13(secrets, sender)
            elif master := secrets.master:
                mac_last = Extension.ENCRYPT_THEN_MAC in hello.extensions
                keys.protection[sender] = Protection12(
                    suite, master, hello.random + client_random, sender, encrypt_then_mac=mac_last
                )
        return keys

    def _note_connection_ids(self, client_hello: bytes, hello: ServerHello) -> None:
        """Each hello names the ID that its sender wants to receive."""
        with suppress(MalformedError, KeyError):
            offered = read_client_hello(client_hello).extensions[Extension.CONNECTION_ID]
            wanted = (hello.extensions[Extension.CONNECTION_ID], offered)
            for sender, value in zip(SENDERS, wanted, strict=True):
                if connection_id := Cursor(value).vector(1):
                    self.connection_ids[sender].append(connection_id)


def _unprotected(record: FullRecord) -> Plaintext:
    return Plaintext(record.content, 0, record.sequence, record.body)


def obstacle_in(hello: ServerHello, protocol: str = "DTLS") -> str | None:
    """Say what keeps the rig from reading such a session, whatever keys it has."""
    if hello.dtls not in ("1.2", "1.3"):
        return f"can't decrypt {protocol} {hello.dtls or f'of version 0x{hello.version:04X}'}"
    if hello.compression:
        return "can't read compressed records"
    if Extension.TRUNCATED_HMAC in hello.extensions:
        return "can't read records with a truncated MAC"
    if any(each in hello.extensions for each in _DRAFT_CONNECTION_IDS):
        return "reads the connection IDs of RFC 9146, but not those of its drafts"
    if hello.dtls == "1.3" and "_WITH_" in hello.cipher_suite:
        return f"can't decrypt {protocol} 1.3 with {hello.cipher_suite}, a suite of {protocol} 1.2"
    return None
