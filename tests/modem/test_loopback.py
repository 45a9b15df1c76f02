import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from aeromodem.bursts import Arrival, Burst
from aeromodem.channel import propagate
from aeromodem.errors import InputError
from aeromodem.loopback import Loopback
from tests.modem.vdl2_signals import EXAMPLE, VDL2, data_of, random_burst, receive

SHORT = Arrival(Burst((EXAMPLE,)), 0)
OPENING = (
    "import os, sys; from aeromodem.bursts import Arrival, Burst\n"
    "from aeromodem.loopback import Loopback; from aeromodem.waveforms import waveform\n"
    f"kept, arrivals = Loopback(waveform('vdl2')), [{SHORT!r}]\n"
)


@pytest.fixture(scope="module")
def loopback():
    with Loopback(VDL2) as running:
        yield running


def run_python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, timeout=60
    )


@pytest.mark.parametrize("start_s", [0, -3, 0.123_456, 86_400.5])
def test_frames_come_back_on_the_callers_clock(loopback, start_s):
    burst = random_burst(*[1039] * 4)
    frames = loopback.carry([Arrival(burst, start_s)], seed=1)
    assert data_of(frames) == burst.frames
    assert [frame.time_s for frame in frames] == pytest.approx([start_s] * 4, abs=3e-6)


def test_results_depend_on_the_arguments_alone(loopback):
    def carry(through, n):
        arrival = Arrival(random_burst(11 + 7 * n, 30, seed=n), n / 3, carrier_offset_hz=10 * n)
        return through.carry([arrival], seed=n, snr_db=13.5)

    first = {n: carry(loopback, n) for n in range(80)}
    assert 20 < sum(map(bool, first.values())) < 80
    with Loopback(VDL2) as other:
        assert {n: carry(other, n) for n in random.Random(0).sample(range(80), 80)} == first


def test_the_blocks_give_what_the_channel_and_the_plain_receiver_do(loopback):
    arrivals = [Arrival(random_burst(900), 2), replace(SHORT, start_s=2.3)]
    origin_s, air = propagate(VDL2, arrivals, seed=5, snr_db=16)
    expected = [replace(frame, time_s=origin_s + frame.time_s) for frame in receive(air)]
    assert len(expected) == 2
    assert loopback.carry(arrivals, seed=5, snr_db=16) == expected


def test_equal_bursts_collide_and_a_much_stronger_one_wins(loopback):
    one, other = Arrival(random_burst(100, seed=1), 0), Arrival(random_burst(100, seed=2), 0.005)
    assert loopback.carry([one, other], seed=1) == []
    assert data_of(loopback.carry([one, replace(other, gain_db=20)], seed=1)) == other.burst.frames


def test_a_blanked_receiver_misses_only_what_comes_meanwhile(loopback):
    [frame] = loopback.carry([SHORT, replace(SHORT, start_s=0.02)], seed=1, blanked=[(0, 0.004)])
    assert frame.time_s == pytest.approx(0.02, abs=1e-5)


def test_bad_input_leaves_it_working(loopback):
    with pytest.raises(InputError):
        loopback.carry([SHORT, Arrival(Burst((b"short",)), 1)], seed=1)
    assert loopback.carry([], seed=1) == []
    assert data_of(loopback.carry([SHORT], seed=-(2**70))) == (EXAMPLE,)


def test_a_closed_loopback_says_so():
    with Loopback(VDL2) as closed:
        closed.close()
    with pytest.raises(RuntimeError, match="closed"):
        closed.carry([SHORT], seed=1)


def test_leaks_no_memory_thread_or_descriptor(loopback):
    def usage():
        resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
        return resident_pages, [len(list(Path("/proc/self", x).iterdir())) for x in ("task", "fd")]

    def work(rounds):
        for n in range(rounds):
            assert loopback.carry([SHORT], seed=n)
            if n % 100 == 0:
                assert Loopback(VDL2).carry([SHORT], seed=n)  # dropped without being closed

    work(500)
    pages, (threads, descriptors) = usage()
    work(2000)
    pages_after, (threads_after, descriptors_after) = usage()
    assert pages_after - pages < 250
    assert threads_after <= threads
    assert descriptors_after <= descriptors


def test_a_process_that_never_closes_it_exits_quietly():
    result = run_python(OPENING)
    assert (result.stdout, result.stderr) == ("", "")


def test_a_forked_process_is_refused_its_parent_s_loopback_and_can_open_its_own():
    result = run_python(
        f"{OPENING}"
        "if os.fork() == 0:\n"
        "    try: kept.carry(arrivals, seed=1)\n"
        "    except RuntimeError as error: print(error)\n"
        "else: os.wait()\n"
        "print(len(Loopback(kept.waveform).carry(arrivals, seed=1)), flush=True)\n"
        "os._exit(0)"  # as multiprocessing ends a fork
    )
    refusal = "this loopback belongs to another process; open one after the fork"
    assert result.stdout.splitlines() == [refusal, "1", "1"]


def test_carrying_loads_neither_numpy_nor_gnu_radio_s_python():
    result = run_python(
        f"{OPENING}"
        "print(len(kept.carry(arrivals, seed=1)))\n"
        "print('gnuradio.gr' in sys.modules, 'numpy' in sys.modules)"
    )
    assert result.stdout == "1\nFalse False\n"


def test_plain_types_and_the_commands_load_without_gnu_radio():
    result = run_python(
        "import sys, aeromodem.bursts, aeromodem.errors, aeromodem.fading, aerorig.cli.modem\n"
        "print('gnuradio' in sys.modules, 'numpy' in sys.modules)"
    )
    assert result.stdout == "False False\n"
