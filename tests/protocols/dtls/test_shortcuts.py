"""Each shortcut happens, shortens what it should, and says what it gave up."""

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.errors import ImpossibleError, UsageError
from aerorig.events import Measured
from aerorig.events.log import LOG_NAME, EventLog, read_log
from aerorig.evidence.folder import Recording
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.handshake import Handshake
from tests.evidence.test_capture import tshark

BASE = {"kex": "ML-KEM-512", "cert": "ML-DSA-44", "mutual": True}
RESUME = {"reconnect": "resume"}
STORED = RESUME | {"stored_sessions": True}
KEM_KEY_BYTES, KEM_CIPHERTEXT_BYTES, SIGNATURE_KEY_BYTES = 800, 768, 1312
"""FIPS 203 and 204."""


@pytest.fixture
def run(handshake):
    def run(link="packet", on_link=None, **options):
        result = handshake(link, on_link, **BASE | options)
        assert result.error is None
        return result

    return run


@pytest.mark.parametrize(
    ("options", "kind", "shortcuts", "kex", "secrecy", "authentication"),
    [
        ({}, "full", [], True, True, "ML-DSA-44 certificate"),
        (RESUME, "resumed", [], True, True, "ML-DSA-44 certificate, at the first contact"),
        (
            STORED | {"fresh_kex": False, "cookie": True},
            "resumed",
            ["stored session"],
            False,
            False,
            "ML-DSA-44 certificate, at the first contact",
        ),
        (
            RESUME | {"dtls": "1.2"},
            "resumed",
            [],
            False,
            False,
            "ML-DSA-44 certificate, at the first contact",
        ),
        (
            STORED | {"dtls": "1.2", "raw_keys": True},
            "resumed",
            ["stored session"],
            False,
            False,
            "ML-DSA-44 raw key, at the first contact",
        ),
        ({"psk": True, "mutual": False}, "psk", [], True, True, "pre-shared key"),
        ({"psk": True, "fresh_kex": False}, "psk", [], False, False, "pre-shared key"),
        (
            {"reuse_kex_key": True, "dtls": "1.2", "ticket": True},
            "full",
            ["reused key"],
            True,
            False,
            "ML-DSA-44 certificate",
        ),
        (
            {"raw_keys": True, "cert": "Falcon-512"},
            "full",
            ["raw keys"],
            True,
            True,
            "Falcon-512 raw key",
        ),
        (
            {"compress_certificates": True},
            "full",
            ["compressed certificates"],
            True,
            True,
            "ML-DSA-44 certificate",
        ),
        (
            {"cookie": True, "decoy_share": True},
            "full",
            ["decoy share"],
            True,
            True,
            "ML-DSA-44 certificate",
        ),
        (
            {"reconnect": "carry-on"},
            "none",
            [],
            True,
            False,
            "ML-DSA-44 certificate, at the first contact",
        ),
    ],
)
def test_what_each_shows_and_gives_up(run, options, kind, shortcuts, kex, secrecy, authentication):
    result = run(**options)

    assert (result.handshake, result.shortcuts) == (kind, shortcuts)
    assert (result.kex, result.forward_secrecy) == ("ML-KEM-512" if kex else None, secrecy)
    assert (result.server_authentication, result.client_authentication) == (authentication,) * 2
    assert (result.mutual, result.retransmitted_bytes) == (True, 0)
    assert run(**options).transcript_sha256 == result.transcript_sha256


def test_resuming_does_not_authenticate_a_client_that_never_was(run):
    assert run(**RESUME, mutual=False).client_authentication == "none"


def test_what_each_saves(run):
    def saved(before, after):
        return run(**before).total_bytes - run(**before | after).total_bytes

    assert saved(RESUME, STORED) > 2 * SIGNATURE_KEY_BYTES
    assert saved(STORED, {"fresh_kex": False}) > KEM_KEY_BYTES + KEM_CIPHERTEXT_BYTES - 50
    assert saved({"cookie": True}, {"decoy_share": True}) > KEM_KEY_BYTES - 50
    assert saved({}, {"raw_keys": True}) > 2 * SIGNATURE_KEY_BYTES
    assert saved({"send": "all", "cert": "ECDSA-P256"}, {"compress_certificates": True}) > 0
    assert saved({"dtls": "1.2"}, {"reuse_kex_key": True}) == 0


def test_a_reconnection_is_measured_apart_from_its_first_contact(run):
    alone, again = run(ticket=True), run(**RESUME)

    assert (again.first_contact_s, again.first_contact_bytes) == (alone.link_s, alone.total_bytes)
    assert (alone.stage, again.stage, again.cert) == ("first contact", "reconnection", None)
    assert again.link_s < alone.link_s


def test_both_runs_are_logged_and_the_capture_decrypts(prepare, tmp_path):
    with Recording(tmp_path) as recording:
        scenario = prepare("packet", log=recording.log, dtls="1.2", kex="P-256", **STORED)
        assert scenario.measure().ok
    results = [e.result for e in read_log(tmp_path / LOG_NAME) if isinstance(e, Measured)]
    messages = [data for (data,) in tshark(tmp_path, "data.data") if data]

    assert [each["handshake"] for each in results] == ["full", "resumed"]
    assert len(messages) == 4
    assert bytes.fromhex(messages[-1]) == scenario.session.endpoints["client"].received[0]


@pytest.mark.parametrize("options", [STORED, STORED | {"dtls": "1.2"}, {"psk": True}])
def test_each_datagram_lost_in_turn(run, options):
    for number in range(1, run(**options).datagrams + 1):
        assert run(**options, run={"drop": frozenset({number})}).dropped == [number]


def test_a_pre_shared_key_outlasts_openssls_sessions_of_304_s(run):
    assert run("packet", {"delay_s": 306}, psk=True).link_s > 2 * 306


def test_a_ticket_still_arrives_on_a_lossy_link(run):
    results = [
        run("packet", {"loss": 0.15}, seed=seed, cert="ECDSA-P256", **RESUME) for seed in range(8)
    ]

    assert any(result.datagrams_lost for result in results)


def test_a_session_moves_to_another_link_and_keeps_working(prepare):
    scenario = prepare("satellite", **BASE, reconnect="carry-on", first_contact_link="packet")
    result = scenario.measure()

    assert (result.error, result.link, result.first_contact_link) == (None, "satellite", "packet")
    assert (result.total_bytes, result.link_s, result.client_peak_heap_bytes) == (0, 0, None)
    assert scenario.send("server", b"CLIMB TO FL350") > result.first_contact_s


@pytest.mark.parametrize("reconnect", ["resume", "carry-on"])
def test_on_the_wall_clock(reconnect):
    with Bench(load_bench(None, clock="wall")) as bench:
        profile = Profile().amended(BASE | {"reconnect": reconnect, "timer": 120})
        result = Handshake(
            bench, EventLog(), Configuration(bench.file.link.packet, profile, 1)
        ).measure()

    assert (result.error, result.clock, result.stage) == (None, "wall", "reconnection")


def test_a_first_contact_that_fails_is_the_result(handshake):
    result = handshake("packet", **BASE | RESUME, raw_keys=True, server_issuer="untrusted")

    assert (
        result.error
        == "first contact: client: certificate verify failed: the raw key is not a trusted one"
    )
    assert (result.link_s, result.forward_secrecy, result.server_authentication) == (None,) * 3


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"dtls": "1.2", "psk": True}, "psk needs DTLS 1.3"),
        ({"dtls": "1.2", "compress_certificates": True}, "needs DTLS 1.3"),
        ({"dtls": "1.2", "decoy_share": True, "cookie": True}, "needs DTLS 1.3"),
        ({"dtls": "1.2", "fresh_kex": True} | RESUME, "resumes without a key exchange"),
        ({"dtls": "1.2", "ticket": True} | STORED, "by its ID"),
        ({"dtls": "1.2", "reuse_kex_key": True} | RESUME, "needs a second key exchange"),
        ({"reuse_kex_key": True}, "needs DTLS 1.2"),
        ({"decoy_share": True}, "needs cookie"),
        ({"decoy_share": True, "cookie": True, "kex": "X25519"}, "the decoy itself"),
        ({"raw_keys": True, "compress_certificates": True}, "only certificates"),
        ({"psk": True} | RESUME, "itself a pre-shared key"),
        ({"psk": True, "server_issuer": "untrusted"}, "psk uses no certificates"),
        ({"fresh_kex": False}, "a key from elsewhere"),
        ({"fresh_kex": True, "reconnect": "carry-on"}, "no second handshake"),
        ({"stored_sessions": True}, "needs reconnect"),
        ({"first_contact_link": "vhf"}, "needs reconnect"),
    ],
)
def test_what_cannot_work_is_refused(prepare, options, reason):
    with pytest.raises(ImpossibleError, match=reason):
        prepare("packet", **options)


def test_a_misspelt_first_link_is_refused(prepare):
    with pytest.raises(UsageError, match="did you mean vhf"):
        prepare("packet", first_contact_link="vhff", **RESUME)


def test_the_suite_passes(aerorig):
    finished = aerorig("run", "shortcuts", "--seed", "1", "--json")

    assert finished.code == 0, finished.out
    assert [line["verdict"] for line in finished.lines if "id" in line] == ["passed"] * 7
