"""The crypto partition behind each way into a board, and on each emulated board."""

import json
import shutil

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.errors import UsageError
from aerorig.events.log import EventLog
from aerorig.protocols.sealed.module import start_modules
from aerorig.protocols.sealed.suites import SUITES, PartitionSettings
from aerorig.scenarios.sealed import Exchange
from tests.boards.benches import BOARDS, open_bench, shake_hands
from tests.protocols.sealed.test_agreement import check_both_directions


def send(bench, modules, side):
    exchange = Exchange(bench, EventLog(), modules, bench.file.link.vhf, 1)
    return exchange.send(side, b"WILCO")[1]


def test_the_programs_are_uploaded_and_take_turns_with_the_agent(access, bench):
    settings = PartitionSettings(suite="X25519MLKEM768MLDSA")
    on_pc = send(bench, start_modules(bench, EventLog(), settings, 1), "client")
    access.machine.preinstall()  # The two large files, whose upload over a console is slow.
    shutil.copy(bench.supervisor("client").files["partition"], access.machine.agent.parent)

    with open_bench(access, launcher="sh -c 'exec \"$@\"' sh") as remote:
        modules = start_modules(remote, EventLog(), settings, 1)
        sent, received = (send(remote, modules, side) for side in ("client", "server"))
        supervisor = remote.supervisor("client")
        assert [each.sha256 for each in modules["client"].started] == [
            supervisor.sha256[role] for role in ("sender", "receiver")
        ]
        assert supervisor.describe()["hash_read_back"] == "sha256"
        assert shake_hands(remote).ok
        if remote.targets.shares_console("client"):
            with pytest.raises(UsageError, match="start them again"):
                send(remote, modules, "client")
        assert send(remote, start_modules(remote, EventLog(), settings, 1), "client").ok

    assert (sent.ok, received.ok) == (True, True)
    assert sent.transcript_sha256 == on_pc.transcript_sha256
    for role, file in supervisor.files.items():
        assert access.machine.agent.with_name(f"aerorig-{role}").read_bytes() == file.read_bytes()


@pytest.mark.emulated
@pytest.mark.parametrize("board", BOARDS)
def test_the_partition_suite_passes(aerorig, tmp_path, board):
    done = aerorig("run", "partition", "--bench", f"qemu-{board}", "--seed", 1, "--out", "out")
    results = json.loads((tmp_path / "out" / "results.json").read_text())
    traced = [each["status"] for each in results["requirements"] if each["id"].startswith("PAR-")]

    assert done.code == 0, done.out
    assert set(traced) == {test["verdict"] for test in results["tests"]} == {"passed"}
    assert {each["client"]["runs_on"] for each in results["benches"]} == {"emulated"}
    assert "(emulated)" in (tmp_path / "out" / "report.html").read_text()


@pytest.mark.emulated
@pytest.mark.parametrize("board", BOARDS)
def test_a_board_s_suites_agree_with_the_other_implementation(board):
    with Bench(load_bench(f"qemu-{board}")) as bench:
        for suite in SUITES:
            for mode in ("base", "auth"):
                check_both_directions(bench.supervisor("client"), suite, mode)


@pytest.mark.emulated
@pytest.mark.parametrize("board", BOARDS)
def test_measurements_on_an_emulator_say_so(aerorig, board):
    options = ("--mode", "auth", "--rounds", 2, "--bench", f"qemu-{board}")
    done = aerorig("partition", "measure", "X25519MLKEM768", *options)

    assert done.code == 0, done.err
    assert done.out.count("(emulated)") == 2
    assert "1,136" in done.out
