"""Against the agent's own handshakes."""

import ssl
from dataclasses import replace
from random import Random

import pytest

from aerorig.wire.names import SENDERS
from aerorig.wire.session import Alert, Datagram, read_session
from tests.wire.agent_traffic import DATA

BOTH = {"client": True, "server": True}
NEITHER = {"client": None, "server": None}
both_versions = pytest.mark.parametrize("dtls", ["1.2", "1.3"])


def resent(session):
    return [each.retransmitted_bytes for each in session.datagrams]


def first_copies(session):
    """ACKs are left out: after a loss, OpenSSL may spread one flight's over several."""
    fresh = [each.labels for each in session.datagrams if each.retransmitted_bytes == 0]
    return [labels for labels in fresh if labels != ["ACK"]]


@both_versions
@pytest.mark.parametrize(
    ("kex", "group", "cert", "scheme"),
    [
        ("P-256", 23, "ECDSA-P256", 0x0403),
        ("ffdhe2048", 256, "RSA-2048", 0x0804),
        ("ML-KEM-512", 0x0200, "ML-DSA-44", 0x0904),
        ("X25519MLKEM768", 0x11EC, "ML-DSA-65", 0x0905),
    ],
)
def test_a_mutual_handshake_with_a_cookie(agent, dtls, kex, group, cert, scheme):
    traffic = agent.handshake(dtls, kex=[kex], cert=cert, mutual=True, cookie=True, tickets=1)
    session = traffic.read()
    assert (session.dtls, session.group, session.readable) == (dtls, group, True)
    assert session.signature_scheme == {"client": scheme, "server": scheme}
    for side in SENDERS:
        assert session.certificates[side] == [ssl.PEM_cert_to_DER_cert(*traffic.certificates[side])]
    assert (session.finished, session.application_data, session.alerts) == (BOTH, DATA, [])
    retry = {"1.2": "HelloVerifyRequest", "1.3": "HelloRetryRequest"}[dtls]
    names = [each.name for each in session.messages]
    assert names[:4] == ["ClientHello", retry, "ClientHello", "ServerHello"]
    assert set(resent(session)) == {0}
    for datagram, reading in zip(traffic.datagrams, session.datagrams, strict=True):
        assert len(datagram.payload) in (reading.handshake_bytes, reading.application_bytes)


@pytest.mark.parametrize(
    "suite",
    [
        "TLS_AES_128_GCM_SHA256",
        "TLS_AES_256_GCM_SHA384",
        "TLS_CHACHA20_POLY1305_SHA256",
        "TLS_AES_128_CCM_SHA256",
    ],
)
def test_each_cipher_of_dtls_13(agent, suite):
    session = agent.handshake("1.3", cipher_suite=suite).read()
    assert (session.cipher_suite, session.finished) == (suite, BOTH)
    assert session.application_data == DATA


def test_the_group_is_the_one_agreed_after_a_retry(agent):
    traffic = agent.handshake("1.3", kex=["P-384"], client={"kex": ["X25519", "P-384"]})
    session = traffic.read()
    assert session.messages[1].name == "HelloRetryRequest"
    assert (session.group, session.finished) == (24, BOTH)
    assert read_session(traffic.datagrams[:2], traffic.keylog).group is None


def test_labels_of_a_fragmented_flight(agent):
    session = agent.handshake("1.3", mtu=400).read()
    assert [each.labels for each in session.datagrams] == [
        ["ClientHello"],
        ["ServerHello", "EncryptedExtensions", "Certificate 1/2"],
        ["Certificate 2/2", "CertificateVerify", "Finished 1/2"],
        ["Finished 2/2"],
        ["Finished"],
        ["ACK"],
        ["application data"],
        ["application data"],
    ]


@both_versions
def test_an_untrusted_certificate(agent, dtls):
    session = agent.handshake(dtls, trusted=False).read()
    assert session.alerts == [Alert("client", 48, "unknown_ca", True, 2)]
    assert (session.readable, session.finished["client"]) == (True, None)
    assert session.application_data == {"client": [], "server": []}
    assert session.datagrams[2].handshake_bytes == 0


@both_versions
def test_whichever_datagram_is_lost_the_first_copies_add_up_to_a_clean_handshake(agent, dtls):
    options = {"mutual": True, "cookie": True, "mtu": 500}
    clean = agent.handshake(dtls, **options).read()
    count = sum(each.handshake_bytes > 0 for each in clean.datagrams)
    for lost in range(count):
        traffic = agent.handshake(dtls, drop={lost}, **options)
        session = traffic.read()
        assert (session.readable, session.finished) == (True, BOTH)
        assert [m.name for m in session.messages] == [m.name for m in clean.messages]
        assert traffic.resends
        for index in traffic.resends:
            assert resent(session)[index] == len(traffic.datagrams[index].payload)
        assert first_copies(session) == first_copies(clean)


def test_the_ack_of_a_resent_finished_is_a_resend(agent):
    session = agent.handshake("1.3", drop={3}).read()
    assert [(each.labels, each.retransmitted_bytes) for each in session.datagrams[2:6]] == [
        (["Finished"], 0),
        (["ACK"], 0),
        (["Finished (resent)"], 82),
        (["ACK (resent)"], 40),
    ]


@both_versions
@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_datagrams_does_not_matter(agent, dtls, seed):
    traffic = agent.handshake(dtls, mutual=True, cookie=True, tickets=1, mtu=256)
    in_order = traffic.read()
    Random(seed).shuffle(traffic.datagrams)
    session = traffic.read()
    assert (session.finished, session.certificates) == (BOTH, in_order.certificates)
    assert (session.group, set(resent(session))) == (29, {0})


def test_dtls_13_without_keys(agent):
    traffic = agent.handshake("1.3")
    session = read_session(traffic.datagrams, [])
    assert (session.dtls, session.group, session.readable) == ("1.3", 29, False)
    assert session.signature_scheme == session.finished == NEITHER
    assert resent(session) == [0] + [None] * 5
    assert session.datagrams[-1].unknown_bytes == len(traffic.datagrams[-1].payload)


def test_dtls_12_without_keys(agent):
    traffic = agent.handshake("1.2")
    session = read_session(traffic.datagrams, [])
    assert (session.readable, session.finished) == (False, NEITHER)
    assert session.certificates == traffic.read().certificates
    assert resent(session) == [0, 0] + [None] * 4
    assert session.datagrams[-1].application_bytes == len(traffic.datagrams[-1].payload)


@both_versions
def test_a_key_log_as_people_save_it(agent, dtls):
    traffic = agent.handshake(dtls)
    foreign = [f"{line.split()[0]} {'00' * 32} {'11' * 48}" for line in traffic.keylog]
    own = ["\ufeff" + line.upper() + "\r\n" for line in traffic.keylog]
    saved = ["# secrets", "", *foreign, *own, *foreign, "CLIENT_RANDOM cut"]
    assert read_session(traffic.datagrams, iter(saved)) == traffic.read()


@both_versions
def test_an_altered_hello_fails_both_finished(agent, dtls):
    traffic = agent.handshake(dtls)
    hello = traffic.datagrams[0].payload
    traffic.datagrams[0] = Datagram("client", hello[:-1] + bytes([hello[-1] ^ 1]))
    assert traffic.read().finished == {"client": False, "server": False}


@both_versions
def test_a_missing_fragment_leaves_finished_unjudged(agent, dtls):
    traffic = agent.handshake(dtls, cert="ML-DSA-44")
    assert traffic.read().datagrams[2].message_names == ["Certificate"]
    del traffic.datagrams[2]
    session = traffic.read()
    assert (session.finished, session.certificates["server"]) == (NEITHER, [])


@both_versions
def test_altered_data_is_unreadable_and_replayed_data_is_listed_once(agent, dtls):
    traffic = agent.handshake(dtls)
    last = traffic.datagrams[-1]
    traffic.datagrams.append(last)
    assert traffic.read().application_data == DATA
    traffic.datagrams[-2:] = [
        replace(last, payload=last.payload[:-1] + bytes([~last.payload[-1] & 255]))
    ]
    session = traffic.read()
    assert (session.readable, session.application_data["server"]) == (False, [])
