"""wolfSSL, which shares no code with the agent, in DTLS 1.3 with ML-KEM."""

import shlex

import pytest

from aerorig.events import DatagramDelivered, DatagramSent
from tests.peers.stacks import build
from tests.protocols.dtls.own_stacks import write_bench

pytestmark = pytest.mark.xdist_group("wolfssl")

FILES = {"server": "--cert {cert} --key {key}", "client": "--ca {ca}"}
MUTUAL = "--cert {cert} --key {key} --ca {ca}"
NO_RESENDS_S = 60


@pytest.fixture(scope="module")
def wolfssl():
    program = build("wolfssl")

    def stack(side, kex="ML-KEM-512", files=None, timer_s=NO_RESENDS_S, **keys):
        arguments = (
            f"{side} {{host}} {{port}} --groups {kex} --timer {timer_s} {files or FILES[side]}"
        )
        command = f"{shlex.quote(program)} {arguments}"
        return {side: {"command": command, "dtls": "1.3", "kex": kex, **keys}}

    return stack


@pytest.mark.parametrize("side", ["server", "client"])
def test_against_the_agent_over_the_vhf_modems(own_session, wolfssl, side):
    # As a server, wolfSSL answers only a ClientHello that fits one datagram.
    scenario = own_session("vhf", {"client_mtu": 1500}, **wolfssl(side, "X25519MLKEM768"))
    result = scenario.measure()

    assert (result.error, result.dtls, result.kex) == (None, "1.3", "X25519MLKEM768")
    assert (result.mode, result.cert) == ("loopback", "ECDSA-P384")
    assert getattr(result, f"{side}_program").startswith("wolfssl-peer ")
    assert scenario.session.dtls.wire.finished == {"client": True, "server": True}


@pytest.mark.parametrize("side", ["server", "client"])
def test_mutual_authentication_with_ml_dsa(own_session, wolfssl, side):
    stack = wolfssl(side, files=MUTUAL, cert="ML-DSA-44", mutual=True)
    result = own_session(**stack).measure()

    assert (result.error, result.kex) == (None, "ML-KEM-512")
    assert (result.cert, result.client_cert) == ("ML-DSA-44", "ML-DSA-44")


def test_a_client_is_done_when_the_ack_reaches_it(own_session, wolfssl):
    scenario = own_session(**wolfssl("client"))
    result = scenario.measure()

    sent, readings = scenario.record.of(DatagramSent), scenario.session.dtls.wire.datagrams
    ack_s = next(
        delivery.time_s
        for delivery in scenario.record.of(DatagramDelivered)
        if sent[delivery.datagram - 1].sender == "server"
        and "ACK" in readings[delivery.datagram - 1].message_names
    )
    assert result.link_s == pytest.approx(ack_s - sent[0].time_s, abs=1e-4)


def test_an_encrypted_alert_explains_the_clients_exit(own_session, wolfssl):
    scenario = own_session(profile={"server_issuer": "untrusted"}, **wolfssl("client"))

    assert scenario.measure().error == "client: sent the alert unknown_ca"


def test_what_dtls_13_hides_is_null_without_a_key_log(own_session, wolfssl):
    logging = wolfssl("client", files="--ca {ca} --keylog {keylog}")
    seeing = own_session(**logging, **wolfssl("server")).measure()
    blind = own_session(**wolfssl("client"), **wolfssl("server")).measure()

    assert (blind.error, blind.dtls, blind.kex) == (None, "1.3", "ML-KEM-512")
    assert seeing.error is None
    for field in ("cert", "client_bytes", "retransmitted_bytes", "link_s", "alerts"):
        assert getattr(seeing, field) is not None
        assert getattr(blind, field) is None
        assert "no key log" in blind.not_measured[field]


def test_checks_of_hidden_fields_are_skipped(aerorig, wolfssl, tmp_path):
    checks = [
        "Negotiated Algorithms Should Be    kex=ML-KEM-512",
        "Negotiated Algorithms Should Be    cert=ECDSA-P384",
        "DTLS Should Not Have Resent",
        "Measurement Should Be At Most    link_s    1000",
        "Client Should Have Sent Alert    unknown_ca",
    ]
    (tmp_path / "mine.robot").write_text(
        "*** Settings ***\nLibrary    aerorig.keywords.Aerorig\n"
        "Suite Setup    Run Keywords    Use Link    packet    AND    Complete Handshake\n"
        "*** Test Cases ***\n" + "".join(f"T{n}\n    {each}\n" for n, each in enumerate(checks))
    )
    bench = write_bench(tmp_path, **wolfssl("client"), **wolfssl("server"))
    done = aerorig("run", "mine.robot", "--bench", bench, "--json")

    assert [line["verdict"] for line in done.lines] == ["passed", *["skipped"] * 4]
    assert all("no key log" in line["message"] for line in done.lines[1:])


def test_the_agents_server_takes_an_ack_of_part_of_its_flight(own_session, wolfssl):
    def traffic(scenario):
        sent = zip(
            scenario.record.of(DatagramSent), scenario.session.dtls.wire.datagrams, strict=True
        )
        return [(each.sender, reading.message_names) for each, reading in sent]

    stack = wolfssl("client", files=MUTUAL, timer_s=1, cert="ML-DSA-44", mutual=True)
    whole = own_session(**stack)
    whole.measure()
    lost = traffic(whole).index(("server", ["Certificate"])) + 1

    scenario = own_session(drop=[lost], **stack)
    result = scenario.measure()

    assert (result.error, result.alerts) == (None, [])
    later = traffic(scenario)[lost:]
    after_the_ack = later[later.index(("client", ["ACK"])) :]
    resent = {name for sender, names in after_the_ack if sender == "server" for name in names}
    assert "Certificate" in resent
    assert "ServerHello" not in resent
