"""Against programs that share nothing with the project: Debian's OpenSSL and tshark."""

import ssl
import subprocess

import dpkt
import pytest

from aerorig.wire.ffdhe import ffdhe_group
from aerorig.wire.names import HANDSHAKE_NAMES
from aerorig.wire.suites import suite_name
from tests.wire.openssl_traffic import MESSAGE, connect, openssl, self_signed, server

BOTH = {"client": True, "server": True}


@pytest.fixture(scope="module")
def ecdsa(tmp_path_factory):
    path = tmp_path_factory.mktemp("ecdsa") / "cert.pem"
    return self_signed(path, "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256")


@pytest.mark.parametrize(
    ("cipher", "name"),
    [
        ("AES128-GCM-SHA256", "AES_128_GCM_SHA256"),
        ("AES256-GCM-SHA384", "AES_256_GCM_SHA384"),
        ("AES256-CCM", "AES_256_CCM"),
        ("AES128-CCM8", "AES_128_CCM_8"),
        ("CHACHA20-POLY1305", "CHACHA20_POLY1305_SHA256"),
    ],
)
def test_a_mutual_handshake_in_each_cipher(ecdsa, tmp_path, cipher, name):
    options = [*ecdsa, "-cipher", f"ECDHE-ECDSA-{cipher}", "-groups", "P-521:P-256"]
    with server(*options, "-Verify", 1, "-sigalgs", "ECDSA+SHA512") as port:
        _, session = connect(port, tmp_path / "keys", *options, "-client_sigalgs", "ECDSA+SHA512")
    assert (session.dtls, session.cipher_suite) == ("1.2", f"TLS_ECDHE_ECDSA_WITH_{name}")
    assert (session.readable, session.finished, session.group) == (True, BOTH, 25)
    assert session.signature_scheme == {"client": 0x0603, "server": 0x0603}
    certificate = ssl.PEM_cert_to_DER_cert(ecdsa[1].read_text())
    assert session.certificates == {"client": [certificate], "server": [certificate]}
    assert session.application_data["client"] == [MESSAGE]
    assert (session.alerts[0].name, session.alerts[0].fatal) == ("close_notify", False)


@pytest.mark.parametrize(("group", "bits"), list(enumerate([2048, 3072, 4096, 6144, 8192], 256)))
def test_the_primes_of_rfc_7919(tmp_path, group, bits):
    path = tmp_path / "parameters.pem"
    openssl(
        "genpkey", "-genparam", "-algorithm", "DH", "-pkeyopt", f"group:ffdhe{bits}", "-out", path
    )
    prime = int(openssl("asn1parse", "-in", path).splitlines()[1].split(":")[-1], 16)
    assert ffdhe_group(prime, 2) == group
    assert ffdhe_group(prime, 5) is ffdhe_group(prime - (1 << 70), 2) is None


def test_a_resumed_session_has_no_group_and_the_server_finishes_first(ecdsa, tmp_path):
    with server(*ecdsa) as port:
        connect(port, tmp_path / "keys", "-sess_out", tmp_path / "session")
        _, session = connect(port, tmp_path / "keys", "-sess_in", tmp_path / "session")
    assert [each.sender for each in session.messages if each.name == "Finished"] == [
        "server",
        "client",
    ]
    assert (session.readable, session.finished, session.group) == (True, BOTH, None)


def test_a_pre_shared_key(tmp_path):
    options = [
        "-psk",
        "0123456789abcdef",
        "-cipher",
        "ECDHE-PSK-CHACHA20-POLY1305",
        "-groups",
        "X25519",
    ]
    with server("-nocert", "-psk_hint", "hint", *options) as port:
        _, session = connect(port, tmp_path / "keys", *options)
    assert (session.readable, session.finished, session.group) == (True, BOTH, 29)
    assert session.signature_scheme["server"] is None


def test_a_cbc_suite_is_named_and_left_unread(ecdsa, tmp_path):
    options = ["-cipher", "ECDHE-ECDSA-AES128-SHA256", "-groups", "X25519:P-256"]
    with server(*ecdsa, *options) as port:
        _, session = connect(port, tmp_path / "keys", *options)
    assert session.cipher_suite == "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256"
    assert (session.readable, session.group) == (False, 29)
    assert session.finished == {"client": None, "server": None}


def test_every_suite_has_the_name_that_openssl_gives():
    lines = openssl("ciphers", "-V", "-stdname", "ALL").splitlines()
    assert len(lines) > 50
    for code, _, name, *_ in map(str.split, lines):
        assert suite_name(int(code.replace("0x", "").replace(",", ""), 16)) == name


def test_tshark_sees_the_same_messages_and_data(agent, tmp_path):
    traffic = agent.handshake("1.2", mutual=True, cookie=True, tickets=1, mtu=300)
    with (tmp_path / "capture").open("wb") as file:
        capture = dpkt.pcap.Writer(file, linktype=101)  # raw IP
        for each in traffic.datagrams:
            ports = (40_000, 4433) if each.sender == "client" else (4433, 40_000)
            udp = dpkt.udp.UDP(sport=ports[0], dport=ports[1], data=each.payload)
            udp.ulen = len(udp)
            host = bytes([127, 0, 0, 1])
            capture.writepkt(bytes(dpkt.ip.IP(src=host, dst=host, p=17, data=udp)), ts=0)
    (tmp_path / "keys").write_text("\n".join(traffic.keylog) + "\n")
    command = "tshark -n -r capture -o tls.keylog_file:keys -d udp.port==4433,dtls -T fields"
    fields = "-e dtls.handshake.type -e dtls.handshake.length -e data.data"
    printed = subprocess.check_output(f"{command} {fields}".split(), cwd=tmp_path, text=True)

    session, lengths, data = traffic.read(), set(), []
    for line, reading in zip(printed.splitlines(), session.datagrams, strict=True):
        kinds, sizes, payloads = ([*filter(None, part.split(","))] for part in line.split("\t"))
        names = [HANDSHAKE_NAMES[int(kind)] for kind in kinds]
        others = ("ChangeCipherSpec", "application data")
        assert names == [name for name in reading.message_names if name not in others]
        lengths |= set(zip(names, map(int, sizes), strict=True))
        data += map(bytes.fromhex, payloads)
    assert lengths == {(each.name, each.length) for each in session.messages}
    assert data == session.application_data["client"] + session.application_data["server"]
