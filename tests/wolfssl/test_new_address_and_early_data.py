"""Connection IDs and early data do what they promise on the wire, and cost what the docs say."""

import pytest

from aerorig import BenchError, LackingError, UsageError
from aerorig.analysis.audit import differences
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.matrix import spread
from aerorig.events import DatagramSent, EndpointStepped
from aerorig.events.log import LOG_NAME, EventLog, read_log
from aerorig.evidence.folder import Recording
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.handshake import Handshake
from tests.evidence.test_capture import tshark

MOVED = {"kex": "P-384", "reconnect": "carry-on", "address_change": True}
RESUMED = {"kex": "ML-KEM-512", "reconnect": "resume", "stored_sessions": True}
EARLY = RESUMED | {"early_data": True}
DELAY_S = 2


@pytest.fixture(scope="module")
def rig():
    with Bench(load_bench("wolfssl")) as bench:
        yield bench


def measured(rig, log=None, **options):
    setup = Configuration(rig.file.link.choose("packet", {}), Profile(**options), 1)
    handshake = Handshake(rig, log or EventLog(), setup)
    return handshake, handshake.measure()


@pytest.mark.parametrize(("dtls", "inner_type_bytes"), [("1.2", 1), ("1.3", 0)])
def test_an_id_keeps_the_session_and_lengthens_each_record(wolfssl, dtls, inner_type_bytes):
    plain = wolfssl.handshake("packet", dtls=dtls, kex="P-384")
    moved = wolfssl.handshake("packet", dtls=dtls, connection_id_bytes=6, **MOVED)

    assert (moved.error, moved.shortcuts) == (None, ["new address", "connection ID"])
    assert (moved.handshake, moved.total_bytes) == ("none", 0)
    assert moved.message_overhead_bytes == plain.message_overhead_bytes + 6 + inner_type_bytes


@pytest.mark.parametrize("dtls", ["1.2", "1.3"])
def test_without_an_id_the_session_is_lost_with_the_address(wolfssl, dtls):
    assert wolfssl.handshake("packet", dtls=dtls, **MOVED | {"address_change": False}).ok
    error = wolfssl.handshake("packet", dtls=dtls, **MOVED).error

    assert error == "application data from the client did not reach the server"


def test_an_id_works_with_the_defaults_and_the_timeline_reads_its_records(aerorig):
    """The default key share takes a second hello."""
    options = ("reconnect=carry-on", "address_change=true", "connection_id_bytes=4")
    words = (word for each in options for word in ("--dtls-option", each))
    done = aerorig("handshake", "--bench", "wolfssl", "--link", "packet", *words)

    assert done.code == 0, done.out
    assert done.out.count("application data") == 2


def test_the_ground_cannot_reach_the_aircraft_before_it_has_spoken(rig, monkeypatch):
    def ground_first(session, early):
        assert (yield from session.send("server", b"CONTACT SHANWICK")) is None
        assert (yield from session.send("client", b"HELLO")) is not None
        assert (yield from session.send("server", b"CONTACT SHANWICK")) is not None

    setup = Profile(connection_id_bytes=4, **MOVED)
    handshake = Handshake(
        rig, EventLog(), Configuration(rig.file.link.choose("packet", {}), setup, 1)
    )
    handshake.measure(
        after_first_contact=lambda first: monkeypatch.setattr(type(first), "_probe", ground_first)
    )

    assert [each.flow for each in handshake.record.of(DatagramSent)] == [0, 1, 1]


@pytest.mark.parametrize("dtls", ["1.2", "1.3"])
def test_a_replayed_or_forged_record_does_not_move_the_session(rig, dtls):
    handshake, _ = measured(rig, dtls=dtls, kex="P-384", connection_id_bytes=4)
    client, server, now_us = rig.kit("client"), rig.kit("server"), 10**8
    old = [e.payload for e in handshake.record.of(DatagramSent) if e.sender == "client"][-1]
    (new,) = client.step("client", now_us, send=b"WILCO").datagrams
    forged = new[:-1] + bytes([new[-1] ^ 1])

    steps = [server.step("server", now_us, datagram=each, source=9) for each in (old, forged, new)]

    assert [(each.peer_address, each.received) for each in steps] == [
        (0, []),
        (0, []),
        (9, [b"WILCO"]),
    ]


def test_tshark_links_both_addresses_by_the_id_and_with_no_key(rig, tmp_path):
    with Recording(tmp_path) as recording:
        measured(rig, recording.log, dtls="1.2", connection_id_bytes=4, **MOVED)
    payloads = tshark(tmp_path, "udp.srcport", "udp.payload")
    content_type_with_id, id_in_hex = "19", slice(22, 30)  # RFC 9146, section 4
    seen = {(port, data[id_in_hex]) for port, data in payloads if data[:2] == content_type_with_id}

    assert len({port for port, _ in seen}) == 2
    assert len({id for _, id in seen}) == 1
    assert list(differences(read_log(tmp_path / LOG_NAME))) == []


def test_early_data_arrives_a_round_trip_sooner_and_the_hellos_cpu_time_still_counts(wolfssl):
    late = wolfssl.handshake("packet", {"delay_s": DELAY_S}, **RESUMED)
    early = wolfssl.handshake("packet", {"delay_s": DELAY_S}, **EARLY)
    first_step = next(each for each in wolfssl.events if isinstance(each, EndpointStepped))

    assert (early.error, early.shortcuts) == (None, ["stored session", "early data"])
    assert early.earliest_message_s == pytest.approx(DELAY_S, abs=0.1)
    assert late.earliest_message_s == pytest.approx(3 * DELAY_S, abs=0.1)
    assert (late.forward_secrecy, early.forward_secrecy) == (True, False)
    assert first_step.of_handshake


def test_early_data_that_is_lost_is_not_counted_as_early(wolfssl):
    result = wolfssl.handshake("packet", {"delay_s": DELAY_S}, drop=[1], timer=10, **EARLY)

    assert result.error is None
    assert result.earliest_message_s > 10 + 3 * DELAY_S


def test_early_data_that_the_server_never_accepts_is_a_failure_with_its_cause(wolfssl):
    too_long = EARLY | {"kex": "X25519MLKEM768"}

    assert "may take a larger client_mtu" in wolfssl.handshake("packet", **too_long).error
    assert wolfssl.handshake("packet", client_mtu=1500, **too_long).ok


def test_the_suites_of_both_pass_and_show_the_replay(aerorig):
    done = aerorig("run", "connection-ids", "early-data", "--bench", "wolfssl", "--json")

    assert [each["verdict"] for each in done.lines] == ["passed"] * 7


def test_the_campaigns_cases_complete(rig):
    cases = spread(*load_campaign("shortcuts"), rig.file.link, {"link": "hf", "cert": "ML-DSA-44"})
    results = [measured(rig, **each.profile.model_dump())[1] for each in cases]

    assert [each.error for each in results] == [None] * len(cases)
    assert {"early data", "connection ID"} <= {name for r in results for name in r.shortcuts}


@pytest.mark.parametrize("options", [EARLY, {"connection_id_bytes": 4}, MOVED])
def test_the_openssl_agent_says_that_it_lacks_them(handshake, options):
    with pytest.raises(LackingError, match="make agent-wolfssl"):
        handshake("packet", **options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"early_data": True}, "needs reconnect = resume"),
        (EARLY | {"cookie": True}, "can't go with cookie"),
        (EARLY | {"dtls": "1.2", "kex": "P-384"}, "needs DTLS 1.3"),
        ({"address_change": True}, "needs reconnect"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(wolfssl, options, words):
    with pytest.raises(UsageError, match=words):
        wolfssl.handshake("packet", **options)


def test_an_id_longer_than_wolfssl_takes_is_named(rig):
    with pytest.raises(BenchError, match="so long a connection ID"):
        measured(rig, connection_id_bytes=11)
