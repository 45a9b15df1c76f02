"""Cipher suites: their names, and the primitives of those that can be decrypted."""

import re
from dataclasses import dataclass

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.ciphers.aead import AESCCM, AESGCM, ChaCha20Poly1305
from dpkt.ssl_ciphersuites import BY_CODE

Aead = AESGCM | AESCCM | ChaCha20Poly1305

_AEAD_IN_NAME = re.compile(r"_(?:AES_(?P<bits>128|256)_(?P<mode>GCM|CCM_8|CCM)|CHACHA20_POLY1305)")


@dataclass(frozen=True)
class CipherSuite:
    key_size: int
    mode: str
    hash: hashes.HashAlgorithm

    @property
    def is_chacha(self) -> bool:
        return self.mode == "CHACHA20"

    @property
    def tag_size(self) -> int:
        return 8 if self.mode == "CCM_8" else 16

    def aead(self, key: bytes) -> Aead:
        if self.is_chacha:
            return ChaCha20Poly1305(key)
        return AESGCM(key) if self.mode == "GCM" else AESCCM(key, self.tag_size)


def suite_name(code: int) -> str:
    return str(BY_CODE[code].name) if code in BY_CODE else f"0x{code:04X}"


def aead_suite(name: str) -> CipherSuite | None:
    if not (found := _AEAD_IN_NAME.search(name)):
        return None
    digest = hashes.SHA384() if name.endswith("SHA384") else hashes.SHA256()
    return CipherSuite(int(found["bits"] or 256) // 8, found["mode"] or "CHACHA20", digest)
