"""A second, plain implementation of the suites, which shares no code with the partition's.

RFC 9180 is pyhpke's, and ML-KEM and ML-DSA are the `cryptography` package's.
"""

import hashlib
import os
import struct
from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric import mldsa, mlkem
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from pyhpke import AEADId, CipherSuite, KDFId, KEMId
from pyhpke.kdf import KDF

X25519 = CipherSuite.new(
    KEMId.DHKEM_X25519_HKDF_SHA256, KDFId.HKDF_SHA256, AEADId.CHACHA20_POLY1305
)
X448 = CipherSuite.new(KEMId.DHKEM_X448_HKDF_SHA512, KDFId.HKDF_SHA512, AEADId.CHACHA20_POLY1305)


@dataclass
class Part:
    private: type
    public: type
    key_bytes: int
    output_bytes: int


KEM_768 = Part(mlkem.MLKEM768PrivateKey, mlkem.MLKEM768PublicKey, 1184, 1088)
KEM_1024 = Part(mlkem.MLKEM1024PrivateKey, mlkem.MLKEM1024PublicKey, 1568, 1568)
DSA_65 = Part(mldsa.MLDSA65PrivateKey, mldsa.MLDSA65PublicKey, 1952, 3309)
DSA_87 = Part(mldsa.MLDSA87PrivateKey, mldsa.MLDSA87PublicKey, 2592, 4627)


@dataclass
class Key:
    classical: object
    kem: object
    signing: object
    public: bytes


def xor(a, b):
    return bytes(x ^ y for x, y in zip(a, b, strict=True))


def shake(data, length):
    return hashlib.shake_256(data).digest(length)


@dataclass
class Classical:
    """pyhpke alone, through its public calls."""

    name = "X25519"

    def generate(self):
        pair = X25519.kem.derive_key_pair(os.urandom(32))
        return Key(pair.private_key, None, None, pair.public_key.to_public_bytes())

    def seal(self, sender, recipient, plaintext):
        pkr = X25519.kem.deserialize_public_key(recipient)
        enc, context = X25519.create_sender_context(pkr, sks=sender and sender.classical)
        return enc + context.seal(plaintext)

    def open(self, own, sender, sealed):
        pks = sender and X25519.kem.deserialize_public_key(sender)
        return X25519.create_recipient_context(sealed[:32], own.classical, pks=pks).open(
            sealed[32:]
        )


@dataclass
class Hybrid:
    """With no sender, the mode is base."""

    name: str
    kem_id: int
    rfc: CipherSuite
    point_bytes: int
    kem: Part
    dsa: Part | None
    full: bool

    def generate(self):
        pair = self.rfc.kem.derive_key_pair(os.urandom(self.point_bytes))
        kem, signing = self.kem.private.generate(), self.dsa and self.dsa.private.generate()
        public = pair.public_key.to_public_bytes() + kem.public_key().public_bytes_raw()
        public += signing.public_key().public_bytes_raw() if signing else b""
        return Key(pair.private_key, kem, signing, public)

    def seal(self, sender, recipient, plaintext):
        pk_r1, pk_r2, _ = self.key_parts(recipient)
        pkr = self.rfc.kem.deserialize_public_key(pk_r1)
        k1, ct1 = self.rfc.kem.encap(pkr, sender and sender.classical)
        k2, ct2 = self.kem.public.from_public_bytes(pk_r2).encapsulate()
        pk_s1 = self.key_parts(sender.public)[0] if sender else b""
        d = self.label(sender)
        m = k1 + k2 + ct1 + (ct2 if self.full else b"") + pk_s1 + pk_r1
        if self.dsa:
            ki, kc, pad = self.first_stage(d, m)
            sig = sender.signing.sign(kc) if sender else bytes(len(pad))
            sig_ct = xor(sig, pad)
            shared = shake(d + b"\x01" + ki + sig_ct, 32)
        else:
            sig_ct, shared = b"", shake(d + m, 32)
        aead, nonce = self.key_schedule(sender, shared)
        return ct1 + ct2 + sig_ct + aead.encrypt(nonce, plaintext, b"")

    def open(self, own, sender, sealed):
        sig_bytes = self.dsa.output_bytes if self.dsa else 0
        ct1, ct2, sig_ct, rest = cut(sealed, self.point_bytes, self.kem.output_bytes, sig_bytes)
        pk_s1, _, pk_s3 = self.key_parts(sender or b"")
        pks = sender and self.rfc.kem.deserialize_public_key(pk_s1)
        k1, k2 = self.rfc.kem.decap(ct1, own.classical, pks), own.kem.decapsulate(ct2)
        d = self.label(sender)
        m = k1 + k2 + ct1 + (ct2 if self.full else b"") + pk_s1 + self.key_parts(own.public)[0]
        if self.dsa:
            ki, kc, pad = self.first_stage(d, m)
            if sender:
                self.dsa.public.from_public_bytes(pk_s3).verify(xor(sig_ct, pad), kc)
            else:
                assert sig_ct == pad
            shared = shake(d + b"\x01" + ki + sig_ct, 32)
        else:
            shared = shake(d + m, 32)
        aead, nonce = self.key_schedule(sender, shared)
        return aead.decrypt(nonce, rest, b"")

    def key_parts(self, public):
        return cut(public, self.point_bytes, self.kem.key_bytes)

    def label(self, sender):
        return f"Aerorig AKEM v1 {self.name} {'auth' if sender else 'base'};".encode()

    def first_stage(self, d, m):
        return cut(shake(d + b"\x00" + m, 64 + self.dsa.output_bytes), 32, 32)

    def key_schedule(self, sender, shared):
        """RFC 9180, section 5.1, with no PSK and no info."""
        suite_id = b"HPKE" + struct.pack(">HHH", self.kem_id, self.rfc.kdf.id.value, 0x0003)
        kdf = KDF(self.rfc.kdf.id, suite_id)
        context = bytes([2 if sender else 0])
        context += kdf.labeled_extract(b"", b"psk_id_hash", b"")
        context += kdf.labeled_extract(b"", b"info_hash", b"")
        secret = kdf.labeled_extract(shared, b"secret", b"")
        key = kdf.labeled_expand(secret, b"key", context, 32)
        return ChaCha20Poly1305(key), kdf.labeled_expand(secret, b"base_nonce", context, 12)


def cut(data, *sizes):
    """Gives pieces of these sizes, and then the rest."""
    if not sizes:
        return [data]
    return [data[: sizes[0]], *cut(data[sizes[0] :], *sizes[1:])]


SUITES = {
    suite.name: suite
    for suite in (
        Classical(),
        Hybrid("X25519MLKEM768", 0xAE01, X25519, 32, KEM_768, None, full=False),
        Hybrid("X25519MLKEM768MLDSA", 0xAE02, X25519, 32, KEM_768, DSA_65, full=False),
        Hybrid("X448MLKEM1024MLDSA", 0xAE03, X448, 56, KEM_1024, DSA_87, full=True),
    )
}
