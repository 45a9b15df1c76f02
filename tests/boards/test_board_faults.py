"""A board that crashes, hangs or computes wrongly is a bench fault, and the run goes on."""

import os
import signal

import pytest

from aerorig.core.errors import BenchError
from aerorig.events.log import EventLog
from aerorig.evidence.verify import verify
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import load_profile
from aerorig.scenarios.handshake import Handshake
from tests.boards.benches import (
    bench_file,
    console_log,
    crashing_launcher,
    open_bench,
    shake_hands,
    wrong_answers_launcher,
)
from tests.boards.machine import agent_pid

SUITE = """\
*** Settings ***
Library    aerorig.keywords.Aerorig

*** Test Cases ***
First
    Configure DTLS    kex=ML-KEM-512
    Complete Handshake
Second
    Complete Handshake
"""


def test_an_illegal_instruction_is_reported_with_its_algorithm(access):
    access.machine.preinstall()
    with open_bench(access, power_cycle=access.power_cycle) as bench:
        profile = load_profile(None).amended({"kex": "FrodoKEM-640-AES", "mutual": True})
        session = Handshake(bench, EventLog(), Configuration(bench.file.link.vhf, profile, 1))
        os.kill(agent_pid(access.machine), signal.SIGILL)

        with pytest.raises(BenchError) as fault:
            session.measure()
        assert str(fault.value).startswith(
            "the client, during `step` with FrodoKEM-640-AES and ECDSA-P384: "
            "the agent ended with signal SIGILL; the console ends with:"
        )
        assert "Illegal instruction" in str(fault.value)

        bench.close()
        assert shake_hands(bench).ok
        bench.close()
        bench.describe()

    assert access.boots == 1
    assert access.power_cycle not in console_log(access)


def test_a_hung_board_is_power_cycled(access):
    access.machine.preinstall()
    with open_bench(access, power_cycle=access.power_cycle, silence_s=6) as bench:
        agent = bench.target("client")
        agent.describe()
        access.hang()

        with pytest.raises(BenchError, match=r"not answered for 6 s|SSH connection was lost"):
            agent.known_answers("ML-KEM-512")

        bench.close()
        assert shake_hands(bench).ok

    assert access.boots == 1
    assert not getattr(access, "keys_during_boot", None)


def test_a_busy_agent_is_not_taken_for_a_hung_board(console):
    console.machine.preinstall()
    with open_bench(console) as bench:
        agent = bench.target("client")
        agent.describe()
        said = bytearray()
        console.to_rig = lambda data: said.extend(data) or data
        while b"@B" not in said:
            assert len(agent.speed("ML-KEM-512", 0.4).operations) == 3


def test_classic_mceliece_is_given_longer_than_other_algorithms(bench, monkeypatch):
    agent, allowed_s = bench.target("client"), []
    exchange = agent.transport.exchange
    monkeypatch.setattr(
        agent.transport, "exchange", lambda line, s: allowed_s.append(s) or exchange(line, s)
    )

    agent.known_answers("ML-KEM-512")
    agent.known_answers("Classic-McEliece-348864f")

    assert allowed_s[0] < 600 < 3600 < allowed_s[1]


def test_a_board_that_is_down_at_the_start_is_power_cycled(sshd):
    sshd.machine.preinstall()
    sshd.hang()
    with open_bench(sshd) as bench, pytest.raises(BenchError, match="ssh can't reach board"):
        bench.describe()

    with open_bench(sshd, power_cycle=sshd.power_cycle) as bench:
        assert shake_hands(bench).ok
    assert sshd.boots == 1


def test_a_power_switch_that_fails_is_named_without_its_command(sshd):
    sshd.hang()
    with (
        open_bench(sshd, power_cycle="exit 4 # admin:secret") as bench,
        pytest.raises(BenchError, match="`power_cycle` failed with exit code 4") as fault,
    ):
        bench.describe()
    assert "secret" not in str(fault.value) + console_log(sshd)


def test_a_board_at_its_boot_loader_s_prompt_is_named(console):
    console.to_rig = lambda data: b"\r\n=> "
    with open_bench(console) as bench, pytest.raises(BenchError, match="U-Boot's prompt"):
        bench.describe()


def test_a_suite_goes_on_after_a_crash(sshd, aerorig, tmp_path):
    sshd.machine.preinstall()
    crashing = crashing_launcher(sshd.machine, "*known_answers*ML-KEM-512*")
    (tmp_path / "two.robot").write_text(SUITE)

    bench = bench_file(sshd, launcher=crashing, power_cycle=sshd.power_cycle)
    done = aerorig("run", "two.robot", "--bench", bench, "--out", "run", "--json")

    assert (done.code, [line["verdict"] for line in done.lines]) == (3, ["bench error", "passed"])
    assert "with ML-KEM-512: the agent ended with signal SIGILL" in done.lines[0]["message"]
    assert "Power cycle of the client" in (tmp_path / "run/console-client.log").read_text()
    assert sshd.boots == 1
    assert verify(tmp_path / "run").ok
    for path in (tmp_path / "run").rglob("*"):
        assert path.is_dir() or b"do sleep 0.02" not in path.read_bytes()


def test_nothing_is_measured_with_an_algorithm_that_fails_its_known_answers(sshd, aerorig):
    sshd.machine.preinstall()
    bench = bench_file(sshd, launcher=wrong_answers_launcher(sshd.machine))

    for command in (["handshake", "--kex"], ["speed"]):
        done = aerorig(*command, "ML-KEM-512", "--json", "--bench", bench)
        assert (done.code, done.out) == (3, "")
        assert "ML-KEM-512 does not give its known answers" in done.err
