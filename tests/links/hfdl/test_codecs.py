import json
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from aerorig.links.fcs import fcs
from aerorig.links.hfdl import lpdu
from aerorig.links.hfdl.lpdu import Lpdu, LpduKind
from aerorig.links.hfdl.modes import burst_duration_s, largest_pdu
from aerorig.links.hfdl.mpdu import Downlink, Uplink, UplinkPart, decode_downlink, decode_uplink
from aerorig.links.hfdl.slots import assigned_slots, reported_slots
from aerorig.links.hfdl.spdu import Acknowledgement, Squitter, decode_squitter
from aerorig.links.hfdl.userdata import Segment, StreamStatus, decode_message, encode_connection

VECTORS = json.loads((Path(__file__).parents[3] / "fixtures/vectors/hfdl.json").read_text())
PDUS = [bytes.fromhex(vector["mpdu_hex"]) for vector in VECTORS["vectors"]]
ADDRESS = lpdu.address_octets(0xA1B2C3)


@pytest.mark.parametrize("vector", VECTORS["vectors"], ids=lambda vector: str(vector["mode"]))
def test_each_vector_is_decoded_and_encoded_again(vector):
    pdu = bytes.fromhex(vector["mpdu_hex"])
    mpdu = decode_downlink(pdu) or decode_uplink(pdu)
    assert isinstance(mpdu, Downlink) == vector["description"].startswith("downlink")
    assert mpdu.station_id == 7
    assert mpdu.encode() == pdu
    assert burst_duration_s(vector["slots"]) == vector["symbol_count"] / 1800


def test_largest_pdus():
    sizes = [largest_pdu(rate, slots) for slots in (1, 2) for rate in (300, 600, 1200, 1800)]
    assert sizes == [66, 134, 269, 404, 156, 314, 629, 944]


def test_downlink_with_user_data():
    assert Downlink(7, 42, 0, 1, (Lpdu(LpduKind.DATA, b"\xff\xffHELLO"),)).encode() == PDUS[0]


def test_logon_request_and_confirm_match_the_vectors():
    assert decode_downlink(PDUS[1]).lpdus[0] == lpdu.logon_request(ADDRESS, b"")
    assert decode_uplink(PDUS[4]).entries[0] == UplinkPart(
        255, 1, (lpdu.logon_confirm(ADDRESS, 42),)
    )


def test_a_bad_or_missing_lpdu_leaves_the_others():
    whole = decode_downlink(PDUS[6]).lpdus
    spoilt = bytearray(PDUS[6][:-1])
    spoilt[70] ^= 1
    assert decode_downlink(bytes(spoilt)).lpdus == (whole[0], None, *whole[2:14], None)


@pytest.mark.parametrize(("pdu", "header_octets"), [(PDUS[3], 10), (PDUS[7], 28)])
def test_any_error_in_a_header_rejects_the_mpdu(pdu, header_octets):
    for bit in range(8 * header_octets):
        spoilt = (int.from_bytes(pdu, "little") ^ 1 << bit).to_bytes(len(pdu), "little")
        assert decode_downlink(spoilt) is decode_uplink(spoilt) is None
    for length in range(header_octets):
        assert decode_downlink(pdu[:length]) is decode_uplink(pdu[:length]) is None


def test_squitter_octets():
    acks = [Acknowledgement()] * 24
    acks[0], acks[1] = Acknowledgement(0x2A, 3), Acknowledgement(0xFF, 1)
    acks[22] = Acknowledgement(0x15, 15)
    squitter = Squitter(7, 0xA8B, tuple(acks), (0, 0, 0x2A, *[0xFE] * 9), frame_offset=2)
    body = bytes.fromhex(
        "00 87 8b2a"
        + ("2af31f" + "00" * 30 + "150f00")
        + ("00002a" + "fe" * 9)
        + ("00" + "011000 00" + "00" * 7)
    )
    assert squitter.encode() == body + fcs(body)
    assert decode_squitter(body + fcs(body)) == squitter
    assert decode_squitter(body + b"\0\0") is None


def test_slots_that_a_squitter_covers():
    def places(slots):
        return [divmod(slot, 13) for slot in slots]

    assert places(assigned_slots(5)) == [*((5, s) for s in range(3, 13)), (6, 1), (6, 2)]
    assert places(reported_slots(5)) == [
        *((2, s) for s in (11, 12)),
        *((3, s) for s in range(1, 13)),
        *((4, s) for s in range(1, 11)),
    ]


@pytest.mark.parametrize(
    ("good", "flags"),
    [("1", 1), ("11", 3), ("101", 5), ("0", 0), ("1111", 15), ("11110", 7), ("01111", 14)],
)
def test_acknowledgement_flags(good, flags):
    assert Acknowledgement.of(9, [bit == "1" for bit in good]) == (9, flags)


def test_private_messages():
    assert Segment(0x11234, b"AB").lpdu() == Lpdu(0x0D, bytes.fromhex("ffff 10 1234 4142"))
    status = StreamStatus(2, 0x0102, ((5, 0x0300),))
    assert status.lpdu() == Lpdu(0x0D, bytes.fromhex("ffff 11 02 0102 0005 0300"))
    assert decode_message(status.lpdu()) == status
    assert status.octets == len(status.lpdu().encode()) + 1
    assert encode_connection(0x105) == bytes.fromhex("ffff 12 05")


@pytest.mark.parametrize("body", ["", "ffff0132", "ffd100", "ffff100000", "ffff11000000aa"])
def test_other_user_data_is_no_message(body):
    assert decode_message(Lpdu(LpduKind.DATA, bytes.fromhex(body))) is None


LPDUS = st.lists(st.builds(Lpdu, st.integers(0, 255), st.binary(max_size=253)), max_size=15)
OCTET = st.integers(0, 255)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 127), OCTET, OCTET, st.integers(1, 4), LPDUS.map(tuple), st.integers(1, 8))
def test_mpdus_round_trip(station, aircraft, request_slots, code, lpdus, entries):
    downlink = Downlink(station, aircraft, request_slots, code, lpdus)
    uplink = Uplink(station, (UplinkPart(aircraft, code, lpdus),) * entries)
    assert decode_downlink(downlink.encode()) == downlink
    assert decode_uplink(uplink.encode()) == uplink
