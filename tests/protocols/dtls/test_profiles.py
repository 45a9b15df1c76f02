import subprocess

import pytest

from aerorig.core.errors import UsageError


def test_the_atn_ips_baseline(handshake):
    result = handshake(profile="atn-ips")

    assert result.ok, result.error
    assert (result.kex, result.cert, result.client_cert) == ("P-256", "ECDSA-P256", "ECDSA-P256")
    assert (result.profile, result.cipher_suite) == ("atn-ips", "TLS_AES_128_GCM_SHA256")


@pytest.mark.parametrize(
    ("dtls", "cookie_message"), [("1.2", "HelloVerifyRequest"), ("1.3", "HelloRetryRequest")]
)
@pytest.mark.parametrize("wanted", [False, True])
def test_cookie_and_ticket_show_on_the_wire(prepare, dtls, cookie_message, wanted):
    scenario = prepare(dtls=dtls, cookie=wanted, ticket=wanted)
    result = scenario.measure()
    names = [message.name for message in scenario.session.dtls.wire.messages]

    assert (result.error, result.retransmitted_bytes) == (None, 0)
    assert (cookie_message in names, "NewSessionTicket" in names) == (wanted, wanted)


@pytest.mark.parametrize(("send", "sent"), [("leaf", 1), ("without-root", 3), ("all", 4)])
def test_which_certificates_of_a_chain_are_sent(prepare, send, sent):
    scenario = prepare(chain_length=4, send=send, mutual=True)

    assert scenario.measure().ok
    assert [len(chain) for chain in scenario.session.dtls.wire.certificates.values()] == [sent] * 2


@pytest.mark.parametrize("dtls", ["1.2", "1.3"])
@pytest.mark.parametrize("send", ["leaf", "without-root", "all"])
def test_a_chain_from_an_unknown_root_is_rejected_however_it_is_sent(handshake, dtls, send):
    result = handshake(dtls=dtls, chain_length=3, send=send, server_issuer="untrusted")

    assert result.error.startswith("client: certificate verify failed")
    assert result.alerts == ["client: unknown_ca"]


@pytest.fixture
def own_profile(tmp_path):
    """A profile beside certificates that Debian's openssl made, in PEM and in DER."""
    new_key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for command in (
        f"req -x509 {new_key} -subj /CN=Lab -keyout ca.key -out ca.pem -days 30",
        f"req -x509 {new_key} -subj /CN=tower -keyout key.pem -out cert.pem -days 30 -CA ca.pem "
        "-CAkey ca.key -addext subjectAltName=DNS:tower.example -addext basicConstraints=CA:false",
        "x509 -in cert.pem -outform DER -out cert.der",
        "pkey -in key.pem -outform DER -out key.der",
        "pkey -in key.pem -aes256 -passout pass:secret -out locked.pem",
    ):
        subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True, capture_output=True)

    def own_profile(certificate="cert.pem", key="key.pem"):
        path = tmp_path / "lab.toml"
        path.write_text(
            f'server_certificate = "{certificate}"\nserver_key = "{key}"\n'
            'trust = "ca.pem"\nserver_name = "tower.example"\ndtls = 1.3\n'
        )
        return str(path)

    return own_profile


@pytest.mark.parametrize("form", ["pem", "der"])
def test_users_own_certificates(handshake, own_profile, form):
    result = handshake(profile=own_profile(f"cert.{form}", f"key.{form}"))

    assert (result.error, result.cert, result.profile) == (None, "ECDSA-P256", "lab")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"server_name": "other.example"}, "mismatch"),
        ({"certificate_time": "2099-01-01T00:00Z"}, "expired"),
    ],
)
def test_users_own_certificates_are_really_checked(handshake, own_profile, change, reason):
    assert reason in handshake(profile=own_profile(), **change).error


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"key": "absent.pem"}, "can't read .*absent.pem"),
        ({"key": "ca.key"}, "ca.key: .*(match|belong)"),
        ({"key": "locked.pem"}, "locked.pem: .*encrypted"),
        ({"certificate": "lab.toml"}, "lab.toml with .*certificate"),
    ],
)
def test_faulty_certificate_files_name_the_cause(prepare, own_profile, files, cause):
    with pytest.raises(UsageError, match=cause):
        prepare(profile=own_profile(**files))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"kex": "Classic-McEliece-348864"}, "DTLS 1.3 can't carry .*; use DTLS 1.2"),
        ({"kex": "secp256k1"}, "DTLS 1.3 can't carry secp256k1"),
        ({"kex": "P256_LightSaber"}, "P256_LightSaber is absent: "),
        ({"cert": "Rainbow-I-Classic"}, "is absent: "),
        ({"kex": "ML-DSA-65"}, "ML-DSA-65 is a certificate algorithm, not a key exchange"),
        ({"client_cert": "ML-DSA-44"}, "only used with mutual"),
        ({"server_key": "key.pem"}, "go together"),
        ({"cipher_suite": "TLS_ROT13"}, "TLS_ROT13"),
        ({"dtls": "1.2", "cipher_suite": "TLS_AES_128_GCM_SHA256"}, "TLS_AES_128_GCM_SHA256"),
        ({"cookies": "true"}, "did you mean cookie"),
    ],
)
def test_what_cannot_work_is_refused_beforehand(prepare, settings, cause):
    with pytest.raises(UsageError, match=cause):
        prepare(**settings)


def test_a_substitute_is_labelled(handshake):
    result = handshake(profile="hamel2023", cert="SPHINCS+")

    assert (result.error, result.cert) == (None, "SPHINCS+-SHA2-128f-simple")
    assert "substitute" in result.warnings[0]
    assert result.cert_library.startswith("liboqs 0.13")
