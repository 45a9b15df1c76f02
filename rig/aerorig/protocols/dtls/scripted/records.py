"""The peer's record layer. It seals a record in any form, and opens the stack's."""

from collections import Counter
from collections.abc import Iterator

from aerorig.protocols.dtls.scripted.departures import RecordForm
from aerorig.protocols.dtls.scripted.edits import edited
from aerorig.protocols.dtls.scripted.script import DTLS_12
from aerorig.wire.names import Content
from aerorig.wire.protection import Epoch13
from aerorig.wire.protection12 import Protection12
from aerorig.wire.records import FullRecord, Plaintext, Record, UnifiedRecord, split_records

Protection = Protection12 | Epoch13
RecordNumber = tuple[int, int]

# The first byte of a unified header is 001CSLEE (RFC 9147, section 4).
_UNIFIED, _HAS_CONNECTION_ID, _LONG_SEQUENCE, _HAS_LENGTH, _EPOCH_BITS = 0x20, 0x10, 8, 4, 3


class Records:
    def __init__(self, own_connection_id: bytes | None) -> None:
        self.version = DTLS_12
        self.writers: dict[int, Protection] = {}
        self.readers: dict[int, Protection] = {}
        self.next_sequence: Counter[int] = Counter()
        self.their_connection_id = b""
        self._own_connection_ids = [own_connection_id] if own_connection_id else []

    def seal(
        self, content: int, data: bytes, epoch: int, form: RecordForm
    ) -> tuple[bytes, RecordNumber]:
        """A record of an epoch without keys gets those of the latest, if there are any."""
        epoch = epoch if form.epoch is None else form.epoch
        self.next_sequence[epoch] += form.skip
        sequence = (self.next_sequence[epoch] + form.ahead) % 2**48
        self.next_sequence[epoch] += not form.ahead
        content = content if form.content_type is None else form.content_type
        plain = Plaintext(content, epoch, sequence, edited(data, form.plaintext))
        keys = self.writers.get(epoch) or self.writers.get(max(self.writers, default=0))
        connection_id = edited(self.their_connection_id, form.connection_id) if epoch else b""
        if epoch and isinstance(keys, Epoch13):
            header, body = _unified(keys, plain, form, connection_id)
        else:
            protection = keys if epoch and isinstance(keys, Protection12) else None
            header, body = self._full(protection, plain, form, connection_id)
        body = edited(body, form.ciphertext)
        has_length = not (form.no_length and epoch and isinstance(keys, Epoch13))
        header = header[:-2] + len(body).to_bytes(2) if has_length else header
        return edited(header + body, form.record), (epoch, sequence)

    def open(self, datagram: bytes) -> Iterator[tuple[Record | None, Plaintext | None]]:
        """Each record is opened only when it is asked for, so the one before may bring its keys."""
        records, junk_bytes = split_records(datagram, self._own_connection_ids)
        for record in records:
            yield record, self._opened(record)
        if junk_bytes:
            yield None, None

    def _opened(self, record: Record) -> Plaintext | None:
        if isinstance(record, FullRecord) and not record.epoch:
            return Plaintext(record.content, 0, record.sequence, record.body)
        for epoch, keys in reversed(self.readers.items()):
            if isinstance(record, UnifiedRecord) and isinstance(keys, Epoch13):
                if record.epoch_bits == epoch & _EPOCH_BITS and len(record.body) >= 16:
                    return keys.open(record)
            elif isinstance(keys, Protection12):
                return keys.open(record)
        return None

    def _full(
        self, keys: Protection12 | None, plain: Plaintext, form: RecordForm, connection_id: bytes
    ) -> tuple[bytes, bytes]:
        number = plain.epoch.to_bytes(2) + plain.sequence.to_bytes(6)
        content = Content.CONNECTION_ID if connection_id else plain.content
        version = bytes.fromhex(form.version) if form.version else self.version.to_bytes(2)
        header = bytes([content]) + version + number + connection_id + bytes(2)
        if keys is None:
            return header, plain.data
        like = FullRecord(header, number * 2, Content.HANDSHAKE, plain.epoch, plain.sequence)
        sealed = keys.seal(like, _padded(plain, form.padding) if connection_id else plain)
        return header, sealed[len(header) :]


def _unified(
    keys: Epoch13, plain: Plaintext, form: RecordForm, connection_id: bytes
) -> tuple[bytes, bytes]:
    flags = _UNIFIED | plain.epoch & _EPOCH_BITS | _HAS_CONNECTION_ID * bool(connection_id)
    flags |= _LONG_SEQUENCE * (not form.short_sequence) | _HAS_LENGTH * (not form.no_length)
    rest = bytes((1 if form.short_sequence else 2) + (0 if form.no_length else 2))
    like = UnifiedRecord(bytes([flags]) + connection_id + rest, b"", connection_id)
    sealed = keys.seal(like, _padded(plain, form.padding))
    return sealed[: len(like.header)], sealed[len(like.header) :]


def _padded(plain: Plaintext, zeros: int) -> Plaintext:
    """Sealing puts the type after the data, so the last zero takes the type's place."""
    inner = plain.data + bytes([plain.content]) + bytes(zeros)
    return Plaintext(inner[-1], plain.epoch, plain.sequence, inner[:-1])
