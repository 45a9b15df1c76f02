"""Says when a burst can't be decoded, which spares the modem most of a congested channel's work.

A receiver tries hardest on the bursts that it can't read. At the very limit, the rig's would save
about 2 % of the frames that these rules lose: tests/air/test_hopeless.py measures that.
"""

import math

from aeromodem.bursts import Burst

HOPELESS_DB = {"vdl2": 6.0, "hfdl": -20.0}
"""At or below this ratio to the noise, or to another signal, hardly any frame is decoded."""

_TRAINING_S = 0.003
"""A VDL2 burst's ramp, sync word and header."""
_BLOCK_S, _BLOCK_OCTETS = 255 * 8 / 31_500, 249
_BEYOND_REPAIR_S = 16 * 8 / 31_500
"""Of each Reed-Solomon block, which has six octets of parity."""


def is_wrecked(burst: Burst, duration_s: float, from_s: float, until_s: float) -> bool:
    """Say whether a VDL2 burst is lost if it is drowned between those times in it."""
    if from_s <= 0 and until_s >= _TRAINING_S:
        return True
    blocks = math.ceil(duration_s / _BLOCK_S)
    # The interleaver spreads the harm over all full blocks. A short last one may escape it.
    if blocks > 1 and len(burst.frames) > 1 and len(burst.frames[-1]) < _BLOCK_OCTETS:
        return False
    return min(until_s, duration_s) - max(from_s, _TRAINING_S) >= blocks * _BEYOND_REPAIR_S
