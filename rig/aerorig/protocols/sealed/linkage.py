"""Looks in a program's file for signs of cryptography."""

import io
from pathlib import Path


def _either_order(size: int, *words: int) -> list[bytes]:
    return [b"".join(word.to_bytes(size, order) for word in words) for order in ("little", "big")]


_SIGNS = {
    "SHA-256": _either_order(4, 0x428A2F98, 0x71374491),
    "SHA-512": _either_order(8, 0x428A2F98D728AE22),
    "Keccak": _either_order(8, 0x800000000000808A),
    "ChaCha20": [b"expand 32-byte k", *_either_order(4, 0x3320646E)],
    "AES": [bytes.fromhex("637c777bf26b6fc5"), *_either_order(4, 0xC66363A5)],
    "HPKE": [b"HPKE-v1"],
    "ML-KEM": [b"ML-KEM"],
    "ML-DSA": [b"ML-DSA"],
    "OpenSSL": [b"OpenSSL"],
}
"""Round constants, tables and labels, which remain in a program that has no symbols."""


def signs_of_cryptography(program: Path) -> list[str]:
    content = program.read_bytes()
    found = [name for name, signs in _SIGNS.items() if any(sign in content for sign in signs)]
    return found + (["shared libraries, which could hold anything"] if _is_dynamic(content) else [])


def _is_dynamic(elf: bytes) -> bool:
    """A program that names an interpreter takes code from shared libraries."""
    from elftools.elf.elffile import ELFFile

    return any(ELFFile(io.BytesIO(elf)).iter_segments("PT_INTERP"))
