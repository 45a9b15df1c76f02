"""The little that the modem's commands must know of what is inside an AVLC frame."""

import random

from aeromodem.bursts import Burst
from aeromodem.errors import InputError
from aeromodem.fcs import FCS_OCTETS, fcs

# A UI frame from aircraft ABCDEF to ground station 123456.
_UI_HEADER = bytes.fromhex("0412166ab0f4d8f703")
_SHORTEST_FRAME_OCTETS = len(_UI_HEADER) + FCS_OCTETS
_CURVE_FRAME_OCTETS = 249
_LONGEST_BURST_OCTETS = 2**17 // 8  # the header counts bits in 17 bits


def check_checksums(burst: Burst) -> None:
    """Refuses frames that a receiver would drop."""
    for number, frame in enumerate(burst.frames, start=1):
        given, due = frame[-FCS_OCTETS:], fcs(frame[:-FCS_OCTETS])
        if given != due:
            raise InputError(
                f"frame {number} has a bad FCS: it ends in {given.hex()}, not {due.hex()}. "
                f"If the FCS was left out, add {fcs(frame).hex()}"
            )


def random_burst(
    draw: random.Random, octets: int | None, bit_rate: int | None, slots: int | None
) -> Burst:
    """One frame of random information. `octets` counts the addresses and the FCS too."""
    octets = _CURVE_FRAME_OCTETS if octets is None else octets
    if not _SHORTEST_FRAME_OCTETS <= octets <= _LONGEST_BURST_OCTETS:
        raise InputError(
            f"a VDL2 frame of {octets} octets is impossible; "
            f"choose from {_SHORTEST_FRAME_OCTETS} to about 16000"
        )
    covered = _UI_HEADER + draw.randbytes(octets - _SHORTEST_FRAME_OCTETS)
    return Burst((covered + fcs(covered),), bit_rate, slots)
