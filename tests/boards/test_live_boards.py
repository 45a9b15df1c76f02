"""On the wall clock a board's datagrams cross the network, from the agent or a user's command."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest

from aerorig.core.errors import UsageError
from aerorig.scenarios.checkup import check_bench
from tests.boards.benches import console_log, open_bench, shake_hands
from tests.boards.ethernet import shake_hands_over_ethernet
from tests.boards.machine import OLD_YOCTO_LACKS, PASSWORD
from tests.protocols.dtls.own_stacks import S_CLIENT, S_SERVER, wait_for

OPENSSL = shutil.which("openssl")
DTLS_1_2 = {"dtls": "1.2", "kex": "P-256", "cert": "ECDSA-P256"}


def ip(access):
    """Over SSH the rig finds the address by itself."""
    return "127.0.0.1" if access.settings()["kind"] == "serial" else None


def processes_in(folder):
    def is_there(process):
        try:
            return (process / "cwd").readlink() == folder and (process / "comm").read_text()
        except OSError:
            return False

    return [name.strip() for name in map(is_there, Path("/proc").glob("[0-9]*")) if name]


def test_the_agent_runs_live(access):
    access.machine.preinstall()
    with open_bench(access, clock="wall", ip=ip(access)) as bench:
        result = shake_hands(bench, timer=60)

    assert (result.error, result.clock) == (None, "wall")
    assert result.client_cpu_s > 0
    assert b'"step"' not in getattr(access, "typed", b"")


def test_a_live_board_s_datagrams_cross_its_own_network(tmp_path, monkeypatch):
    monkeypatch.setenv("BOARD_PASSWORD", PASSWORD)

    result, bytes_on_the_cable = shake_hands_over_ethernet(tmp_path / "far")

    assert (result["error"], result["clock"]) == (None, "wall")
    assert bytes_on_the_cable > result["client_bytes"] > 8000


def test_a_live_run_over_a_console_needs_the_board_s_address(console):
    console.machine.preinstall()
    with open_bench(console, clock="wall") as bench, pytest.raises(UsageError, match="as `ip`"):
        shake_hands(bench)


@pytest.mark.parametrize(
    ("side", "command"), [("client", S_CLIENT), ("server", S_SERVER)], ids=["client", "server"]
)
def test_a_user_s_command_runs_on_the_board(access, side, command):
    shutil.copy(OPENSSL, access.machine.bin)
    command += " -keylogfile {keylog} -pass pass:hunter2"

    with open_bench(access, side, command=command, ip=ip(access), **DTLS_1_2) as bench:
        result = shake_hands(bench, timer=60, **DTLS_1_2)
        record = bench.describe()[side]
        assert "openssl" in processes_in(access.machine.home)
        bench.run_parts.close()
        assert "openssl" not in processes_in(access.machine.home)

    assert (result.error, result.dtls, result.kex) == (None, "1.2", "P-256")
    assert record["sha256"] == hashlib.sha256(Path(OPENSSL).read_bytes()).hexdigest()
    assert (record["runs_on"], record["kernel"][:5]) == ("local", "Linux")
    assert "hunter2" not in console_log(access, side) + json.dumps(record)
    assert "PRIVATE" not in console_log(access, side)
    assert not any("date" in warning for warning in result.warnings)


def test_a_command_on_a_board_in_1970_is_warned_of(sshd):
    shutil.copy(OPENSSL, sshd.machine.bin)
    date = sshd.machine.bin / "date"
    date.unlink()
    date.write_text("#!/bin/sh\necho 42\n")
    date.chmod(0o755)

    with open_bench(sshd, command=S_CLIENT, **DTLS_1_2) as bench:
        caution = next(check_bench(bench, lambda part: None)).detail
        result = shake_hands(bench, timer=60, **DTLS_1_2)

    assert "date is wrong" in caution
    assert any("date is wrong" in warning for warning in result.warnings)


@pytest.mark.parametrize("machine", [(), OLD_YOCTO_LACKS], indirect=True, ids=["new", "old"])
def test_a_program_s_input_output_and_children(console):
    message = "Überflug FL350; 'now' $HOME\n".encode() + bytes(range(256)) * 5

    with open_bench(console) as bench:
        host = bench.host("client")
        with host.scratch_folder({"key.pem": "secret"}) as folder:
            assert host.read(f"{folder}/key.pem") == b"secret"
            assert Path(folder).stat().st_mode & 0o077 == 0
            with host.run(["sh", "-c", "sleep 999 & cat; true"]) as process:
                process.write(message)
                echoed = bytearray()
                wait_for(lambda: echoed.extend(process.read()) or len(echoed) >= len(message))
                assert (echoed, process.status) == (message, None)
                assert {"sleep", "cat"} <= set(processes_in(console.machine.home))

    assert not Path(folder).exists()
    wait_for(lambda: not {"sleep", "cat"} & set(processes_in(console.machine.home)))


def test_a_command_s_signal_is_reported(sshd):
    command = ["sh", "-c", "echo starting on $0; kill -ILL $$", "{port}", "{cert}", "{key}"]
    with open_bench(sshd, "server", command=command, **DTLS_1_2) as bench:
        result = shake_hands(bench, **DTLS_1_2)

    assert re.search(r"(?s)crashed.*signal 4 .Illegal instruction.*starting on", result.error)
