"""The eight HFDL burst modes, as far as the link layer needs to know them."""

RATES = (300, 600, 1200, 1800)
"""In bit/s, slowest first."""
SQUITTER_RATE = 300

_SYMBOL_RATE = 1800
_SYMBOLS = {1: 4219, 2: 8539}
_DATA_SYMBOLS = {1: 2160, 2: 5040}
_DATA_SYMBOL_RATE = 1200  # the other third of the symbols are probes
_FLUSH_OCTETS = 1


def burst_duration_s(slots: int) -> float:
    return _SYMBOLS[slots] / _SYMBOL_RATE


def largest_pdu(rate: int, slots: int) -> int:
    """Give the octets that one burst holds."""
    return _DATA_SYMBOLS[slots] * rate // _DATA_SYMBOL_RATE // 8 - _FLUSH_OCTETS
