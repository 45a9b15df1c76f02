import pytest

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.station import LinkDown
from aerorig.links.vdl2 import airtime
from aerorig.links.vdl2.layer import Vdl2Layer
from tests.links.vdl2.channel import (
    carry,
    labels,
    linked,
    lose,
    notices,
    packets,
    resent,
    settle,
    silence,
)


def exchange(layer, flight, **options):
    link = linked(layer, **options)
    assert carry(link, AIRCRAFT, flight) is not None
    settle(link)
    return link


def test_a_window_shares_a_burst_whose_last_frame_polls():
    link = exchange(Vdl2Layer(), packets(5000))
    assert labels(link, since=2) == [
        (AIRCRAFT, "I 0", "I 1", "I 2", "I 3 poll"),
        (GROUND, "RR 4 final"),
        (AIRCRAFT, "I 4 poll"),
        (GROUND, "RR 5 final"),
    ]
    frames = link.bursts[2].transmit.frames + link.bursts[4].transmit.frames
    assert [len(frame) for frame in frames] == [1039] * 4 + [5000 - 4 * 1026 + 13]
    assert [frame[9:11].hex() for frame in frames] == ["fff1"] * 4 + ["fff0"]


def test_the_longest_burst_fits_the_headers_length_field():
    link = exchange(Vdl2Layer(frame_octets=2063), [b"\xff" * 9000])
    bits = airtime.FLAG_BITS + sum(map(airtime.frame_bits, link.bursts[2].transmit.frames))
    assert 4 * 2063 * 8 < bits < airtime.LONGEST_STREAM_BITS


def test_frames_can_take_a_burst_each():
    link = exchange(Vdl2Layer(frames_per_burst=1, persistence=1), packets(9, 9))
    assert labels(link, since=2) == [
        (AIRCRAFT, "I 0"),
        (AIRCRAFT, "I 1 poll"),
        (GROUND, "RR 2 final"),
    ]


def test_without_a_poll_the_acknowledgement_waits_for_t2():
    link = exchange(Vdl2Layer(poll=False, persistence=1), packets(9))
    assert labels(link, since=2) == [(AIRCRAFT, "I 0"), (GROUND, "RR 1")]
    gap_s = link.bursts[3].transmit.start_s - link.bursts[2].end_s
    assert gap_s == pytest.approx(0.001 + 0.5 + 0.00125)


@pytest.mark.parametrize(("frames", "wait_s"), [(4, 0.001), (3, 0.5)])
def test_a_full_window_can_be_acknowledged_at_once(frames, wait_s):
    layer = Vdl2Layer(poll=False, acknowledge_full_window=True, persistence=1)
    link = exchange(layer, packets(*[9] * frames))
    gap_s = link.bursts[3].transmit.start_s - link.bursts[2].end_s
    assert gap_s == pytest.approx(0.001 + wait_s + 0.00125)


@pytest.mark.parametrize(
    ("poll", "reply"), [(True, (GROUND, "RR 1 final", "I 0 poll")), (False, (GROUND, "I 0"))]
)
def test_a_reply_carries_the_acknowledgement(poll, reply):
    link = linked(Vdl2Layer(poll=poll))
    carry(link, AIRCRAFT, [b"question"])
    carry(link, GROUND, [b"answer"])
    settle(link)
    assert labels(link)[3] == reply
    assert resent(link) == 0


def test_srej_resends_only_the_gaps():
    link = exchange(Vdl2Layer(), packets(1, 2, 3, 4), survivors=lose("I 0", "I 2"))
    assert labels(link, since=3) == [
        (GROUND, "SREJ 0 final"),
        (AIRCRAFT, "I 0", "I 2 poll"),
        (GROUND, "RR 4 final"),
    ]
    assert link.bursts[3].transmit.frames[0][8:-2] == bytes.fromhex("1d 21 61")
    assert resent(link) == 2
    assert notices(link, AIRCRAFT) == []


def test_a_lost_acknowledgement_costs_a_resend_and_no_duplicate():
    link = exchange(Vdl2Layer(), [b"once"], survivors=lose("RR 1 final"))
    assert link.delivered(GROUND) == [b"once"]
    assert resent(link) == 1


def test_t1_runs_from_the_end_of_each_burst_until_n2():
    layer, first_waits_s = Vdl2Layer(), []
    for seed in range(100):
        link = linked(layer, seed=seed, lead_s=0.1)
        link.survivors = silence
        assert carry(link, AIRCRAFT, packets(4000)) is None
        expiries_s = [at for at, _ in notices(link, AIRCRAFT)] + [link.now_s]
        waits_s = [at - 0.1 - b.end_s for at, b in zip(expiries_s, link.bursts[2:8], strict=True)]
        for resends, wait_s in enumerate(waits_s):
            assert 2.215 <= wait_s <= 2.215 + 0.880875 * 1.7**resends
        first_waits_s.append(waits_s[0])
        assert link.seen(AIRCRAFT, LinkDown) == [
            LinkDown("no answer to an I frame after 6 transmissions")
        ]
    assert min(first_waits_s) < 2.35
    assert max(first_waits_s) > 2.95


def test_t1_outwaits_an_answer_that_is_longer_than_itself():
    layer = Vdl2Layer(frame_octets=2063, t1_min_s=0.1, access_tries=10)
    link = linked(layer)
    carry(link, AIRCRAFT, [b"question"])
    assert carry(link, GROUND, packets(8000)) > 5 * layer.t1_s(resends=0, draw=1)
    settle(link)
    assert notices(link, AIRCRAFT) == notices(link, GROUND) == []


def test_t1_outwaits_a_long_burst_that_crossed_ours_within_the_lead():
    link = linked(Vdl2Layer(frame_octets=2063, t1_min_s=0.1, persistence=1), lead_s=0.2)
    link.send(AIRCRAFT, b"short")
    link.run_until(lambda: False, 0.1)
    link.send(GROUND, *packets(8000))
    link.run_until(lambda: link.delivered(AIRCRAFT), 10)
    assert link.delivered(GROUND) == [b"short"]
    link.run_until(lambda: False, 0.1)
    assert notices(link, AIRCRAFT) == []


def test_a_seed_fixes_every_burst():
    def bursts(seed):
        return exchange(Vdl2Layer(load=0.3), packets(9000), seed=seed).bursts

    assert bursts(1) == bursts(1) != bursts(2)
