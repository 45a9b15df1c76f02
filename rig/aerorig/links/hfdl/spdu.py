"""The squitter (SPDU), with which a ground station opens each frame."""

from dataclasses import dataclass
from typing import NamedTuple

from aerorig.links.hfdl.checksum import seal, unseal
from aerorig.links.hfdl.slots import REPORTED, ROUND

SPDU_OCTETS = 66
FRAMES_PER_DAY = 2700

# A slot's assignment is one of these, or the ID of the aircraft that owns it.
UPLINK = 0x00
RANDOM_ACCESS = 0xFE

_MPDU_BIT = 0x01
_UTC_SYNC = 0x80
_ACK_BITS = 12
_LPDU_FLAGS = 4
# Priority 0 is accepted; system table version 1; the station's first frequency is in use.
_OWN_SYSTEM_DATA = bytes([0]) + (1 | 1 << 12).to_bytes(11, "little")


class Acknowledgement(NamedTuple):
    """Whom the station heard in one slot, and which of the LPDUs."""

    aircraft_id: int = 0
    flags: int = 0
    """A bit for each of the first three LPDUs, and one for all the rest together."""

    @classmethod
    def of(cls, aircraft_id: int, good: list[bool]) -> "Acknowledgement":
        sent = {_flag(index) for index in range(len(good))}
        failed = {_flag(index) for index, is_good in enumerate(good) if not is_good}
        return cls(aircraft_id, sum(sent - failed))

    def covers(self, aircraft_id: int, lpdu_index: int) -> bool:
        return self.aircraft_id == aircraft_id and bool(self.flags & _flag(lpdu_index))


def _flag(lpdu_index: int) -> int:
    return 1 << min(lpdu_index, _LPDU_FLAGS - 1)


@dataclass(frozen=True)
class Squitter:
    station_id: int
    frame_index: int
    acknowledgements: tuple[Acknowledgement, ...]
    """One for each of `slots.REPORTED`."""
    assignments: tuple[int, ...]
    """One for each of `slots.ROUND`."""
    frame_offset: int = 0
    utc_sync: bool = True
    flags: int = 0
    """Octet 0. Zero claims neither the reliable link service nor ISO 8208."""
    system_data: bytes = _OWN_SYSTEM_DATA
    """Octets 52-63: priority, system table version and frequencies in use."""

    def encode(self) -> bytes:
        acknowledgements = sum(
            (ack.aircraft_id | ack.flags << 8) << (_ACK_BITS * index)
            for index, ack in enumerate(self.acknowledgements)
        )
        return seal(
            bytes([self.flags, self.station_id | _UTC_SYNC * self.utc_sync])
            + (self.frame_index | self.frame_offset << 12).to_bytes(2, "little")
            + acknowledgements.to_bytes(len(REPORTED) * _ACK_BITS // 8, "little")
            + bytes(self.assignments)
            + self.system_data
        )


def decode_squitter(pdu: bytes) -> Squitter | None:
    """Give None for anything but a squitter whose FCS holds."""
    body = unseal(pdu, SPDU_OCTETS)
    if body is None or body[0] & _MPDU_BIT:
        return None
    frame = int.from_bytes(body[2:4], "little")
    packed = int.from_bytes(body[4:40], "little")
    fields = (packed >> (_ACK_BITS * index) for index in range(len(REPORTED)))
    return Squitter(
        station_id=body[1] & ~_UTC_SYNC,
        frame_index=frame & 0xFFF,
        acknowledgements=tuple(Acknowledgement(f & 0xFF, f >> 8 & 0xF) for f in fields),
        assignments=tuple(body[40 : 40 + len(ROUND)]),
        frame_offset=frame >> 12,
        utc_sync=bool(body[1] & _UTC_SYNC),
        flags=body[0],
        system_data=body[52:],
    )
