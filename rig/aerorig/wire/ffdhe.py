"""Recognises the finite-field groups of RFC 7919, which DTLS 1.2 sends without a code point."""

from functools import cache

# Bits of the prime: the code point, and the X in the formula of RFC 7919, appendix A.
_GROUPS = {
    2048: (256, 560_316),
    3072: (257, 2_625_351),
    4096: (258, 5_736_041),
    6144: (259, 15_705_020),
    8192: (260, 10_965_728),
}
_GENERATOR = 2
_GUARD_BITS = 64


def ffdhe_group(prime: int, generator: int) -> int | None:
    bits = prime.bit_length()
    if bits in _GROUPS and generator == _GENERATOR and prime == ffdhe_prime(bits):
        return _GROUPS[bits][0]
    return None


@cache
def ffdhe_prime(bits: int) -> int:
    middle = _scaled_e(bits - 130) + _GROUPS[bits][1]
    return (1 << bits) - (1 << bits - 64) + (middle << 64) - 1


def _scaled_e(bits: int) -> int:
    """Give floor(e · 2^bits), from the sum of 1/n!."""
    total, term, n = 0, 1 << bits + _GUARD_BITS, 0
    while term:
        total, n = total + term, n + 1
        term //= n
    return total >> _GUARD_BITS
