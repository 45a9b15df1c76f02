"""Against programs that share nothing with the project: Debian's OpenSSL and tshark."""

import ssl
import subprocess

import dpkt
import pytest

from aerorig.wire.algorithms import group_name, signature_name
from aerorig.wire.decryption import Decryption
from aerorig.wire.ffdhe import ffdhe_group
from aerorig.wire.names import ALERT_NAMES, HANDSHAKE_NAMES, Extension, is_grease
from aerorig.wire.parts import flipped
from aerorig.wire.session import Datagram, read_session
from aerorig.wire.suites import suite_name, why_broken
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
        ("AES128-CCM8:@SECLEVEL=0", "AES_128_CCM_8"),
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


WEAK = [
    ("ECDHE-ECDSA-AES128-SHA", "ECDHE_ECDSA_WITH_AES_128_CBC_SHA"),
    ("ECDHE-ECDSA-AES256-SHA384", "ECDHE_ECDSA_WITH_AES_256_CBC_SHA384"),
    ("ECDHE-ECDSA-CAMELLIA128-SHA256", "ECDHE_ECDSA_WITH_CAMELLIA_128_CBC_SHA256"),
    ("ECDHE-ECDSA-NULL-SHA", "ECDHE_ECDSA_WITH_NULL_SHA"),
    ("AECDH-AES128-SHA", "ECDH_anon_WITH_AES_128_CBC_SHA"),
    ("PSK-AES128-CCM8", "PSK_WITH_AES_128_CCM_8"),
    ("PSK-NULL-SHA384", "PSK_WITH_NULL_SHA384"),
    ("PSK-AES128-CBC-SHA256", "PSK_WITH_AES_128_CBC_SHA256"),
    ("ECDHE-PSK-NULL-SHA256", "ECDHE_PSK_WITH_NULL_SHA256"),
]


@pytest.mark.parametrize("order", [[], ["-no_etm"]], ids=["mac last", "mac first"])
@pytest.mark.parametrize(("cipher", "name"), WEAK)
def test_cbc_null_and_psk_suites_are_read(ecdsa, tmp_path, cipher, name, order):
    options = ["-cipher", f"{cipher}:@SECLEVEL=0", "-psk", "0123456789abcdef", *order]
    with server(*ecdsa, *options) as port:
        datagrams, session = connect(port, tmp_path / "keys", *options)
    assert (session.cipher_suite, session.why_unreadable) == (f"TLS_{name}", None)
    assert (session.finished, session.application_data["client"]) == (BOTH, [MESSAGE])

    keylog = (tmp_path / "keys").read_text().splitlines()
    decryption = Decryption(datagrams, keylog)
    for each in datagrams:
        for record in decryption.split(each)[0]:
            sealed = decryption.seal(each.sender, record, decryption.open(each.sender, record))
            assert sealed == record.header + record.body
    last = datagrams[-1]
    for at in range(13, len(last.payload)):
        damaged = [*datagrams[:-1], Datagram(last.sender, flipped(last.payload, at))]
        assert "the logged secrets don't open" in read_session(damaged, keylog).why_unreadable


def test_what_cannot_be_read_has_its_true_cause(ecdsa, tmp_path):
    options = ["-cipher", "ECDHE-ECDSA-ARIA128-GCM-SHA256:ECDHE-ECDSA-AES128-GCM-SHA256"]
    with server(*ecdsa, *options) as port:
        _, aria = connect(port, tmp_path / "keys", *options)
        datagrams, _ = connect(port, tmp_path / "other", "-cipher", "AESGCM")
    cause = "the rig can't decrypt TLS_ECDHE_ECDSA_WITH_ARIA_128_GCM_SHA256"
    assert (aria.obstacle, aria.why_unreadable) == (cause, cause)
    assert aria.finished == {"client": None, "server": None}
    keyless = read_session(datagrams, (tmp_path / "keys").read_text().splitlines())
    assert keyless.obstacle is None
    assert keyless.why_unreadable == "no key log has this session's secrets"


def test_renegotiations_are_handshakes_of_their_own(ecdsa, tmp_path):
    with server(*ecdsa, "-client_renegotiation") as port:
        _, session = connect(port, tmp_path / "keys", renegotiations=2)
    assert (session.why_unreadable, session.finished) == (None, BOTH)
    assert [each.finished for each in session.renegotiations] == [BOTH, BOTH]
    assert len({each.hello.random for each in (session, *session.renegotiations)}) == 3
    assert session.application_data["client"] == [MESSAGE]
    assert not any(each.retransmitted_bytes for each in session.datagrams)


def test_the_offer_is_what_the_client_was_told_to_make(ecdsa, tmp_path):
    suites = ["ECDHE-ECDSA-AES256-CCM", "ECDHE-ECDSA-AES128-SHA"]
    options = ["-cipher", ":".join(suites), "-groups", "X448:P-256:brainpoolP384r1"]
    asking = ["-verify", 1, "-client_sigalgs", "ed448:RSA+SHA384"]
    with server(*ecdsa, *asking, "-groups", "P-256") as port:
        _, session = connect(port, tmp_path / "keys", *options, "-sigalgs", "ECDSA+SHA256:ed25519")
    offer = session.offers[0]
    assert (offer.versions, offer.suites) == ([0xFEFD], [0xC0AD, 0xC009])
    # OpenSSL 3.0 signals secure renegotiation with a suite, and 3.5 with the extension.
    assert offer.signals == ([] if Extension.RENEGOTIATION_INFO in offer.extensions else [0xFF])
    assert list(map(group_name, offer.groups)) == ["X448", "P-256", "brainpoolP384r1"]
    assert list(map(signature_name, offer.signatures)) == ["ecdsa_secp256r1_sha256", "ed25519"]
    assert list(map(signature_name, session.requested_signatures)) == ["ed448", "rsa_pkcs1_sha384"]
    assert [len(each) for each in session.shares.values()] == [65, 65]


def test_names_agree_with_tshark():
    printed = subprocess.run(["tshark", "-G", "values"], capture_output=True, text=True).stdout
    rows = [line.split("\t") for line in printed.splitlines() if line.startswith("V\tdtls.")]

    def names(field):
        return {int(row[2], 0): row[3] for row in rows if row[1] == f"dtls.{field}"}

    suites = names("handshake.ciphersuite")
    unassigned = {
        *range(0x1C, 0x1E),
        *range(0x60, 0x67),
        *range(0x80, 0x84),
        *range(0xCC13, 0xCC16),
    }
    registered = {code for code in suites if code < 0xE000 and not is_grease(code)} - unassigned
    assert len(registered) > 340
    for code in registered:  # RFC 6655 spells two of its suites both ways.
        assert suite_name(code) == suites[code].replace("PSK_DHE", "DHE_PSK")
    for code, name in names("alert_message.desc").items():
        assert code == 1 or ALERT_NAMES[code] == name.lower().replace(" ", "_")
    for code, name in names("handshake.sig_hash_alg").items():
        assert code >= 0xFE00 or signature_name(code) == name
    for code, name in names("handshake.extensions_supported_group").items():
        assert code > 260 or name.startswith("secp") or group_name(code).lower() == name.lower()


def test_the_broken_suites_are_those_that_openssl_lists_as_without_cipher_or_authentication():
    lines = openssl("ciphers", "-V", "-stdname", "ALL:eNULL:@SECLEVEL=0").splitlines()
    for line in lines:
        assert bool(why_broken(line.split()[2])) == ("=None" in line), line


def test_every_suite_has_the_name_that_openssl_gives():
    lines = openssl("ciphers", "-V", "-stdname", "ALL:eNULL:@SECLEVEL=0").splitlines()
    assert len(lines) > 50
    for code, _, name, *_ in map(str.split, lines):
        named = suite_name(int(code.replace("0x", "").replace(",", ""), 16))
        assert named == name.replace("PSK_DHE", "DHE_PSK")  # RFC 6655 has both spellings.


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
