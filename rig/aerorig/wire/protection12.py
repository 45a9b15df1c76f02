"""Opens and seals one side's DTLS 1.2 records. Whatever doesn't authenticate opens to None."""

import hashlib
import hmac
from collections.abc import Callable
from contextlib import suppress

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, modes

from aerorig.wire.names import SENDERS, Content, Sender
from aerorig.wire.records import FullRecord, Plaintext, Record, unpadded
from aerorig.wire.secrets import prf
from aerorig.wire.suites import CipherSuite

_EXPLICIT_NONCE_SIZE = 8
_NUMBER = slice(3, 11)
"""Where a record's header has its epoch and sequence number."""
_VERSION = b"\xfe\xfd"

_Associated = Callable[[int], bytes]
"""Gives what is authenticated of a record's header, for a content of some size."""


class Protection12:
    """One epoch, with or without a connection ID (RFC 9146)."""

    def __init__(
        self,
        suite: CipherSuite,
        master: bytes,
        randoms: bytes,
        sender: Sender,
        *,
        encrypt_then_mac: bool = False,
    ) -> None:
        """`randoms` is the server's random, then the client's."""
        mac_size = hashlib.new(suite.mac).digest_size if suite.mac else 0
        iv_size = suite.nonce_size - (0 if suite.is_chacha else _EXPLICIT_NONCE_SIZE)
        sizes = (mac_size, suite.key_size, iv_size)
        block, keys = prf(suite, master, b"key expansion" + randoms, 2 * sum(sizes)), []
        for size in sizes:
            keys.append(block[SENDERS.index(sender) * size :][:size])
            block = block[2 * size :]
        mac_key, key, iv = keys
        self._cipher = (
            _WithMac(suite, mac_key, key, encrypt_then_mac) if suite.mac else _Aead(suite, key, iv)
        )

    def open(self, record: Record) -> Plaintext | None:
        if not isinstance(record, FullRecord):
            return None
        header = record.header
        data = self._cipher.open(header[_NUMBER], record.body, _associated(header))
        if data is None:
            return None
        if record.content == Content.CONNECTION_ID:
            return unpadded(data, record.epoch, record.sequence)
        return Plaintext(record.content, record.epoch, record.sequence, data)

    def seal(self, like: Record, plain: Plaintext) -> bytes:
        """Give a record with the header and explicit nonce of another."""
        return self._sealed(like.header, like.body, plain)

    def protect(self, plain: Plaintext, connection_id: bytes = b"") -> bytes:
        """Give a new record. Its explicit nonce or IV comes from its number."""
        number = plain.epoch.to_bytes(2) + plain.sequence.to_bytes(6)
        content = Content.CONNECTION_ID if connection_id else plain.content
        header = bytes([content]) + _VERSION + number + connection_id + bytes(2)
        return self._sealed(header, number * 2, plain)

    def _sealed(self, header: bytes, explicit: bytes, plain: Plaintext) -> bytes:
        inner_type = bytes([plain.content]) if header[0] == Content.CONNECTION_ID else b""
        data = plain.data + inner_type
        body = self._cipher.seal(header[_NUMBER], explicit, data, _associated(header))
        return header[:-2] + len(body).to_bytes(2) + body


def _associated(header: bytes) -> _Associated:
    start = header[_NUMBER] + header[:3]
    if header[0] == Content.CONNECTION_ID:  # RFC 9146, section 5
        connection_id = header[_NUMBER.stop : -2]
        start = b"\xff" * 8 + bytes([Content.CONNECTION_ID, len(connection_id)]) + header[:-2]
    return lambda size: start + size.to_bytes(2)


class _Aead:
    """RFC 5288 and 6655 for AES, and RFC 7905 for ChaCha20."""

    def __init__(self, suite: CipherSuite, key: bytes, iv: bytes) -> None:
        self._aead, self._iv, self._tag_size = suite.aead(key), iv, suite.tag_size
        self._explicit_size = suite.nonce_size - len(iv)

    def open(self, number: bytes, body: bytes, associated: _Associated) -> bytes | None:
        explicit, sealed = body[: self._explicit_size], body[self._explicit_size :]
        if (size := len(sealed) - self._tag_size) >= 0:
            with suppress(InvalidTag):
                return self._aead.decrypt(self._nonce(number, explicit), sealed, associated(size))
        return None

    def seal(self, number: bytes, explicit: bytes, data: bytes, associated: _Associated) -> bytes:
        explicit = explicit[: self._explicit_size]
        nonce = self._nonce(number, explicit)
        return explicit + self._aead.encrypt(nonce, data, associated(len(data)))

    def _nonce(self, number: bytes, explicit: bytes) -> bytes:
        if explicit:
            return self._iv + explicit
        return (int.from_bytes(self._iv) ^ int.from_bytes(number)).to_bytes(len(self._iv))


class _WithMac:
    """The NULL and CBC ciphers of RFC 5246, section 6.2.3, with RFC 7366's order if agreed."""

    def __init__(self, suite: CipherSuite, mac_key: bytes, key: bytes, mac_last: bool) -> None:
        self._mac_key, self._digest = mac_key, str(suite.mac)
        self._algorithm = suite.block_cipher(key) if suite.block_cipher else None
        self._mac_last = mac_last

    def open(self, _: bytes, body: bytes, associated: _Associated) -> bytes | None:
        if self._mac_last:
            return self._decrypted(self._verified(body, associated))
        return self._verified(self._decrypted(body), associated)

    def seal(self, _: bytes, explicit: bytes, data: bytes, associated: _Associated) -> bytes:
        if self._mac_last:
            return self._with_mac(self._encrypted(explicit, data), associated)
        return self._encrypted(explicit, self._with_mac(data, associated))

    def _with_mac(self, data: bytes, associated: _Associated) -> bytes:
        return data + hmac.digest(self._mac_key, associated(len(data)) + data, self._digest)

    def _verified(self, signed: bytes | None, associated: _Associated) -> bytes | None:
        data = signed and signed[: -len(self._mac_key)]
        return data if data is not None and self._with_mac(data, associated) == signed else None

    def _encrypted(self, explicit: bytes, data: bytes) -> bytes:
        if self._algorithm is None:
            return data
        block = self._algorithm.block_size // 8
        count, iv = block - len(data) % block, explicit[:block]
        padded = data + bytes([count - 1]) * count
        return iv + Cipher(self._algorithm, modes.CBC(iv)).encryptor().update(padded)

    def _decrypted(self, body: bytes | None) -> bytes | None:
        if self._algorithm is None or body is None:
            return body
        block = self._algorithm.block_size // 8
        if len(body) % block or len(body) < 2 * block:
            return None
        padded = Cipher(self._algorithm, modes.CBC(body[:block])).decryptor().update(body[block:])
        padding = padded[-1:] * (padded[-1] + 1)
        return padded.removesuffix(padding) if padded.endswith(padding) else None
