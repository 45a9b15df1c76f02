"""Each board's own agent, under QEMU, against the PC's."""

import json
import re
import struct
import subprocess

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.errors import LackingError
from aerorig.scenarios.checkup import check_bench
from aerorig.scenarios.primitives import check_known_answers
from aerorig.targets.agent import Agent
from aerorig.targets.board.models import MODELS
from aerorig.targets.local import LocalTransport
from tests.boards.benches import BOARDS, open_bench, shake_hands

pytestmark = pytest.mark.emulated

NARROW = ("p2020", "pi2")
ELF_LOAD = 1
FLOATING_MOVE = 0xFC000090
"""fmr 0, 0"""
SKIPPING = """\
*** Settings ***
Library    aerorig.keywords.Aerorig

*** Test Cases ***
Handshake
    Configure DTLS    kex=BIKE-L1
    Complete Handshake
Answers
    Known Answers Should Hold    BIKE-L1    ML-KEM-512
Rows
    [Template]    Known Answers Should Hold
    ML-KEM-512
    BIKE-L1
Times
    Complete Handshake
    Measurement Should Be At Least    client_cpu_s    0
    Measurement Should Be At Least    total_s    0
    Measurement Should Be At Least    server_cpu_s    0
    Measurement Should Be At Least    link_s    0
"""


def pc_algorithms():
    agent = Agent("the agent", LocalTransport())
    algorithms = agent.catalogue.algorithms
    agent.close()
    return algorithms


def one_of_each_family():
    """Hybrids of key exchanges count as one family, and so do those of signatures."""
    first = {}
    for algorithm in pc_algorithms():
        first.setdefault((algorithm.kind, algorithm.hybrid or algorithm.family), algorithm)
    return list(first.values())


def is_slow(algorithm):
    """These take seconds under QEMU. A family's handshake checks its first set's answers."""
    return re.search("McEliece|SPHINCS|SLH-DSA|RSA-(?!2048)", algorithm.name) is not None


def is_left_to_the_command(algorithm):
    """These take from ten seconds to many minutes each, and `aerorig known-answers` checks them.

    Each has a twin that is tested, and that differs only in its parameters or its key generation.
    """
    name = algorithm.name
    if "McEliece" in name:
        return "348864" not in name and name != "Classic-McEliece-460896f"
    is_small_signature = re.search(r"-(128|192|256)s", name) is not None
    return is_small_signature and (algorithm.hybrid or "SHA2-128s" not in name)


def is_blinded(algorithm):
    """OpenSSL blinds these with random numbers, and how many it draws depends on the CPU."""
    return re.search(r"P-?(256|384|521)|secp|RSA|ffdhe", algorithm.name) is not None


FAMILIES = one_of_each_family()


@pytest.fixture(scope="module", params=BOARDS)
def board(request):
    with Bench(load_bench(f"qemu-{request.param}")) as bench:
        yield bench


def lacks(board, algorithm):
    """BIKE on 32 bits is all that a board may lack."""
    return board.file.client.board in NARROW and "BIKE" in algorithm.name


@pytest.mark.parametrize(
    "algorithm",
    [
        pytest.param(each, id=each.name, marks=[pytest.mark.long] * is_slow(each))
        for each in pc_algorithms()
        if not is_left_to_the_command(each)
    ],
)
def test_known_answers(board, algorithm):
    agent = board.target("client")
    if lacks(board, algorithm):
        assert "32-bit" in agent.catalogue.find(algorithm.name).unavailable
    else:
        assert check_known_answers(agent, algorithm)["passed"]


@pytest.mark.parametrize("algorithm", FAMILIES, ids=lambda each: each.name)
def test_a_family_s_handshake_passes_and_unless_blinded_has_the_pc_s_bytes(board, bench, algorithm):
    settings = {"dtls": algorithm.dtls[-1]}
    if algorithm.kind == "kex":
        # Checking an ECDSA signature is blinded too, and in DTLS 1.2 precedes the key exchange.
        settings |= {"kex": algorithm.name, "cert": "ML-DSA-44"}
    else:
        settings |= {"kex": "X25519", "cert": algorithm.name, "mutual": True}
    if lacks(board, algorithm):
        with pytest.raises(LackingError, match=f"the client lacks {algorithm.name}: .*32-bit"):
            shake_hands(board, **settings)
        return

    result = shake_hands(board, **settings)

    assert (result.error, result.client_runs_on, result.server_runs_on) == (
        None,
        "emulated",
        "local",
    )
    assert algorithm.name in (result.kex, result.client_cert)
    if not is_blinded(algorithm):
        assert result.transcript_sha256 == shake_hands(bench, **settings).transcript_sha256


@pytest.mark.parametrize("dtls", ["1.2", "1.3"])
def test_the_board_keeps_the_rig_s_time_and_not_its_own(board, bench, dtls):
    """The stock timer expires on the simulated clock, and the certificates are of the year 2040."""
    settings = {"dtls": dtls, "timer": "stock", "cert": "ML-DSA-65", "cookie": True}
    settings["certificate_time"] = "2040-06-01T00:00:00Z"

    result = shake_hands(board, **settings)

    assert (result.error, result.timer_expiries > 0) == (None, True)
    assert result.transcript_sha256 == shake_hands(bench, **settings).transcript_sha256
    assert result.client_peak_heap_bytes > 10_000
    assert result.client_peak_stack_bytes > 10_000


def test_the_board_counts_each_block_of_its_heap_once(board):
    """A block that is counted twice and freed once would make the total climb."""
    *_, before, after = (shake_hands(board).client_peak_program_heap_bytes for _ in range(3))

    assert after == pytest.approx(before, abs=4096)


@pytest.mark.parametrize("name", BOARDS)
def test_the_board_serves_too_and_runs_live(name, tmp_path):
    path = tmp_path / "lab.toml"
    path.write_text(f'clock = "wall"\n[server]\nkind = "qemu"\nboard = "{name}"\n')
    with Bench(load_bench(str(path))) as bench:
        result = shake_hands(bench, timer=30)

    assert (result.error, result.clock, result.server_runs_on) == (None, "wall", "emulated")
    assert {"link_s", "server_cpu_s"} <= set(result.emulated_times)
    assert "client_cpu_s" not in result.emulated_times


@pytest.mark.parametrize("name", BOARDS)
def test_the_smoke_suite_passes(name, aerorig, tmp_path):
    done = aerorig("run", "smoke", "--bench", f"qemu-{name}", "--out", "run", "--json")

    assert (done.code, {line["verdict"] for line in done.lines}) == (0, {"passed"})
    assert " ".join(MODELS[name].emulator) in (tmp_path / "run/console-client.log").read_text()
    assert "the client is emulated" in (tmp_path / "run/output.xml").read_text()
    page = (tmp_path / "run/report.html").read_text()
    assert f"An emulator ({MODELS[name].emulator[-1]}, " in page
    assert len(re.findall(r"\d emulated</td>", page)) == page.count('<figure class="ladder"') > 0


@pytest.mark.parametrize("name", BOARDS)
def test_the_agent_is_one_static_program(name):
    headers = subprocess.check_output(["readelf", "--segments", MODELS[name].agent], text=True)
    assert "LOAD" in headers
    assert "INTERP" not in headers


def test_a_suite_skips_what_the_board_lacks_and_labels_its_times(aerorig, tmp_path):
    (tmp_path / "own.robot").write_text(SKIPPING)

    done = aerorig("run", "own.robot", "--bench", "qemu-p2020", "--out", "run", "--json")

    assert [line["verdict"] for line in done.lines] == ["skipped"] * 3 + ["passed"]
    assert all("the client lacks BIKE-L1" in line["message"] for line in done.lines[:3])
    events = map(json.loads, (tmp_path / "run/events.jsonl").read_text().splitlines())
    units = [event["unit"] for event in events if event["event"] == "check"]
    assert units[-4:] == ["s (emulated)", "s (emulated)", "s", "s"]


def test_the_commands_label_emulated_times(aerorig):
    shown = aerorig("handshake", "--bench", "qemu-p2020").out
    assert " ms (emulated), server " in shown
    assert "s on the link, " in shown
    assert "s with CPU time (emulated)." in shown

    speed = ("speed", "ML-KEM-512", "--seconds", "0.01", "--bench", "qemu-p2020")
    shown = aerorig(*speed).out
    assert shown.count("  emulated; ") == 3
    assert "floating point in software" in shown
    assert {line["runs_on"] for line in aerorig(*speed, "--json").lines} == {"emulated"}


def test_the_check_up_names_the_emulator_and_what_the_board_lacks():
    with Bench(load_bench("qemu-p2020")) as board:
        found = next(check_bench(board, lambda part: None))

    assert found.status == "note"
    assert re.search(
        r"(?s)e500v2.*known answers.*it lacks BIKE-L1.*times are emulated", found.detail
    )


def test_a_command_refuses_what_the_board_lacks(aerorig):
    done = aerorig("handshake", "--kex", "BIKE-L1", "--bench", "qemu-p2020")
    assert (done.code, done.out) == (2, "")
    assert "the client lacks BIKE-L1" in done.err


def test_an_instruction_that_the_e500v2_lacks_is_reported_with_its_signal(tmp_path, aerorig):
    """The agent's first instruction becomes one of the classic FPU's, as a wrong compiler makes."""
    program = bytearray(MODELS["p2020"].agent.read_bytes())
    entry, table = struct.unpack_from(">II", program, 24)
    for index in range(struct.unpack_from(">H", program, 44)[0]):
        kind, offset, address, _, size = struct.unpack_from(">5I", program, table + 32 * index)
        if kind == ELF_LOAD and address <= entry < address + size:
            struct.pack_into(">I", program, offset + entry - address, FLOATING_MOVE)
    (tmp_path / "agent").write_bytes(program)
    (tmp_path / "agent").chmod(0o755)
    (tmp_path / "lab.toml").write_text('[client]\nkind = "qemu"\nboard = "p2020"\nagent = "agent"')

    done = aerorig("handshake", "--bench", "lab.toml")

    assert (done.code, done.out) == (3, "")
    assert "the agent ended with signal SIGILL" in done.err
    assert "Illegal instruction" in done.err


@pytest.mark.parametrize("name", BOARDS)
def test_an_emulator_behind_a_console_does_not_pass_for_a_board(name, console, bench):
    console.machine.preinstall(MODELS[name].agent)
    launcher = "/usr/bin/" + " ".join(MODELS[name].emulator)

    with open_bench(console, board=name, launcher=launcher) as board:
        result = shake_hands(board)
        reason = board.describe()["client"]["not_a_board_because"]

    assert (result.error, result.client_runs_on) == (None, "emulated")
    assert reason.startswith("its program is for ")
    assert result.transcript_sha256 == shake_hands(bench).transcript_sha256
