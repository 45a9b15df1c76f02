import pytest
from hypothesis import given, settings, strategies as st

from aerorig.links.fcs import fcs
from aerorig.links.vdl2 import airtime, xid
from aerorig.links.vdl2.frames import (
    AIRCRAFT_TYPE,
    GROUND_TYPE,
    Frame,
    FrameKind,
    StationAddress,
    StationPair,
)

AIRCRAFT, GROUND = StationAddress(AIRCRAFT_TYPE, 0xABCDEF), StationAddress(GROUND_TYPE, 0x123456)
DOWN, UP = StationPair(AIRCRAFT, GROUND), StationPair(GROUND, AIRCRAFT)
EXAMPLE = bytes.fromhex("0412166a b0f4d8f7 03 48697eff 88fb")


def test_a_frame_that_dumpvdl2_accepts():
    frame = Frame(FrameKind.UI, info=bytes.fromhex("48697eff"))
    assert DOWN.encode(frame) == EXAMPLE
    assert DOWN.decode(EXAMPLE) == frame


def test_the_status_bits_of_a_response_from_the_ground():
    assert UP.encode(Frame(FrameKind.DM, response=True))[:8] == bytes.fromhex("b2f4d8f6 0612166b")


@pytest.mark.parametrize(
    ("frame", "control"),
    [
        (Frame(FrameKind.INFO, ns=3, nr=5, info=b"x"), 0xA6),
        (Frame(FrameKind.INFO, poll=True, ns=7), 0x1E),
        (Frame(FrameKind.RR, response=True, poll=True, nr=2), 0x51),
        (Frame(FrameKind.SREJ, response=True, nr=1, info=b"\x41"), 0x2D),
        (Frame(FrameKind.XID, poll=True), 0xBF),
        (Frame(FrameKind.DISC), 0x43),
        (Frame(FrameKind.DM, response=True), 0x0F),
    ],
)
def test_control_octets(frame, control):
    octets = UP.encode(frame)
    assert octets[8] == control
    assert UP.decode(octets) == frame


def test_damaged_short_and_foreign_frames_are_not_decoded():
    assert UP.decode(EXAMPLE) is None
    assert DOWN.decode(EXAMPLE[:8] + fcs(EXAMPLE[:8])) is None
    for at in range(len(EXAMPLE)):
        assert DOWN.decode(EXAMPLE[:at] + bytes([EXAMPLE[at] ^ 4]) + EXAMPLE[at + 1 :]) is None


def test_link_request_and_response():
    request = xid.link_request(number=2, retry=1)
    assert request.info == bytes.fromhex("82 f0000f 000156 010100 030112 040100 810102")
    response = xid.link_response(xid.link_sequencing(request))
    assert response.info == bytes.fromhex("82 f0000c 000156 010100 030112 040100")
    assert xid.attempt_number(xid.link_sequencing(response)) == 2


def test_a_refusal_and_a_cut_response_accept_no_link():
    accepting = xid.link_response(0).info
    refusing = accepting.replace(b"\x01\x01\x00", b"\x01\x01\x02")
    for info in [refusing, *(accepting[:size] for size in range(len(accepting)))]:
        assert (
            xid.link_sequencing(Frame(FrameKind.XID, response=True, poll=True, info=info)) is None
        )


def test_the_example_takes_141_bits_and_83_symbols():
    assert airtime.FLAG_BITS + airtime.frame_bits(EXAMPLE) == 141
    assert airtime.burst_s([EXAMPLE]) == 83 / 10_500


@settings(derandomize=True, deadline=None)
@given(st.lists(st.binary(min_size=11, max_size=300), min_size=1, max_size=5))
def test_no_burst_is_longer_than_one_of_all_ones(frames):
    longest_s = airtime.longest_burst_s(map(len, frames))
    assert airtime.burst_s(frames) <= longest_s
    assert airtime.burst_s(b"\xff" * len(frame) for frame in frames) == longest_s
