"""What boards say of themselves. The answers follow the kernel's formats; none is from hardware."""

import pytest

from aerorig.targets.board.identity import read_answers

P2020 = """\
kernel: Linux 4.1.35-rt41
uname: ppc
boot: 1
cores: 2
cpu\t\t: e500v2
clock\t\t: 1333.333320MHz
timebase\t: 83333333
platform\t: P2020 RDB
model\t\t: fsl,P2020RDB
device tree: fsl,P2020RDB\0
vendor:
"""
PI = """\
kernel: Linux 6.6.51+rpt-rpi-v8
uname: aarch64
cores: 4
CPU part\t: 0xd08
Serial\t\t: 10000000a1b2c3d4
device tree: Raspberry Pi 4 Model B Rev 1.4\0
kHz: 1800000
governor: ondemand
ssh: 192.0.2.1 50022 192.0.2.7 22
"""
MAINLINE_PI = """\
kernel: Linux 6.1.0-59-arm64
uname: aarch64
BogoMIPS\t: 38.40
CPU part\t: 0xd03
device tree: Raspberry Pi 3 Model B\0
serial-number: 00000000a1b2c3d4\0
"""
PC = """\
uname: x86_64
model\t\t: 85
model name\t: Intel(R) Xeon(R)
cpu MHz\t\t: 2100.000
vendor: Dell Inc.
"""


def test_a_p2020_s_record():
    assert read_answers(P2020).facts() == {
        "hardware": "fsl,P2020RDB",
        "cpu": "e500v2",
        "cores": 2,
        "clock_mhz": 1333.33332,
        "governor": None,
        "kernel": "Linux 4.1.35-rt41",
        "machine": "ppc",
    }


def test_a_pc_s_model_number_is_not_its_name():
    assert read_answers(PC).facts()["hardware"] == "Dell Inc."


def test_a_pi_s_record():
    identity = read_answers(PI)
    facts = identity.facts()
    assert (facts["cpu"], facts["clock_mhz"], facts["governor"]) == ("Cortex-A72", 1800, "ondemand")
    assert identity.ssh_address == "192.0.2.7"


@pytest.mark.parametrize(
    ("answers", "arch", "command", "runs_on"),
    [
        (P2020, "powerpc", "taskset -c 1", "board"),
        (PI, "aarch64", "", "board"),
        (PI, "arm", "", "board"),
        (MAINLINE_PI, "aarch64", "", "board"),
        (PC, "x86_64", "", "board"),
        (MAINLINE_PI.replace("a1b2c3d4", "0" * 8), "aarch64", "", "emulated"),
        (MAINLINE_PI.replace("00000000a1b2c3d4", ""), "aarch64", "", "emulated"),
        (MAINLINE_PI.replace("38.40", "125.00"), "aarch64", "", "emulated"),
        (
            P2020.replace("1333.333320", "400.000000").replace("83333333", "400000000"),
            "powerpc",
            "",
            "emulated",
        ),
        ("uname: ppc", "powerpc", "", "emulated"),
        (PI.replace("Raspberry Pi 4 Model B Rev 1.4", ""), "aarch64", "", "emulated"),
        (PI, "powerpc", "./wrapper", "emulated"),
        (PI, "arm", "/usr/bin/qemu-arm -cpu cortex-a7", "emulated"),
        (P2020.replace("P2020 RDB", "QEMU e500"), "powerpc", "", "emulated"),
        (PI.replace("Raspberry Pi 4 Model B", "linux,dummy-virt"), "aarch64", "", "emulated"),
        (PI.replace("10000000a1b2c3d4", "0" * 16), "aarch64", "", "emulated"),
        (PC + "hypervisor: yes", "x86_64", "", "emulated"),
        (PC.replace("Dell Inc.", "QEMU"), None, "", "emulated"),
    ],
)
def test_only_hardware_is_a_board(answers, arch, command, runs_on):
    kind, reason = read_answers(answers).runs_on(arch, command)
    assert (kind, reason is None) == (runs_on, runs_on == "board")
