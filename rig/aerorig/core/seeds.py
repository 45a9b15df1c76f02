"""One seed fixes a run. Each user of chance gets a seed of its own, derived from it."""

import hashlib
import secrets
from numbers import Integral

from aerorig.core.errors import UsageError

LARGEST_SEED = 2**53 - 1
"""Seeds are written as JSON numbers, which many readers hold as doubles."""


def draw_seed() -> int:
    return secrets.randbelow(10**9)


def checked_seed(given: int | None) -> int:
    """Draw one if none is given."""
    if given is not None and not (isinstance(given, Integral) and 0 <= given <= LARGEST_SEED):
        raise UsageError(f"a seed should be a whole number from 0 to {LARGEST_SEED}, not {given!r}")
    return draw_seed() if given is None else int(given)


def derive_seed(seed: int, *purpose: str | int) -> int:
    digest = hashlib.sha256(repr((seed, *purpose)).encode()).digest()
    return int.from_bytes(digest[:8]) & LARGEST_SEED
