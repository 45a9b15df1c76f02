"""A link's life: set-up, keep-alives, loss and re-establishment."""

import pytest

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.station import LinkDown, LinkUp
from aerorig.links.vdl2.layer import Vdl2Layer
from tests.links.vdl2.channel import (
    carry,
    labels,
    linked,
    lose,
    notices,
    packets,
    settle,
    silence,
    start,
)


def everything(burst):
    return burst.transmit.frames


def test_packets_wait_for_the_link():
    link = start()
    assert carry(link, AIRCRAFT, [b"early"]) is not None
    assert labels(link) == [(AIRCRAFT, "XID poll"), (GROUND, "XID final"), (AIRCRAFT, "I 0 poll")]


def test_a_repeated_request_does_not_reset_the_grounds_link():
    link = start(survivors=lose("XID final"))
    assert carry(link, GROUND, [b"early"]) is not None
    assert link.seen(GROUND, LinkUp) == [LinkUp()]
    [(expired_s, what)] = notices(link, AIRCRAFT)
    assert what == "T3 expired"
    assert 7.215 <= expired_s - link.bursts[0].end_s <= 8.096


@pytest.mark.parametrize("settings", [{}, {"load": 0.5}, {"transmissions": 2, "t3_min_s": 25}])
@pytest.mark.parametrize("seed", range(5))
def test_set_up_spends_every_retry_within_its_bound(settings, seed):
    layer = Vdl2Layer(**settings)
    link = start(layer, seed=seed, lead_s=0.05, survivors=silence)
    assert link.run_until(link.went_down, layer.setup_bound_s(0.05))
    reason = f"no answer to {layer.transmissions} link requests"
    assert link.seen(AIRCRAFT, LinkDown) == [LinkDown(reason)]


def test_set_up_ends_at_its_bound_on_a_jammed_channel():
    link = start()
    link.give(AIRCRAFT, "carrier_changed", True)
    assert link.run_until(link.went_down, 1000)
    assert link.now_s == Vdl2Layer().setup_bound_s(0.0)
    assert "too busy" in link.seen(AIRCRAFT, LinkDown)[0].reason


def test_the_aircraft_keeps_an_idle_link_alive():
    link = linked()
    up_s = link.now_s
    link.run_until(lambda: False, 2000)
    assert notices(link, AIRCRAFT) == [(up_s + 1200, "T4 expired")]
    assert labels(link, since=2) == [(AIRCRAFT, "RR 0 poll"), (GROUND, "RR 0 final")]


def test_unanswered_keep_alives_end_the_link_on_both_sides():
    link = linked()
    link.survivors = silence
    link.run_until(lambda: False, 2000)
    for name in (AIRCRAFT, GROUND):
        assert link.seen(name, LinkDown) == [
            LinkDown("no answer to a keep-alive after 6 transmissions")
        ]
        assert labels(link).count((name, "RR 0 poll")) == 6


def test_giving_up_tells_the_peer():
    link = linked(survivors=lose(*["I 0 poll"] * 6))
    assert carry(link, GROUND, [b"lost"]) is None
    link.run_until(lambda: False, 2)
    assert link.seen(AIRCRAFT, LinkDown) == [LinkDown("the peer has no link: it sent DISC")]


def test_a_station_without_a_link_answers_dm():
    link = linked(survivors=lose(*["I 0 poll"] * 6, "DISC"))
    assert carry(link, GROUND, [b"lost"]) is None
    settle(link)
    link.send(AIRCRAFT, b"unaware")
    settle(link)
    assert link.seen(AIRCRAFT, LinkDown) == [LinkDown("the peer has no link: it sent DM")]
    assert link.delivered(GROUND) == []


def test_a_new_link_holds_nothing_of_the_old():
    link = linked()
    link.send(AIRCRAFT, *packets(9000))
    link.run_until(lambda: len(link.bursts) == 4, 10)  # the ground holds part of the packet
    link.survivors = silence
    link.run_until(link.went_down, 100)
    link.run_until(lambda: False, 2)  # its DISC is lost too
    link.survivors = everything
    link.give(AIRCRAFT, "connect")
    link.send(AIRCRAFT, b"fresh")
    settle(link)
    assert link.seen(GROUND, LinkDown) == [LinkDown("the aircraft asked for a new link")]
    assert link.delivered(GROUND) == [b"fresh"]
