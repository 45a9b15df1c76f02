"""Each transport uploads the agent and runs it, through the real programs that a board has."""

import hashlib
import json
import platform

import pytest
import serial.rfc2217

from aerorig.core.errors import BenchError, UsageError
from aerorig.targets.local import PC_AGENT
from tests.boards.benches import bench_file, console_log, open_bench, shake_hands
from tests.boards.console import ser2net
from tests.boards.machine import OLD_YOCTO_LACKS, PASSWORD, USER


def test_the_agent_is_uploaded_once_and_gives_the_pc_s_transcript(access, handshake, capfd):
    agent = access.machine.agent
    agent.parent.mkdir()
    agent.write_text("an older agent")

    with open_bench(access) as bench:
        result = shake_hands(bench, cert="ML-DSA-65", mutual=True)
        record = bench.describe()
        assert "Uploading aerorig-agent to the client: 100%" in capfd.readouterr().err
        uploaded = agent.stat()
        bench.close()
        bench.describe()

    assert agent.read_bytes() == PC_AGENT.read_bytes()
    assert (agent.stat().st_ino, agent.stat().st_mtime_ns) == (
        uploaded.st_ino,
        uploaded.st_mtime_ns,
    )
    assert [path.name for path in agent.parent.iterdir()] == ["aerorig-agent"]
    assert result.ok
    assert result.transcript_sha256 == handshake(cert="ML-DSA-65", mutual=True).transcript_sha256
    client = record["client"]
    assert client["sha256"] == hashlib.sha256(agent.read_bytes()).hexdigest()
    assert client["sha256"] in console_log(access)
    assert (client["kernel"], client["hash_read_back"]) == (f"Linux {platform.release()}", "sha256")
    assert client["cpu"]
    assert (result.client_runs_on, client["not_a_board_because"]) == (
        "local",
        "it shares this PC's kernel",
    )
    for secret in (PASSWORD, "PRIVATE KEY"):
        assert secret not in console_log(access) + json.dumps(record)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:serial.rfc2217")
def test_a_console_server_s_port_is_configured_once(console, monkeypatch):
    configured = []
    configure = serial.rfc2217.Serial._reconfigure_port
    monkeypatch.setattr(
        serial.rfc2217.Serial, "_reconfigure_port", lambda port: configured.append(configure(port))
    )

    with (
        ser2net(console, "rfc2217") as url,
        open_bench(console, console=url, baud=921_600) as bench,
    ):
        assert shake_hands(bench).ok

    assert console.machine.agent.read_bytes() == PC_AGENT.read_bytes()
    assert len(configured) == 1


def test_a_raw_console_server_works_too(console):
    console.machine.preinstall()
    with ser2net(console, "socket") as url, open_bench(console, console=url) as bench:
        assert shake_hands(bench).ok


@pytest.mark.parametrize("machine", [OLD_YOCTO_LACKS], indirect=True)
def test_a_busybox_without_base64_or_sha256sum_is_enough(console, tmp_path):
    script = tmp_path / "agent"
    every_byte = bytes(range(256)) * 8 + hashlib.shake_128().digest(20_000)
    script.write_bytes(f'#!/bin/sh\nexec {PC_AGENT} "$@"\n'.encode() + every_byte)

    with open_bench(console, agent=str(script), folder="~/it's here") as bench:
        assert bench.describe()["client"]["hash_read_back"] == "md5"

    assert (console.machine.home / "it's here/aerorig-agent").read_bytes() == script.read_bytes()


def test_a_console_with_bash_and_gnu_s_tools_works_too(console, tmp_path, handshake):
    console.machine.use_bash()
    script = tmp_path / "agent"
    filler = hashlib.shake_128().digest(100_000)
    script.write_bytes(f'#!/bin/sh\nexec {PC_AGENT} "$@"\n'.encode() + filler)

    with open_bench(console, agent=str(script), folder="wow!there") as bench:
        assert shake_hands(bench).transcript_sha256 == handshake().transcript_sha256
        bench.close()
        bench.describe()

    assert f"{USER}@pi:~ $" in console_log(console)
    assert console_log(console).count("logging in") == 2
    assert (console.machine.home / "wow!there/aerorig-agent").read_bytes() == script.read_bytes()


def test_a_run_keeps_the_console_log_and_checks_known_answers_first(console, aerorig, tmp_path):
    console.machine.preinstall()

    done = aerorig("handshake", "--bench", bench_file(console), "--out", "run", "--json")

    assert done.code == 0
    assert f"logging in as {USER}" in (tmp_path / "run/console-client.log").read_text()
    events = [json.loads(x) for x in (tmp_path / "run/events.jsonl").read_text().splitlines()]
    assert [(event["name"], event["passed"]) for event in events[1:3]] == [
        ("The client's X25519MLKEM768 giving its known answers", True),
        ("The client's ECDSA-P384 giving its known answers", True),
    ]
    assert done.lines[0]["client_known_answers"] == ["X25519MLKEM768", "ECDSA-P384"]
    assert done.lines[0]["server_known_answers"] == []
    assert not any(PASSWORD.encode() in path.read_bytes() for path in (tmp_path / "run").iterdir())


def test_a_dry_run_leaves_the_board_alone(console, aerorig):
    done = aerorig(
        "run", "smoke", "--include", "security", "--dry-run", "--bench", bench_file(console)
    )
    assert (done.code, console.typed) == (0, b"")
    assert "stopped" not in done.out


def test_a_wrong_password_is_named_and_never_logged(console, monkeypatch):
    monkeypatch.setenv("BOARD_PASSWORD", "not-the-one")
    with (
        open_bench(console, power_cycle=console.power_cycle) as bench,
        pytest.raises(BenchError, match=f"refused {USER}'s login") as fault,
    ):
        bench.describe()

    assert "not-the-one" not in console_log(console) + str(fault.value)
    assert console.boots == 0


def test_a_password_s_variable_has_to_be_set(console):
    with (
        open_bench(console, password_env="hunter2") as bench,
        pytest.raises(UsageError, match="`password_env` names is not set") as refusal,
    ):
        bench.describe()
    assert "hunter2" not in str(refusal.value)


def test_a_console_in_use_is_refused(console):
    with (
        serial.Serial(console.device, exclusive=True),
        open_bench(console) as bench,
        pytest.raises(BenchError, match="another program is using"),
    ):
        bench.describe()


def test_an_unknown_host_key_is_refused_with_advice(sshd):
    sshd.known_hosts.write_text("")
    with (
        open_bench(sshd, power_cycle=sshd.power_cycle) as bench,
        pytest.raises(BenchError, match=r"host key is unknown.*`ssh board`"),
    ):
        bench.describe()

    assert (sshd.boots, sshd.machine.agent.exists()) == (0, False)


def test_a_refused_ssh_login_names_the_remedy(sshd):
    with (
        open_bench(sshd, user="stranger") as bench,
        pytest.raises(BenchError, match="ssh-copy-id board"),
    ):
        bench.describe()


def test_an_agent_for_another_cpu_is_not_uploaded(sshd):
    with (
        open_bench(sshd, board="p2020", agent=str(PC_AGENT)) as bench,
        pytest.raises(UsageError, match=f"kernel is for {platform.machine()}.*needs ppc"),
    ):
        bench.describe()

    assert not sshd.machine.agent.exists()


def test_a_folder_that_can_t_be_written_is_named(access):
    with (
        open_bench(access, folder="/proc/aerorig") as bench,
        pytest.raises(BenchError, match=r"(?s)mkdir.*can't create directory '/proc/aerorig'"),
    ):
        bench.describe()
