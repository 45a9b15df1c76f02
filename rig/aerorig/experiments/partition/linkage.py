"""Looks in a program's file for signs of cryptography."""

import struct
from pathlib import Path

_PROGRAM_INTERPRETER = 3
"""ELF's PT_INTERP: the program takes code from shared libraries."""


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
    order = {1: "<", 2: ">"}[elf[5]]
    header = {1: "28x I 10x H H", 2: "32x Q 14x H H"}[elf[4]]
    table, entry_bytes, entries = struct.unpack_from(order + header, elf)
    kinds = (struct.unpack_from(order + "I", elf, table + n * entry_bytes) for n in range(entries))
    return (_PROGRAM_INTERPRETER,) in kinds
