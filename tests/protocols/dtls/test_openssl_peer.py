"""The system's `openssl s_client` and `s_server`, in DTLS 1.2, in the agent's place."""

import hashlib
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from aerorig.core.errors import BenchError
from aerorig.events import DatagramDelivered, DatagramSent, KeyLogged
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.endpoints.program import free_address
from aerorig.scenarios.handshake import Handshake
from aerorig.targets.local_host import LocalHost
from tests.protocols.dtls.own_stacks import S_CLIENT, S_SERVER, wait_for

COMMANDS = {"server": S_SERVER, "client": S_CLIENT}


def stack(side, more="", **keys):
    return {side: {"command": f"{COMMANDS[side]} {more}", "dtls": "1.2", **keys}}


@pytest.mark.parametrize("clock", ["simulated", "wall"])
@pytest.mark.parametrize(("side", "agent"), [("server", "client"), ("client", "server")])
def test_against_the_agent_over_the_vhf_modems(own_session, side, agent, clock):
    scenario = own_session("vhf", **stack(side), **({"clock": clock} if clock == "wall" else {}))
    result = scenario.measure().model_dump()

    assert result["error"] is None
    assert [result[key] for key in ("mode", "clock", "dtls", "kex", "cert")] == [
        *("loopback", clock, "1.2", "P-384", "ECDSA-P384")
    ]
    digest = hashlib.sha256(Path(shutil.which("openssl")).read_bytes()).hexdigest()
    assert result[f"{side}_sha256"] == digest
    assert result[f"{side}_program"] == f"openssl {digest[:12]}"
    assert result[f"{agent}_cpu_s"] > 0
    assert "timer_expiries" in result["not_measured"]
    assert (f"{side}_cpu_s" in result["not_measured"]) == (clock == "wall")
    assert all(result[field] is None for field in result["not_measured"])
    assert scenario.send("client", b"REQUEST CLIMB TO FL350") > 0
    assert scenario.send("server", b"CLIMB TO FL350") > 0


@pytest.mark.parametrize(
    ("side", "more"), [("server", "-CAfile {ca} -Verify 2"), ("client", "-cert {cert} -key {key}")]
)
def test_mutual_authentication(own_session, side, more):
    result = own_session(**stack(side, more, mutual=True, cert="ECDSA-P256")).measure()

    assert (result.error, result.cert, result.client_cert) == (None, "ECDSA-P256", "ECDSA-P256")


def test_a_client_is_done_only_when_a_resent_last_flight_reaches_it(own_session):
    scenario = own_session(drop=[4], **stack("client"))
    result = scenario.measure()

    assert (result.error, result.dropped) == (None, [4])
    sent, readings = scenario.record.of(DatagramSent), scenario.session.dtls.wire.datagrams
    server_finished_s = next(
        delivery.time_s
        for delivery in scenario.record.of(DatagramDelivered)
        if sent[delivery.datagram - 1].sender == "server"
        and "Finished" in readings[delivery.datagram - 1].message_names
    )
    assert result.link_s == pytest.approx(server_finished_s - sent[0].time_s, abs=1e-4)


def test_a_client_that_rejects_the_server_and_exits_is_a_result(own_session):
    scenario = own_session(profile={"server_issuer": "untrusted"}, **stack("client"))
    result = scenario.measure()

    assert (result.ok, result.error) == (False, "client: sent the alert unknown_ca")


def test_a_key_exchange_that_the_stack_chose_itself_is_no_success(own_session):
    both = stack("client", "-groups X25519:P-384", kex="P-384") | stack("server")
    result = own_session(**both).measure()

    assert result.error == "the key exchange on the wire is X25519, not P-384"


def test_two_stacks_are_judged_in_full_only_with_a_key_log(own_session, tmp_path):
    client = stack("client", "-groups P-384")
    blind = own_session(**client, **stack("server")).measure()
    other_session = f"CLIENT_RANDOM {'ab' * 32} {'cd' * 48}"
    (tmp_path / "keys.log").write_text(other_session + "\r\n")
    scenario = own_session(**client, **stack("server", "-keylogfile {keylog}", keylog="keys.log"))
    seeing = scenario.measure()

    assert (blind.error, blind.retransmitted_bytes, blind.alerts) == (None, None, None)
    assert "no key log" in blind.not_measured["retransmitted_bytes"]
    assert "Finished messages are not verified" in blind.warnings[0]
    assert (seeing.error, seeing.alerts, seeing.warnings) == (None, [], [])
    (logged,) = scenario.record.of(KeyLogged)
    assert logged.line != other_session


def test_a_handshake_without_data_both_ways_is_no_success(own_session):
    deaf = ["sh", "-c", f"exec {S_SERVER} > /dev/null"]
    result = own_session(server={"command": deaf, "dtls": "1.2", "patience_s": 5}).measure()

    assert result.error == "application data from the client did not reach the server"
    assert result.link_s is None


def test_a_setting_that_cannot_reach_the_stack_is_named(own_session):
    result = own_session(profile={"mtu": 900}, **stack("server")).measure()

    assert "the rig can't set server_mtu in the server's own stack" in result.warnings


@pytest.fixture
def echo(tmp_path):
    """Runs an `openssl` command whose output is its own input."""
    host = LocalHost(tmp_path)
    subprocess.run(["mkfifo", tmp_path / "loop"], check=True)
    return lambda command: host.run(["sh", "-c", f"exec {command} <> loop > loop"])


def test_a_server_at_an_address_serves_run_after_run(own_session, aerorig, echo, tmp_path):
    assert aerorig("certs", "--out", "pki", "--cert", "ecdsa_p256").code == 0
    host = LocalHost(tmp_path)
    address = free_address(host)
    with echo(S_SERVER.format(address=address, cert="pki/server.pem", key="pki/server.key")):
        wait_for(lambda: address.port in host.udp_ports())
        (tmp_path / "pki/server.key").unlink()  # The rig needs no other stack's key.
        first = own_session(certificates="pki", server={"address": str(address), "dtls": "1.2"})
        results = [first.measure()]
        second = Handshake(first.bench, EventLog(), first.configuration)
        results.append(second.measure())

        assert second.send("client", b"WILCO") > 0
    for result in results:
        assert (result.error, result.cert) == (None, "ECDSA-P256")
        assert (result.server_runs_on, result.server_sha256) == ("external", None)


def test_a_client_that_sends_to_an_address(own_session, aerorig, echo, tmp_path):
    assert aerorig("certs", "--out", "pki").code == 0
    address = free_address(LocalHost(tmp_path))
    scenario = own_session(certificates="pki", client={"address": str(address), "dtls": "1.2"})
    listening = f"until grep -qi :{address.port:04x} /proc/net/udp; do sleep 0.05; done"
    client = S_CLIENT.format(address=address, ca="pki/ca.pem")
    with echo(f"sh -c '{listening}; exec {client} -verify_hostname ground.test'"):
        result = scenario.measure()

    assert (result.error, result.client_runs_on) == (None, "external")


def test_the_agent_can_distrust_a_server_that_has_the_folders_certificate(own_session, aerorig):
    assert aerorig("certs", "--out", "pki").code == 0
    command = S_SERVER.replace("{cert}", "pki/server.pem").replace("{key}", "pki/server.key")
    bench = {"certificates": "pki", "server": {"command": command, "dtls": "1.2"}}

    assert own_session(**bench).measure().error is None
    distrusted = own_session(profile={"server_issuer": "untrusted"}, **bench).measure()
    assert distrusted.alerts == ["client: unknown_ca"]


@pytest.mark.parametrize(
    ("side", "keys", "words"),
    [
        ("server", {"command": "./absent {port} {cert}"}, "can't start ./absent: No such file"),
        ("server", {"command": f"{S_SERVER} -nonsense"}, "(?s)exit code 1.*-nonsense"),
        ("server", {"command": "sh -c 'sleep 600' {port} {cert}", "patience_s": 0.2}, "not open"),
        ("client", {"command": "true {port}"}, "exit code 0, and printed nothing"),
        ("client", {"command": "sh -c 'sleep 600' {port}", "patience_s": 0.2}, "sent no hello"),
    ],
)
def test_a_command_that_never_gets_going_is_a_bench_fault(own_session, side, keys, words):
    with pytest.raises(BenchError, match=words):
        own_session(**{side: keys}).measure()


@pytest.mark.parametrize("side", ["client", "server"])
def test_a_command_that_crashes_has_failed(own_session, side):
    command = "sh -c 'echo last words; kill -SEGV $$' {port} {cert}"
    result = own_session(**{side: {"command": command}}).measure()

    assert re.match(f"(?s){side}: sh crashed, and ended with signal 11.*last words", result.error)


def test_an_address_where_nothing_listens_is_a_bench_fault(own_session, aerorig, tmp_path):
    aerorig("certs", "--out", "pki")
    address = free_address(LocalHost(tmp_path))

    with pytest.raises(BenchError, match=f"nothing answers for the server at {address}"):
        own_session(certificates="pki", server={"address": str(address)}).measure()
