"""What the hellos settle: the version, the cipher suite, the randoms and DTLS 1.3's group."""

import hashlib
from dataclasses import dataclass

from aerorig.wire.cursor import Cursor
from aerorig.wire.names import HANDSHAKE_NAMES, VERSIONS, Extension, HandshakeType
from aerorig.wire.suites import suite_name

# RFC 8446, section 4.1.3.
_RETRY_RANDOM = hashlib.sha256(b"HelloRetryRequest").digest()


@dataclass(frozen=True)
class ClientHello:
    version: int
    random: bytes
    session_id: bytes
    cookie: bytes
    cipher_suites: bytes
    compression: bytes
    extensions: dict[int, bytes]


@dataclass(frozen=True)
class ServerHello:
    dtls: str | None
    random: bytes
    cipher_suite: str
    group: int | None
    session_id: bytes
    extensions: dict[int, bytes]
    version: int
    compression: int
    suite_code: int

    @property
    def is_retry(self) -> bool:
        return self.random == _RETRY_RANDOM

    @property
    def group_asked_for(self) -> int | None:
        share = self.extensions.get(Extension.KEY_SHARE)
        return int.from_bytes(share[:2]) if share and self.is_retry else None


def hello_random(body: bytes) -> bytes:
    return body[2:34]


def is_retry_request(kind: int, body: bytes) -> bool:
    return kind == HandshakeType.SERVER_HELLO and hello_random(body) == _RETRY_RANDOM


def message_name(kind: int, body: bytes) -> str:
    if is_retry_request(kind, body):
        return "HelloRetryRequest"
    return HANDSHAKE_NAMES.get(kind, f"handshake message {kind}")


def read_client_hello(body: bytes) -> ClientHello:
    cursor = Cursor(body)
    version, random, session_id = cursor.number(2), cursor.take(32), cursor.vector(1)
    cookie, suites, compression = cursor.vector(1), cursor.vector(2), cursor.vector(1)
    extensions = read_extensions(cursor)
    return ClientHello(version, random, session_id, cookie, suites, compression, extensions)


def read_server_hello(body: bytes) -> ServerHello:
    """Read a ServerHello or HelloRetryRequest, or raise MalformedError."""
    cursor = Cursor(body)
    version, random, session_id = cursor.number(2), cursor.take(32), cursor.vector(1)
    suite, compression = cursor.number(2), cursor.number(1)
    extensions = read_extensions(cursor)
    if Extension.SUPPORTED_VERSIONS in extensions:
        version = Cursor(extensions[Extension.SUPPORTED_VERSIONS]).number(2)
    # A retry's group is only asked for, not yet agreed.
    has_share = Extension.KEY_SHARE in extensions and random != _RETRY_RANDOM
    group = Cursor(extensions[Extension.KEY_SHARE]).number(2) if has_share else None
    dtls, name = VERSIONS.get(version), suite_name(suite)
    return ServerHello(
        dtls, random, name, group, session_id, extensions, version, compression, suite
    )


def read_extensions(cursor: Cursor) -> dict[int, bytes]:
    """Read the list that ends a message. DTLS 1.2 may leave it out."""
    listed, extensions = Cursor(cursor.vector(2) if cursor.remaining else b""), {}
    while listed.remaining:
        kind = listed.number(2)
        extensions[kind] = listed.vector(2)
    return extensions
