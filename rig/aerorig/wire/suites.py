"""Cipher suites: their names, and the primitives of those that can be decrypted."""

import hmac
import re
from collections.abc import Callable
from dataclasses import dataclass

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.decrepit.ciphers.algorithms import SEED, Camellia, TripleDES
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.ciphers import BlockCipherAlgorithm
from cryptography.hazmat.primitives.ciphers.aead import AESCCM, AESGCM, ChaCha20Poly1305
from cryptography.hazmat.primitives.ciphers.algorithms import AES
from dpkt.ssl_ciphersuites import BY_CODE

from aerorig.wire.names import is_grease

RENEGOTIATION_SIGNAL, FALLBACK_SIGNAL = 0x00FF, 0x5600
"""These stand among a client's suites, but are none: RFC 5746 and RFC 7507."""

_NOT_AS_IN_DPKT = {
    RENEGOTIATION_SIGNAL: "TLS_EMPTY_RENEGOTIATION_INFO_SCSV",
    FALLBACK_SIGNAL: "TLS_FALLBACK_SCSV",
    0x00C6: "TLS_SM4_GCM_SM3",
    0x00C7: "TLS_SM4_CCM_SM3",
    0x1306: "TLS_AEGIS_256_SHA512",
    0x1307: "TLS_AEGIS_128L_SHA256",
    0xC070: "TLS_ECDHE_PSK_WITH_ARIA_128_CBC_SHA256",
    0xC071: "TLS_ECDHE_PSK_WITH_ARIA_256_CBC_SHA384",
    0xC0B0: "TLS_ECCPWD_WITH_AES_128_GCM_SHA256",
    0xC0B1: "TLS_ECCPWD_WITH_AES_256_GCM_SHA384",
    0xC0B2: "TLS_ECCPWD_WITH_AES_128_CCM_SHA256",
    0xC0B3: "TLS_ECCPWD_WITH_AES_256_CCM_SHA384",
    0xC0B4: "TLS_SHA256_SHA256",
    0xC0B5: "TLS_SHA384_SHA384",
    0xC0FF: "TLS_ECJPAKE_WITH_AES_128_CCM_8",
    0xC100: "TLS_GOSTR341112_256_WITH_KUZNYECHIK_CTR_OMAC",
    0xC101: "TLS_GOSTR341112_256_WITH_MAGMA_CTR_OMAC",
    0xC102: "TLS_GOSTR341112_256_WITH_28147_CNT_IMIT",
    0xC103: "TLS_GOSTR341112_256_WITH_KUZNYECHIK_MGM_L",
    0xC104: "TLS_GOSTR341112_256_WITH_MAGMA_MGM_L",
    0xC105: "TLS_GOSTR341112_256_WITH_KUZNYECHIK_MGM_S",
    0xC106: "TLS_GOSTR341112_256_WITH_MAGMA_MGM_S",
    0xD001: "TLS_ECDHE_PSK_WITH_AES_128_GCM_SHA256",
    0xD002: "TLS_ECDHE_PSK_WITH_AES_256_GCM_SHA384",
    0xD003: "TLS_ECDHE_PSK_WITH_AES_128_CCM_8_SHA256",
    0xD005: "TLS_ECDHE_PSK_WITH_AES_128_CCM_SHA256",
}
_DPKTS_UNKNOWN = 0xFFFF
SUITE_NAMES: dict[int, str] = {
    code: str(suite.name)
    for code, suite in BY_CODE.items()
    if code != _DPKTS_UNKNOWN and not is_grease(code)
} | _NOT_AS_IN_DPKT
SUITE_CODES = {name: code for code, name in SUITE_NAMES.items()}

_AEAD = re.compile(r"^TLS.*_(?:AES_(?P<bits>128|256)_(?P<mode>GCM|CCM_8|CCM)|CHACHA20_POLY1305)")
_WITH_A_MAC = re.compile(r"_WITH_(?P<cipher>NULL|\w+(?=_CBC))(?:_CBC)?_(?P<mac>MD5|SHA\d*)$")
_INTEGRITY_ONLY = {"TLS_SHA256_SHA256": 32, "TLS_SHA384_SHA384": 48}
_BLOCK_CIPHERS: dict[str, tuple[Callable[[bytes], BlockCipherAlgorithm], int]] = {
    "AES_128": (AES, 16),
    "AES_256": (AES, 32),
    "CAMELLIA_128": (Camellia, 16),
    "CAMELLIA_256": (Camellia, 32),
    "3DES_EDE": (TripleDES, 24),
    "SEED": (SEED, 16),
}
_AEAD_NONCE_SIZE = 12
_BROKEN = {
    "no encryption": r"_WITH_NULL_|^TLS_SHA\d+_SHA\d+$",
    "no authentication": r"_anon_",
    "an export cipher": r"_EXPORT",
    "RC4": r"_RC4_",
    "single DES": r"_DES_",
}


class _TagOnly:
    """What RFC 9150 puts in an AEAD cipher's place: it authenticates, and hides nothing."""

    def __init__(self, key: bytes, digest: str) -> None:
        self._key, self._digest = key, digest

    def encrypt(self, nonce: bytes, data: bytes, associated: bytes) -> bytes:
        return data + hmac.digest(self._key, nonce + associated + data, self._digest)

    def decrypt(self, nonce: bytes, sealed: bytes, associated: bytes) -> bytes:
        data = sealed[: -len(self._key)]
        if self.encrypt(nonce, data, associated) != sealed:
            raise InvalidTag
        return data


Aead = AESGCM | AESCCM | ChaCha20Poly1305 | _TagOnly


@dataclass(frozen=True)
class CipherSuite:
    key_size: int
    mode: str
    """GCM, CCM, CCM_8, CHACHA20, HMAC for RFC 9150; or with a `mac`, CBC or NULL."""
    hash: hashes.HashAlgorithm
    """That of the key schedule and the transcript."""
    mac: str | None = None
    block_cipher: Callable[[bytes], BlockCipherAlgorithm] | None = None

    @property
    def is_chacha(self) -> bool:
        return self.mode == "CHACHA20"

    @property
    def nonce_size(self) -> int:
        return self.key_size if self.mode == "HMAC" else _AEAD_NONCE_SIZE

    @property
    def tag_size(self) -> int:
        return {"CCM_8": 8, "HMAC": self.key_size}.get(self.mode, 16)

    def aead(self, key: bytes) -> Aead:
        if self.mode == "HMAC":
            return _TagOnly(key, self.hash.name)
        if self.is_chacha:
            return ChaCha20Poly1305(key)
        return AESGCM(key) if self.mode == "GCM" else AESCCM(key, self.tag_size)


def suite_name(code: int) -> str:
    return SUITE_NAMES.get(code, f"0x{code:04X}")


def why_broken(name: str) -> str | None:
    """Name what leaves a suite open to anyone on the channel, under any policy."""
    return next((why for why, sign in _BROKEN.items() if re.search(sign, name)), None)


def is_of_dtls_13(name: str) -> bool:
    """Its suites name no key exchange. GOST's name one in either version."""
    return name in SUITE_CODES and ("_WITH_" not in name or "_MGM_" in name)


def suite_of(name: str) -> CipherSuite | None:
    """Give a suite's primitives, or None if the rig lacks one of them."""
    digest = hashes.SHA384() if name.endswith("SHA384") else hashes.SHA256()
    if name in _INTEGRITY_ONLY:
        return CipherSuite(_INTEGRITY_ONLY[name], "HMAC", digest)
    if found := _AEAD.search(name):
        return CipherSuite(int(found["bits"] or 256) // 8, found["mode"] or "CHACHA20", digest)
    if not (found := _WITH_A_MAC.search(name)):
        return None
    mac = "sha1" if found["mac"] == "SHA" else found["mac"].lower()
    if found["cipher"] == "NULL":
        return CipherSuite(0, "NULL", digest, mac)
    if found["cipher"] not in _BLOCK_CIPHERS:
        return None
    cipher, key_size = _BLOCK_CIPHERS[found["cipher"]]
    return CipherSuite(key_size, "CBC", digest, mac, cipher)
