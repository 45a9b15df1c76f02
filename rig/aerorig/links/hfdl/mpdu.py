"""MPDUs: a header with its FCS, then LPDUs. A received LPDU whose FCS fails is None."""

from collections.abc import Iterable
from dataclasses import dataclass

from aerorig.links.hfdl.checksum import FCS_OCTETS, seal, unseal
from aerorig.links.hfdl.lpdu import Lpdu
from aerorig.links.hfdl.modes import RATES

NOT_LOGGED_ON = 0xFF
"""The aircraft ID of logon requests and confirms."""
MOST_LPDUS = 15
MOST_REQUESTED_SLOTS = 255

_DOWNLINK_FIXED_OCTETS = 6
DOWNLINK_OVERHEAD = _DOWNLINK_FIXED_OCTETS + FCS_OCTETS
UPLINK_OVERHEAD = 4 + FCS_OCTETS
"""With one aircraft entry. Either way, each LPDU adds its size octet to the header."""

_DIRECTION_MASK, _UPLINK, _DOWNLINK = 0x03, 0x01, 0x03
_STATION_MASK, _UTC_SYNC = 0x7F, 0x80


def rate_code(rate: int) -> int:
    """Give the number by which a header advises the peer of the top rate."""
    return RATES.index(rate) + 1


@dataclass(frozen=True)
class Downlink:
    station_id: int
    aircraft_id: int
    requested_slots: int
    top_rate_code: int
    lpdus: tuple[Lpdu | None, ...]

    def encode(self) -> bytes:
        lpdus = _encode_all(self.lpdus)
        header = [_DOWNLINK | len(lpdus) << 2, self.station_id, self.aircraft_id]
        header += [self.requested_slots, self.top_rate_code, 0]
        return seal(bytes(header) + _sizes(lpdus)) + b"".join(lpdus)


@dataclass(frozen=True)
class UplinkPart:
    """The part of an uplink that is for one aircraft."""

    aircraft_id: int
    top_rate_code: int
    lpdus: tuple[Lpdu | None, ...]


@dataclass(frozen=True)
class Uplink:
    station_id: int
    entries: tuple[UplinkPart, ...]

    def encode(self) -> bytes:
        header = bytes([_UPLINK | (len(self.entries) - 1) << 4, self.station_id | _UTC_SYNC])
        body = b""
        for entry in self.entries:
            lpdus = _encode_all(entry.lpdus)
            header += bytes([entry.aircraft_id, len(lpdus) << 4 | entry.top_rate_code << 1 | 1])
            header += _sizes(lpdus)
            body += b"".join(lpdus)
        return seal(header) + body


def decode_downlink(pdu: bytes) -> Downlink | None:
    """Give None for anything but a downlink MPDU whose header holds."""
    if not pdu or pdu[0] & _DIRECTION_MASK != _DOWNLINK:
        return None
    length = DOWNLINK_OVERHEAD + (pdu[0] >> 2 & MOST_LPDUS)
    header = unseal(pdu, length)
    if header is None:
        return None
    lpdus, _ = _decode_all(pdu[length:], header[_DOWNLINK_FIXED_OCTETS:])
    return Downlink(header[1] & _STATION_MASK, header[2], header[3], header[4] & 0x07, lpdus)


def decode_uplink(pdu: bytes) -> Uplink | None:
    """Give None for anything but an uplink MPDU whose header holds."""
    if not pdu or pdu[0] & _DIRECTION_MASK != _UPLINK:
        return None
    fields, position = [], 2
    for _ in range((pdu[0] >> 4 & 0x07) + 1):
        if len(pdu) < position + 2:
            return None
        end = position + 2 + (pdu[position + 1] >> 4)
        fields.append(pdu[position:end])
        position = end
    if unseal(pdu, position + FCS_OCTETS) is None:
        return None
    entries, rest = [], pdu[position + FCS_OCTETS :]
    for field in fields:
        lpdus, rest = _decode_all(rest, field[2:])
        entries.append(UplinkPart(field[0], field[1] >> 1 & 0x07, lpdus))
    return Uplink(pdu[1] & _STATION_MASK, tuple(entries))


def _encode_all(lpdus: Iterable[Lpdu | None]) -> list[bytes]:
    return [lpdu.encode() for lpdu in lpdus if lpdu is not None]


def _sizes(lpdus: list[bytes]) -> bytes:
    return bytes(len(lpdu) - 1 for lpdu in lpdus)


def _decode_all(data: bytes, sizes: bytes) -> tuple[tuple[Lpdu | None, ...], bytes]:
    lpdus = []
    for size in sizes:
        body = unseal(data, size + 1)
        lpdus.append(None if body is None else Lpdu(body[0], body[1:]))
        data = data[size + 1 :]
    return tuple(lpdus), data
