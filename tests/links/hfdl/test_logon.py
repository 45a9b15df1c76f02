"""Bringing the link up, losing it, and bringing it up again."""

import itertools

import pytest

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.hfdl.layer import HfdlLayer
from aerorig.links.hfdl.lpdu import LpduKind
from aerorig.links.hfdl.spdu import RANDOM_ACCESS
from aerorig.links.station import LinkDown, LinkUp, Notice
from tests.links.hfdl import driving as hf


def losing(is_lost):
    return lambda burst: () if is_lost(burst) else burst.transmit.frames


def first(count, is_chosen):
    numbers = itertools.count()
    return lambda burst: is_chosen(burst) and next(numbers) < count


def from_aircraft(burst):
    return burst.sender == AIRCRAFT


def is_uplink(burst):
    return burst.sender == GROUND and not hf.is_squitter(burst)


def reasons(link, name):
    return [down.reason for down in link.seen(name, LinkDown)]


def test_logon_on_the_air():
    link = hf.logged_on(HfdlLayer(aircraft_address=0xA1B2C3, ground_station_id=3))
    (request,), (confirm,) = hf.mpdus(link, AIRCRAFT), hf.mpdus(link, GROUND)
    assert hf.assignments(link, hf.squitters(link))[hf.slot_of(link, request)] == RANDOM_ACCESS
    assert request.transmit.frames[0][:7].hex(" ") == "07 03 ff 00 04 00 09"
    assert request.transmit.frames[0][9:16].hex(" ") == "8f 85 4d c3 ff ff 12"
    assert confirm.transmit.frames[0][:5].hex(" ") == "01 83 ff 19 09"
    assert confirm.transmit.frames[0][7:11].hex(" ") == "9f 85 4d c3"
    assert link.now_s == pytest.approx(confirm.end_s + 0.001)
    hf.carry(link, AIRCRAFT, [1])
    assert hf.pdu_of(hf.mpdus(link, AIRCRAFT)[-1]).aircraft_id == confirm.transmit.frames[0][11]


def test_packets_wait_for_the_logon():
    link = hf.start()
    link.send(AIRCRAFT, b"down")
    link.send(GROUND, b"up")
    assert link.run_until(lambda: hf.is_idle(link), 400)
    assert (link.delivered(GROUND), link.delivered(AIRCRAFT)) == ([b"down"], [b"up"])


def test_an_aircraft_that_hears_no_squitter_stays_silent_and_gives_up():
    link = hf.start(survivors=losing(hf.is_squitter))
    assert link.run_until(link.went_down, 9 * hf.FRAME_S)
    assert reasons(link, AIRCRAFT) == ["no squitter was heard for 8 frames"]
    assert not hf.mpdus(link, AIRCRAFT)
    assert link.stations[AIRCRAFT].deadline_s is None


def test_the_aircraft_uses_only_the_slots_of_squitters_that_it_heard():
    def is_lost(burst):
        return hf.is_squitter(burst) and hf.pdu_of(burst).frame_index % 3 == 0

    link = hf.logged_on(survivors=losing(is_lost))
    hf.carry(link, AIRCRAFT, [30_000])
    known = hf.assignments(link, [burst for burst in hf.squitters(link) if not is_lost(burst)])
    assert all(hf.slot_of(link, burst) in known for burst in hf.mpdus(link, AIRCRAFT))
    assert hf.resent(link) == 0  # each slot is acknowledged twice


def test_lost_requests_are_repeated_after_a_growing_random_back_off():
    waits = []
    for seed in range(30):
        link = hf.logged_on(seed=seed, survivors=losing(first(3, from_aircraft)))
        rounds = [(hf.slot_of(link, burst) - 3) // 13 for burst in hf.mpdus(link, AIRCRAFT)]
        frames = [notice.details["frames"] for notice in link.seen(AIRCRAFT, Notice)]
        assert [after - before - 1 for before, after in itertools.pairwise(rounds)] == frames
        waits.append(frames)
    assert [set(each) for each in zip(*waits, strict=True)] == [{0, 1}, {0, 1, 2, 3}, {0, 1, 2, 3}]


def test_a_lost_confirm_is_repeated_and_loses_no_data():
    link = hf.start(survivors=losing(first(1, is_uplink)))
    hf.carry(link, GROUND, [30_000], 1500)
    assert [len(link.seen(name, LinkUp)) for name in (AIRCRAFT, GROUND)] == [1, 1]
    assert not link.went_down()
    assert hf.resent(link) > 0


@pytest.mark.parametrize("is_lost", [from_aircraft, is_uplink])
@pytest.mark.parametrize("load", [0, 0.9])
def test_an_unanswered_logon_ends_within_the_bound(is_lost, load):
    layer = HfdlLayer(load=load)
    link = hf.start(layer, survivors=losing(is_lost))
    assert link.run_until(lambda: reasons(link, AIRCRAFT), layer.setup_bound_s(0))
    assert reasons(link, AIRCRAFT) == ["the logon was not confirmed"]
    assert len(hf.mpdus(link, AIRCRAFT)) >= 5


@pytest.mark.parametrize(
    ("sender", "is_lost", "reason"),
    [
        (AIRCRAFT, hf.is_squitter, "no squitter was heard for 8 frames"),
        (AIRCRAFT, from_aircraft, "no data was acknowledged for 640 s"),
        (GROUND, from_aircraft, "no data was acknowledged for 640 s"),
        (GROUND, is_uplink, "no data was acknowledged for 640 s"),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_dead_link_is_reported_and_can_be_connected_again(sender, is_lost, reason, seed):
    link = hf.logged_on(seed=seed)
    hf.carry(link, sender, [500])
    assert link.run_until(lambda: hf.is_idle(link), 200)
    link.survivors = losing(is_lost)
    link.send(sender, bytes(5000))
    assert link.run_until(link.went_down, 640.001)
    assert reasons(link, sender) == [reason]

    link.survivors = losing(lambda burst: False)
    if sender == GROUND:
        assert link.run_until(lambda: reasons(link, AIRCRAFT), 2 * hf.FRAME_S)
        assert reasons(link, AIRCRAFT) == ["the ground station logged the aircraft off"]
    for name in (AIRCRAFT, GROUND):
        link.give(name, "connect")
    assert link.run_until(lambda: len(link.seen(AIRCRAFT, LinkUp)) == 2, 4 * hf.FRAME_S)
    assert [len(link.seen(GROUND, kind)) for kind in (LinkUp, LinkDown)] == [2, 1]
    for name in (AIRCRAFT, GROUND):
        hf.carry(link, name, [700, 3], 200)


def test_an_aircraft_that_missed_its_logoff_is_told_again_when_it_speaks():
    link = hf.logged_on()
    link.survivors = losing(is_uplink)
    link.send(GROUND, b"never")
    hf.wait(link, 800)
    assert hf.pdu_of(hf.mpdus(link, GROUND)[-1]).entries[0].lpdus[0].kind == LpduKind.LOGOFF
    link.survivors = losing(lambda burst: False)
    link.send(AIRCRAFT, b"anyone?")
    assert link.run_until(lambda: reasons(link, AIRCRAFT), 3 * hf.FRAME_S)
    assert link.delivered(GROUND) == []
