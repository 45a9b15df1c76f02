"""A console: BusyBox's getty, login and shell on a pseudo-terminal, behind a faulty cable."""

import contextlib
import os
import select
import subprocess
import threading
import time
import tty
from pathlib import Path

from tests.boards.machine import SERVERS, USER

BOOT_LOADER = b"\r\nU-Boot 2020.04\r\nHit any key to stop autoboot:  1 "
KERNEL = b"\r\n[    0.000000] Linux version 5.4\r\n"
_COUNTDOWN_S = 0.5


class Console:
    """`to_board` and `to_rig` are given each run of bytes, and return what arrives."""

    def __init__(self, machine, init=None):
        """`init` is a shell to start in getty's place, with no controlling terminal."""
        self.machine = machine
        self._shell = init
        self.to_board = self.to_rig = lambda data: data
        self.typed = bytearray()
        self.keys_during_boot = bytearray()
        self.boots = 0
        self.hung = False
        self._rig_end, self._device = os.openpty()
        tty.setraw(self._device)
        self.device = os.ttyname(self._device)
        self._switch = machine.folder / "power"
        self._power_on()
        self._stopping = False
        self._thread = threading.Thread(target=self._carry)
        self._thread.start()

    def settings(self):
        return {
            "kind": "serial",
            "console": self.device,
            "baud": 4_000_000,
            "user": USER,
            "password_env": "BOARD_PASSWORD",
        }

    @property
    def power_cycle(self):
        return f"touch '{self._switch}'; while [ -e '{self._switch}' ]; do sleep 0.02; done"

    @property
    def pid(self):
        return self._init.pid

    @property
    def is_up(self):
        return self._init.poll() is None

    def hang(self):
        self.hung = True

    def close(self):
        self._stopping = True
        self._thread.join()
        self._power_off()
        os.close(self._rig_end)
        os.close(self._device)

    def _power_on(self):
        self._board_end, self._terminal = os.openpty()
        bin_ = self.machine.bin
        getty = f"'{bin_}/getty' -i -L -l '{bin_}/login' 115200 {os.ttyname(self._terminal)} vt100"
        script = f"while :; do {getty} || sleep 0.1; done"
        if self._shell:
            variables = f"HOME='{self.machine.home}' PATH='{bin_}'"
            script = f"exec env {variables} {self._shell} <>{os.ttyname(self._terminal)} >&0 2>&0"
        self._init = self.machine.start(script)
        self._waiting = {self._board_end: b"", self._rig_end: b""}
        for end in self._waiting:
            os.set_blocking(end, False)

    def _power_off(self):
        self._init.kill()
        self._init.wait()
        os.close(self._board_end)
        os.close(self._terminal)

    def _reboot(self):
        self._power_off()
        self._read(self._rig_end, for_s=0.05)
        self.boots, self.hung = self.boots + 1, False
        self._switch.unlink()
        os.write(self._rig_end, BOOT_LOADER)
        self.keys_during_boot += self._read(self._rig_end, for_s=_COUNTDOWN_S)
        os.write(self._rig_end, KERNEL)
        self._power_on()

    def _carry(self):
        while not self._stopping:
            if self._switch.exists():
                self._reboot()
            waiting = self._waiting
            writers = [end for end, data in waiting.items() if data]
            readable, writable, _ = select.select(list(waiting), writers, [], 0.02)
            for end in writable:
                with contextlib.suppress(BlockingIOError):
                    waiting[end] = waiting[end][os.write(end, waiting[end]) :]
            if self._rig_end in readable and (data := self._read(self._rig_end)) and not self.hung:
                self.typed += data
                waiting[self._board_end] += self.to_board(data)
            if self._board_end in readable and (data := self._read(self._board_end)):
                waiting[self._rig_end] += b"" if self.hung else self.to_rig(data)

    def _read(self, end, for_s=0):
        time.sleep(for_s)
        with contextlib.suppress(OSError):  # Between two logins the terminal is hung up.
            return os.read(end, 1 << 16)
        return b""


@contextlib.contextmanager
def ser2net(console, protocol):
    """Gives the URL of a console server on the loopback address."""
    accepter = {"rfc2217": "telnet(rfc2217),tcp", "socket": "tcp"}[protocol]
    configuration = console.machine.folder / "ser2net.yaml"
    # Port 0 has the kernel choose, so no other test can take it first.
    configuration.write_text(
        f"connection: &board\n  accepter: {accepter},127.0.0.1,0\n"
        f"  connector: serialdev(nouucplock),{console.device},115200n81,local\n"
        "  options:\n    kickolduser: true\n    chardelay: false\n"
    )
    with subprocess.Popen([SERVERS / "ser2net", "-n", "-c", configuration]) as server:
        try:
            while not (port := _listening_port(server.pid)):
                assert server.poll() is None
                time.sleep(0.02)
            # A pseudo-terminal has no modem lines to acknowledge.
            options = "?ign_set_control&timeout=60" if protocol == "rfc2217" else ""
            yield f"{protocol}://127.0.0.1:{port}{options}"
        finally:
            server.kill()


def _listening_port(pid):
    with contextlib.suppress(FileNotFoundError):
        files = {str(path.readlink()) for path in Path(f"/proc/{pid}/fd").iterdir()}
        for row in map(str.split, Path("/proc/net/tcp").read_text().splitlines()):
            if f"socket:[{row[9]}]" in files and row[3] == "0A":
                return int(row[1].partition(":")[2], 16)
    return None
