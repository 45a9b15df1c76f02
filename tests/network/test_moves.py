"""A session that a test hands off, moves, or gives another channel."""

import pytest

import aerorig
from aerorig.events import BurstSent
from aerorig.links.vdl2 import xid
from aerorig.links.vdl2.frames import Frame, FrameKind, source_of
from tests.scenarios.airspace.flying import KeptLog


@pytest.fixture
def lab():
    with aerorig.open_bench(seed=1) as bench:
        assert bench.handshake("vhf", {"snr_db": 25}, kex="X25519").ok
        yield bench


def test_a_handoff_goes_to_another_station_in_a_handoff_frame(prepare):
    handshake = prepare("vhf", log=(log := KeptLog()), kex="X25519")
    assert handshake.measure().ok
    assert [handshake.hand_off(handshake.link) for _ in range(2)] == [None, None]
    assert handshake.send("server", b"CLIMB TO FL350") < 2

    uplinks = [e for e in log.events if isinstance(e, BurstSent) and e.station == "ground"]
    assert source_of(uplinks[-1].frames[0]).number == source_of(uplinks[0].frames[0]).number + 2
    answers = [
        Frame(FrameKind.XID, info=e.frames[0][9:-2]) for e in uplinks if "XID" in e.labels[0]
    ]
    assert [xid.is_handoff(each) for each in answers] == [False, True, True]


def test_a_message_takes_the_new_links_time_and_meets_its_new_channel(lab):
    lab.move_to("packet", {"delay_s": 30})
    assert 30 < lab.send("client", b"REQUEST CLIMB") < 31
    lab.change_channel(delay_s=60)
    assert 60 < lab.send("client", b"REQUEST CLIMB") < 61
    lab.change_channel(loss=0.999)
    assert lab.send("client", b"REQUEST CLIMB") is None


def test_the_handshakes_figures_dont_pass_for_the_new_links(lab):
    lab.check.at_most("link_s", 60)
    lab.move_to("hf")

    with pytest.raises(aerorig.UsageError, match="check them before those change"):
        lab.check.at_most("link_s", 60)


def test_a_packet_link_that_carries_nothing_takes_no_session(lab):
    with pytest.raises(aerorig.CheckFailedError, match="none of 100 messages from the client"):
        lab.move_to("satellite", {"loss": 0.99999})


def test_a_move_keeps_the_conditions(prepare):
    handshake = prepare("vhf", {"conditions": "operational"})

    assert handshake.link_named("satellite", {}).loss == 0.01
    assert handshake.link_named("satellite", {"conditions": "quiet"}).loss == 0


def test_what_needs_a_new_link_is_no_change_of_channel(lab):
    with pytest.raises(aerorig.UsageError, match="window can't change while the link is up"):
        lab.change_channel(window=1)


def test_a_session_stays_where_it_is_if_the_new_link_never_comes_up(lab):
    with pytest.raises(aerorig.CheckFailedError, match="no answer to 5 link requests"):
        lab.hand_off(snr_db=0)

    assert lab.send("client", b"STILL HERE") < 2
