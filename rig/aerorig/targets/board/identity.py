"""Asks a board what it is, so that neither an emulator nor this PC passes for hardware."""

import contextlib
import re
import time
from dataclasses import dataclass, field
from pathlib import Path

from aerorig.targets.board.shell import Shell
from aerorig.targets.transport import TargetKind

_BOOT_ID = "/proc/sys/kernel/random/boot_id"
_CPUFREQ = "/sys/devices/system/cpu/cpu0/cpufreq"
_MOUNTS = (
    "[ -e /proc/cpuinfo ] || mount -t proc proc /proc; "
    "[ -d /sys/devices ] || mount -t sysfs sysfs /sys; "
    "[ -c /dev/null ] || mount -t devtmpfs devtmpfs /dev; true"
)
"""With init=/bin/sh nothing has mounted them."""
_QUESTIONS = (
    'echo "kernel: $(uname -sr)"; echo "uname: $(uname -m)"; echo "date: $(date +%s)"; '
    f'echo "boot: $(cat {_BOOT_ID})"; echo "cores: $(grep -c ^processor /proc/cpuinfo)"',
    "grep -E '^(model name|cpu|cpu MHz|clock|timebase|BogoMIPS|CPU part|platform|model|Serial)"
    "[[:space:]]*:' /proc/cpuinfo | awk -F: '!seen[$1]++'",
    "grep -q '^flags.* hypervisor' /proc/cpuinfo && echo hypervisor: yes",
    'echo "ssh: $SSH_CONNECTION"; echo "device tree: $(cat /proc/device-tree/model)"; '
    'echo "serial-number: $(cat /proc/device-tree/serial-number)"; '
    'echo "vendor: $(cat /sys/class/dmi/id/sys_vendor /sys/hypervisor/type)"',
    f'cd {_CPUFREQ} && echo "kHz: $(cat scaling_max_freq)" && '
    'echo "governor: $(cat scaling_governor)"',
)
_VIRTUAL = re.compile(r"qemu|dummy-virt|kvm|xen|vmware|virtualbox|innotek|bochs", re.IGNORECASE)
_MACHINES = {
    "powerpc": ("ppc", "ppc64"),
    "arm": ("armv7l", "armv8l", "aarch64"),
    "aarch64": ("aarch64",),
    "x86_64": ("x86_64",),
}
"""For each architecture that an agent reports, the kernels that run it with no emulator."""
_ARM_PARTS = {
    "0xc07": "Cortex-A7",
    "0xd03": "Cortex-A53",
    "0xd08": "Cortex-A72",
    "0xd0b": "Cortex-A76",
}
"""The Pis' cores. A 64-bit kernel gives only the number."""
_QEMU_BOGOMIPS = "125.0"
"""On ARM it is twice the timer's rate in MHz. QEMU's is 62.5, and a Pi's 19.2 or 54."""
_DAY_S = 86_400


@dataclass(frozen=True)
class Identity:
    answers: dict[str, str]
    asked_s: float = field(default_factory=time.time)

    @property
    def machine(self) -> str:
        return self.answers.get("uname", "")

    @property
    def ssh_address(self) -> str | None:
        """The board's own end of the SSH connection."""
        ends = self.answers.get("ssh", "").split()
        return ends[2] if len(ends) == 4 else None

    @property
    def date_is_wrong(self) -> bool:
        date = self.answers.get("date", "")
        return date.isdecimal() and abs(int(date) - self.asked_s) > _DAY_S

    def facts(self) -> dict[str, str | int | float | None]:
        cores = self.answers.get("cores", "")
        part = self.answers.get("CPU part", "")
        return {
            "hardware": self._hardware,
            "cpu": _ARM_PARTS.get(part) or self._first("model name", "cpu", "CPU part"),
            "cores": int(cores) if cores.isdecimal() else None,
            "clock_mhz": self._clock_mhz(),
            "governor": self._first("governor"),
            "kernel": self._first("kernel"),
            "machine": self.machine,
        }

    def runs_on(self, agent_arch: str | None, command: str) -> tuple[TargetKind, str | None]:
        """Say what a program that `command` starts runs on, and why if that is not a board."""
        if agent_arch and self.machine not in _MACHINES.get(agent_arch, ()):
            return "emulated", f"its program is for {agent_arch}, and its kernel is {self.machine}"
        if re.search(r"\bqemu-", command):
            return "emulated", "its program is started by QEMU"
        if self.answers.get("boot") == Path(_BOOT_ID).read_text().strip():
            return "local", "it shares this PC's kernel"
        doubt = self._doubt()
        return "emulated" if doubt else "board", doubt

    @property
    def _hardware(self) -> str | None:
        return self._first("device tree", "platform", "vendor")

    def _doubt(self) -> str | None:
        """Say why the machine that the kernel runs on can't be taken for hardware."""
        answers = self.answers
        for key in ("device tree", "model", "model name", "platform", "vendor"):
            if _VIRTUAL.search(answers.get(key, "")):
                return f"its {key} is {answers[key]}"
        if "hypervisor" in answers:
            return "its CPU reports a hypervisor"
        if not self._hardware or not self._first("model name", "cpu", "CPU part"):
            return "its /proc and /sys don't say what machine it is"
        # A 64-bit mainline kernel has the number in the device tree alone.
        numbers = (answers.get(key, "").strip("0") for key in ("Serial", "serial-number"))
        if "Raspberry Pi" in self._hardware and not any(numbers):
            return "it is a Raspberry Pi without a serial number"
        if "CPU part" in answers and answers.get("BogoMIPS", "").startswith(_QEMU_BOGOMIPS):
            return "its timer runs at QEMU's 62.5 MHz"
        # An e500's timebase counts at an eighth of its bus's rate, far below its core's.
        if answers.get("cpu", "").startswith("e500") and self._timebase_is_clock():
            return "its timebase runs as fast as its core, as only QEMU's does"
        return None

    def _timebase_is_clock(self) -> bool:
        timebase, clock = self.answers.get("timebase", ""), self.answers.get("clock")
        return timebase.isdecimal() and clock == f"{int(timebase) / 1e6:.6f}MHz"

    def _first(self, *keys: str) -> str | None:
        return next((self.answers[key] for key in keys if key in self.answers), None)

    def _clock_mhz(self) -> float | None:
        with contextlib.suppress(KeyError, ValueError):
            return int(self.answers["kHz"]) / 1000
        with contextlib.suppress(ValueError):
            return float((self._first("clock", "cpu MHz") or "").removesuffix("MHz"))
        return None


def identify(shell: Shell) -> Identity:
    shell.run(_MOUNTS)
    return read_answers(
        "\n".join(shell.run(f"({question}) 2>/dev/null; true") for question in _QUESTIONS)
    )


def read_answers(text: str) -> Identity:
    answers: dict[str, str] = {}
    for line in text.replace("\0", "").splitlines():
        key, _, value = line.partition(":")
        if value.strip():
            answers.setdefault(key.strip(), value.strip())
    return Identity(answers)
