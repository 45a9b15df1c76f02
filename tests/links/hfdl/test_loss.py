"""Selective resending, the adaptive rate, and bursts that are damaged or someone else's."""

import itertools
import random

import pytest
from hypothesis import given, settings, strategies as st

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.hfdl import lpdu
from aerorig.links.hfdl.layer import HfdlLayer
from aerorig.links.hfdl.lpdu import Lpdu
from aerorig.links.hfdl.mpdu import Downlink, Uplink, UplinkPart
from aerorig.links.hfdl.spdu import Acknowledgement, Squitter
from aerorig.links.hfdl.userdata import Segment, StreamStatus, decode_message, encode_connection
from aerorig.links.station import Notice
from tests.links.hfdl import driving as hf

SENDERS = pytest.mark.parametrize("sender", [AIRCRAFT, GROUND])


def up_to(rate):
    return lambda burst: burst.transmit.frames if burst.transmit.bit_rate <= rate else ()


def rate_changes(link, name):
    return [n.details["bit_rate"] for n in link.seen(name, Notice) if n.what == "rate changed"]


def offsets_in(lpdus):
    segments = [each for each in map(decode_message, lpdus) if isinstance(each, Segment)]
    return [each.offset + index for each in segments for index in range(len(each.data))]


@pytest.mark.parametrize(
    ("sender", "spoilt", "repeated"),
    [
        (GROUND, {1}, [1]),
        (GROUND, {0, 3}, [0, 3]),
        (AIRCRAFT, {2}, [2]),
        (AIRCRAFT, {4}, [3, 4]),  # the squitter has one bit for the two of them
    ],
)
def test_only_the_damaged_lpdus_are_resent(sender, spoilt, repeated):
    link, pairs = hf.logged_on(), itertools.count()
    link.survivors = lambda b: (
        hf.damaged(b, spoilt) if b.transmit.slots == 2 and next(pairs) == 0 else b.transmit.frames
    )
    hf.carry(link, sender, [1200] * 6)
    assert link.run_until(lambda: hf.is_idle(link), 200)
    bursts = hf.mpdus(link, sender)
    victim = hf.lpdus_of(next(burst for burst in bursts if burst.transmit.slots == 2))
    on_air = [offset for burst in bursts for offset in offsets_in(hf.lpdus_of(burst))]
    assert sorted(on_air) == sorted([*range(6 * 1202), *offsets_in(victim[i] for i in repeated)])
    assert hf.resent(link) >= len(repeated)


def test_a_lost_status_causes_no_resend():
    link, downlinks = hf.logged_on(), itertools.count()
    link.survivors = lambda b: (
        () if b.sender == AIRCRAFT and next(downlinks) < 2 else up_to(1800)(b)
    )
    hf.carry(link, GROUND, [3000])
    assert link.run_until(lambda: hf.is_idle(link), 200)
    assert len(hf.mpdus(link, AIRCRAFT)) >= 4
    assert hf.resent(link) == 0


def test_more_gaps_than_a_status_can_list_cost_no_extra_resends():
    link, pairs = hf.logged_on(), itertools.count()
    link.survivors = lambda b: (
        hf.damaged(b, {1, 3}) if b.transmit.slots == 2 and next(pairs) < 6 else b.transmit.frames
    )
    hf.carry(link, GROUND, [9000])
    statuses = [decode_message(hf.pdu_of(b).lpdus[0]) for b in hf.mpdus(link, AIRCRAFT)[1:]]
    assert max(len(status.ranges) for status in statuses) == 8
    assert link.run_until(lambda: hf.is_idle(link), 300)
    # Of the twelve lost, one may be cut in two by the end of each burst that resends.
    assert 12 <= hf.resent(link) <= 12 + sum(b.transmit.resent_frames > 0 for b in link.bursts)


@SENDERS
def test_an_adaptive_rate_climbs_on_a_clean_channel(sender):
    link = hf.logged_on(HfdlLayer(rate="adaptive"))
    hf.carry(link, sender, [20_000])
    rates = [burst.transmit.bit_rate for burst in hf.mpdus(link, sender)]
    assert [rate for rate, _ in itertools.groupby(rates)] == hf.RATES
    assert rate_changes(link, sender) == [600, 1200, 1800]
    assert hf.resent(link) == 0


@SENDERS
@pytest.mark.parametrize("seed", range(8))
def test_what_was_cut_at_1800_is_resent_at_300(sender, seed):
    link = hf.logged_on(HfdlLayer(rate="adaptive"), seed=seed)
    hf.carry(link, sender, [20_000])
    link.survivors, before = up_to(300), len(hf.mpdus(link, sender))
    hf.carry(link, sender, [6000], 2000)
    assert rate_changes(link, sender)[:6] == [600, 1200, 1800, 1200, 600, 300]
    sent = [burst.transmit for burst in hf.mpdus(link, sender)[before:]]
    assert sent[0].bit_rate == 1800
    assert any(each.bit_rate == 300 and each.resent_frames for each in sent)


@SENDERS
def test_an_adaptive_rate_stays_with_the_best_that_works_and_recovers(sender):
    link = hf.logged_on(HfdlLayer(rate="adaptive"), survivors=up_to(600))
    hf.carry(link, sender, [65_000])
    rates = [burst.transmit.bit_rate for burst in hf.mpdus(link, sender)]
    assert rates.count(600) > 0.75 * len(rates)
    link.survivors = up_to(1800)
    hf.carry(link, sender, [40_000])
    assert rate_changes(link, sender)[-1] == 1800


def test_each_direction_has_a_rate_of_its_own():
    link = hf.logged_on(HfdlLayer(rate="adaptive"))
    link.survivors = lambda burst: up_to(300 if burst.sender == AIRCRAFT else 1800)(burst)
    hf.carry(link, GROUND, [60_000])
    assert rate_changes(link, GROUND) == [600, 1200, 1800]
    assert set(rate_changes(link, AIRCRAFT)) == {300, 600}


@SENDERS
def test_a_fixed_rate_stays_under_loss(sender):
    link = hf.logged_on(HfdlLayer(rate=1200))
    link.survivors = up_to(600)
    link.send(sender, bytes(3000))
    assert link.run_until(link.went_down, 700)
    assert {burst.transmit.bit_rate for burst in hf.mpdus(link, sender)} == {1200}


def lossy(seed, burst_loss, lpdu_loss, outage):
    rng = random.Random(seed)

    def survivors(burst):
        if rng.random() < burst_loss or 0 <= burst.transmit.start_s - outage[0] < outage[1]:
            return ()
        if hf.is_squitter(burst):
            return burst.transmit.frames
        return hf.damaged(burst, {index for index in range(15) if rng.random() < lpdu_loss})

    return survivors


LOSS = st.sampled_from([0, 0.05, 0.2, 0.4, 0.7])
SIZES = st.lists(st.integers(1, 2500), max_size=6)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    layer=st.builds(
        HfdlLayer,
        rate=st.sampled_from([*hf.RATES, "adaptive"]),
        load=st.sampled_from([0, 0.35, 0.8]),
        standing_uplink_slots=st.integers(0, 10),
    ),
    seed=st.integers(0, 2**32),
    lead_s=st.sampled_from([0, 0.2, 4]),
    losses=st.tuples(LOSS, LOSS, st.tuples(st.integers(0, 600), st.integers(0, 400))),
    sizes=st.fixed_dictionaries({AIRCRAFT: SIZES, GROUND: SIZES}),
)
def test_packets_arrive_once_and_in_order_or_the_link_goes_down(layer, seed, lead_s, losses, sizes):
    link = hf.start(layer, seed=seed, lead_s=lead_s, survivors=lossy(seed, *losses))
    packets = {name: hf.packets_of(sizes[name], seed) for name in sizes}
    for name in packets:
        link.send(name, *packets[name])
    assert link.run_until(lambda: hf.is_idle(link) or link.went_down(), 200_000)
    hf.wait(link, 3 * hf.FRAME_S)
    for name, sent in packets.items():
        arrived = link.delivered(hf.PEER[name])
        assert arrived == (sent[: len(arrived)] if link.went_down() else sent)


@pytest.mark.parametrize("rate", [300, 1800, "adaptive"])
def test_a_tenth_of_bursts_lost_never_takes_the_link_down(rate):
    for seed in range(10):
        layer = HfdlLayer(rate=rate)
        link = hf.logged_on(layer, seed=seed, survivors=lossy(seed, 0.1, 0.1, (0, 0)))
        for sender in (AIRCRAFT, GROUND):
            hf.carry(link, sender, [1200] * 5, 5000)
        assert hf.resent(link) > 0
        assert not link.went_down()


def test_heavy_loss_across_the_wrap_of_the_offsets():
    for sender in (AIRCRAFT, GROUND):
        link = hf.logged_on(survivors=lossy(1, 0.1, 0.3, (0, 0)))
        hf.carry(link, sender, [50_000] * 3, 20_000)
        assert hf.resent(link) > 100


def give_all(link, pdus):
    for name in (AIRCRAFT, GROUND):
        link.give(name, "receive", pdus, link.now_s - 2.4)


def own_id(link):
    return hf.pdu_of(hf.mpdus(link, GROUND)[0]).entries[0].lpdus[0].after_address[0]


def test_other_stations_pdus_change_nothing():
    def run(disturb):
        link = hf.logged_on()
        mine, data = own_id(link), (Segment(0, b"\0\1x").lpdu(),)
        stranger = lpdu.address_octets(0x123456)
        foreign = [
            Squitter(8, 0, (Acknowledgement(mine, 15),) * 24, (mine,) * 12),
            Downlink(8, mine, 9, 1, data),
            Downlink(7, 200, 9, 1, data),
            Downlink(7, 255, 0, 1, (lpdu.logon_request(stranger, encode_connection(0)),)),
            Uplink(8, (UplinkPart(mine, 1, data),)),
            Uplink(
                7,
                (UplinkPart(200, 1, data), UplinkPart(255, 1, (lpdu.logon_confirm(stranger, 5),))),
            ),
            Uplink(
                7, (UplinkPart(mine, 1, (lpdu.logoff(stranger), Lpdu(0x0D, b"\xff\xff\x01A"))),)
            ),
        ]
        for name in (AIRCRAFT, GROUND):
            link.send(name, bytes(3000))
        for _ in range(40):
            hf.wait(link, 5)
            give_all(link, [pdu.encode() for pdu in foreign] if disturb else [])
        assert hf.is_idle(link)
        return link.outputs

    assert run(disturb=True) == run(disturb=False)


def test_a_status_for_octets_never_sent_is_ignored():
    link = hf.logged_on()
    link.send(GROUND, bytes(100))
    give_all(link, [Downlink(7, own_id(link), 0, 1, (StreamStatus(1, 102, ()).lpdu(),)).encode()])
    assert link.run_until(lambda: link.delivered(AIRCRAFT) == [bytes(100)], 100)


ODD_LPDUS = st.builds(
    lambda kind, start, rest: Lpdu(kind, start + rest),
    st.sampled_from([*lpdu.LpduKind, 0x1D]),
    st.sampled_from([b"", b"\xff\xff\x10", b"\xff\xff\x11", lpdu.address_octets(0xA1B2C3)]),
    st.binary(max_size=12),
)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(st.binary(max_size=80), max_size=3),
    st.lists(ODD_LPDUS, max_size=6).map(tuple),
    st.integers(0, 255),
    st.integers(0, 120),
)
def test_malformed_pdus_never_stop_a_station(noise, lpdus, octet, when_s):
    link, mine = hf.start(), own_id(hf.logged_on())
    link.send(GROUND, bytes(2000))
    link.send(AIRCRAFT, bytes(2000))
    hf.wait(link, when_s)
    odd = [Squitter(7, 0, (Acknowledgement(octet, 15),) * 24, (octet,) * 12)]
    for aircraft_id in (mine, 255):
        odd += [
            Downlink(7, aircraft_id, octet, 0, lpdus),
            Uplink(7, (UplinkPart(aircraft_id, 0, lpdus),)),
        ]
    give_all(link, noise + [pdu.encode() for pdu in odd])
    assert link.run_until(lambda: hf.is_idle(link) or link.went_down(), 1500)
