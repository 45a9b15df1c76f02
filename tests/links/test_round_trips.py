"""Each codec gives back what it was given. The MPDUs' is with their vectors."""

from random import Random

from hypothesis import given, settings, strategies as st

from aerorig.links.hfdl import userdata
from aerorig.links.hfdl.spdu import Acknowledgement, Squitter, decode_squitter
from aerorig.links.hfdl.userdata import Segment, StreamStatus, decode_message
from aerorig.links.segments import Reassembly, SegmentQueue
from aerorig.links.vdl2 import xid
from aerorig.links.vdl2.frames import (
    AIRCRAFT_TYPE,
    GROUND_TYPE,
    Frame,
    FrameKind,
    StationAddress,
    StationPair,
)

seeded = settings(derandomize=True, deadline=None, max_examples=60)


def bits(count):
    return st.integers(0, 2**count - 1)


def tuples(of, count):
    return st.lists(of, min_size=count, max_size=count).map(tuple)


def frames(kinds, **numbers):
    common = {"response": st.booleans(), "poll": st.booleans(), "info": st.binary(max_size=300)}
    return st.builds(Frame, st.sampled_from(kinds), **common, **numbers)


@seeded
@given(
    st.builds(StationAddress, st.just(AIRCRAFT_TYPE), bits(24)),
    st.builds(StationAddress, st.just(GROUND_TYPE), bits(24)),
    frames([FrameKind.INFO], ns=bits(3), nr=bits(3))
    | frames([FrameKind.RR, FrameKind.SREJ], nr=bits(3))
    | frames([FrameKind.UI, FrameKind.XID, FrameKind.DISC, FrameKind.DM]),
)
def test_avlc_frames(aircraft, ground, frame):
    down, up = StationPair(aircraft, ground), StationPair(ground, aircraft)
    for route, other in ((down, up), (up, down)):
        assert route.decode(route.encode(frame)) == frame
        assert other.decode(route.encode(frame)) is None


def test_link_set_up_messages():
    for number in range(xid.ATTEMPT_NUMBERS):
        for retry in range(16):
            sequencing = xid.link_sequencing(xid.link_request(number, retry))
            assert xid.link_sequencing(xid.link_response(sequencing)) == sequencing
            assert (xid.attempt_number(sequencing), sequencing >> 4) == (number, retry)
    for number in range(256):
        assert userdata.decode_connection(userdata.encode_connection(number)) == number


@seeded
@given(
    st.builds(
        Squitter,
        station_id=bits(7),
        frame_index=bits(12),
        acknowledgements=tuples(st.builds(Acknowledgement, bits(8), bits(4)), 24),
        assignments=tuples(bits(8), 12),
        frame_offset=bits(4),
        utc_sync=st.booleans(),
        flags=bits(7).map(lambda flags: flags << 1),
        system_data=st.binary(min_size=12, max_size=12),
    )
)
def test_squitters(squitter):
    assert decode_squitter(squitter.encode()) == squitter


@seeded
@given(
    st.builds(Segment, bits(16), st.binary(min_size=1, max_size=userdata.LARGEST_SEGMENT))
    | st.builds(
        StreamStatus,
        bits(8),
        bits(16),
        st.lists(st.tuples(bits(16), bits(16)), max_size=8).map(tuple),
    )
)
def test_hf_user_data(message):
    assert decode_message(message.lpdu()) == message


@seeded
@given(st.lists(st.binary(min_size=1, max_size=600), max_size=6), bits(32))
def test_segments_of_any_sizes(packets, seed):
    queue, reassembly, random, joined = SegmentQueue(), Reassembly(), Random(seed), []
    for packet in packets:
        queue.append(packet)
    while queue:
        joined.append(reassembly.add(*queue.take(random.randint(1, 200))))

    assert list(filter(None, joined)) == packets
