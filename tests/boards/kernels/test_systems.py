"""The rig against whole Linux systems: real kernels, UART drivers, gettys, shells and SSH servers.

The tests of a system share its boot, and each leaves it running.
"""

import hashlib
import json
import time
from contextlib import closing

import pytest

from aerorig.core.errors import BenchError, TargetLostError
from aerorig.evidence.verify import verify
from aerorig.targets.board.host import BoardHost
from aerorig.targets.board.models import MODELS
from tests.boards.benches import shake_hands
from tests.boards.kernels.system import P2020, PI2, booted, open_bench, open_board
from tests.protocols.dtls.own_stacks import write_bench

pytestmark = [pytest.mark.long, pytest.mark.emulated]

KINDS = ["serial", "ssh"]
MACHINES = {"pi2": ("armv7l", "Cortex-A7"), "p2020": ("ppc", "e500v2")}


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(design, id=design.board, marks=pytest.mark.xdist_group(design.board))
        for design in (PI2, P2020)
    ],
)
def system(request, tmp_path_factory):
    with booted(request.param, tmp_path_factory.mktemp("system")) as system:
        yield system


def upload_quickly(system, folder):
    with open_bench(system, "ssh", folder) as bench:
        bench.describe()


@pytest.mark.parametrize("kind", KINDS)
def test_the_smoke_suite_passes_after_an_upload(system, kind, aerorig, tmp_path):
    agent = MODELS[system.design.board].agent
    bench = write_bench(tmp_path, client=system.settings(kind) | {"folder": f"by-{kind}"})
    boots = system.boots

    done = aerorig("run", "smoke", "--bench", bench, "--out", "run", "--json", timeout_s=3600)

    assert (done.code, {line["verdict"] for line in done.lines}) == (0, {"passed"})
    assert f"Uploading {agent.name} to the client: 100%" in done.err
    stored = system.as_root(f"cat ~{system.design.user}/by-{kind}/aerorig-agent").stdout
    assert stored == agent.read_bytes()
    events = map(json.loads, (tmp_path / "run/events.jsonl").read_text().splitlines())
    clients = [each["bench"]["client"] for each in events if each["event"] == "run-started"]
    assert clients
    for client in clients:
        assert (client["machine"], client["cpu"]) == MACHINES[system.design.board]
        assert client["kernel"].startswith("Linux 6.1.")
        assert client["digest_read_back"] == hashlib.sha256(stored).hexdigest()
        assert client["runs_on"] == "emulated"
    assert "the client is emulated" in (tmp_path / "run/output.xml").read_text()
    assert verify(tmp_path / "run").ok
    assert system.boots == boots


@pytest.mark.parametrize("kind", KINDS)
def test_a_kernel_panic_is_a_bench_fault_which_a_power_cycle_mends(
    system, kind, tmp_path, handshake
):
    upload_quickly(system, system.folder)
    boots = system.boots

    with open_bench(system, kind, tmp_path) as bench:
        agent = bench.target("client")
        agent.describe()
        system.panic()
        with pytest.raises(TargetLostError) as fault:
            agent.known_answers("ML-KEM-512")
        bench.close()
        result = shake_hands(bench, cert="ML-DSA-65", mutual=True)

    assert result.transcript_sha256 == handshake(cert="ML-DSA-65", mutual=True).transcript_sha256
    assert (result.ok, result.client_runs_on, system.boots) == (True, "emulated", boots + 1)
    before, after = (tmp_path / "console-client.log").read_text().split("Power cycle of the client")
    assert "uploading" not in after
    if kind == "serial":
        assert "Kernel panic - not syncing: sysrq triggered crash" in str(fault.value)
        assert "] Linux version 6.1." in after
        assert f"logging in as {system.design.user}" in after
        assert not system.password or system.password not in before + after
    else:
        assert "the SSH connection was lost" in str(fault.value)


def test_the_partition_suite_passes(system, aerorig, tmp_path):
    bench = write_bench(tmp_path, client=system.settings("ssh"))

    done = aerorig("run", "partition", "--bench", bench, "--out", "run", "--json", timeout_s=3600)

    assert (done.code, {line["verdict"] for line in done.lines}) == (0, {"passed"})


def test_a_shell_that_is_init_serves_a_second_run(system, tmp_path):
    upload_quickly(system, system.folder)
    folder = f"/home/{system.design.user}/.aerorig"

    with booted(
        system.design, tmp_path / "bare", init="/bin/sh", disk=system.folder / "disk"
    ) as bare:
        for _ in range(2):
            with open_bench(bare, "serial", tmp_path, folder=folder) as bench:
                assert shake_hands(bench).ok
                reason = bench.describe()["client"]["not_a_board_because"]
            assert reason.startswith(("its device tree is ", "its timebase "))
        with (
            open_bench(bare, "serial", tmp_path, folder="/new") as bench,
            pytest.raises(BenchError, match="Read-only file system"),
        ):
            bench.describe()

    assert "can't access tty" in bare.said
    assert (bare.boots, "Kernel panic" in bare.said) == (1, False)


@pytest.mark.parametrize("kind", KINDS)
def test_a_user_s_program_is_started_fed_and_ended(system, kind, tmp_path):
    with closing(BoardHost(open_board(system, kind, tmp_path), ["cat"])) as host:
        with (
            host.scratch_folder({"note": "cleared\n"}) as folder,
            host.run(["cat", f"{folder}/note", "-"]) as cat,
        ):
            cat.write(b"to land\xff\n")
            heard, give_up_s = b"", time.monotonic() + 300
            while heard.count(b"\n") < 2 and cat.status is None and time.monotonic() < give_up_s:
                heard += cat.read()
                time.sleep(0.1)
        assert heard == b"cleared\nto land\xff\n"
        assert (
            host.sha256("cat") == hashlib.sha256(system.as_root("cat /bin/cat").stdout).hexdigest()
        )

    assert (
        system.as_root("grep -l '^Name:.cat$' /proc/[0-9]*/status; echo /tmp/*").stdout
        == b"/tmp/*\n"
    )


def test_qemu_s_network_is_closed(system):
    assert system.ask("info network", r"restrict=(\w+)") == "on"
    assert system.ask("info usernet", r"HOST_FORWARD\] +\d+ +(\S+)") == "127.0.0.1"
