"""The XID frames that set a link up."""

from collections.abc import Iterator

from aerorig.links.vdl2.frames import Frame, FrameKind

ATTEMPT_NUMBERS = 8

# Identifiers and values from ICAO Annex 10.
_FORMAT = 0x82
_PRIVATE_GROUP = 0xF0
_SET_ID, _CONNECTION, _SEQUENCING, _AVLC_OPTIONS, _MODULATION = 0x00, 0x01, 0x03, 0x04, 0x81
_VDL_SET = 0x56
_NEW_LINK = 0x00
_MODE_2 = 0x02


def link_request(number: int, retry: int) -> Frame:
    return Frame(FrameKind.XID, poll=True, info=_info(retry << 4 | number, {_MODULATION: _MODE_2}))


def link_response(sequencing: int) -> Frame:
    return Frame(FrameKind.XID, response=True, poll=True, info=_info(sequencing, {}))


def link_sequencing(frame: Frame) -> int | None:
    """Give the sequencing octet of a link request or its acceptance, and None for other XIDs."""
    if not frame.poll or frame.info[:1] != bytes([_FORMAT]):
        return None
    groups = dict(_items(frame.info[1:], length_octets=2))
    parameters = dict(_items(groups.get(_PRIVATE_GROUP, b""), length_octets=1))
    sequencing = parameters.get(_SEQUENCING, b"")
    if parameters.get(_CONNECTION) != bytes([_NEW_LINK]) or len(sequencing) != 1:
        return None
    return sequencing[0]


def attempt_number(sequencing: int) -> int:
    """Give the number that a request shares with its retries and their responses."""
    return sequencing % ATTEMPT_NUMBERS


def _info(sequencing: int, more: dict[int, int]) -> bytes:
    values = {_SET_ID: _VDL_SET, _CONNECTION: _NEW_LINK, _SEQUENCING: sequencing, _AVLC_OPTIONS: 0}
    group = b"".join(bytes([name, 1, value]) for name, value in (values | more).items())
    return bytes([_FORMAT, _PRIVATE_GROUP]) + len(group).to_bytes(2, "big") + group


def _items(octets: bytes, length_octets: int) -> Iterator[tuple[int, bytes]]:
    """Read identifier, length and value, up to the first that is cut short."""
    at = 0
    while (start := at + 1 + length_octets) <= len(octets):
        end = start + int.from_bytes(octets[at + 1 : start], "big")
        if end > len(octets):
            return
        yield octets[at], octets[start:end]
        at = end
