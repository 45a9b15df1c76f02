"""With init=/bin/sh the shell has no controlling terminal, so Ctrl-C sends no signal.

If that shell ends, the kernel panics. Here it is the first process of a namespace, which ends too.
"""

import json
import os
import signal
from contextlib import closing
from pathlib import Path

import pytest

from aerorig.core.errors import BenchError
from aerorig.targets.local import PC_AGENT
from tests.boards.benches import console_log, open_bench, shake_hands
from tests.boards.console import Console
from tests.boards.machine import BUSYBOX, agent_pid

SHELLS = {"ash": f"{BUSYBOX} sh", "dash": "/bin/dash", "bash": "/bin/bash --norc"}


@pytest.fixture(params=SHELLS)
def bare(request, machine):
    machine.preinstall()
    with closing(Console(machine, init=SHELLS[request.param])) as console:
        yield console
        assert console.is_up


def terminal_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[4])


def test_a_run_ends_its_agent_and_a_second_run_works(bare):
    for _ in range(2):
        with open_bench(bare) as bench:
            assert shake_hands(bench).ok
            agent = agent_pid(bare.machine)
            assert terminal_of(agent) == 0
        assert not Path(f"/proc/{agent}").exists()

    assert "fault" not in console_log(bare)


def kill_the_rig(console, bench):
    """The board hears nothing of its leaving."""
    console.hang()
    bench.close()
    console.hung = False


def test_a_busy_agent_that_a_killed_rig_left_is_replaced(bare):
    request = json.dumps(
        {"v": 1, "id": 9, "cmd": "speed", "algorithm": "ML-KEM-512", "seconds": 600}
    )
    with open_bench(bare) as bench:
        bench.describe()
        with pytest.raises(BenchError, match="no answer in"):
            bench.target("client").transport.exchange(request.encode(), 0.2)
        kill_the_rig(bare, bench)
        left_running = agent_pid(bare.machine)

        assert bench.target("client").hello.agent
        assert not Path(f"/proc/{left_running}").exists()


@pytest.mark.parametrize("bare", ["ash"], indirect=True)
def test_a_run_follows_a_crash(bare):
    with open_bench(bare) as bench:
        bench.describe()
        os.kill(agent_pid(bare.machine), signal.SIGILL)
        with pytest.raises(BenchError, match="signal SIGILL"):
            bench.target("client").known_answers("ML-KEM-512")
        bench.close()

        assert bench.target("client").hello.agent


@pytest.mark.parametrize("bare", ["dash"], indirect=True)
@pytest.mark.parametrize("lost", [b"\n##\n##\n", b"'"], ids=["rows", "quotation"])
def test_a_shell_that_waits_for_lost_characters_is_freed(bare, lost, tmp_path):
    agent = tmp_path / "agent"
    agent.write_bytes(f'#!/bin/sh\nexec {PC_AGENT} "$@"\n'.encode())

    def lose_once(data):
        if data.rstrip().endswith(lost.rstrip()):
            bare.to_board = bytes
            return data.rstrip().removesuffix(lost.rstrip()) + b"\n"
        return data

    bare.to_board = lose_once
    with open_bench(bare, agent=str(agent), silence_s=3) as bench:
        assert bench.target("client").hello.agent

    assert bare.to_board is bytes
    assert bare.machine.agent.read_bytes() == agent.read_bytes()
