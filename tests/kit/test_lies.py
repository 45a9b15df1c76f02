"""A port with a bug, or one that says what isn't so, does not pass."""

import pytest

import aerorig as api
from aerorig.core.errors import BenchError, LackingError
from tests.peers.test_matrices import run
from tests.protocols.dtls.own_stacks import write_bench

pytestmark = pytest.mark.xdist_group("kit")


@pytest.mark.parametrize(
    ("bug", "side", "settings", "words"),
    [
        ("no-verification", "client", {}, "the client did not verify the server's certificate"),
        ("established-early", "client", {}, "a session before the server's Finished had come"),
        ("claims-1.3", "server", {}, "the server reports ('1.3', "),
        ("claims-ml-kem", "client", {}, "the client reports ('1.2', 'X25519MLKEM768', "),
        ("claims-a-suite", "client", {}, "AES_128_GCM_SHA256'), but the wire shows"),
        ("claims-ml-dsa", "client", {}, "0x0905 for the server's signature, but the wire shows"),
        ("leaks", "client", {}, "the client sent application data in clear"),
        ("chatters", "server", {}, "the server sent bytes that are not DTLS"),
        ("counts", "server", {}, "the server sent bytes that are not DTLS"),
        ("comments", "client", {}, "the client sent bytes that are not DTLS"),
        (
            "ignores-timer",
            "client",
            {"drop": [1], "timer": 9},
            "ClientHello after 1.000 s, and its",
        ),
        ("ignores-timer", "server", {"drop": [2], "timer": 9}, "its timer was to be 9 s"),
        ("ignores-mtu", "server", {"mtu": 400}, "over its MTU of 400"),
        ("no-cookie", "server", {"cookie": True}, "was to demand a cookie, and did not"),
        ("short-chain", "server", {"send": "all"}, "the server sent 1 of its 2 certificates"),
    ],
)
def test_the_wire_gives_it_away(kit_bench, bug, side, settings, words):
    results = []
    for each in ("", bug):
        with api.open_bench(kit_bench(each, side)) as bench:
            results.append(bench.handshake("packet", **settings))
    assert results[0].error is None
    assert words in results[1].error
    assert results[1].total_s is None


@pytest.mark.parametrize(
    ("bug", "side", "suite", "test", "words"),
    [
        ("claims-verified", "client", "regression", "REG-09", "accepted a certificate from an un"),
        *(
            pytest.param(*each, marks=pytest.mark.long)
            for each in (
                ("claims-verified", "server", "regression", "REG-21", "fails even without"),
                ("established-after-refusing", "client", "regression", "REG-09", "completed is 1"),
                ("ignores-revocation", "client", "security", "SECU-06-VHF-1.2", "a revoked cert"),
                ("ignores-address", "server", "policy", "POLI-13-1.2-SERVER", "another address"),
            )
        ),
    ],
)
def test_a_suite_gives_it_away(tmp_path, kit_bench, bug, side, suite, test, words):
    sound, seeded = (
        run(kit_bench(each, side), tmp_path / f"out-{each}", [suite], [f"--include=id:{test}"])[
            test
        ]
        for each in ("", bug)
    )
    assert (sound["verdict"], seeded["verdict"]) == ("passed", "failed")
    assert words in seeded["message"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"dtls": "1.3"}, "DTLS 1.3"),
        ({"kex": "ML-KEM-768"}, "ML-KEM-768, which the client's port doesn't declare"),
        ({"cert": "ML-DSA-44"}, "ML-DSA-44"),
        ({"cipher_suite": "TLS_ECDHE_ECDSA_WITH_AES_128_CCM"}, "AES_128_CCM"),
        ({"ticket": True}, "AERORIG_TICKETS"),
        ({"raw_keys": True}, "AERORIG_RAW_KEYS"),
        ({"offer": "stock"}, "can't set offer"),
        ({"protocol": "tls"}, "speaks only DTLS"),
    ],
)
def test_what_it_does_not_declare_is_refused_and_never_ignored(kit_bench, settings, words):
    with api.open_bench(kit_bench()) as bench, pytest.raises(LackingError, match=words):
        bench.handshake("packet", **settings)


def test_what_it_cannot_measure_is_null_and_meets_no_limit(tmp_path, seeded_port, monkeypatch):
    monkeypatch.setenv("PLAIN_PORT", "1")
    table = {"kind": "kit", "command": seeded_port}
    with api.open_bench(write_bench(tmp_path, client=table, server=table)) as bench:
        result = bench.handshake("packet")
        with pytest.raises(LackingError, match="port counts no cycles"):
            bench.check.at_most("total_s", 1000)
        with pytest.raises(LackingError, match="AERORIG_CRL"):
            bench.handshake("packet", check_revocation=True)
    assert (result.error, result.client_cpu_s, result.total_s) == (None, None, None)
    assert "neither port declares AERORIG_KEY_LOG" in " ".join(result.warnings)


def test_a_broken_cycle_counter_gives_no_time(kit_bench):
    with api.open_bench(kit_bench("stuck-counter")) as bench:
        result = bench.handshake("packet")
    assert (result.error, result.client_cpu_s, result.total_s) == (None, None, None)
    assert "`cycles` that never moved" in result.not_measured["total_s"]
    with api.open_bench(kit_bench("wraps")) as bench, pytest.raises(BenchError, match="backwards"):
        bench.handshake("packet")


@pytest.mark.parametrize(
    ("bug", "verdict", "words"),
    [
        ("constant-random", "failed", "repeated the"),
        pytest.param("", "not applicable", "none is its own", marks=pytest.mark.long),
    ],
)
def test_declaring_a_seeded_generator_earns_no_pass(tmp_path, kit_bench, bug, verdict, words):
    name = "POLI-15-1.2-CLIENT"
    test = run(kit_bench(bug), tmp_path / "out", ["policy"], [f"--include=id:{name}"])[name]
    assert (test["verdict"], words in test["message"]) == (verdict, True)
