"""Cuts a TLS stream into records, and opens one side's in turn."""

import struct
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from cryptography.exceptions import InvalidTag

from aerorig.wire.names import Content, HandshakeType, Sender
from aerorig.wire.protection12 import Protection12
from aerorig.wire.records import FullRecord, Plaintext, unpadded
from aerorig.wire.secrets import FIRST_APPLICATION_EPOCH, HANDSHAKE_EPOCH, Secrets

HEADER = struct.Struct(">BBxH")
_MAJOR_VERSION = 3
_CONTENTS = range(Content.CHANGE_CIPHER_SPEC, Content.HEARTBEAT + 1)


@dataclass(frozen=True)
class Record:
    start: int
    """Its place in the stream."""
    header: bytes
    body: bytes

    @property
    def content(self) -> Content:
        """As its header has it. TLS 1.3 calls every encrypted record application data."""
        return Content(self.header[0])

    @property
    def end(self) -> int:
        return self.start + len(self.header) + len(self.body)

    def as_plaintext(self) -> Plaintext:
        return Plaintext(self.content, 0, 0, self.body)


def split_records(stream: bytes) -> tuple[list[Record], bool]:
    """Give the whole records, and say whether what follows them could begin another."""
    records, start = list[Record](), 0
    while len(header := stream[start : start + HEADER.size]) == HEADER.size:
        content, major_version, length = HEADER.unpack(header)
        if content not in _CONTENTS or major_version != _MAJOR_VERSION:
            return records, False
        body = stream[start + HEADER.size :][:length]
        if len(body) < length:
            break
        records.append(Record(start, header, body))
        start = records[-1].end
    return records, True


class Opener(Protocol):
    """Takes every record of one side, in order. Whatever doesn't authenticate opens to None."""

    def open(self, record: Record) -> Plaintext | None: ...

    def note(self, message_type: int) -> None:
        """Is told of each handshake message that the records so far have completed."""


class Opener12:
    def __init__(self, protection: Protection12 | None) -> None:
        self._protection = protection
        self._sequence: int | None = None
        """That of the next record, once ChangeCipherSpec has gone."""

    def open(self, record: Record) -> Plaintext | None:
        if self._sequence is None:
            if record.content == Content.CHANGE_CIPHER_SPEC:
                self._sequence = 0
            return record.as_plaintext()
        sequence, self._sequence = self._sequence, self._sequence + 1
        # The protection is DTLS's, with a number that TLS only counts and doesn't send.
        header = record.header[:3] + sequence.to_bytes(8) + record.header[3:]
        numbered = FullRecord(header, record.body, record.content, 1, sequence)
        return self._protection.open(numbered) if self._protection else None

    def note(self, message_type: int) -> None:
        """No message changes the keys."""


class Opener13:
    """Keys after a KeyUpdate are derived, so they need no line in the key log."""

    def __init__(self, secrets: Secrets | None, sender: Sender) -> None:
        self._secrets = secrets
        self._traffic = secrets.traffic(sender) if secrets else {}
        self._epoch, self._sequence = HANDSHAKE_EPOCH, 0

    def open(self, record: Record) -> Plaintext | None:
        if record.content != Content.APPLICATION_DATA:
            in_clear = self._epoch == HANDSHAKE_EPOCH and not self._sequence
            is_filler = record.content == Content.CHANGE_CIPHER_SPEC  # RFC 8446, D.4
            return record.as_plaintext() if in_clear or is_filler else None
        sequence, self._sequence = self._sequence, self._sequence + 1
        if not (self._secrets and (secret := self._traffic.get(self._epoch))):
            return None
        suite = self._secrets.suite
        key = self._secrets.expand(secret, b"key", suite.key_size)
        iv = self._secrets.expand(secret, b"iv", suite.nonce_size)
        nonce = (int.from_bytes(iv) ^ sequence).to_bytes(len(iv))
        with suppress(InvalidTag):
            inner = suite.aead(key).decrypt(nonce, record.body, record.header)
            return unpadded(inner, self._epoch, sequence)
        return None

    def note(self, message_type: int) -> None:
        if message_type == HandshakeType.FINISHED and self._epoch == HANDSHAKE_EPOCH:
            self._epoch, self._sequence = FIRST_APPLICATION_EPOCH, 0
        elif message_type == HandshakeType.KEY_UPDATE and self._secrets:
            if secret := self._traffic.get(self._epoch):
                updated = self._secrets.expand(secret, b"traffic upd", len(secret))
                self._traffic[self._epoch + 1] = updated
            self._epoch, self._sequence = self._epoch + 1, 0
