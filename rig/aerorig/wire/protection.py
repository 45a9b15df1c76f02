"""Opens and seals one side's DTLS 1.3 records. Whatever doesn't authenticate opens to None."""

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from aerorig.wire.names import Sender
from aerorig.wire.records import Plaintext, Record, UnifiedRecord, unpadded
from aerorig.wire.secrets import FIRST_APPLICATION_EPOCH, Secrets, expand_label
from aerorig.wire.suites import Aead, CipherSuite

_MASK_SAMPLE_SIZE = 16
_EPOCH_BITS_SPAN = 4


class Protection13:
    """Every epoch of DTLS 1.3. Those after a KeyUpdate are derived, so need no key log line."""

    def __init__(self, secrets: Secrets, sender: Sender) -> None:
        self._epochs = {
            number: Epoch13(secrets.suite, number, secret)
            for number, secret in secrets.traffic(sender).items()
        }
        self._latest = FIRST_APPLICATION_EPOCH
        self._derive_next()

    def open(self, record: Record) -> Plaintext | None:
        if not isinstance(record, UnifiedRecord) or len(record.body) < _MASK_SAMPLE_SIZE:
            return None
        newest = self._latest + 1 - (self._latest + 1 - record.epoch_bits) % _EPOCH_BITS_SPAN
        for number in (newest, newest - _EPOCH_BITS_SPAN):
            if number in self._epochs and (plaintext := self._epochs[number].open(record)):
                if number > self._latest:
                    self._latest = number
                    self._derive_next()
                return plaintext
        return None

    def seal(self, like: Record, plain: Plaintext) -> bytes:
        assert isinstance(like, UnifiedRecord)
        return self._epochs[plain.epoch].seal(like, plain)

    def _derive_next(self) -> None:
        if self._latest in self._epochs:
            self._epochs[self._latest + 1] = self._epochs[self._latest].updated()


class Epoch13:
    def __init__(self, suite: CipherSuite, number: int, secret: bytes) -> None:
        self._suite, self._number, self._secret = suite, number, secret
        self._aead = suite.aead(expand_label(suite, secret, b"key", suite.key_size))
        self._iv = expand_label(suite, secret, b"iv", suite.nonce_size)
        self._sequence_key = expand_label(suite, secret, b"sn", suite.key_size)
        self._expected = 0

    def updated(self) -> "Epoch13":
        size = self._suite.hash.digest_size
        secret = expand_label(self._suite, self._secret, b"traffic upd", size)
        return Epoch13(self._suite, self._number + 1, secret)

    def open(self, record: UnifiedRecord) -> Plaintext | None:
        start = 1 + len(record.connection_id)
        end = start + record.sequence_size
        mask = self._mask(record.body[:_MASK_SAMPLE_SIZE])[: record.sequence_size]
        low_bytes = _xor(record.header[start:end], int.from_bytes(mask, "big"))
        sequence = nearest_sequence(self._expected, low_bytes)
        associated = record.header[:start] + low_bytes + record.header[end:]
        padded = _decrypt(self._aead, _xor(self._iv, sequence), record.body, associated)
        if plain := unpadded(padded or b"", self._number, sequence):
            self._expected = max(self._expected, sequence + 1)
        return plain

    def seal(self, like: UnifiedRecord, plain: Plaintext) -> bytes:
        # The padding gives the mask its sample, whatever the tag's size.
        inner = (plain.data + bytes([plain.content])).ljust(_MASK_SAMPLE_SIZE, b"\0")
        size, start = like.sequence_size, like.header[:1] + like.connection_id
        has_length = len(like.header) > len(start) + size
        length = (len(inner) + self._suite.tag_size).to_bytes(2) if has_length else b""
        low_bytes = plain.sequence.to_bytes(8)[-size:]
        body = self._aead.encrypt(_xor(self._iv, plain.sequence), inner, start + low_bytes + length)
        mask = self._mask(body[:_MASK_SAMPLE_SIZE])[:size]
        return start + _xor(low_bytes, int.from_bytes(mask)) + length + body

    def _mask(self, sample: bytes) -> bytes:
        """What hides the sequence number (RFC 9147, section 4.2.3)."""
        if self._suite.mode == "HMAC":
            return bytes(len(sample))
        if self._suite.is_chacha:
            stream = Cipher(algorithms.ChaCha20(self._sequence_key, sample), None)
            return stream.encryptor().update(bytes(len(sample)))
        return Cipher(algorithms.AES(self._sequence_key), modes.ECB()).encryptor().update(sample)


def nearest_sequence(expected: int, low_bytes: bytes) -> int:
    """Give the sequence number nearest to `expected` that ends in these bytes."""
    span = 1 << 8 * len(low_bytes)
    lowest = max(0, expected - span // 2 + 1)
    return lowest + (int.from_bytes(low_bytes, "big") - lowest) % span


def _xor(data: bytes, number: int) -> bytes:
    return (int.from_bytes(data, "big") ^ number).to_bytes(len(data), "big")


def _decrypt(aead: Aead, nonce: bytes, sealed: bytes, associated: bytes) -> bytes | None:
    try:
        return aead.decrypt(nonce, sealed, associated)
    except InvalidTag:
        return None
