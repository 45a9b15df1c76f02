"""One aircraft's flight: its handoffs and moves, and what becomes of its session."""

import itertools
import json
import math
import shutil

import pytest

from aeromodem.bursts import Burst
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.errors import BenchError, UsageError
from aerorig.events import (
    Attached,
    BurstShared,
    ConnectionBegun,
    ConnectionMade,
    Detached,
    KeyUpdateOrdered,
    SessionOpened,
    TransactionBegun,
    TransactionEnded,
)
from tests.modem.judges import dumpvdl2_json, needs_dumpvdl2
from tests.protocols.dtls.own_stacks import S_CLIENT, write_bench
from tests.scenarios.airspace.flying import CHEAP, OUT_TO_SEA, TWO_STATIONS, fly, written

pytestmark = pytest.mark.xdist_group("flights")

ONE_MESSAGE = """\
[[transaction]]
name = "first"
sender = "ground"
on_entry = true
bytes = 3000
reply_bytes = 20
budget = "cpdlc-europe"
"""


def handshakes(run):
    on_air = {each.session for each in run.of(ConnectionBegun, "aircraft-1") if each.on_air}
    return [each.handshake for each in run.of(ConnectionMade) if each.session in on_air]


@pytest.fixture(scope="module")
def crossing(bench, tmp_path_factory):
    scenario = written(tmp_path_factory.mktemp("crossing"), TWO_STATIONS)
    return fly(bench, scenario, **CHEAP, sessions={"key_update_s": 600})


def test_it_finds_a_station_by_its_gsif_and_hands_off_past_halfway(crossing):
    entry, handoff = crossing.of(Attached)
    gsifs_s = [
        e.end_s for e in crossing.of(BurstShared) if (e.station, *e.labels) == ("west", "GSIF")
    ]
    halfway_s = 10 + 3 * 71_470 / (450 * 1852 / 3600)

    assert [(each.station, each.change) for each in (entry, handoff)] == [
        ("west", "entry"),
        ("east", "handoff"),
    ]
    assert 0 < entry.time_s - next(at_s for at_s in gsifs_s if at_s > 10) < 2
    assert halfway_s < handoff.time_s < halfway_s + 500
    assert all(101 <= round(b - a) <= 114 for a, b in itertools.pairwise(gsifs_s))


def test_its_session_outlasts_the_handoff_and_its_key_updates(crossing):
    last_update_s = crossing.of(KeyUpdateOrdered)[-1].time_s

    assert (handshakes(crossing), crossing.result.key_updates) == (["full"], 3)
    assert all(each.completed for each in crossing.of(TransactionEnded))
    assert any(each.time_s > last_update_s for each in crossing.of(TransactionEnded))


@needs_dumpvdl2
def test_dumpvdl2_knows_the_gsif_and_the_handoff_for_what_they_are(crossing):
    wanted = [e for e in crossing.of(BurstShared) if e.labels[0].startswith("XID")]
    gsif = next(e for e in crossing.of(BurstShared) if (e.station, *e.labels) == ("east", "GSIF"))
    lines = dumpvdl2_json([Burst(each.frames) for each in (gsif, *wanted)]).splitlines()
    read = [json.loads(line)["vdl2"] for line in lines]
    xids = [each["avlc"]["xid"] for each in read]

    assert [each["type"] for each in xids] == [
        "GSIF",
        "XID_CMD_LE",
        "XID_RSP_LE",
        "XID_CMD_HO",
        "XID_RSP_HO",
    ]
    assert {"name": "gs_location", "value": {"lat": 50, "lon": 6}} in xids[0]["vdl_params"]
    logged_octets = [72, 59, 59]
    sizes = [read[place]["burst_len_octets"] for place in (0, 3, 4)]
    assert sizes == pytest.approx(logged_octets, abs=4)


@pytest.mark.parametrize(
    ("reconnect", "sessions", "expected"),
    [
        ("none", {}, ["full", "full", "full"]),
        ("resume", {}, ["resumed", "resumed", "resumed"]),
        ("resume", {"ticket_age_s": 10**6}, ["full", "resumed", "resumed"]),
        ("carry-on", {}, []),
        ("carry-on", {"new_address": "on-move"}, ["full", "full"]),
    ],
)
def test_a_move_does_to_the_session_what_the_profile_says(
    bench, tmp_path, reconnect, sessions, expected
):
    scenario = written(tmp_path, OUT_TO_SEA)
    run = fly(bench, scenario, **CHEAP, reconnect=reconnect, sessions=sessions)
    hosts = {each.addresses["client"][0] for each in run.of(SessionOpened)}

    assert [each.link for each in run.of(Attached)] == ["vhf", "satellite", "vhf"]
    assert handshakes(run) == expected
    assert len(hosts) == (3 if "new_address" in sessions else 1)
    assert run.of(TransactionEnded)[-1].completed


def test_a_ticket_ages_in_flight(bench, tmp_path):
    text = OUT_TO_SEA.replace("1500\n\n", "20\n\n").replace('"vhf", ', "")
    scenario = written(tmp_path, text)

    def renewed_after(lifetime_s):
        options = {"duration_s": lifetime_s + 100, "traffic_scale": 0.01, "conditions": "quiet"}
        sessions = {"lifetime_s": lifetime_s, "ticket_age_s": 0}
        return handshakes(
            fly(bench, scenario, **CHEAP, **options, reconnect="resume", sessions=sessions)
        )

    assert renewed_after(7100) == ["resumed", "resumed"]
    assert renewed_after(7300) == ["resumed", "full"]


def test_out_of_range_the_link_fails_and_transactions_are_missed(bench, tmp_path):
    run = fly(bench, written(tmp_path, OUT_TO_SEA), **CHEAP, links="vhf", traffic_scale=5)

    assert run.of(Detached)[0].failed
    assert [each.change for each in run.of(Attached)][-1] == "same station"
    assert run.result.transactions_missed >= run.result.transactions_unfinished > 0
    assert run.result.transaction_p99_s == math.inf


def test_a_transaction_is_charged_for_the_handshake_that_it_waits_for(bench, tmp_path):
    written(tmp_path, ONE_MESSAGE, "one.toml")
    scenario = written(tmp_path, 'traffic = "one.toml"\n' + TWO_STATIONS)
    plain = fly(bench, scenario, duration_s=200, profile="none").result
    large = fly(bench, scenario, duration_s=200, cert="ML-DSA-65", mutual=True).result

    assert (plain.transactions, plain.transactions_missed) == (1, 0)
    assert 3000 * 8 / 31_500 < plain.transaction_p95_s < 6
    assert (large.transactions, large.transactions_missed) == (1, 1)
    assert 20 < large.handshake_p95_s < large.transaction_p95_s < large.handshake_p95_s + 8


def test_an_aircraft_that_never_gets_a_link_misses_its_transactions(bench, tmp_path):
    deaf = {"sensitivity_dbm": -50, "ground_dbm": 0}
    run = fly(bench, written(tmp_path, TWO_STATIONS), **CHEAP, radio=deaf)

    assert run.of(TransactionBegun)[0].time_s == 10 + 240
    assert run.result.transactions == run.result.transactions_missed > 0


def test_a_flight_that_leaves_before_its_traffic_begins_is_not_overlooked(bench, tmp_path):
    far_and_short = TWO_STATIONS.replace("[[50, 0, 35000], [50, 7,", "[[10, 0, 35000], [10, 0.4,")
    result = fly(bench, written(tmp_path, far_and_short), profile="none", duration_s=400).result

    assert (result.flights, result.flights_without_link) == (3, 2)
    assert (result.transactions, result.first_link_p95_s) == (0, math.inf)


@pytest.mark.parametrize(("busy_dbm", "best_case"), [(-98, ["vhf"]), (-80, [])])
def test_a_kinder_radio_is_a_best_case(bench, tmp_path, busy_dbm, best_case):
    options = {"profile": "none", "duration_s": 1, "radio.busy_dbm": busy_dbm}

    assert fly(bench, written(tmp_path, TWO_STATIONS), **options).result.best_case == best_case


def test_a_certificate_that_is_refused_carries_no_message(bench, tmp_path):
    scenario = written(tmp_path, TWO_STATIONS)
    result = fly(bench, scenario, **CHEAP, server_issuer="untrusted", duration_s=900).result

    assert result.handshakes == result.handshakes_failed > 5
    assert "certificate verify failed" in result.first_error
    assert result.transactions == result.transactions_unfinished > 0


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_one_aircraft_is_the_users_own_stack(tmp_path):
    client = {"command": S_CLIENT, "dtls": "1.2"}
    scenario = written(tmp_path, TWO_STATIONS)
    with Bench(load_bench(write_bench(tmp_path, client=client))) as bench:
        run = fly(bench, scenario, aircraft=3, duration_s=400, traffic_scale=4)
    own = run.of(TransactionEnded, "aircraft-1")

    assert handshakes(run) == ["full"]
    assert len(own) > 10
    assert all(each.completed for each in own)
    assert run.result.dtls == "1.3"
    assert run.result.own_stack.startswith("the client is openssl, with DTLS 1.2")


def test_a_reconnection_does_not_hide_the_stacks_crash(tmp_path):
    crashing = ["sh", "-c", f"(sleep 100; kill -SEGV $$) & exec {S_CLIENT}"]
    file = load_bench(write_bench(tmp_path, client={"command": crashing, "dtls": "1.2"}))
    with Bench(file) as bench, pytest.raises(BenchError, match=r"client's own stack.*signal 11"):
        fly(bench, written(tmp_path, TWO_STATIONS), aircraft=1, duration_s=400)


def test_a_stack_that_only_echoes_is_refused(tmp_path):
    file = load_bench(write_bench(tmp_path, server={"address": "127.0.0.1:9"}))
    with Bench(file) as bench, pytest.raises(UsageError, match="only echoes"):
        fly(bench, written(tmp_path, TWO_STATIONS))


@pytest.mark.emulated
def test_one_aircraft_is_a_board(tmp_path):
    with Bench(load_bench("qemu-pi2")) as bench:
        run = fly(bench, written(tmp_path, TWO_STATIONS), **CHEAP, aircraft=3, duration_s=400)

    assert (run.result.client_runs_on, handshakes(run)) == ("emulated", ["full"])
    assert all(each.completed for each in run.of(TransactionEnded, "aircraft-1"))
