"""LPDUs: the units inside an MPDU, each with an FCS of its own."""

from dataclasses import dataclass
from enum import IntEnum

from aerorig.links.hfdl.checksum import FCS_OCTETS, seal

LARGEST_LPDU = 256
LPDU_OVERHEAD = 1 + FCS_OCTETS
ADDRESS_OCTETS = 3


class LpduKind(IntEnum):
    DATA = 0x0D
    LOGON_REQUEST = 0x8F
    LOGON_CONFIRM = 0x9F
    LOGOFF = 0x3F


@dataclass(frozen=True)
class Lpdu:
    kind: int
    body: bytes

    def encode(self) -> bytes:
        return seal(bytes([self.kind]) + self.body)

    @property
    def address(self) -> bytes:
        """The aircraft's address as sent, in the kinds that begin with one."""
        return self.body[:ADDRESS_OCTETS]

    @property
    def after_address(self) -> bytes:
        return self.body[ADDRESS_OCTETS:]


def address_octets(icao_address: int) -> bytes:
    """Give a 24-bit address as sent: high octet first, each octet bit-reversed."""
    return int(f"{icao_address:024b}"[::-1], 2).to_bytes(ADDRESS_OCTETS, "little")


def icao_address(octets: bytes) -> int:
    return int(f"{int.from_bytes(octets, 'little'):024b}"[::-1], 2)


def logon_request(address: bytes, hfnpdu: bytes) -> Lpdu:
    return Lpdu(LpduKind.LOGON_REQUEST, address + hfnpdu)


def logon_confirm(address: bytes, aircraft_id: int) -> Lpdu:
    return Lpdu(LpduKind.LOGON_CONFIRM, address + bytes([aircraft_id, 0, 0, 0]))


def logoff(address: bytes) -> Lpdu:
    return Lpdu(LpduKind.LOGOFF, address + bytes([0]))
