"""Cuts a datagram into records, with no keys."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

from aerorig.wire.cursor import Cursor, MalformedError
from aerorig.wire.names import Content

_DTLS_MAJOR_VERSION = 0xFE
_FULL_HEADER = struct.Struct(">BBxH6s")
"""Up to the connection ID, if any, and the length."""
_CONTENTS = {each.value: each for each in Content}

# The first byte of a unified header is 001CSLEE (RFC 9147, section 4).
_UNIFIED_MASK, _UNIFIED = 0xE0, 0x20
_HAS_CONNECTION_ID, _LONG_SEQUENCE, _HAS_LENGTH, _EPOCH_BITS = 0x10, 0x08, 0x04, 0x03


@dataclass(frozen=True)
class FullRecord:
    """A record with the 13-byte header: all of DTLS 1.2, and the plaintext of 1.3."""

    header: bytes
    body: bytes
    content: Content
    epoch: int
    sequence: int
    connection_id: bytes = b""


@dataclass(frozen=True)
class UnifiedRecord:
    """An encrypted DTLS 1.3 record. Its type and sequence number are hidden too."""

    header: bytes
    body: bytes
    connection_id: bytes = b""

    @property
    def epoch_bits(self) -> int:
        return self.header[0] & _EPOCH_BITS

    @property
    def sequence_size(self) -> int:
        return _sequence_size(self.header[0])


Record = FullRecord | UnifiedRecord


@dataclass(frozen=True)
class Plaintext:
    """What a record holds."""

    content: int
    epoch: int
    sequence: int
    data: bytes


def unpadded(inner: bytes, epoch: int, sequence: int) -> Plaintext | None:
    """Read what a record holds that hides its type: the data, the type, and any zeros."""
    inner = inner.rstrip(b"\0")
    return Plaintext(inner[-1], epoch, sequence, inner[:-1]) if inner else None


def split_records(payload: bytes, connection_ids: Sequence[bytes] = ()) -> tuple[list[Record], int]:
    """Give the records, and the count of bytes after them that make no record.

    No header states the length of its connection ID, so it takes those agreed for the sender.
    """
    cursor, records = Cursor(payload), list[Record]()
    while left := cursor.remaining:
        unified = payload[cursor.position] & _UNIFIED_MASK == _UNIFIED
        try:
            records.append((_unified if unified else _full)(cursor, connection_ids))
        except MalformedError:
            return records, left
    return records, 0


def from_connection_id(payload: bytes) -> bytes | None:
    """Give the bytes from its connection ID on, if this starts like a record that has one."""
    if payload[:2] == bytes([Content.CONNECTION_ID, _DTLS_MAJOR_VERSION]):
        return payload[_FULL_HEADER.size :]
    with_id = _UNIFIED | _HAS_CONNECTION_ID
    return payload[1:] if payload and payload[0] & (_UNIFIED_MASK | with_id) == with_id else None


def _full(cursor: Cursor, known: Sequence[bytes]) -> FullRecord:
    start = cursor.take(_FULL_HEADER.size)
    code, major_version, epoch, sequence = _FULL_HEADER.unpack(start)
    if code not in _CONTENTS or major_version != _DTLS_MAJOR_VERSION:
        raise MalformedError
    connection_id = _connection_id(cursor, known) if code == Content.CONNECTION_ID else b""
    body = cursor.vector(2)
    header = start + connection_id + len(body).to_bytes(2)
    return FullRecord(header, body, _CONTENTS[code], epoch, int.from_bytes(sequence), connection_id)


def _unified(cursor: Cursor, known: Sequence[bytes]) -> UnifiedRecord:
    flags = cursor.number(1)
    connection_id = _connection_id(cursor, known) if flags & _HAS_CONNECTION_ID else b""
    header = bytes([flags]) + connection_id + cursor.take(_sequence_size(flags))
    if not flags & _HAS_LENGTH:
        return UnifiedRecord(header, cursor.take(cursor.remaining), connection_id)
    body = cursor.vector(2)
    return UnifiedRecord(header + len(body).to_bytes(2, "big"), body, connection_id)


def _connection_id(cursor: Cursor, known: Sequence[bytes]) -> bytes:
    """One that isn't known may have been announced under encryption. It has the first's length."""
    if not known:
        raise MalformedError
    matching = [each for each in known if cursor.is_at(each)]
    return cursor.take(max(map(len, matching), default=len(known[0])))


def _sequence_size(flags: int) -> int:
    return 2 if flags & _LONG_SEQUENCE else 1
