from hypothesis import given, settings, strategies as st

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.fcs import fcs
from aerorig.links.vdl2.layer import Vdl2Layer
from tests.links.vdl2.channel import carry, labels, linked, notices, packets, resent, settle

LAYER = Vdl2Layer(connectionless=True, frame_octets=251)
SEGMENT_OCTETS = 251 - 11 - 4


def test_packets_go_in_ui_frames_that_get_no_answer():
    link = linked(LAYER)
    assert carry(link, AIRCRAFT, packets(1000, 9)) is not None
    link.run_until(lambda: False, 3000)

    assert labels(link, since=2) == [(AIRCRAFT, *["UI"] * 4), (AIRCRAFT, "UI", "UI")]
    frames = [frame for burst in link.bursts[2:] for frame in burst.transmit.frames]
    assert [len(frame) for frame in frames] == [251] * 4 + [1000 - 4 * SEGMENT_OCTETS + 15, 24]
    headers = " ".join(frame[8:13].hex() for frame in frames)
    assert headers == "03fff50000 03fff10001 03fff10002 03fff10003 03fff00004 03fff40005"
    assert [burst.transmit.packets_abandoned for burst in link.bursts] == [0, 0, 0, 2]
    assert notices(link, AIRCRAFT) == notices(link, GROUND) == []


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.integers(1, 1300), min_size=1, max_size=8), st.sets(st.integers(0, 30)))
def test_exactly_the_packets_that_lose_a_frame_are_lost(sizes, lost_frames):
    link, flight = linked(LAYER), packets(*sizes)
    numbers = iter(range(1000))
    link.survivors = lambda b: [f for f in b.transmit.frames if next(numbers) not in lost_frames]
    link.send(AIRCRAFT, *flight)
    settle(link)
    link.run_until(lambda: False, 60)

    owners = [at for at, size in enumerate(sizes) for _ in range(0, size, SEGMENT_OCTETS)]
    hit = {owner for number, owner in enumerate(owners) if number in lost_frames}
    assert link.delivered(GROUND) == [each for at, each in enumerate(flight) if at not in hit]
    assert (resent(link), link.went_down()) == (0, False)


def test_ui_frames_of_another_protocol_deliver_nothing():
    link = linked(LAYER)
    start = link.bursts[0].transmit.frames[0][:8] + b"\x03"
    for info in (b"", b"\xff\xf4\x00\x00", b"\xff\xff\x01ACARS"):
        link.give(GROUND, "receive", [start + info + fcs(start + info)], link.now_s)
    settle(link)

    assert link.delivered(GROUND) == []
