import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from aerorig.bench.file import load_bench
from aerorig.core.errors import UsageError
from tests.protocols.dtls.own_stacks import S_SERVER, is_running, wait_for, write_bench

SERVER = {"command": S_SERVER, "dtls": "1.2"}


def test_the_smoke_suite_against_s_server(aerorig, tmp_path):
    done = aerorig("run", "smoke", "--bench", write_bench(tmp_path, server=SERVER), "--json")
    lines = {line["test"].removeprefix("Smoke."): line for line in done.lines}

    assert done.code == 0, done.err
    assert [line["verdict"] for line in lines.values()] == [*["not applicable"] * 4, "passed"]
    assert "agent alone" in lines["Targets Give The Known Answers"]["message"]
    assert "has only P-384" in lines["Hybrid Handshake Completes On HF"]["message"]


def test_a_skip_never_becomes_a_pass(aerorig, tmp_path):
    (tmp_path / "mine.robot").write_text("""\
*** Settings ***
Library    aerorig.keywords.Aerorig
Test Setup    Use Link    packet
*** Test Cases ***
One Row Of Two
    [Template]    Shake Hands
    kex=P-384
    kex=X25519
No Row
    [Template]    Shake Hands
    server_mtu=500
    cookie=true
Its Memory
    Shake Hands    client_mtu=500
    Measurement Should Be At Most    server_peak_heap_bytes    1000
*** Keywords ***
Shake Hands
    [Arguments]    &{settings}
    Configure DTLS    &{settings}
    Complete Handshake
""")
    bench = write_bench(tmp_path, server=SERVER | {"kex": "p384"})
    done = aerorig("run", "mine.robot", "--bench", bench, "--json")

    assert [line["verdict"] for line in done.lines] == ["skipped"] * 3
    for line, reason in zip(done.lines, ["X25519", "server_mtu", "server_peak_heap"], strict=True):
        assert reason in line["message"]


def test_a_dry_run_starts_no_command(aerorig, tmp_path):
    bench = write_bench(tmp_path, server={"command": "touch started {port} {cert}", "dtls": "1.2"})

    assert aerorig("run", "smoke", "--include", "security", "--dry-run", "--bench", bench).code == 0
    assert not (tmp_path / "started").exists()


def test_a_servers_own_certificate_needs_an_authority(aerorig, tmp_path):
    done = aerorig("handshake", "--bench", write_bench(tmp_path, server={"address": "5914"}))

    assert (done.code, "aerorig certs" in done.err) == (2, True)


def test_certs_writes_what_openssl_accepts_today(aerorig, tmp_path):
    assert aerorig("certs", "--out", "pki").code == 0
    folder = tmp_path / "pki"

    for side, name in (("server", "ground.test"), ("client", "aircraft.test")):
        check = ["-CAfile", "ca.pem", "-purpose", f"ssl{side}", "-verify_hostname", name]
        subprocess.run(["openssl", "verify", *check, f"{side}.pem"], cwd=folder, check=True)
        assert stat.S_IMODE((folder / f"{side}.key").stat().st_mode) == 0o600
    before = (folder / "server.key").read_text()
    assert aerorig("certs", "--out", "pki").code == 2
    assert aerorig("certs", "--out", "other", "--cert", "ML-KEM-768").code == 2
    assert not (tmp_path / "other").exists()
    assert (folder / "server.key").read_text() == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_child_outlives_the_rig(tmp_path, stop):
    stubborn = "trap '' TERM INT; sleep 600 & echo $$ $! > pids.new; mv pids.new pids; wait"
    client = {"command": ["sh", "-c", stubborn, "{port}"], "patience_s": 600}
    command = [Path(sys.executable).with_name("aerorig"), "handshake", "--link", "packet"]
    command += ["--clock", "wall"]  # Or its patience would run out at once.
    command += ["--bench", write_bench(tmp_path, client=client)]
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as rig:
        try:
            wait_for((tmp_path / "pids").exists)
            children = (tmp_path / "pids").read_text().split()
            assert [is_running(pid) for pid in children] == [True, True]
        finally:
            rig.send_signal(stop)

    assert wait_for(lambda: not any(map(is_running, children)))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"server": {"command": "serve {prot}"}}, "did you mean port"),
        ({"server": {"command": "serve {port.real}"}}, "unknown placeholder"),
        ({"server": {"command": "serve {port} {"}}, "written twice"),
        ({"server": {"command": "serve '{port}"}}, "closing quotation"),
        ({"server": {"command": ""}}, "should name a program"),
        ({"server": {"command": "serve"}}, "needs {port}"),
        ({"server": {"address": "127.0.0.1"}}, "HOST:PORT"),
        ({"server": {"address": "127.0.0.1:70000"}}, "up to 65535"),
        ({"server": {"address": 5914, "data": "lines"}}, "needs a command"),
        ({"server": {"keylog": "keys.log"}}, "keylog goes with command or address"),
        ({"server": {"address": 5914}, "client": {"address": 5915}}, "aerorig bridge"),
        ({"server": {"address": 5914}, "clock": "simulated"}, "wall clock"),
    ],
)
def test_a_wrong_bench_file_names_the_cause(tmp_path, settings, words):
    with pytest.raises(UsageError) as refusal:
        load_bench(write_bench(tmp_path, **settings))

    assert words in str(refusal.value)
