"""Stock OpenSSL and GnuTLS as users' own stacks, in both roles."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from aerorig.core.errors import BenchError, LackingError
from aerorig.events import EndpointChanged, ProgramCrashed
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.handshake import Handshake
from tests.protocols.dtls.own_stacks import wait_for, write_bench
from tests.protocols.tls.running import shake_hands

pytestmark = pytest.mark.xdist_group("realtime")

S_CLIENT = (
    "openssl s_client -quiet -connect {address} -CAfile {ca} -verify_return_error "
    "-verify_hostname {name}"
)
S_SERVER = "openssl s_server -quiet -accept {address} -cert {cert} -key {key}"
WITH_CERTIFICATE = " -cert {cert} -key {key}"
ASKING = " -Verify 1 -verify_return_error -CAfile {ca}"
GNUTLS_CLI = "gnutls-cli --x509cafile {ca} --verify-hostname {name} --port {port} {host}"
GNUTLS_SERV = "gnutls-serv --echo --port {port} --x509certfile {cert} --x509keyfile {key}"
CLASSICAL = {"kex": "P-256", "cert": "ECDSA-P256"}
STACKS = {
    "s_client": (
        "client",
        {"command": S_CLIENT + WITH_CERTIFICATE + " -groups X25519:P-256", "mutual": True},
    ),
    "s_server": ("server", {"command": S_SERVER + ASKING, "mutual": True}),
    "gnutls-cli": ("client", {"command": GNUTLS_CLI}),
    "gnutls-serv": ("server", {"command": GNUTLS_SERV, "data": "echo"}),
}


@pytest.mark.parametrize("version", ["1.2", "1.3"])
@pytest.mark.parametrize("name", STACKS)
def test_a_stock_stack_against_the_agent(own_bench, name, version):
    side, table = STACKS[name]
    handshake, result = shake_hands(own_bench(**{side: table | CLASSICAL | {"tls": version}}))
    # In 1.3, this s_client's first key share is for X25519, so the agent asks for another. And
    # GnuTLS writes a flight in parts, of which Nagle's algorithm holds the later ones back.
    round_trips = 3 if version == "1.2" else 2.5 if name == "s_server" else 3.5

    assert (result.error, result.tls, result.kex) == (None, version, "P-256")
    assert result.client_cert == ("ECDSA-P256" if table.get("mutual") else None)
    assert result.round_trips == round_trips
    assert result.link_s >= 2 * handshake.link.delay_s * result.round_trips
    assert f"{side}_cpu_s" in result.not_measured
    assert handshake.send("client", b"REQUEST CLIMB\n") is not None


@pytest.mark.parametrize(
    "suite",
    [
        "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
        "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
        "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256",
        "TLS_CHACHA20_POLY1305_SHA256",
    ],
)
def test_other_cipher_suites_are_read(own_bench, suite):
    version = "1.2" if "_WITH_" in suite else "1.3"
    stack = STACKS["s_server"][1] | CLASSICAL | {"tls": version, "cipher_suite": suite}
    _, result = shake_hands(own_bench(server=stack))

    assert (result.error, result.cipher_suite) == (None, suite)


@pytest.mark.parametrize(("version", "logs"), [("1.3", True), ("1.3", False), ("1.2", False)])
def test_two_own_stacks(own_bench, version, logs):
    only = f" -tls{version.replace('.', '_')} -groups P-256"
    server = S_SERVER + only + " -keylogfile {keylog}" * logs
    both = CLASSICAL | {"tls": version}
    bench = own_bench(client=both | {"command": S_CLIENT + only}, server=both | {"command": server})
    _, result = shake_hands(bench)

    assert result.error is None
    assert any("Finished messages are not verified" in each for each in result.warnings) != logs
    assert result.round_trips == (2.5 if logs else None if version == "1.3" else 3)
    assert (result.link_s is None) == (result.round_trips is None)


def test_a_server_that_refuses_the_client_never_counts_as_done(own_bench):
    bench = own_bench(server=STACKS["s_server"][1] | CLASSICAL | {"tls": "1.3"})
    handshake, result = shake_hands(bench, client_issuer="untrusted")
    states = [
        each.state for each in handshake.session.dtls.of(EndpointChanged) if each.side == "server"
    ]

    assert (result.error, states) == ("server: sent the alert unknown_ca", ["failed"])


def test_a_stack_that_takes_another_key_exchange_fails(own_bench):
    both = {"tls": "1.3", "kex": "P-256", "cert": "ECDSA-P256"}
    server = S_SERVER + " -keylogfile {keylog} -groups P-384"
    _, result = shake_hands(
        own_bench(client=both | {"command": S_CLIENT}, server=both | {"command": server})
    )

    assert result.error == "the key exchange on the wire is P-384, not P-256"


def listener(script):
    """Gives a server that takes the connection, and then does this."""
    start = "import os, socket, sys, time; s = socket.create_server(('::', {port}), family=10)"
    words = ["python3", "-c", f"{start}; c, _ = s.accept(); {script}", "{cert}", "{key}"]
    return {"command": words, "tls": "1.3"}


@pytest.mark.parametrize(
    ("script", "words", "crashed"),
    [
        ("c.recv(9); os.abort()", "crashed, and ended with signal 6", True),
        ("c.recv(9999); c.close(); time.sleep(60)", "client: the TCP connection ended", False),
        ("c.send(b'HTTP/1.0 400 Bad request'); time.sleep(60)", "client: ", False),
        ("time.sleep(60)", "stalled", False),
    ],
)
def test_a_server_that_speaks_no_tls_fails(own_bench, script, words, crashed):
    patience = {"patience_s": 3} if words == "stalled" else {}
    handshake, result = shake_hands(own_bench(server=listener(script) | patience))

    assert words in result.error
    assert bool(handshake.record.of(ProgramCrashed)) == crashed


@pytest.mark.parametrize(
    ("side", "command", "words"),
    [
        ("server", "no-such-program {port} {cert} {key}", "can't start no-such-program"),
        ("server", S_SERVER.replace("{address}", "0.0.0.0:{port}"), "TCP port 4433 for IPv6"),
        ("client", "false {port}", "ended with exit code 1"),
        ("client", "sh -c 'sleep 60' {port}", "opened no connection"),
    ],
)
def test_a_command_that_never_gets_there_is_the_bench_s_fault(own_bench, side, command, words):
    with pytest.raises(BenchError, match=words):
        shake_hands(own_bench(**{side: {"command": command, "patience_s": 1}}))


def test_a_killed_rig_leaves_no_key_behind(tmp_path):
    bench = write_bench(tmp_path, server=listener("time.sleep(60)"))
    (scratch := tmp_path / "tmp").mkdir()
    command = [Path(sys.executable).with_name("aerorig"), "handshake", "--protocol", "tls"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen([*command, "--link", "ldacs", "--bench", bench], env=environment) as rig:
        wait_for(lambda: list(scratch.glob("*/key.pem")))
        rig.kill()

    wait_for(lambda: not list(scratch.glob("*/*.pem")))


def test_a_stack_is_not_asked_for_the_other_protocol(own_bench):
    with pytest.raises(LackingError, match="give its version as in tls = "):
        shake_hands(own_bench(server={"command": S_SERVER, "dtls": "1.2"}))
    bench = own_bench(server={"command": S_SERVER, "tls": "1.2"})
    with pytest.raises(LackingError, match="speaks TLS, and DTLS was asked for"):
        Handshake(bench, EventLog(), Configuration(bench.file.link.vhf, Profile(), 1))


@pytest.mark.parametrize("side", ["client", "server"])
def test_a_device_at_an_address_is_relayed(own_bench, side):
    """Its hooks start a program that stands for it, outside the namespaces."""
    with socket.create_server(("127.0.0.1", 0)) as finder:
        port = finder.getsockname()[1]
    program = S_SERVER if side == "server" else S_CLIENT
    echo = f"mkfifo echo; exec 3<>echo; rm echo; exec {program} <&3 >&3 2>/dev/null"
    listens = f"until grep -qi ':{port:04x} 0*:0000 0A' /proc/net/tcp; do sleep 0.05; done"
    key, script = ("reset", f"({echo}) & {listens}") if side == "server" else ("trigger", echo)
    hook = {key: ["sh", "-c", script]}
    table = {"address": port, "tls": "1.2", **CLASSICAL, **hook}
    _, result = shake_hands(own_bench(**{side: table}))

    assert (result.error, result.round_trips) == (None, 3)
    assert f"the rig relayed the {side}'s TLS" in result.warnings[0]


def test_an_address_where_nothing_listens_is_the_bench_s_fault(own_bench):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        device = {"address": unused.getsockname()[1], "reset": "true {cert} {key}"}
        bench = own_bench(server=device | {"tls": "1.2"})
        with pytest.raises(BenchError, match="nothing answers for the server"):
            shake_hands(bench)


@pytest.mark.parametrize(
    ("kex", "cert"),
    [("X25519MLKEM768", "ML-DSA-65"), ("ML-KEM-512", "ML-DSA-44"), ("ML-KEM-1024", "ML-DSA-87")],
)
@pytest.mark.parametrize("name", ["s_client", "s_server"])
def test_post_quantum_against_a_stock_openssl(own_bench, name, kex, cert):
    """It takes version 3.5 or later: Debian 13's, or the one that AERORIG_TEST_OPENSSL names."""
    program = os.environ.get("AERORIG_TEST_OPENSSL") or shutil.which("openssl")
    listed = subprocess.run([program, "list", "-kem-algorithms"], capture_output=True, text=True)
    if "ML-KEM" not in listed.stdout:
        pytest.skip("this OpenSSL has no ML-KEM")
    side, table = STACKS[name]
    command = table["command"].replace("openssl", program, 1).partition(" -groups")[0]
    stack = table | {"command": f"{command} -groups {kex.replace('-', '')}", "tls": "1.3"}
    handshake, result = shake_hands(own_bench(**{side: stack | {"kex": kex, "cert": cert}}))

    assert (result.error, result.security_tier) == (None, "fully post-quantum")
    assert (result.kex, result.cert, result.client_cert) == (kex, cert, cert)
    assert handshake.send("client", b"REQUEST CLIMB\n") is not None
