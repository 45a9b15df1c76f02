"""TLS between two agents: what it negotiates, how long it takes, and what it refuses."""

import re

import pytest

from aerorig import open_bench
from aerorig.analysis.doubts import handshake_datagrams_given_to, silence
from aerorig.analysis.picks import Pick
from aerorig.core.errors import UsageError
from aerorig.events import BurstSent, DatagramSent, PacketTimed
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.faults.kinds import Lose
from aerorig.protocols.dtls.profile import Profile
from aerorig.report.timeline import timeline
from aerorig.scenarios.handshake import Handshake
from aerorig.scenarios.trial import Trials
from tests.protocols.tls.running import in_time, shake_hands

pytestmark = pytest.mark.xdist_group("realtime")

AES_128 = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"
DHE = "TLS_DHE_RSA_WITH_AES_128_GCM_SHA256"


@pytest.mark.parametrize(
    ("profile", "round_trips", "clients"),
    [
        # After TCP's own round trip, RFC 8446 has three flights and RFC 5246 has four.
        ({"tls": "1.3"}, 2.5, 2),
        ({"tls": "1.2", "kex": "ML-KEM-512", "cert": "MAYO-1", "cipher_suite": AES_128}, 3, 3),
        ({"tls": "1.2", "kex": "ffdhe2048", "cert": "RSA-2048", "cipher_suite": DHE}, 3, 3),
        ({"tls": "1.2", "kex": "P-256", "reconnect": "resume"}, 2.5, 2),
        # The server's flight is 12 segments: beyond a window of 10, and of 2 + 4, but not of 20.
        ({"cert": "ML-DSA-87"}, 3.5, 3),
        ({"cert": "ML-DSA-87", "initial_window": 20}, 2.5, 2),
        ({"cert": "ML-DSA-87", "ip_mtu": 1500}, 2.5, 2),
        ({"cert": "ML-DSA-87", "initial_window": 2}, 4.5, 4),
    ],
)
def test_the_time_is_that_of_the_round_trips(tls, profile, round_trips, clients):
    handshake, result = tls(**profile)
    trip_s = 2 * handshake.link.delay_s

    assert (result.error, result.round_trips, result.clock) == (None, round_trips, "wall")
    for time_s, trips in (
        (result.tcp_connect_s, 1),
        (result.client_done_s, clients),
        (result.link_s, round_trips),
    ):
        assert trips * trip_s <= time_s < (trips + 0.45) * trip_s
    assert result.total_s == result.link_s


def test_tls_13_crosses_the_vhf_modems(prepare):
    handshake, result = in_time(lambda _: prepare("vhf", tls="1.3"))
    on_air = b"".join(frame for burst in handshake.record.of(BurstSent) for frame in burst.frames)

    assert (result.error, result.mode, result.negotiated) == (None, "loopback", "TLS 1.3")
    assert handshake.record.of(DatagramSent)[0].payload in on_air
    assert result.link_s > (result.total_bytes - result.retransmitted_bytes) * 8 / 31_500
    assert (result.dtls, result.timer_expiries) == (None, None)


@pytest.mark.parametrize(
    ("profile", "kind", "shortcuts"),
    [
        ({"reconnect": "resume", "stored_sessions": True}, "resumed", ["stored session"]),
        ({"psk": True}, "psk", []),
        ({"raw_keys": True}, "full", ["raw keys"]),
        ({"compress_certificates": True}, "full", ["compressed certificates"]),
        ({"client_kex": "P-256, X25519MLKEM768"}, "full", []),  # With a HelloRetryRequest.
    ],
)
def test_a_mutual_handshake_of_each_kind(tls, profile, kind, shortcuts):
    _, result = tls(mutual=True, cert="ML-DSA-44", **profile)

    assert (result.error, result.handshake, result.shortcuts) == (None, kind, shortcuts)
    assert result.client_authentication != "none"
    assert result.round_trips == (3.5 if "client_kex" in profile else 2.5)


def test_the_kernel_has_the_settings_and_the_agents_give_their_costs(tls):
    handshake, result = tls(cert="ML-DSA-44", ip_mtu=600, congestion_control="Reno", ticket=True)

    assert (result.ip_mtu, result.initial_window, result.congestion_control) == (600, 10, "reno")
    assert max(len(each.payload) for each in handshake.record.of(DatagramSent)) == 600
    for side in ("client", "server"):
        assert getattr(result, f"{side}_cpu_s") > 0
        assert getattr(result, f"{side}_peak_heap_bytes") > 50_000
        assert getattr(result, f"{side}_peak_stack_bytes") > 5000


def test_the_session_carries_long_messages_and_updates_its_keys(tls):
    handshake, _ = tls()

    assert handshake.update_keys("server")
    assert handshake.send("server", bytes(16_000)) >= 3 * handshake.link.delay_s
    read = handshake.session.dtls.wire
    assert (read.why_unreadable, read.application_data["server"][-1]) == (None, bytes(16_000))
    assert read.datagrams[-1].data_epochs in ([], [4])


@pytest.mark.parametrize(
    ("profile", "error", "alert"),
    [
        ({"server_flaw": "expired"}, "client: certificate verify", "client: certificate_expired"),
        # In TLS 1.3 the client has finished by the time that its certificate is refused.
        ({"mutual": True, "client_issuer": "untrusted"}, "server: certif", "server: unknown_ca"),
        ({"tls": "1.3", "server_dtls": "1.2"}, "server: ", "server: protocol_version"),
    ],
)
def test_a_refusal_has_its_cause_and_no_time(tls, profile, error, alert):
    _, result = tls(**profile)

    assert result.error.startswith(error)
    assert result.alerts == [alert]
    assert {result.link_s, result.round_trips, result.client_done_s, result.tcp_connect_s} == {None}


def test_a_link_that_loses_everything_shows_no_refusal(bench):
    link = bench.file.link.choose("packet", {"delay_s": 0.1, "loss": 0.999})

    setup = Configuration(link, Profile(protocol="tls"), 1, timeout_s=1.5)
    handshake = Handshake(bench, EventLog(), setup)
    result = handshake.measure()

    assert (result.error, result.tls) == ("not done within the limit of 1.5 s", None)
    assert result.tcp_resent_segments == 1
    assert not handshake.record.of(PacketTimed)
    assert handshake_datagrams_given_to(handshake.session.dtls, "server") == 0
    assert silence(handshake.session.dtls) == "the client sent nothing of a handshake"


def test_the_timeline_shows_the_flight_that_waited_for_the_window(tls):
    handshake, _ = tls(cert="ML-DSA-87")
    flights = [each for each in timeline(handshake.record.events) if each.datagrams]

    assert [(each.who, each.what.split(",")[0], each.datagrams) for each in flights[:6]] == [
        ("client", "TCP SYN", 1),
        ("server", "TCP SYN-ACK", 1),
        ("client", "ClientHello", 2),
        ("server", "ServerHello", 10),
        ("server", "CertificateVerify", 2),
        ("client", "ChangeCipherSpec", 1),
    ]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"cookie": True}, "cookie is for DTLS"),
        ({"timer": "link"}, "timer is for DTLS"),
        ({"run": {"drop": frozenset({1})}}, "dropping datagrams .* for DTLS"),
        ({"run": {"faults": (Lose(Pick("Certificate")),)}}, "injecting faults are for DTLS"),
        ({"run": {"cpu_on_clock": True}}, "for the simulated clock"),
        ({"reconnect": "carry-on"}, "carry-on is for DTLS"),
        ({"server_mtu": 500}, "one MTU"),
        ({"mtu": 500, "ip_mtu": 600}, "not both"),
        ({"kex": "Classic-McEliece-348864"}, "TLS 1.3 can't carry .* use TLS 1.2"),
        ({"tls": "1.2", "psk": True}, "psk needs TLS 1.3"),
        ({"cipher_suite": AES_128}, "not a cipher suite of TLS 1.3"),
        ({"congestion_control": "cubik"}, "did you mean cubic"),
        ({"on_link": {"delay_s": 0.0001, "rate": 10**8}}, "too fast"),
        ({"on_link": {"delay_s": 0.1, "headers": "compressed"}}, "compressed headers"),
        ({"protocol": "dtls", "initial_window": 4}, "initial_window is for TLS"),
        ({"protocol": "dtls", "tls": "1.2"}, "tls can't go with protocol = dtls"),
        ({"tls": "1.1"}, "tls = '1.1': should be"),
        ({"tls": "1.2", "dtls": "1.3"}, "tls or dtls, not both"),
    ],
)
def test_what_cannot_work_is_refused_beforehand(prepare, settings, words):
    with pytest.raises(UsageError, match=words):
        prepare("packet", **{"protocol": "tls", "on_link": {"delay_s": 0.1}} | settings)


def test_the_simulated_clock_and_the_scripted_peer_refuse_tls(own_bench, bench):
    with pytest.raises(UsageError, match="needs the wall clock"):
        shake_hands(own_bench(clock="simulated"))
    with pytest.raises(UsageError, match="only a handshake can be TLS"):
        Trials(bench, EventLog(), Configuration(bench.file.link.vhf, Profile(protocol="tls"), 1))


def test_the_api_refuses_checks_of_datagrams():
    with open_bench() as bench:
        result = bench.handshake("packet", {"delay_s": 0.1}, tls="1.3", server_flaw="expired")

        assert not result.ok
        bench.check.alert_sent("client", "certificate_expired")
        for step in (
            lambda: bench.check.not_sent(Pick("HelloVerifyRequest")),
            lambda: bench.replay(Pick("ClientHello")),
            lambda: bench.restart("server"),
        ):
            with pytest.raises(UsageError, match="is for DTLS"):
                step()


@pytest.mark.long
@pytest.mark.parametrize("version", ["1.2", "1.3"])
def test_every_algorithm_that_a_version_can_carry(tls, bench, version):
    """Of the sets that take seconds to compute, it tries one of each family."""
    slow = re.compile(r"McEliece-(?!348864$)|(SPHINCS|SLH-DSA).*(192|256|128s)|RSA.*(4096|8192)")
    for each in bench.certificate_agent.catalogue.algorithms:
        if version not in each.dtls or each.unavailable or slow.search(each.name):
            continue
        kex, cert = (each.name, "ECDSA-P256") if each.kind == "kex" else ("X25519", each.name)
        cert = "RSA-2048" if kex.startswith("ffdhe") else cert
        _, result = tls(tls=version, kex=kex, cert=cert, mutual=each.kind != "kex")
        assert (result.error, result.kex, result.cert) == (None, kex, cert)
