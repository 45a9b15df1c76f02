"""The peer's certificates, and its signatures in any scheme that its key can make."""

import ssl
from base64 import b64decode
from collections.abc import Sequence
from functools import lru_cache

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, mldsa, padding, rsa
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import load_der_private_key

from aerorig.core.errors import LackingError

_HASHES: dict[int, hashes.HashAlgorithm] = {
    1: hashes.MD5(),
    2: hashes.SHA1(),
    3: hashes.SHA224(),
    4: hashes.SHA256(),
    5: hashes.SHA384(),
    6: hashes.SHA512(),
}
"""By the first byte of a scheme, as in RFC 5246, 7.4.1.4.1."""
_PSS = {0x0804: 4, 0x0805: 5, 0x0806: 6, 0x0809: 4, 0x080A: 5, 0x080B: 6}
_BRAINPOOL = {0x081A: 4, 0x081B: 5, 0x081C: 6}
_PKCS1 = (0x0401, 0x0501, 0x0601, 0x0301, 0x0201, 0x0101)
_ECDSA = (0x0403, 0x0503, 0x0603, 0x0303, 0x0203, 0x0103)
ECDSA_SHA1 = 0x0203
USUAL_SCHEMES = (*_ECDSA[:3], 0x0807, 0x0808, *_PSS, *_PKCS1[:3])

_ML_DSA_KEYS: dict[
    int, type[mldsa.MLDSA44PrivateKey | mldsa.MLDSA65PrivateKey | mldsa.MLDSA87PrivateKey]
] = {
    0x0904: mldsa.MLDSA44PrivateKey,
    0x0905: mldsa.MLDSA65PrivateKey,
    0x0906: mldsa.MLDSA87PrivateKey,
}
_SEED_TAG, _SEED = slice(28, 30), slice(30, 62)
"""In an ML-DSA key that has both its seed and its expanded form (RFC 9881, section 6)."""


class Signer:
    def __init__(self, chain: Sequence[str], key: str, algorithm: str, scheme: int) -> None:
        """`scheme` is the one that DTLS 1.3 has for this key."""
        self.chain = [ssl.PEM_cert_to_DER_cert(each) for each in chain]
        self.scheme = scheme
        try:
            self._key = _load(key, scheme)
        except (ValueError, UnsupportedAlgorithm):
            raise LackingError(f"the scripted peer can't sign with this {algorithm} key") from None

    @property
    def is_rsa(self) -> bool:
        return isinstance(self._key, rsa.RSAPrivateKey)

    @property
    def schemes(self) -> list[int]:
        """All that its key can make, the soundest first."""
        others: Sequence[int] = ()
        if self.is_rsa:
            others = (self.scheme + 1, self.scheme + 2, *_PKCS1)
        elif isinstance(self._key, ec.EllipticCurvePrivateKey):
            others = _ECDSA
        return list(dict.fromkeys((self.scheme, *others)))

    def sign(self, scheme: int, data: bytes) -> bytes:
        """For a scheme that doesn't fit the key, give the key's usual signature."""
        key = self._key
        scheme = scheme if scheme in self.schemes else self.scheme
        digest = _HASHES.get((_PSS | _BRAINPOOL).get(scheme, scheme >> 8), _HASHES[4])
        if isinstance(key, ec.EllipticCurvePrivateKey):
            return key.sign(data, ec.ECDSA(digest, deterministic_signing=True))
        if isinstance(key, rsa.RSAPrivateKey):
            pss = padding.PSS(padding.MGF1(digest), digest.digest_size)
            return key.sign(data, pss if scheme in _PSS else padding.PKCS1v15(), digest)
        assert isinstance(
            key,
            ed25519.Ed25519PrivateKey
            | ed448.Ed448PrivateKey
            | mldsa.MLDSA44PrivateKey
            | mldsa.MLDSA65PrivateKey
            | mldsa.MLDSA87PrivateKey,
        )
        return key.sign(data)


@lru_cache(maxsize=4)
def _load(pem: str, scheme: int) -> PrivateKeyTypes:
    der = b64decode(pem.split("-----")[2])
    if scheme in _ML_DSA_KEYS and der[_SEED_TAG] == b"\x04\x20":
        return _ML_DSA_KEYS[scheme].from_seed_bytes(der[_SEED])
    return load_der_private_key(der, None, unsafe_skip_rsa_key_validation=True)
