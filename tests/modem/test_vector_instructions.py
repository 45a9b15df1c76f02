import platform
import re
import shutil
import subprocess
import sys

import pytest

from aeromodem import _native

QEMU = shutil.which("qemu-x86_64") or shutil.which("qemu-x86_64-static")
CODE = """
import random
from aeromodem import build, channel, fading, waveforms
from aeromodem.bursts import Arrival

print(build.describe_build()["modem_instructions"])
for name, snr_db, preset in [("vdl2", 13.7, None), ("hfdl", 6.5, fading.PRESETS["ccir-poor"])]:
    modem = waveforms.waveform(name)
    for seed in range(8):
        burst = modem.random_burst(random.Random(seed), None, None, None)
        arrival = Arrival(burst, 0, carrier_offset_hz=40, fading_seed=seed)
        _, air = channel.propagate(modem, [arrival], seed=seed, snr_db=snr_db, fading=preset)
        receiver = modem.modem.make_receiver()
        for frame in receiver.push(air) + receiver.finish():
            print(seed, frame.data == burst.frames[0], frame.corrections, round(frame.snr_db, 2))
"""


@pytest.mark.long
@pytest.mark.skipif(not QEMU or platform.machine() != "x86_64", reason="needs qemu-x86_64")
@pytest.mark.parametrize(("cpu", "name"), [("Nehalem", "baseline"), ("Haswell", "avx2")])
def test_an_older_cpu_gives_the_same_frames_and_the_build_record_says_so(cpu, name, monkeypatch):
    monkeypatch.delenv("OPENBLAS_CORETYPE", raising=False)  # NumPy too must choose for that CPU.
    here, old = (
        subprocess.check_output([*on, sys.executable, "-c", CODE], text=True).splitlines()
        for on in ([], [QEMU, "-cpu", cpu])
    )
    assert old[0] == name
    assert old[1:] == here[1:]
    assert sum("True" in line for line in old) >= 8


@pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 instructions")
def test_no_instruction_fuses_a_multiplication_with_an_addition():
    """Only some CPUs could, and would round differently. GCC 12 may fuse though told not to."""
    command = ["objdump", "--disassemble", "--no-show-raw-insn", _native.__file__]
    listing = subprocess.check_output(command, text=True)
    assert "vmulps" in listing
    assert re.findall(r"\bvfn?m(?:add|sub)\w+", listing) == []
