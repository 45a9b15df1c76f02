"""A whole Linux system under QEMU, with a UART, an SSH port and a reset line.

`make systems` builds the kernels and disks. The guest's network reaches nothing, and SSH comes in
from the loopback address only.
"""

import os
import re
import shlex
import subprocess
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.targets.board.log import ConsoleLog
from aerorig.targets.board.remote import Board
from aerorig.targets.board.settings import Access
from aerorig.targets.serial.shell import SerialShell
from aerorig.targets.ssh import SshShell
from tests.protocols.dtls.own_stacks import write_bench

PARTS = Path(__file__).parents[3] / "build/systems"
BOOT_S = 600
"""Generous, for a busy PC."""


@dataclass(frozen=True)
class Design:
    board: str
    qemu: str
    kernel: str
    uart: str
    root: str | None = None
    """Without a disk, the kernel starts the shell of its initramfs."""
    user: str = "root"
    bus: str = "device"
    device_tree: Path | None = None


PI2 = Design(
    "pi2",
    "qemu-system-arm -machine virt -cpu cortex-a7 -m 512",
    "debian-kernel-armhf",
    "ttyAMA0",
    "debian-root-armhf",
    "pilot",
)
P2020 = Design(
    "p2020",
    "qemu-system-ppc -machine mpc8544ds -cpu e500v2 -m 256",
    "e500-kernel-powerpc",
    "ttyS0",
    "e500-root-powerpc",
    bus="pci",
)


class System:
    def __init__(self, design, folder, *, init="/sbin/init", disk=None):
        """It runs on a copy of `disk`, or else of its design's."""
        self.design, self.folder, self._init = design, folder, init
        folder.mkdir(parents=True, exist_ok=True)
        self._orders, self._answers = folder / "monitor.in", folder / "monitor.out"
        self._uart = folder / "uart"
        os.mkfifo(self._orders)
        self._answers.touch()
        self._uart.touch()
        assert (PARTS / design.kernel).exists(), "`make systems` builds it"
        if design.root:
            subprocess.run(["cp", disk or PARTS / design.root / "disk", folder], check=True)
        self._qemu = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *self._machine(), *self._storage_and_network()],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
        self.device = self.ask("info chardev", r"pty:(\S+)")
        if design.root:
            self._write_ssh_config(self.ask("info usernet", r"127\.0\.0\.1 +(\d+)"))

    @property
    def said(self):
        """All that has left the UART, as QEMU recorded it."""
        return self._uart.read_text(errors="replace")

    @property
    def boots(self):
        return self.said.count("] Linux version ")

    @property
    def password(self):
        file = PARTS / str(self.design.root) / "password"
        return file.read_text().strip() if file.exists() else ""

    def settings(self, kind):
        """Gives the bench file's table. A console's password is to be in BOARD_PASSWORD."""
        table = {
            "kind": kind,
            "board": self.design.board,
            "user": self.design.user,
            "power_cycle": f"echo system_reset >{shlex.quote(str(self._orders))}",
            "boot_s": BOOT_S,
        }
        if kind == "ssh":
            return table | {"host": "board", "ssh_config": str(self.folder / "ssh_config")}
        if self.password:
            table["password_env"] = "BOARD_PASSWORD"
        return table | {"console": self.device}

    def await_prompt(self):
        found = self._await(
            lambda: re.search(r"login: |^(/ )?# |Kernel panic", self.said, re.MULTILINE)
        )
        assert found[0] != "Kernel panic", self.said[-2000:]

    def as_root(self, command, **options):
        """Runs a command by way of OpenSSH's own client, with no part of the rig."""
        ssh = ["ssh", "-F", self.folder / "ssh_config", "-l", "root", "-oBatchMode=yes", "board"]
        return subprocess.run([*ssh, command], capture_output=True, timeout=BOOT_S, **options)

    def panic(self):
        """Crashes the kernel, which then stays down."""
        before = self.said.count("end Kernel panic")
        self.as_root(
            "(sleep 1; echo c >/proc/sysrq-trigger) </dev/null >/dev/null 2>&1 &", check=True
        )
        self._await(lambda: self.said.count("end Kernel panic") > before)

    def ask(self, order, pattern):
        """Gives what the pattern's group finds in the answer of QEMU's monitor."""
        start = self._answers.stat().st_size
        with os.fdopen(os.open(self._orders, os.O_RDWR), "w", buffering=1) as orders:
            print(order, file=orders)
            return self._await(
                lambda: re.search(pattern + r"\s", self._answers.read_bytes()[start:].decode())
            )[1]

    def close(self):
        self._qemu.kill()
        self._qemu.wait()
        (self.folder / "disk").unlink(missing_ok=True)

    def _machine(self):
        design, kernel = self.design, PARTS / self.design.kernel
        start = f"root=/dev/vda init={self._init}" if design.root else "rdinit=/bin/sh"
        arguments = f"console={design.uart},115200 cryptomgr.notests {start}"
        return [
            *design.qemu.split(),
            *("-nodefaults", "-display", "none", "-monitor", "pipe:monitor"),
            *("-chardev", "pty,id=uart,logfile=uart", "-serial", "chardev:uart"),
            *("-kernel", kernel / "kernel", "-append", arguments),
            *(["-initrd", kernel / "initramfs"] if (kernel / "initramfs").exists() else []),
            *(["-dtb", design.device_tree] if design.device_tree else []),
        ]

    def _storage_and_network(self):
        if not self.design.root:
            return []
        bus = self.design.bus
        return [
            *("-drive", "id=disk,file=disk,format=raw,if=none,cache=unsafe"),
            *("-netdev", "user,id=net,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:0-:22"),
            *("-device", f"virtio-blk-{bus},drive=disk"),
            *("-device", f"virtio-net-{bus},netdev=net" + ",romfile=" * (bus == "pci")),
            # The MPC8544DS has only two slots.
            *("-device", "virtio-rng-device") * (bus != "pci"),
        ]

    def _write_ssh_config(self, port):
        (self.folder / "ssh_config").write_text(
            f"Host board\nHostName 127.0.0.1\nPort {port}\nIdentitiesOnly yes\nIdentityAgent none\n"
            f'IdentityFile "{PARTS / self.design.root}/user_key"\nKexAlgorithms curve25519-sha256\n'
            f'UserKnownHostsFile "{self.folder}/known_hosts"\nGlobalKnownHostsFile none\n'
            "StrictHostKeyChecking accept-new\n"
        )

    def _await(self, condition):
        give_up_s = time.monotonic() + BOOT_S
        while not (found := condition()):
            assert self._qemu.poll() is None, "QEMU has ended"
            assert time.monotonic() < give_up_s, self.said[-2000:]
            time.sleep(0.1)
        return found


@contextmanager
def booted(design, folder, **options):
    """Gives the system once it shows a prompt, with its password where `settings` says it is."""
    with (
        closing(System(design, folder, **options)) as system,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("BOARD_PASSWORD", system.password)
        system.await_prompt()
        yield system


def open_bench(system, kind, logs, **changes):
    bench = Bench(load_bench(write_bench(logs, client=system.settings(kind) | changes)))
    bench.targets.keep_logs_in(logs)
    return bench


def open_board(system, kind, logs):
    """For what needs no agent."""
    log = ConsoleLog()
    log.keep_in(logs / "console-client.log")
    connect = {"serial": SerialShell, "ssh": SshShell}[kind]
    return Board("the client", Access(**system.settings(kind)), log, connect)
