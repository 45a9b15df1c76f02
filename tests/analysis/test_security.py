"""A result's tier is that of the weakest key that the handshake rests on."""

import ssl

import pytest

from aerorig.protocols.dtls.certificates.chains import chain_keys
from tests.protocols.dtls.authorities import Authorities

FULLY, KEYS_ONLY = "fully post-quantum", "post-quantum keys"
PQ = "ML-DSA-65"


@pytest.fixture
def own(tmp_path):
    return Authorities(tmp_path).profile


@pytest.mark.parametrize(
    ("chain", "options", "tier", "level"),
    [
        ((PQ, PQ), {}, FULLY, 3),
        ((PQ, "ECDSA"), {}, KEYS_ONLY, 3),
        ((PQ, "ECDSA"), {"side": "client"}, KEYS_ONLY, 3),
        (("ECDSA", PQ), {}, KEYS_ONLY, 3),
        ((PQ, "ECDSA", PQ), {"sent": 2}, KEYS_ONLY, 3),
        ((PQ, PQ, "ECDSA"), {}, KEYS_ONLY, 3),
        ((PQ, "ML-DSA-44"), {}, FULLY, 2),
        ((PQ, PQ), {"also_trusted": [PQ]}, FULLY, 3),
        ((PQ, PQ), {"also_trusted": ["ML-DSA-44"]}, FULLY, 2),
        # The client holds the same two kinds of root in both, and the second shows that it accepts
        # a server from the classical one. So whoever breaks ECDSA can pass for the first's server.
        ((PQ, PQ), {"also_trusted": ["ECDSA"]}, KEYS_ONLY, 3),
        ((PQ, "ECDSA"), {"also_trusted": [PQ]}, KEYS_ONLY, 3),
    ],
)
def test_the_weakest_key_of_a_users_chain_decides(handshake, own, chain, options, tier, level):
    result = handshake("packet", profile=own(*chain, **options))

    assert (result.error, result.security_tier, result.security_level) == (None, tier, level)


@pytest.mark.parametrize(
    ("shortcut", "tier"),
    [
        ({"reconnect": "resume"}, KEYS_ONLY),
        ({"reconnect": "carry-on"}, KEYS_ONLY),
        ({"compress_certificates": True}, KEYS_ONLY),
        ({"raw_keys": True}, FULLY),
    ],
)
def test_only_raw_keys_leave_the_authority_out(handshake, own, shortcut, tier):
    assert handshake("packet", profile=own(PQ, "ECDSA"), **shortcut).security_tier == tier


@pytest.mark.parametrize(
    ("options", "tier", "level"),
    [
        ({"kex": "X25519"}, "classical", 0),
        ({"cert": "Falcon-512", "chain_length": 4, "minimal_certificates": True}, FULLY, 1),
        ({"cert": PQ, "mutual": True, "client_cert": "ECDSA-P256"}, KEYS_ONLY, 3),
        ({"cert": PQ, "reconnect": "resume", "fresh_kex": False}, FULLY, 3),
        ({"psk": True, "kex": "ML-KEM-768"}, FULLY, 3),
        ({"psk": True, "kex": "X25519"}, "post-quantum certificates only", 0),
        ({"psk": True, "kex": "ML-KEM-1024", "fresh_kex": False}, FULLY, 0),
        ({"cert": PQ, "server_issuer": "untrusted"}, None, None),
    ],
)
def test_the_rigs_own_credentials(handshake, options, tier, level):
    result = handshake("packet", **options)

    assert (result.security_tier, result.security_level) == (tier, level)


def test_a_chain_that_cannot_be_followed_has_an_unknown_key(bench, own, tmp_path):
    own(PQ, PQ)
    leaf = ssl.PEM_cert_to_DER_cert((tmp_path / "own.pem").read_text())
    root = (tmp_path / "trust.pem").read_text()

    assert chain_keys(bench.certificate_agent, [leaf], [root]) == [PQ, PQ]
    assert chain_keys(bench.certificate_agent, [leaf], []) == [PQ, None]
    assert chain_keys(bench.certificate_agent, [leaf[:-9]], [root]) == [None]
    assert chain_keys(bench.certificate_agent, [], [root]) == [None]


@pytest.mark.parametrize("options", [{}, {"reconnect": "resume", "fresh_kex": False}])
def test_a_known_weakness_is_named(handshake, options):
    result = handshake("packet", kex="HQC-128", **options)

    assert result.security_weakness == ["HQC-128"]
    assert "HQC-128 has a known weakness" in result.warnings[0]
    assert "CVE-2025-48946" in result.warnings[0]


def test_a_users_server_has_its_name_checked_unless_that_is_waived(handshake, own):
    profile = own("ECDSA", "ECDSA", name="tower.example")

    unnamed = handshake("packet", profile=profile)
    assert "hostname mismatch" in unnamed.error
    assert "server_name" in unnamed.error
    named = handshake("packet", profile=profile, server_name="tower.example")
    assert (named.error, named.warnings) == (None, [])
    waived = handshake("packet", profile=profile, check_server_name=False)
    assert (waived.error, "name was not checked" in waived.warnings[0]) == (None, True)
