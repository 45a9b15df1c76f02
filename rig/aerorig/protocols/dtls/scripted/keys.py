"""The transcript and the key schedules: RFC 5246, section 8.1, RFC 7627 and RFC 8446, 7.1."""

import hashlib
import hmac

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

from aerorig.core.ids import SIDES, Side
from aerorig.wire.names import HandshakeType
from aerorig.wire.secrets import HANDSHAKE_EPOCH, expand_label, prf
from aerorig.wire.suites import CipherSuite

_VERIFY_DATA_BYTES_12, _MASTER_BYTES = 12, 48


def fragment_header(kind: int, length: int, sequence: int, offset: int, size: int) -> bytes:
    fields = ((kind, 1), (length, 3), (sequence, 2), (offset, 3), (size, 3))
    return b"".join((value % 256**width).to_bytes(width) for value, width in fields)


class Keys:
    def __init__(self) -> None:
        self.suite = CipherSuite(16, "GCM", hashes.SHA256())
        self.is_13 = False
        self.master = b""
        self.traffic: dict[tuple[Side, int], bytes] = {}
        """DTLS 1.3's secrets, by sender and epoch."""
        self._messages: list[tuple[int, int, bytes]] = []
        self._stage = b""

    def add(self, kind: int, sequence: int, body: bytes) -> None:
        self._messages.append((kind, sequence, body))

    def forget_transcript(self) -> None:
        self._messages.clear()

    def fold_first_hello(self) -> None:
        """Before a HelloRetryRequest: RFC 8446, 4.4.1."""
        self._messages = [(HandshakeType.MESSAGE_HASH, 0, self.digest)]

    @property
    def transcript(self) -> bytes:
        kept = 4 if self.is_13 else 12  # RFC 9147, 5.2, leaves DTLS's own fields out.
        return b"".join(
            fragment_header(kind, len(body), sequence, 0, len(body))[:kept] + body
            for kind, sequence, body in self._messages
        )

    @property
    def digest(self) -> bytes:
        return self._hash(self.transcript)

    def derive_master(self, premaster: bytes, randoms: bytes, *, extended: bool) -> None:
        seed = b"extended master secret" + self.digest if extended else b"master secret" + randoms
        self.master = prf(self.suite, premaster, seed, _MASTER_BYTES)

    def derive_handshake(self, shared: bytes) -> None:
        zeros = bytes(self.suite.hash.digest_size)
        self._stage = hmac.digest(zeros, zeros, self.suite.hash.name)
        self._derive(shared, b"hs", HANDSHAKE_EPOCH)

    def derive_application(self) -> None:
        self._derive(bytes(self.suite.hash.digest_size), b"ap", HANDSHAKE_EPOCH + 1)

    def update(self, sender: Side, epoch: int) -> None:
        """Derive the secret of the epoch after this one."""
        old = self.traffic[sender, epoch]
        self.traffic[sender, epoch + 1] = expand_label(self.suite, old, b"traffic upd", len(old))

    def finished(self, sender: Side) -> bytes:
        if not self.is_13:
            label = f"{sender} finished".encode()
            return prf(self.suite, self.master, label + self.digest, _VERIFY_DATA_BYTES_12)
        size = self.suite.hash.digest_size
        secret = self.traffic.get((sender, HANDSHAKE_EPOCH), bytes(size))
        key = expand_label(self.suite, secret, b"finished", size)
        return hmac.digest(key, self.digest, self.suite.hash.name)

    def to_sign(self, sender: Side) -> bytes:
        """What a CertificateVerify covers."""
        if not self.is_13:
            return self.transcript
        return b" " * 64 + f"TLS 1.3, {sender} CertificateVerify\0".encode() + self.digest

    def _derive(self, secret: bytes, label: bytes, epoch: int) -> None:
        salt = self._expand(b"derived", self._hash(b""))
        self._stage = hmac.digest(salt, secret, self.suite.hash.name)
        for side in SIDES:
            name = b"%s %s traffic" % (side[0].encode(), label)
            self.traffic[side, epoch] = self._expand(name, self.digest)

    def _expand(self, label: bytes, context: bytes) -> bytes:
        size, label = self.suite.hash.digest_size, b"dtls13" + label
        info = size.to_bytes(2) + bytes([len(label)]) + label + bytes([len(context)]) + context
        return HKDFExpand(self.suite.hash, size, info).derive(self._stage)

    def _hash(self, data: bytes) -> bytes:
        return hashlib.new(self.suite.hash.name, data).digest()
