"""Firmware that hangs, crashes or restarts, lines that fail, and the hooks that recover a board."""

import hashlib
from contextlib import suppress
from pathlib import Path

import pytest

import aerorig as api
from aerorig.core.errors import BenchError, CheckFailedError, StartError, UsageError
from tests.boards.console import ser2net
from tests.kit.board import Board, Noise
from tests.peers.test_matrices import run

pytestmark = pytest.mark.xdist_group("kit")
RESET = ["sh", "-c", "touch reset; while test -e reset; do sleep 0.02; done"]
SILENCE_S = 4


def two_handshakes(bench, words):
    """The first meets the mishap, which the script is then told of too."""
    first, second = bench.handshake("packet"), bench.handshake("packet")
    assert all(each in first.error for each in words), first.error
    assert (first.link_s, second.error) == (None, None)
    with pytest.raises(CheckFailedError, match="The client's own stack failed"):
        bench.close()


@pytest.mark.parametrize(
    ("bug", "words"),
    [
        ("crashes", ["while taking a datagram: port ended with signal SIGABRT"]),
        ("panics", ["it crashed: HardFault at 0x08001234"]),
        ("reboots", ["it restarted by itself"]),
        ("hangs", ["gave no answer in 4 s, so it has hung;", "ends with:\n  last words"]),
    ],
)
def test_a_program_that_fails_is_named_and_started_again(kit_bench, bug, words):
    two_handshakes(api.open_bench(kit_bench(bug, silence_s=SILENCE_S)), words)


@pytest.mark.parametrize(
    ("bug", "words"), [("floods", "it sends without end"), ("timer-stays-due", "timer stays due")]
)
def test_a_port_that_never_rests_is_stopped(kit_bench, bug, words, monkeypatch):
    monkeypatch.setattr("aerorig.targets.kit.channel._MOST_OUTPUT_BYTES", 50_000)
    with suppress(CheckFailedError), api.open_bench(kit_bench(bug)) as bench:
        result = bench.handshake("packet")
    assert words in result.error


def test_no_retry_and_no_expected_refusal_excuses_a_crash(tmp_path, kit_bench):
    options = ["--include=id:REG-09", "--include=id:REG-13", "--retries=1"]
    tests = run(kit_bench("crashes"), tmp_path / "out", ["regression"], options)
    assert (tests["REG-09"]["verdict"], tests["REG-13"]["verdict"]) == ("failed", "passed")
    assert "signal SIGABRT" in tests["REG-09"]["message"]
    assert "fault: port ended" in (tmp_path / "out/console-client.log").read_text()


@pytest.mark.long
def test_a_crash_ends_an_airspace(kit_bench, aerorig):
    options = ["--aircraft=1", "--duration=900", "--seed=1", "--bench", kit_bench("crashes")]
    done = aerorig("airspace", "en-route", *options)
    assert (done.code, "port ended with signal SIGABRT" in done.err) == (3, True)


def test_a_board_that_hangs_is_reset(tmp_path, kit_bench, seeded_port):
    with Board(tmp_path, [seeded_port]) as board:
        file = kit_bench("hangs", console=board.device, reset=RESET, silence_s=SILENCE_S)
        two_handshakes(api.open_bench(file), ["it has hung, or its line is dead"])
    assert board.boots == 2


def test_noise_and_prints_change_nothing_and_no_key_is_logged(tmp_path, kit_bench, seeded_port):
    with api.open_bench(kit_bench(), seed=1) as bench:
        clean = bench.handshake("packet", mutual=True)
    with Board(tmp_path, [seeded_port], noise := Noise(share=0.002)) as board:
        file = kit_bench("prints", console=board.device)
        with api.open_bench(file, seed=1, out=tmp_path / "out") as bench:
            noisy = bench.handshake("packet", mutual=True)
    assert noise.done.total() >= 8
    assert (noisy.transcript_sha256, noisy.link_s) == (clean.transcript_sha256, clean.link_s)
    log = (tmp_path / "out/console-client.log").read_text()
    assert " bytes ~ fine\n" in log
    assert "CLIENT_RANDOM" not in log
    assert "\ufffd" not in log
    assert (noisy.client_runs_on, "total_s" in noisy.emulated_times) == ("emulated", True)


def test_a_line_that_damages_every_frame_is_the_benchs_fault(tmp_path, kit_bench, seeded_port):
    with Board(tmp_path, [seeded_port]) as board:
        with api.open_bench(kit_bench(console=board.device, silence_s=SILENCE_S)) as bench:
            assert bench.handshake("packet").ok
            bench.finish()
            board.cable = lambda data: data[:300] + data[301:]
            with pytest.raises(BenchError, match="no frame crossed its line whole") as fault:
                bench.handshake("packet")
        assert not isinstance(fault.value, StartError)


@pytest.mark.parametrize("protocol", ["rfc2217", "socket"])
def test_it_is_reached_through_ser2net(tmp_path, kit_bench, seeded_port, protocol):
    with (
        Board(tmp_path, [seeded_port]) as board,
        ser2net(board, protocol) as url,
        api.open_bench(kit_bench(side="server", console=url, runs_on="board")) as bench,
    ):
        result = bench.handshake("packet")
    assert (result.error, result.server_runs_on, result.server_sha256) == (None, "board", None)


def test_it_is_flashed_only_if_it_runs_another_image(tmp_path, kit_bench, seeded_port):
    (tmp_path / "flashed.bin").write_bytes(b"old")
    (tmp_path / "new.bin").write_bytes(b"the new image")
    with Board(tmp_path, [seeded_port]) as board:

        def shake_hands(**hooks):
            file = kit_bench(console=board.device, firmware="new.bin", reset=RESET, **hooks)
            with api.open_bench(file) as bench:
                return bench.handshake("packet")

        with pytest.raises(BenchError, match=r"an image of 3 bytes .* and not new\.bin"):
            shake_hands()
        with pytest.raises(BenchError, match="also after `flash`"):
            shake_hands(flash="true")
        with pytest.raises(BenchError, match=r"(?s)`flash` ended with exit code 3.*no probe"):
            shake_hands(flash=["sh", "-c", "echo no probe; exit 3"])
        flashed = shake_hands(flash="cp {firmware} flashed.bin")
        assert shake_hands(flash="false").ok
    assert flashed.client_sha256 == hashlib.sha256(b"the new image").hexdigest()


def test_a_run_does_not_go_on_with_another_firmware(tmp_path, kit_bench):
    (tmp_path / "flashed.bin").write_bytes(b"one")
    bench = api.open_bench(kit_bench("crashes"))
    assert not bench.handshake("packet").ok
    (tmp_path / "flashed.bin").write_bytes(b"two")
    with pytest.raises(BenchError, match="no longer the firmware"):
        bench.handshake("packet")
    with pytest.raises(CheckFailedError):
        bench.close()


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"command": "./absent"}, "can't start ./absent: No such file"),
        ({"command": "{share}/absent"}, "says which `make` command builds it"),
        ({"command": "false"}, "false ended with exit code 1"),
        ({"command": "cat", "silence_s": 0.3}, "must run `aerorig_serve`"),
        ({"console": "/dev/absent"}, "can't open the console"),
    ],
)
def test_a_target_that_never_answers_is_the_benchs_fault(kit_bench, table, words):
    with api.open_bench(kit_bench(**table)) as bench, pytest.raises(BenchError, match=words):
        bench.handshake("packet")


@pytest.mark.parametrize(
    "wrapper", [[], ["env"], ["sh", "-c", 'cat | "$0"']], ids=["none", "env", "shell"]
)
def test_a_program_on_the_pc_is_found_behind_any_wrapper(kit_bench, seeded_port, wrapper):
    with api.open_bench(kit_bench(command=[*wrapper, seeded_port], runs_on="board")) as bench:
        result = bench.handshake("packet")
    assert result.client_runs_on == "local"
    assert result.client_sha256 == hashlib.sha256(Path(seeded_port).read_bytes()).hexdigest()


def test_a_command_that_only_leads_to_it_is_not_taken_for_it(tmp_path, kit_bench, seeded_port):
    with Board(tmp_path, [seeded_port]) as board:
        relay = ["sh", "-c", 'cat "$0" & exec cat > "$0"', board.device]
        with api.open_bench(kit_bench(command=relay)) as bench:
            result = bench.handshake("packet")
    assert (result.error, result.client_runs_on, result.client_sha256) == (None, "emulated", None)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"console": "a", "command": "b"}, "needs either `command` or `console`"),
        ({"address": "5914"}, '`address` is not for kind = "kit"'),
        ({"flash": "tool"}, "`flash` goes with `firmware`"),
        ({"reset": "tool {cert}"}, "unknown placeholder 'cert'"),
        ({"reset": "tool {firmware}"}, "needs the key `firmware`"),
        ({"options": "x" * 64}, "at most 63 bytes"),
        ({"kind": "local"}, '`options` is for kind = "kit"|command needs'),
        ({"kex": "ML-KEM-768"}, "its port declares only P-384, P-256, X25519"),
        ({"firmware": "absent.bin"}, "can't read the firmware"),
        ({"firmware": "/bin/sh"}, "is an ELF file; give the raw image"),
    ],
)
def test_a_wrong_table_is_refused_by_name(kit_bench, table, words):
    with pytest.raises(UsageError, match=words), api.open_bench(kit_bench(**table)) as bench:
        bench.handshake("packet")
