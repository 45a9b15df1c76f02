"""What `analyse` makes of captures. One that shows less never comes out better."""

import os
from pathlib import Path

import pytest

import aerorig
from tests.captures.making import AIRCRAFT, GROUND, packets, tool, write, write_keys
from tests.wire.openssl_traffic import connect, self_signed, server

SOUND = ["-cipher", "ECDHE-ECDSA-AES128-GCM-SHA256"]


@pytest.fixture
def analyse(tmp_path):
    def analyse(timed, *logs, policy=None, **options):
        keylog = write_keys(tmp_path / "keys", *logs) if logs else None
        if policy:
            options["policy"] = tmp_path / "policy.toml"
            options["policy"].write_text(policy)
        return aerorig.analyse(write(tmp_path / "capture", timed), keylog=keylog, **options)

    return analyse


def found(result, verdict):
    return {each.rule: each.detail for each in result.findings if each.verdict == verdict}


@pytest.fixture(scope="module")
def openssl(tmp_path_factory):
    """Gives a session of Debian's OpenSSL, and its key log."""

    def openssl(*options, key=("ec", "-pkeyopt", "ec_paramgen_curve:P-256"), issue=(), **more):
        folder = tmp_path_factory.mktemp("openssl")
        certificate = self_signed(folder / "cert.pem", "-newkey", *key, issuing=issue)
        with server(*certificate, "-client_renegotiation", *options) as port:
            datagrams, _ = connect(port, folder / "keys", *options, **more)
        return datagrams, (folder / "keys").read_text().splitlines()

    return openssl


def test_a_sound_session_passes_with_keys_and_in_dtls_12_without(openssl, analyse):
    datagrams, keys = openssl(*SOUND)
    (keyed,), (keyless,) = analyse(packets(datagrams), keys), analyse(packets(datagrams))
    assert (keyed.verdict, keyed.cert, keyed.cookie, keyed.warnings) == (
        "passed",
        "ECDSA-P256",
        True,
        [],
    )
    assert (keyless.verdict, keyless.total_bytes) == ("passed", keyed.total_bytes)
    assert "not verified" in keyless.warnings[0]
    assert keyless.retransmitted_bytes is keyless.alerts is None


SHA_256 = ["-sigalgs", "ECDSA+SHA256:RSA+SHA256"]
"""At security level 0, OpenSSL 3.5 would also offer SHA-1, which is a second weakness."""


@pytest.mark.parametrize(
    ("options", "more", "rule", "words"),
    [
        (
            ["-cipher", "ECDHE-ECDSA-NULL-SHA:@SECLEVEL=0", *SHA_256],
            {},
            "suites",
            "accepted TLS_ECDHE_ECDSA_WITH_NULL_SHA",
        ),
        ([*SOUND, "-groups", "secp256k1:P-256"], {}, "groups", "server accepted secp256k1"),
        (
            ["-cipher", "AESGCM+ECDSA:@SECLEVEL=0", "-sigalgs", "ECDSA+SHA1"],
            {},
            "signatures",
            "signed with ecdsa_sha1",
        ),
        (
            ["-cipher", "AESGCM+ECDHE:@SECLEVEL=0", *SHA_256],
            {"key": ["rsa:1024"]},
            "certificates",
            "only 1024 bits",
        ),
        (
            ["-cipher", "AESGCM+ECDHE:@SECLEVEL=0", *SHA_256],
            {"issue": ["-sha1"]},
            "certificates",
            "signed with sha1",
        ),
        (
            SOUND,
            {"issue": ["-addext", "extendedKeyUsage=clientAuth"]},
            "certificates",
            "not that of a server",
        ),
    ],
)
def test_each_weakness_of_a_real_stack_is_named(openssl, analyse, options, more, rule, words):
    datagrams, keys = openssl(*options, **more)
    (result,) = analyse(packets(datagrams), keys)
    assert (result.verdict, list(found(result, "broken"))) == ("failed", [rule])
    assert words in found(result, "broken")[rule]


def test_a_renegotiation_is_judged_and_without_keys_is_not_shown(openssl, analyse):
    datagrams, keys = openssl(*SOUND, renegotiations=1)
    (keyed,), (keyless,) = analyse(packets(datagrams), keys), analyse(packets(datagrams))
    assert (keyed.verdict, keyed.renegotiations) == ("passed", 1)
    assert keyed.total_bytes == keyless.total_bytes < 0.6 * sum(len(d.payload) for d in datagrams)
    assert "renegotiated" in found(keyless, "not shown")["suites"]


def test_dtls_13_without_keys_or_with_wrong_ones_is_not_shown(agent, analyse):
    traffic = agent.handshake("1.3", cookie=True)
    timed, wrong = packets(traffic.datagrams), [line[:-4] + "0000" for line in traffic.keylog]
    assert analyse(timed, traffic.keylog)[0].verdict == "passed"
    for logs, cause in (((), "no key log"), ((wrong,), "don't open")):
        (result,) = analyse(timed, *logs)
        assert (result.verdict, result.ok, result.total_bytes) == ("not shown", None, None)
        assert cause in found(result, "not shown")["certificates"]


@pytest.mark.parametrize(("dtls", "keyed"), [("1.2", True), ("1.2", False), ("1.3", True)])
def test_no_handshake_datagram_can_be_missing_from_a_pass(agent, analyse, dtls, keyed):
    traffic = agent.handshake(dtls, cookie=True, mutual=True, mtu=300)
    timed, logs = packets(traffic.datagrams), [traffic.keylog] * keyed
    needed = [n for n, each in enumerate(traffic.read().datagrams) if each.handshake_bytes]
    sessions = [
        packets(
            traffic.datagrams[:n] + traffic.datagrams[n + 1 :],
            (AIRCRAFT[0], 41_000 + n),
            at_s=n + 1,
        )
        for n in needed
    ]
    policy = "[freshness]\nkey_shares = false"
    whole, *rest = analyse(
        [*timed, *(p for each in sessions for p in each)],
        *logs,
        policy=policy,
        link="packet",
        runs=1,
    )
    assert (whole.verdict, whole.ok, len(rest)) == ("passed", True, len(needed))
    assert [(each.ok, each.total_bytes, each.link_s) for each in rest] == [
        (None, None, None)
    ] * len(needed)


def test_a_snap_length_is_named(agent, tmp_path):
    plain = write(tmp_path / "a", packets(agent.handshake("1.2", cookie=True).datagrams))
    tool("editcap", "-s", 200, plain, tmp_path / "b")
    (result,) = aerorig.analyse(tmp_path / "b")
    assert (result.verdict, found(result, "held")) == ("not shown", {})
    assert "snap length" in result.error


def test_sessions_that_interleave_or_share_a_port_are_kept_apart(agent, analyse):
    versions = ["1.2", "1.3", "1.3", "1.2"]
    all_four = [agent.handshake(dtls, cookie=True, seed=n) for n, dtls in enumerate(versions)]
    places = [(40_000, 0), (40_001, 0.005), (40_000, 5), (40_000, 9)]
    timed = [
        packet
        for each, (port, at_s) in zip(all_four, places, strict=True)
        for packet in packets(each.datagrams, (AIRCRAFT[0], port), at_s=at_s)
    ]
    results = analyse(timed, *(each.keylog for each in all_four))
    assert [(each.dtls, each.verdict) for each in results] == [
        (each, "passed") for each in versions
    ]


def test_a_generator_that_repeats_is_told_from_a_session_seen_twice(agent, analyse):
    traffic = agent.handshake("1.3", cookie=True)
    first = packets(traffic.datagrams)
    beyond_a_nat = packets(traffic.datagrams, ("198.51.100.1", 777), GROUND, at_s=0.001)
    (once,) = analyse(first + beyond_a_nat, traffic.keylog)
    assert once.verdict == "passed"
    _, again = analyse(first + packets(traffic.datagrams, at_s=60), traffic.keylog)
    for side in ("client", "server"):
        for what in ("random", "key share"):
            assert (
                f"the {side} repeated the {what} of session 1"
                in found(again, "broken")["freshness"]
            )


def test_a_session_whose_start_is_missing_is_found_but_not_shown(agent, analyse):
    for dtls in ("1.2", "1.3"):
        (result,) = analyse(packets(agent.handshake(dtls).datagrams[-2:]))
        assert (result.verdict, result.error) == (
            "not shown",
            "the capture lacks the client's first hello",
        )


@pytest.mark.parametrize("dtls", ["1.2", "1.3"])
def test_a_later_session_without_its_hellos_is_not_laid_on_the_first(agent, analyse, dtls):
    first, later = (agent.handshake(dtls, cookie=True, seed=seed) for seed in (1, 2))
    readings = zip(later.datagrams, later.read().datagrams, strict=True)
    rest = [each for each, reading in readings if "ClientHello" not in reading.message_names]
    (alone,) = analyse(packets(first.datagrams), first.keylog)
    one, two = analyse(packets(first.datagrams) + packets(rest, at_s=1000), first.keylog)
    assert (one.verdict, one.total_bytes) == ("passed", alone.total_bytes)
    assert (two.verdict, two.error) == ("not shown", "the capture lacks the client's first hello")


def test_a_capture_that_ends_early_is_not_put_down_to_missing_keys(agent, analyse):
    traffic = agent.handshake("1.2", cookie=True)
    last = max(each.datagram for each in traffic.read().messages)
    (result,) = analyse(packets(traffic.datagrams[:last]))
    assert {result.error, *found(result, "not shown").values()} == {
        "the capture lacks the end of the handshake"
    }


def test_a_server_that_amplifies_or_passes_over_post_quantum(agent, analyse):
    hybrid, classical = "X25519MLKEM768", "X25519"
    sound = agent.handshake("1.3", kex=[hybrid], cookie=True)
    weak = agent.handshake("1.3", kex=[classical, hybrid], seed=2)
    timed = packets(sound.datagrams) + packets(weak.datagrams, at_s=5)
    broken = found(analyse(timed, sound.keylog, weak.keylog)[1], "broken")
    assert "the client gave first place to the classical X25519" in broken["post_quantum"]
    assert f"the server chose X25519, though both sides have {hybrid}" in broken["post_quantum"]
    assert "demanded no cookie" in broken["cookies"]


@pytest.mark.skipif(
    "AERORIG_RECORDINGS" not in os.environ, reason="needs other people's recordings"
)
def test_the_illustrated_session_of_wolfssl():
    folder = Path(os.environ["AERORIG_RECORDINGS"], "illustrated-dtls")
    (result,) = aerorig.analyse(folder / "capture.pcap", keylog=folder / "keylog.txt")
    assert (result.ok, result.finished) == (True, {"client": True, "server": True})
    assert (result.dtls, result.kex, result.cert) == ("1.3", "X25519", "RSA-2048")
    assert set(found(result, "broken")) == {"signatures", "cookies"}
