"""A console loses characters and the kernel writes into it. Each test shows that this happened."""

import hashlib
import random
import re
from contextlib import closing

import pytest

from aerorig.core.errors import BenchError
from aerorig.targets.board.log import ConsoleLog
from aerorig.targets.board.settings import Access
from aerorig.targets.local import PC_AGENT
from aerorig.targets.serial.shell import SerialShell
from tests.boards.benches import console_log, open_bench, shake_hands
from tests.boards.machine import BUSYBOX, PASSWORD, agent_pid

KERNEL_LINE = b"[ 1042.118271] fsl-gianfar ffe24000.ethernet eth0: Link is Down\r\n"
DTLS = {"cert": "ML-DSA-65", "mutual": True}


class Fault:
    """Spoils some of the runs of bytes that match, each at a seeded place after the match."""

    def __init__(self, pattern, spoil, *, times, every=1):
        self.pattern, self.spoil, self.times, self.every = pattern, spoil, times, every
        self.matches = self.struck = 0
        self._random = random.Random(1)

    def __call__(self, data):
        found = re.search(self.pattern, data)
        self.matches += bool(found)
        if not found or self.struck == self.times or (self.matches - 1) % self.every:
            return data
        self.struck += 1
        at = self._random.randrange(*found.span())
        return data[:at] + self.spoil(data[at:])


def insert(text):
    return lambda rest: text + rest


def lose(count):
    return lambda rest: rest[count:]


@pytest.fixture
def small_agent(tmp_path):
    path = tmp_path / "agent"
    filler = hashlib.shake_128().digest(150_000)
    path.write_bytes(f'#!/bin/sh\nexec {PC_AGENT} "$@"\n'.encode() + filler)
    return path


def test_kernel_lines_in_replies_change_nothing(console, handshake):
    console.machine.preinstall()
    console.to_rig = fault = Fault(rb"@R \d+ [^\n]{20,}", insert(KERNEL_LINE), times=12, every=3)

    with open_bench(console) as bench:
        result = shake_hands(bench, **DTLS)

    assert (result.ok, result.transcript_sha256) == (True, handshake(**DTLS).transcript_sha256)
    assert console_log(console).count("Link is Down") == fault.struck >= 5
    assert "asking again" in console_log(console)


def test_escape_codes_in_replies_change_nothing(console, handshake):
    console.machine.preinstall()
    codes = b"\x1b[0;32m\x1b[6n\x1b]0;title\x07\x1b7\x1b(B\x1b[?2004l"
    console.to_rig = fault = Fault(rb"@[RSOZ] [^\n]+", insert(codes), times=1000)

    with open_bench(console) as bench:
        result = shake_hands(bench, **DTLS)

    assert (result.ok, result.transcript_sha256) == (True, handshake(**DTLS).transcript_sha256)
    assert fault.struck >= 10
    assert "\x1b" not in console_log(console)


def test_a_tty_s_flow_control_damages_nothing(console):
    console.machine.preinstall()
    console.to_rig = fault = Fault(rb"@[RSOZ] [^\n]+", insert(b"\x13\x11"), times=1000)

    with open_bench(console) as bench:
        assert bench.target("client").hello.agent

    assert fault.struck >= 10
    assert not re.search(r"again|damaged|\| @[RSOZ] ", console_log(console))


def test_a_request_that_loses_characters_is_carried_out_once(console, handshake):
    console.machine.preinstall()
    console.to_board = fault = Fault(rb"@Q \d+ [^\n]{20,}", lose(3), times=5, every=5)

    with open_bench(console) as bench:
        result = shake_hands(bench, **DTLS)

    assert (result.ok, result.transcript_sha256) == (True, handshake(**DTLS).transcript_sha256)
    assert fault.struck >= 3
    assert "of a request again" in console_log(console)


def test_a_kernel_line_in_a_command_s_output_is_not_taken_for_the_answer(console):
    console.machine.preinstall()
    console.to_rig = fault = Fault(rb"Linux \d", insert(KERNEL_LINE), times=2)

    with open_bench(console) as bench:
        kernel = bench.describe()["client"]["kernel"]

    assert fault.struck == 2
    assert re.fullmatch(r"Linux \d\S+", kernel)


def test_a_kernel_line_after_a_prompt_does_not_hide_it(console):
    console.machine.preinstall()
    console.to_rig = lambda data: data + KERNEL_LINE * data.endswith((b": ", b"# "))

    with open_bench(console) as bench:
        assert bench.target("client").hello.agent

    assert "Password: [ 1042" in console_log(console)


@pytest.mark.parametrize(
    ("pattern", "count"),
    [(rb"^_", 40), (rb"unset HISTFILE", 1), (rb"_aerorig \w+ \w+ '.*uname", 2), (b"cleared", 1)],
    ids=["after login", "in the runner", "in a command", "in the password"],
)
def test_typed_characters_that_are_lost_are_typed_again(console, pattern, count):
    console.machine.preinstall()
    console.to_board = fault = Fault(pattern, lose(count), times=1)

    with open_bench(console) as bench:
        assert bench.describe()["client"]["kernel"].startswith("Linux")

    assert (fault.struck, fault.matches > 1) == (1, True)


def test_a_slow_shell_is_not_interrupted(console):
    md5sum = console.machine.bin / "md5sum"
    md5sum.unlink()
    md5sum.write_text(f"#!/bin/sh\nsleep 1.2; exec {BUSYBOX} md5sum\n")
    md5sum.chmod(0o755)
    log = ConsoleLog()
    log.keep_in(console.machine.folder / "console-client.log")

    with closing(SerialShell(Access(**console.settings()), log, booting=False)) as shell:
        assert shell.run("echo ready").strip() == "ready"

    assert "did not take that up" not in console_log(console)


def test_a_refusal_of_something_else_does_not_count_against_the_password(console):
    console.machine.preinstall()
    console.to_board = lost = Fault(b"cleared", lose(1), times=2)

    def refuse_first(data):
        if b"login:" not in data or not console.typed:
            return data
        console.to_rig = bytes
        return b"\r\nLogin incorrect\r\n" + data

    console.to_rig = refuse_first
    with open_bench(console) as bench:
        assert bench.target("client").hello.agent

    assert (lost.struck, console_log(console).count("Login incorrect")) == (2, 3)


def test_a_password_that_is_echoed_in_part_stays_out_of_the_log(console):
    console.machine.preinstall()

    def echo(data):
        if PASSWORD.encode() in data:
            console.to_rig = Fault(rb"\r", insert(PASSWORD[:-1].encode()), times=1)
        return data

    console.to_board = echo
    with open_bench(console) as bench:
        bench.describe()

    assert console.to_rig.struck == 1
    assert PASSWORD[:7] not in console_log(console)


def test_damaged_parts_of_an_upload_are_sent_again(console, small_agent):
    swap = lambda rest: rest[:1].swapcase() + rest[1:]  # noqa: E731
    faults = [
        Fault(rb"(?<=#)[\w+/]{200}", lose(1), times=2, every=9),
        Fault(rb"(?<=#)[a-z]", swap, times=2, every=7),
    ]
    console.to_board = lambda data: faults[0](faults[1](data))

    with open_bench(console, agent=str(small_agent)) as bench:
        assert bench.target("client").hello.agent

    assert [fault.struck for fault in faults] == [2, 2]
    assert "arrived damaged" in console_log(console)
    assert console.machine.agent.read_bytes() == small_agent.read_bytes()


def test_an_upload_that_never_arrives_whole_is_a_bench_fault(console, small_agent):
    console.to_board = lambda data: re.sub(rb"(?<=\n#)\w", b"", data)

    with (
        open_bench(console, agent=str(small_agent)) as bench,
        pytest.raises(BenchError, match="upload was damaged 10 times"),
    ):
        bench.describe()

    assert not console.machine.agent.exists()


def test_a_file_that_the_board_stores_wrongly_is_never_run(access, small_agent):
    sync = access.machine.bin / "sync"
    sync.unlink()
    sync.write_text(f"#!/bin/sh\necho >>{access.machine.agent}\n")
    sync.chmod(0o755)

    with (
        open_bench(access, agent=str(small_agent)) as bench,
        pytest.raises(BenchError, match="hash read back from the board is not"),
    ):
        bench.describe()


def test_an_agent_left_running_by_a_killed_rig_is_replaced(console):
    console.machine.preinstall()
    with open_bench(console) as bench:
        bench.describe()
        console.hang()
    console.hung = False
    left_running = agent_pid(console.machine)

    with open_bench(console) as bench:
        assert shake_hands(bench).ok
        assert agent_pid(console.machine) != left_running

    assert console_log(console).count("logging in") == 1
