"""The little that the modem's commands must know of what is inside an HFDL PDU."""

import math
import random

from aeromodem import _native
from aeromodem.bursts import Burst
from aeromodem.errors import InputError
from aeromodem.fcs import FCS_OCTETS, fcs

# The header of a downlink from aircraft 42 to station 7, between its first octet and its sizes.
_DOWNLINK = 0x03
_DOWNLINK_FIELDS = bytes.fromhex("072a000100")
_HEADER_OCTETS = 1 + len(_DOWNLINK_FIELDS) + FCS_OCTETS  # and one more for each LPDU
_USER_DATA_LPDU = bytes.fromhex("0dffff")
_LONGEST_LPDU_OCTETS = 256
_SHORTEST_MPDU_OCTETS = _HEADER_OCTETS + 1 + len(_USER_DATA_LPDU) + FCS_OCTETS
_LONGEST_MPDU_OCTETS = 944
_FLUSH_OCTETS = 1
_ONE_SLOT_DATA_S = 1.8
# By bit rate: the sizes for which ICAO Annex 10 states the required error rate.
_CURVE_MPDU_OCTETS = {300: 64, 600: 128, 1200: 256, 1800: 400}


def check_checksums(burst: Burst) -> None:
    """Refuses a PDU that a receiver would drop, or would give back at another length."""
    for pdu in burst.frames:
        parts = _native.hfdl_parts(list(pdu))
        if not parts:
            raise InputError(
                f"the PDU's {len(pdu)} octets end inside its header; "
                "an even first octet means a squitter, which has 66"
            )
        (_, header_end), *lpdus = parts
        _check_fcs("the PDU's header", pdu[:header_end])
        if (length := parts[-1][1]) != len(pdu):
            raise InputError(f"the PDU has {len(pdu)} octets, but its header gives {length}")
        for number, (begin, end) in enumerate(lpdus, start=1):
            _check_fcs(f"LPDU {number}", pdu[begin:end])


def _check_fcs(name: str, part: bytes) -> None:
    if len(part) <= FCS_OCTETS:
        raise InputError(f"{name} is too short to hold a type and an FCS")
    given, due = part[-FCS_OCTETS:], fcs(part[:-FCS_OCTETS])
    if given != due:
        raise InputError(f"{name} has a bad FCS: it ends in {given.hex()}, not {due.hex()}")


def random_burst(
    draw: random.Random, octets: int | None, bit_rate: int | None, slots: int | None
) -> Burst:
    """One downlink MPDU of `octets` in all, with random user data in as few LPDUs as hold it."""
    bit_rate = max(_CURVE_MPDU_OCTETS) if bit_rate is None else bit_rate
    if octets is None:
        octets = _CURVE_MPDU_OCTETS.get(bit_rate, _SHORTEST_MPDU_OCTETS)  # sending names a bad rate
    if slots is None:
        slots = 1 if 8 * (octets + _FLUSH_OCTETS) <= bit_rate * _ONE_SLOT_DATA_S else 2
    if not _SHORTEST_MPDU_OCTETS <= octets <= _LONGEST_MPDU_OCTETS:
        raise InputError(
            f"an HFDL MPDU of {octets} octets is impossible; "
            f"choose from {_SHORTEST_MPDU_OCTETS} to {_LONGEST_MPDU_OCTETS}"
        )
    count = math.ceil((octets - _HEADER_OCTETS) / (_LONGEST_LPDU_OCTETS + 1))
    sizes = [(octets - _HEADER_OCTETS - count + index) // count for index in range(count)]
    header = bytes([_DOWNLINK | count << 2, *_DOWNLINK_FIELDS, *(size - 1 for size in sizes)])
    overhead = len(_USER_DATA_LPDU) + FCS_OCTETS
    lpdus = [_USER_DATA_LPDU + draw.randbytes(size - overhead) for size in sizes]
    return Burst((b"".join(part + fcs(part) for part in (header, *lpdus)),), bit_rate, slots)
