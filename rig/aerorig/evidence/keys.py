"""The keys that sign evidence, kept as PEM files."""

import os
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from securesystemslib.signer import CryptoSigner, SSlibKey

from aerorig.core.errors import EvidenceError

_NOT_A_KEY = (ValueError, UnsupportedAlgorithm)
_LARGEST_KEY_BYTES = 1 << 20
"""Nothing after this is read, so a recording or a device given by mistake is refused at once."""


class PublicKey:
    def __init__(self, pem: bytes) -> None:
        key = serialization.load_pem_public_key(pem)
        self.verifier = SSlibKey.from_crypto(key)
        self.id = self.verifier.keyid
        self.pem = key.public_bytes(
            serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
        )


class SigningKey:
    def __init__(self, pem: bytes) -> None:
        key = serialization.load_pem_private_key(pem, password=None)
        self.public = PublicKey(
            key.public_key().public_bytes(
                serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
            )
        )
        self.signer = CryptoSigner(key, self.public.verifier)


def generate_key(path: Path, *, post_quantum: bool = False) -> PublicKey:
    """Write a private key that only its owner can read, and `path`.pub. Neither may exist."""
    public_path = Path(f"{path}.pub")
    for each in (path, public_path):
        if os.path.lexists(each):
            raise EvidenceError(f"{each} exists, and a key is never overwritten")
    signer = CryptoSigner.generate_mldsa() if post_quantum else CryptoSigner.generate_ed25519()
    public = SigningKey(signer.private_bytes).public
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600, exist_ok=False)
        path.write_bytes(signer.private_bytes)
        public_path.write_bytes(public.pem)
    except OSError as error:
        raise EvidenceError(f"can't write {error.filename or path}: {error.strerror}") from None
    return public


def load_signing_key(path: Path) -> SigningKey:
    pem = _read(path)
    try:
        return SigningKey(pem)
    except TypeError:
        raise EvidenceError(f"{path} has a passphrase; signing needs a key without one") from None
    except _NOT_A_KEY:
        kind = "a public key" if b"PUBLIC KEY" in pem else "not a signing key in PEM"
        raise EvidenceError(
            f"{path} is {kind}; give the private key that `aerorig keygen` wrote"
        ) from None


def load_public_key(path: Path) -> PublicKey:
    pem = _read(path)
    try:
        return PublicKey(pem)
    except _NOT_A_KEY:
        kind = "a private key" if b"PRIVATE KEY" in pem else "not a public key in PEM"
        raise EvidenceError(
            f"{path} is {kind}; give the .pub file that `aerorig keygen` wrote"
        ) from None


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_LARGEST_KEY_BYTES)
    except OSError as error:
        raise EvidenceError(f"can't read the key {path}: {error.strerror}") from None
