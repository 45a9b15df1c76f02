"""The XID frames that announce a ground station, set a link up and hand it off."""

from collections.abc import Iterator

from aerorig.links.vdl2.frames import ADDRESS_OCTETS, Frame, FrameKind

ATTEMPT_NUMBERS = 8
CONTROL_AT = 2 * ADDRESS_OCTETS

# Identifiers and values from ICAO Annex 10.
_FORMAT = 0x82
_PUBLIC_GROUP, _PRIVATE_GROUP = 0x80, 0xF0
_SET_ID, _CONNECTION, _SEQUENCING, _AVLC_OPTIONS, _MODULATION = 0x00, 0x01, 0x03, 0x04, 0x81
_VDL_SET = b"V"
_NEW_LINK, _LINK_EXISTS = b"\0", b"\1"
_MODE_2 = b"\2"

# Nothing in the rig reads these. They give handoffs and GSIFs the sizes that logs show.
_PUBLIC = {0x01: b"8885:1993", 0x02: b"\x00\x01", 0x03: b"\x20\xa4\x88"}
_DESTINATION = {0x83: b"ZZZZ"}
_AIRPORT_COVERAGE, _ROUTERS, _SYSTEM_MASK, _GROUND_LOCATION = 0xC1, 0xC4, 0xC5, 0xC8


def link_request(number: int, retry: int, *, handoff: bool = False) -> Frame:
    sequencing = retry << 4 | number
    info = _handoff(sequencing) if handoff else _new_link(sequencing, {_MODULATION: _MODE_2})
    return Frame(FrameKind.XID, poll=True, info=info)


def link_response(sequencing: int, *, handoff: bool = False) -> Frame:
    info = _handoff(sequencing) if handoff else _new_link(sequencing, {})
    return Frame(FrameKind.XID, response=True, poll=True, info=info)


def handoff_call(retry: int) -> Frame:
    """Give the frame with which a ground station asks an aircraft to hand off."""
    return Frame(FrameKind.XID, info=_handoff(retry << 4))


def gsif(latitude: float, longitude: float) -> Frame:
    """Give a ground station information frame. It states the place in tenths of a degree."""
    place = round(latitude * 10) % 2**12 << 12 | round(longitude * 10) % 2**12
    private = {
        _SET_ID: _VDL_SET,
        _AVLC_OPTIONS: b"\0",
        _AIRPORT_COVERAGE: b"ZZZZ",
        _ROUTERS: bytes(6),
        _SYSTEM_MASK: b"\x1c\x00\x00\x00",
        _GROUND_LOCATION: place.to_bytes(3, "big"),
    }
    return Frame(FrameKind.XID, info=_info({_PUBLIC_GROUP: _PUBLIC, _PRIVATE_GROUP: private}))


def link_sequencing(frame: Frame) -> int | None:
    """Give the sequencing octet of a link request or its acceptance, and None for other XIDs."""
    parameters = _private(frame)
    sequencing = parameters.get(_SEQUENCING, b"")
    accepts = parameters.get(_CONNECTION) in (_NEW_LINK, _LINK_EXISTS)
    return sequencing[0] if frame.poll and accepts and len(sequencing) == 1 else None


def is_handoff(frame: Frame) -> bool:
    return _private(frame).get(_CONNECTION) == _LINK_EXISTS


def attempt_number(sequencing: int) -> int:
    """Give the number that a request shares with its retries and their responses."""
    return sequencing % ATTEMPT_NUMBERS


def _new_link(sequencing: int, more: dict[int, bytes]) -> bytes:
    return _info({_PRIVATE_GROUP: _managing(_NEW_LINK, sequencing) | more})


def _handoff(sequencing: int) -> bytes:
    private = _managing(_LINK_EXISTS, sequencing) | _DESTINATION
    return _info({_PUBLIC_GROUP: _PUBLIC, _PRIVATE_GROUP: private})


def _managing(connection: bytes, sequencing: int) -> dict[int, bytes]:
    return {
        _SET_ID: _VDL_SET,
        _CONNECTION: connection,
        _SEQUENCING: bytes([sequencing]),
        _AVLC_OPTIONS: b"\0",
    }


def _info(groups: dict[int, dict[int, bytes]]) -> bytes:
    info = bytes([_FORMAT])
    for group, values in groups.items():
        body = b"".join(bytes([name, len(value)]) + value for name, value in values.items())
        info += bytes([group]) + len(body).to_bytes(2, "big") + body
    return info


def _private(frame: Frame) -> dict[int, bytes]:
    if frame.info[:1] != bytes([_FORMAT]):
        return {}
    groups = dict(_items(frame.info[1:], length_octets=2))
    return dict(_items(groups.get(_PRIVATE_GROUP, b""), length_octets=1))


def _items(octets: bytes, length_octets: int) -> Iterator[tuple[int, bytes]]:
    """Read identifier, length and value, up to the first that is cut short."""
    at = 0
    while (start := at + 1 + length_octets) <= len(octets):
        end = start + int.from_bytes(octets[at + 1 : start], "big")
        if end > len(octets):
            return
        yield octets[at], octets[start:end]
        at = end
