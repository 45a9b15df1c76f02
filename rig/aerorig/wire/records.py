"""Cuts a datagram into records, with no keys."""

import struct
from dataclasses import dataclass

from aerorig.wire.cursor import Cursor, MalformedError
from aerorig.wire.names import Content

_DTLS_MAJOR_VERSION = 0xFE
_FULL_HEADER = struct.Struct(">BBxH6sH")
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


@dataclass(frozen=True)
class UnifiedRecord:
    """An encrypted DTLS 1.3 record. Its type and sequence number are hidden too."""

    header: bytes
    body: bytes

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


def split_records(payload: bytes) -> tuple[list[Record], int]:
    """Give the records, and the count of bytes after them that make no record."""
    cursor, records = Cursor(payload), list[Record]()
    while left := cursor.remaining:
        unified = payload[cursor.position] & _UNIFIED_MASK == _UNIFIED
        try:
            records.append(_unified(cursor) if unified else _full(cursor))
        except MalformedError:
            return records, left
    return records, 0


def _full(cursor: Cursor) -> FullRecord:
    header = cursor.take(_FULL_HEADER.size)
    code, major_version, epoch, sequence, length = _FULL_HEADER.unpack(header)
    if code not in _CONTENTS or major_version != _DTLS_MAJOR_VERSION:
        raise MalformedError
    return FullRecord(header, cursor.take(length), _CONTENTS[code], epoch, int.from_bytes(sequence))


def _unified(cursor: Cursor) -> UnifiedRecord:
    flags = cursor.number(1)
    if flags & _HAS_CONNECTION_ID:
        raise MalformedError  # the header doesn't state the identifier's length
    header = bytes([flags]) + cursor.take(_sequence_size(flags))
    if not flags & _HAS_LENGTH:
        return UnifiedRecord(header, cursor.take(cursor.remaining))
    body = cursor.vector(2)
    return UnifiedRecord(header + len(body).to_bytes(2, "big"), body)


def _sequence_size(flags: int) -> int:
    return 2 if flags & _LONG_SEQUENCE else 1
