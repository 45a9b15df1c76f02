"""Reaches each side's target in the way that the bench file says, and imports only that way."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from aerorig.bench.file import BenchFile
from aerorig.core.ids import SIDES, Side
from aerorig.targets.board.log import ConsoleLog
from aerorig.targets.board.settings import Access
from aerorig.targets.local import LocalTransport
from aerorig.targets.transport import Transport

if TYPE_CHECKING:
    from aerorig.targets.board.remote import Board
    from aerorig.targets.kit.device import Device
    from aerorig.targets.supervisor import Supervisor


class Targets:
    """The two targets. Keeps each board's console log and failure state across reconnections."""

    def __init__(self, file: BenchFile) -> None:
        self._access: dict[Side, Access] = {"client": file.client, "server": file.server}
        self._logs = {side: ConsoleLog() for side in SIDES if self._access[side].kind != "local"}
        self._given_access = self._access
        self.boards = self._given_boards = {
            side: _board(side, access, self._logs[side])
            for side, access in self._access.items()
            if access.kind in ("serial", "ssh")
        }
        self.kits = {side: _kit(side, file) for side in file.as_written.kits}
        """A rehearsal asks them what they can do, and nothing more."""
        self._logs |= {side: each.log for side, each in self.kits.items()}

    def stand_in(self, sides: Collection[Side]) -> None:
        """Have the PC serve just these sides, whatever the bench file says."""
        self._access = self._given_access | dict.fromkeys(sides, Access())
        self.boards = {side: each for side, each in self._given_boards.items() if side not in sides}

    def is_pc(self, side: Side) -> bool:
        return self._access[side].kind == "local"

    def keep_logs_in(self, folder: Path) -> None:
        for side, log in self._logs.items():
            log.keep_in(folder / f"console-{side}.log")

    def transport(self, side: Side) -> Transport:
        if side in self.boards:
            from aerorig.targets.board.transport import BoardTransport

            return BoardTransport(self.boards[side])
        if self._access[side].kind == "qemu":
            from aerorig.targets.qemu import QemuTransport

            return QemuTransport(self._access[side], self._logs[side])
        return LocalTransport()

    def shares_console(self, side: Side) -> bool:
        """Whether only one of the agent and the supervisor can run there at a time."""
        return self._access[side].kind == "serial"

    def supervisor(self, name: str, side: Side | None) -> "Supervisor":
        """Start a side's supervisor, or with no side one on the PC."""
        from aerorig.targets.board.transport import BoardTransport
        from aerorig.targets.qemu import QemuTransport
        from aerorig.targets.supervisor import COMPANIONS, Supervisor

        access = self._access[side] if side else Access()
        files = {role: access.agent_file(role) for role in COMPANIONS}
        transport: Transport
        launcher: Sequence[str] = ()
        if side and side in self.boards:
            transport = BoardTransport(self.boards[side], "supervisor", COMPANIONS)
            if access.launcher:
                launcher = ("/bin/sh", "-c", f'exec {access.launcher} "$@"', "sh")
        elif side and access.kind == "qemu":
            transport = QemuTransport(access, self._logs[side], "supervisor")
            launcher = access.model.emulator
        else:
            transport = LocalTransport(access.agent_file("supervisor"))
        return Supervisor(name, transport, files, launcher)


def _board(side: Side, access: Access, log: ConsoleLog) -> "Board":
    from aerorig.targets.board.remote import Board
    from aerorig.targets.serial.shell import SerialShell
    from aerorig.targets.ssh import SshShell

    return Board(f"the {side}", access, log, SerialShell if access.kind == "serial" else SshShell)


def _kit(side: Side, file: BenchFile) -> "Device":
    from aerorig.targets.kit.device import Device

    reach = file.as_written.kits[side].reach(file.as_written.folder)
    return Device(f"the {side}", reach, may_run_hooks=side in file.kits)
