"""All that the wolfSSL agent declares works against OpenSSL, in both roles."""

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.shipped import FIXTURES
from aerorig.events import DatagramSent
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.handshake import Handshake

IN_12 = {"dtls": "1.2", "kex": "P-384"}
RESUME = {"reconnect": "resume"}
STORED = RESUME | {"stored_sessions": True}
POST_QUANTUM = {"kex": "ML-KEM-512", "cert": "ML-DSA-44", "mutual": True}


@pytest.fixture(scope="module")
def declared():
    with Bench(load_bench("wolfssl")) as bench:
        bench.meet_kits()
        return bench.kit("client").declared


def test_each_declared_key_exchange(mixed, declared):
    assert {"ML-KEM-512", "ML-KEM-768", "ML-KEM-1024", "X25519MLKEM768"} <= set(declared.kex)
    for kex in declared.kex:
        result = mixed.handshake("packet", kex=kex, cert="ECDSA-P256")
        assert (result.error, result.kex) == (None, kex)


@pytest.mark.parametrize("quick", [True, pytest.param(False, marks=pytest.mark.long)])
def test_each_declared_certificate(mixed, declared, quick):
    assert {"ML-DSA-44", "ML-DSA-65", "ML-DSA-87"} <= set(declared.cert)
    for cert in (each for each in declared.cert if each.startswith("RSA") != quick):
        for dtls in ("1.3",) if cert.startswith("ML") else ("1.2", "1.3"):
            result = mixed.handshake("packet", dtls=dtls, kex="X25519", cert=cert, mutual=True)
            assert (result.error, result.cert, result.client_cert) == (None, cert, cert)


@pytest.mark.long
def test_each_declared_cipher_suite(mixed, wolfssl, declared):
    """OpenSSL's security level bars 8-byte tags. There only the rig's reader is independent."""
    for suite in declared.cipher_suite:
        dtls = "1.2" if "_WITH_" in suite else "1.3"
        cert = "RSA-2048" if "_RSA_" in suite else "ECDSA-P256"
        bench = wolfssl if "_CCM_8" in suite else mixed
        result = bench.handshake("packet", dtls=dtls, kex="P-256", cert=cert, cipher_suite=suite)
        assert (result.error, result.cipher_suite) == (None, suite)


@pytest.mark.parametrize(
    ("options", "kind", "shortcuts"),
    [
        ({"psk": True}, "psk", []),
        ({"psk": True, "fresh_kex": False}, "psk", []),
        (POST_QUANTUM | {"raw_keys": True}, "full", ["raw keys"]),
        (RESUME | {"kex": "ML-KEM-512"}, "resumed", []),
        (POST_QUANTUM | STORED, "resumed", ["stored session"]),
        (STORED | {"fresh_kex": False}, "resumed", ["stored session"]),
        (IN_12 | RESUME, "resumed", []),
        (IN_12 | STORED | {"mutual": True}, "resumed", ["stored session"]),
        (POST_QUANTUM | {"cookie": True, "ticket": True}, "full", []),
        (POST_QUANTUM | {"server_mtu": 228, "client_mtu": 1500}, "full", []),
        ({"check_revocation": True, "chain_length": 3, "send": "without-root"}, "full", []),
    ],
)
def test_each_declared_option(mixed, options, kind, shortcuts):
    result = mixed.handshake("packet", **options)

    assert (result.error, result.handshake, result.shortcuts) == (None, kind, shortcuts)


@pytest.mark.parametrize(
    "flaw",
    [
        {"server_issuer": "untrusted"},
        {"server_issuer": "untrusted", "raw_keys": True},
        {"server_flaw": "revoked-authority", "chain_length": 3, "send": "without-root"},
        {"client_flaw": "wrong-name", "mutual": True},
    ],
)
def test_a_bad_peer_is_refused_in_wolfssls_own_words(wolfssl, flaw):
    refuser = "server" if "client_flaw" in flaw else "client"
    error = wolfssl.handshake("packet", **flaw).error

    assert error.startswith(f"{refuser}: ")
    assert "wolfSSL error" in error


def test_a_session_resumes_over_a_round_trip_as_long_as_hfs(wolfssl):
    result = wolfssl.handshake("packet", {"delay_s": 40}, kex="P-384", **RESUME)

    assert (result.error, result.handshake) == (None, "resumed")


def test_a_cookie_that_was_not_asked_for_is_noted(wolfssl):
    note = "the server demanded a cookie, though the profile has none"

    assert note in wolfssl.handshake("packet", **IN_12).warnings
    assert note not in wolfssl.handshake("packet", **IN_12, cookie=True).warnings
    assert note not in wolfssl.handshake("packet").warnings


def test_a_hello_without_a_key_share_is_no_decoy(wolfssl):
    result = wolfssl.handshake("packet", cookie=True)

    assert (result.error, result.shortcuts) == (None, [])


def test_a_seed_fixes_the_bytes_whatever_ran_before(wolfssl):
    def transcript(seed, **options):
        return wolfssl.handshake("packet", seed=seed, **options).transcript_sha256

    first = transcript(7, **POST_QUANTUM | STORED)
    assert transcript(8, **POST_QUANTUM | STORED) != first
    transcript(9, **IN_12 | RESUME)
    assert transcript(7, **POST_QUANTUM | STORED) == first


def test_memory_is_counted_afresh_and_none_leaks(wolfssl):
    def peaks(**options):
        result = wolfssl.handshake("packet", seed=1, mutual=True, **options)
        return result.server_peak_heap_bytes, result.server_peak_stack_bytes

    small = peaks(kex="P-256", cert="ECDSA-P256")
    for _ in range(3):
        large = peaks(kex="ML-KEM-1024", cert="ML-DSA-87", check_revocation=True, **STORED)
        large = peaks(kex="ML-KEM-1024", cert="ML-DSA-87")

    ml_dsa_87_matrix_bytes = 8 * 7 * 256 * 4  # FIPS 204
    assert large[0] > small[0] + ml_dsa_87_matrix_bytes
    assert peaks(kex="P-256", cert="ECDSA-P256") == pytest.approx(small, abs=512)


def test_wolfssl_acknowledges_part_of_a_flight_and_only_the_rest_is_resent(wolfssl, handshake):
    options = POST_QUANTUM | {"timer": 8}
    whole = wolfssl.handshake("packet", **options)
    repaired = wolfssl.handshake("packet", drop=[4], **options)
    (lost,) = (each for each in wolfssl.events if isinstance(each, DatagramSent) and each.dropped)
    by_openssl = handshake("packet", run={"drop": frozenset([4])}, **options)

    assert (whole.partial_acks, whole.retransmitted_bytes) == (0, 0)
    assert (lost.sender, repaired.partial_acks) == ("server", 1)
    assert repaired.retransmitted_bytes == len(lost.payload)
    assert repaired.link_s < options["timer"] < by_openssl.link_s
    assert by_openssl.partial_acks == 0
    assert by_openssl.retransmitted_bytes > 0.9 * whole.server_bytes


def test_a_server_hello_alone_draws_an_ack_and_no_early_resend(wolfssl):
    result = wolfssl.handshake("packet", timer=8, drop=[6])
    (lost,) = (each for each in wolfssl.events if isinstance(each, DatagramSent) and each.dropped)

    assert (lost.sender, result.error) == ("server", None)
    assert result.partial_acks >= 1


def test_a_lost_hello_starts_a_storm_of_resends_only_with_wolfssls_stock_interval(tmp_path):
    def after_the_loss(bench_file):
        with Bench(load_bench(bench_file)) as bench:
            link = bench.file.link.choose("packet", {"rate": 8000})
            setup = Configuration(
                link, Profile(**POST_QUANTUM), 1, drop=frozenset([2]), timeout_s=80
            )
            return Handshake(bench, EventLog(), setup).measure()

    stock = tmp_path / "stock.toml"
    usual = (FIXTURES / "benches/wolfssl.toml").read_text()
    stock.write_text(usual.replace('kind = "kit"', 'kind = "kit"\noptions = "stock-resends"'))
    spaced, storm = after_the_loss("wolfssl"), after_the_loss(str(stock))

    assert spaced.error is None
    assert spaced.retransmitted_bytes < spaced.total_bytes / 2
    assert not storm.ok
    assert storm.retransmitted_bytes > 5 * spaced.total_bytes
