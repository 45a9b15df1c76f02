"""A small run of each shipped scenario."""

import math
import tracemalloc

import pytest

from aerorig.analysis.audit import differences
from aerorig.events import (
    AirspaceMeasured,
    Attached,
    BurstReached,
    BurstShared,
    ConnectionBegun,
    ConnectionMade,
    DatagramSent,
    MessageSent,
    ServerRestarted,
    TransactionEnded,
)
from aerorig.events.log import EventLog
from aerorig.scenarios.airspace.file import load_scenario
from aerorig.scenarios.airspace.run import Airspace
from tests.scenarios.airspace.flying import CHEAP, TWO_STATIONS, fly, written

pytestmark = pytest.mark.xdist_group("airspaces")

SMALL = {
    "en-route": {"aircraft": 6, "duration_s": 1500},
    "ground-restart": {"aircraft": 6, "duration_s": 300},
    "oceanic": {"aircraft": 3, "duration_s": 2700, "warm_up_s": 300},
}


@pytest.fixture(scope="module")
def flown(bench):
    return {name: fly(bench, name, **options, **CHEAP) for name, options in SMALL.items()}


@pytest.mark.parametrize("name", SMALL)
def test_it_repeats_from_its_seed_and_follows_from_its_log(bench, flown, name):
    first, again = flown[name], fly(bench, name, **SMALL[name], **CHEAP)

    assert again.result == first.result
    assert again.of(BurstShared) == first.of(BurstShared)
    assert first.result.transactions > 5
    assert list(differences(first.events)) == []


def test_another_seed_is_another_run(bench, flown):
    other = fly(bench, "ground-restart", seed=2, **SMALL["ground-restart"], **CHEAP)

    assert other.result.channels != flown["ground-restart"].result.channels


def test_an_audit_notices_a_transaction_that_was_made_to_look_better(flown):
    events = list(flown["en-route"].events)
    logged = events.pop().model_copy(deep=True)
    assert isinstance(logged, AirspaceMeasured)
    failed = [
        each.model_copy(update={"completed": False}) if isinstance(each, TransactionEnded) else each
        for each in events
    ]

    assert any("transactions_missed is logged as" in e for e in differences([*failed, logged]))


def test_en_route_has_entries_handoffs_and_no_message_in_clear(flown):
    result, on_air = flown["en-route"].result, flown["en-route"].of(BurstShared)
    frames = b"".join(frame for burst in on_air for frame in burst.frames)
    messages = [each.data for each in flown["en-route"].of(MessageSent)]

    assert result.handoffs > 0
    assert result.handshakes >= 1
    assert (result.transactions_missed, result.mode) == (0, "loopback")
    assert len(messages) > 50
    assert not any(message in frames for message in messages)
    counted = [e for e in on_air if e.start_s >= 240 and e.end_s <= 1740]
    offered = sum(each.end_s - each.start_s for each in counted) / 1500
    assert result.channel_use <= result.channels["vhf"].offered_load == pytest.approx(offered, 0.01)


def test_after_a_restart_every_aircraft_says_hello_at_once(flown):
    run = flown["ground-restart"]
    (restart,) = run.of(ServerRestarted)
    begun = [e for e in run.of(ConnectionBegun) if e.reason == "the server restarted"]

    assert sum(each.time_s == restart.time_s for each in begun) >= 5
    assert run.result.handshake_median_s <= run.result.recovery_s < 300


def test_an_oceanic_flight_leaves_vhf_for_hf_and_resumes(flown):
    run = flown["oceanic"]

    assert [each.link for each in run.of(Attached, "aircraft-1")] == ["vhf", "hf"]
    assert run.result.handshakes_resumed == run.result.handshakes >= 2
    assert run.result.mode == "packet-model"


@pytest.mark.parametrize(
    ("way", "most_at_once"), [("spread", 1), ("on-demand", 1), ("paced", 2), ("unannounced", 1)]
)
def test_the_ways_to_spread_a_restart(bench, way, most_at_once):
    restart = {"reconnect": way, "spread_s": 100, "at_a_time": 2}
    options = {"aircraft": 5, "duration_s": 1200 if way == "unannounced" else 200}
    run = fly(bench, "ground-restart", **options, **CHEAP, restart=restart)
    begun_s = [e.time_s for e in run.of(ConnectionBegun) if e.on_air and e.reason != "entry"]

    assert len(begun_s) >= 3
    assert max(map(begun_s.count, begun_s)) == most_at_once
    if way == "unannounced":
        assert min(begun_s) >= 270 + 120
        assert run.result.transactions_unfinished > 0
    else:
        assert max(begun_s) <= 270 + 100
        assert run.result.recovery_s < math.inf


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("keeps", [None, True], ids=["by default", "kept"])
def test_only_a_server_that_keeps_its_tickets_resumes(bench, stored, keeps):
    options = {"aircraft": 3, "duration_s": 200, "reconnect": "resume", "stored_sessions": stored}
    restart = {"keeps_tickets": keeps, "at_s": 150}
    result = fly(bench, "ground-restart", **options, **CHEAP, restart=restart).result

    assert result.handshakes_failed == 0
    assert result.handshakes - result.handshakes_resumed == (0 if keeps else 3)


@pytest.mark.parametrize(("reconnect", "before"), [("resume", ["resumed"]), ("carry-on", [])])
def test_a_restart_reaches_the_aircraft_that_enter_after_it(bench, tmp_path, reconnect, before):
    scenario = written(tmp_path, TWO_STATIONS.replace("[50, 7,", "[50, 1,"))
    options = {"reconnect": reconnect, "duration_s": 500, "sessions.ticket_age_s": 3000}
    run = fly(bench, scenario, **CHEAP, **options, restart={"at_s": 250, "keeps_tickets": False})
    on_air = {each.session for each in run.of(ConnectionBegun) if each.on_air}
    made = [(e.node, e.handshake) for e in run.of(ConnectionMade) if e.session in on_air]

    assert [how for node, how in made if node == "aircraft-1"] == [*before, "full"]
    assert [how for node, how in made if node == "aircraft-2"] == ["full"]


def test_with_no_security_a_restart_costs_nothing(bench):
    run = fly(bench, "ground-restart", aircraft=4, duration_s=300, profile="none")

    assert (run.result.recovery_s, run.result.handshakes, run.result.dtls) == (0, 0, None)
    assert {len(each.payload) for each in run.of(DatagramSent)} >= {20, 30}


def test_aircraft_collide_in_hfs_random_access_slots_and_still_log_on(bench):
    options = {"aircraft": 8, "duration_s": 600, "warm_up_s": 10, "profile": "none"}
    run = fly(bench, "oceanic", **options, links="hf", conditions="quiet")
    requests = {(e.channel, e.burst) for e in run.of(BurstShared) if e.labels == ("logon request",)}
    fates = [each for each in run.of(BurstReached) if (each.channel, each.burst) in requests]

    assert any(each.overlapped and not each.decoded for each in fates)
    assert len({each.node for each in run.of(Attached)}) >= 8
    assert run.result.transactions > run.result.transactions_missed == 0


@pytest.mark.long
def test_ten_times_the_duration_takes_no_more_memory(bench):
    def peak_bytes(duration_s):
        options = {"aircraft": 10, "duration_s": duration_s, **CHEAP}
        airspace = Airspace(
            bench, EventLog(), load_scenario("en-route", bench.file.link, options), 1
        )
        tracemalloc.start()
        airspace.measure()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak_bytes(10)
    assert peak_bytes(36_000) < 1.5 * peak_bytes(3600)
