"""One seed fixes a run. Each user of chance gets a seed of its own, derived from it."""

import hashlib
import secrets

LARGEST_SEED = 2**53 - 1
"""Seeds are written as JSON numbers, which many readers hold as doubles."""


def draw_seed() -> int:
    return secrets.randbelow(10**9)


def derive_seed(seed: int, *purpose: str | int) -> int:
    digest = hashlib.sha256(repr((seed, *purpose)).encode()).digest()
    return int.from_bytes(digest[:8]) & LARGEST_SEED
