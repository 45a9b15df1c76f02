"""Each way of waiting is either followed exactly, or noticed before any time is skipped."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from aerorig.core.errors import BenchError, UsageError
from aerorig.targets.lockstep import fitness, page
from aerorig.targets.lockstep.follower import Follower, UnfollowableError
from aerorig.targets.lockstep.system_calls import CALLS

FORTIFIED = ("-O2", "-D_FORTIFY_SOURCE=2")
CHECKED_WAYS = ["poll", "ppoll", "read", "recv", "recvfrom"]
WAYS = [
    *CHECKED_WAYS,
    *("select", "pselect", "epoll_wait", "epoll_pwait", "epoll_pwait2", "readv", "recvmsg"),
    *("sleep", "usleep", "nanosleep", "thrd_sleep", "clock_nanosleep", "futex", "sem_timedwait"),
    *("cond_timedwait", "cond_clockwait", "mutex_timedlock", "thread", "cancelled_thread"),
    *("fork", "system", "signal", "signals_reset"),
]
PYTHON = """
import asyncio, queue, socket, threading, time
def receive():
    listener = socket.socket(type=socket.SOCK_DGRAM)
    listener.settimeout(25)
    try: listener.recv(1)
    except TimeoutError: done.put(1)
began, date, done = time.monotonic(), time.time(), queue.Queue()
time.sleep(25)
asyncio.run(asyncio.sleep(25))
threading.Event().wait(25)
threading.Thread(target=receive).start()
done.get(timeout=1000)
print("waited", time.monotonic() - began, "from", date, flush=True)
input()
"""


def assert_followed(waited):
    assert (waited.clock, waited.changed) == ("simulated", False), waited.reason
    assert waited.by_the_rigs_clock_s == pytest.approx(100, abs=0.002)
    *exact_s, ticks_s, whole_s = waited.by_its_clocks_s
    assert exact_s == pytest.approx([100] * 5, abs=0.002)
    assert (ticks_s, whole_s) == (pytest.approx(100, abs=0.011), pytest.approx(100, abs=1))


def assert_in_real_time(waited, reason):
    assert (waited.clock, re.search(reason, waited.reason) is not None) == ("wall", True), waited
    assert 0.19 <= waited.by_the_rigs_clock_s <= waited.really_s + 0.5


@pytest.mark.parametrize("way", WAYS)
def test_a_wait_takes_its_time_on_every_clock(run_as_client, waiter, way):
    assert_followed(run_as_client(waiter(), way))


@pytest.mark.parametrize("way", CHECKED_WAYS)
def test_so_does_a_fortified_one(run_as_client, waiter, way):
    assert f"__{way}_chk".encode() in Path(waiter(*FORTIFIED)).read_bytes()
    assert_followed(run_as_client(waiter(*FORTIFIED), way))


def test_under_the_address_sanitizer(run_as_client, waiter):
    assert_followed(run_as_client(waiter("-fsanitize=address"), "poll"))


def test_a_line_is_read_at_the_time_that_it_was_written(run_as_client, waiter):
    assert_followed(run_as_client(waiter(), "fgets", line_at_s=100))


@pytest.mark.parametrize(
    "script",
    ["exec $0 poll", "$0 poll; exit", "$0 poll | cat", "$0 sleep & wait", "($0 sleep &); cat"],
)
def test_under_a_wrapper_script(run_as_client, waiter, script):
    assert_followed(run_as_client("sh", "-c", script, waiter()))


def test_a_python_program_with_threads(run_as_client):
    waited = run_as_client(sys.executable, "-I", "-S", "-c", PYTHON)

    assert (waited.clock, waited.changed) == ("simulated", False), waited.reason
    assert waited.by_its_clocks_s == pytest.approx([100], abs=0.05)
    assert waited.by_the_rigs_clock_s == pytest.approx(100, abs=0.05)


@pytest.mark.parametrize(
    ("way", "reason"),
    [
        ("alarm", "sets an alarm"),
        ("setitimer", "sets an alarm"),
        ("timer", "sets an alarm"),
        ("timerfd", "uses a timerfd"),
        ("spin", "busy loop"),
        ("other_program", "talks to another program"),
        ("named_pipe", "has a named pipe open"),
        ("bare_clock", "reads the time without the C library"),
        ("waiting_thread", "sets an alarm"),
    ],
)
def test_what_cannot_be_followed_goes_on_in_real_time(run_as_client, waiter, way, reason):
    waited = run_as_client(waiter(), way)

    assert (waited.clock, reason in waited.reason) == ("wall", True), waited
    assert 0.19 <= waited.by_its_clocks_s[0] <= waited.by_the_rigs_clock_s + 0.05


@pytest.mark.parametrize("way", ["setitimer", "timer", "timerfd"])
def test_a_timer_runs_its_whole_time_though_the_rig_is_slow_to_notice_it(
    run_as_client, waiter, monkeypatch, way
):
    settle = Follower.settle

    def slowly(*arguments):
        try:
            settle(*arguments)
        except UnfollowableError:
            time.sleep(0.1)
            raise

    monkeypatch.setattr(Follower, "settle", slowly)
    waited = run_as_client(waiter(), way)

    assert min(waited.by_its_clocks_s[0], waited.by_the_rigs_clock_s) >= 0.1999


@pytest.mark.parametrize(("way", "call"), [("bare_sleep", "nanosleep"), ("stdio_socket", "read")])
def test_so_does_a_wait_that_only_the_kernel_sees(run_as_client, waiter, way, call):
    waited = run_as_client(waiter(), way)

    assert waited.reason == f"the client's program waits in {call} without the rig's library"
    assert waited.by_the_rigs_clock_s <= waited.really_s + 0.5


def test_a_static_program_is_known_beforehand(run_as_client, waiter):
    waited = run_as_client(waiter("-static"), "brief")

    assert_in_real_time(waited, "is statically linked")
    assert not waited.changed


@pytest.mark.parametrize(
    ("script", "options", "reason"),
    [
        ("$0 brief", ["-static"], "runs waiter-static, which is statically linked"),
        ("LD_PRELOAD= $0 brief", [], "runs waiter without the rig's library"),
        ("setsid timeout 1 $0 brief", [], "leaves its process group"),
    ],
)
def test_what_a_script_starts_is_known_once_it_runs(run_as_client, waiter, script, options, reason):
    waited = run_as_client("sh", "-c", f"{script}; cat", waiter(*options))

    assert (waited.clock, waited.reason) == ("wall", f"the client's program {reason}")
    assert not run_as_client("sh", "-c", script, waiter(*options), afresh=False).changed


def test_a_program_that_cannot_load_the_library_is_started_without(run_as_client, waiter):
    script = '[ -z "$LD_PRELOAD" ] || exec echo "error loading $LD_PRELOAD"; exec $0 brief'

    assert_in_real_time(run_as_client("sh", "-c", script, waiter()), "can't load")


def test_the_simulated_clock_can_be_insisted_on(run_as_client, waiter):
    with pytest.raises(UsageError, match=r"needs the wall clock.*statically linked"):
        run_as_client(waiter("-static"), "brief", clock="simulated")
    with pytest.raises(BenchError, match="sets an alarm, so it needs the wall clock"):
        run_as_client(waiter(), "alarm", clock="simulated")


def test_so_can_the_wall_clock(run_as_client, waiter):
    assert_in_real_time(run_as_client(waiter(), "brief", clock="wall"), "it was asked for")


def test_the_calendar_is_todays_and_moves_on_between_runs(run_as_client, waiter):
    first = run_as_client(waiter(), "sleep")
    second = run_as_client(waiter(), "sleep", afresh=False)

    assert first.date_s == pytest.approx(time.time(), abs=90)
    assert 100 < second.date_s - first.date_s < 200


def test_it_is_the_profiles_if_that_names_a_date(run_as_client, waiter):
    waited = run_as_client(waiter(), "sleep", profile={"certificate_time": "2031-01-01T00:00:00Z"})

    assert waited.date_s == pytest.approx(1_924_992_000, abs=0.01)


def test_files_that_the_library_cannot_reach(waiter, tmp_path):
    raised, narrow, go = (tmp_path / name for name in ("raised", "narrow", "go"))
    shutil.copy(waiter(), raised)
    raised.chmod(0o4755)
    content = bytearray(Path(waiter()).read_bytes())
    content[18:20] = (20).to_bytes(2, "little")  # EM_PPC
    narrow.write_bytes(content)
    subprocess.run(["objcopy", f"--add-section=.go.buildinfo={__file__}", waiter(), go], check=True)
    other_library = Path(waiter("-Wl,-dynamic-linker,/lib/ld-musl.so.1"))

    assert "other rights" in fitness.hindrance(raised)
    assert "another kind of processor" in fitness.hindrance(narrow)
    assert "written in Go" in fitness.hindrance(go)
    assert "another C library" in fitness.hindrance(other_library)
    assert fitness.hindrance(Path(waiter())) is fitness.hindrance(Path(__file__)) is None


def test_the_library_changes_nothing_outside_the_rig():
    environment = os.environ | {"LD_PRELOAD": str(page.LIBRARY)}
    said = subprocess.run(
        ["sh", "-c", "sleep 0.01; date +%s"], env=environment, capture_output=True
    )

    assert (int(said.stdout), said.stderr) == (pytest.approx(time.time(), abs=60), b"")


@pytest.mark.parametrize(
    ("column", "header"), [(0, "asm/unistd_64.h"), (1, "asm-generic/unistd.h")]
)
def test_the_system_calls_have_the_kernels_numbers(column, header):
    source = f"#include <{header}>\n" + "\n".join(f"number __NR_{call.name}" for call in CALLS)
    done = subprocess.run(["cc", "-E", "-"], input=source, capture_output=True, text=True)
    numbers = re.findall(r"^number\s*(?:#.*\n\s*)*(\w+)", done.stdout, re.MULTILINE)

    assert [int(each) if each.isdecimal() else None for each in numbers] == [
        call.numbers[column] for call in CALLS
    ]
