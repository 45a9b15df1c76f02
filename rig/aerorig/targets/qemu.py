"""A board's agent under QEMU's user-mode emulation, on this PC."""

import hashlib
import platform
import subprocess

from aerorig.core.errors import BenchError, TargetLostError
from aerorig.targets.board.log import ConsoleLog
from aerorig.targets.board.settings import Access
from aerorig.targets.child import Child
from aerorig.targets.transport import Placement


class QemuTransport:
    def __init__(self, access: Access, log: ConsoleLog, role: str = "agent") -> None:
        self._access = access
        self._log = log
        file, emulator = access.agent_file(role), access.model.emulator
        self.program = file.name
        self.program_sha256 = hashlib.sha256(file.read_bytes()).hexdigest()
        log.forget_tail()
        log.note(" ".join([*emulator, file.name]))
        try:
            version = subprocess.run([emulator[0], "--version"], capture_output=True, text=True)
            self._child = Child([*emulator, file.absolute()], log.heard)
        except OSError as error:
            raise BenchError(
                f"can't start {emulator[0]}: {error.strerror}; Debian's qemu-user package has it"
            ) from None
        self.pid = self._child.pid
        self._version = version.stdout.partition("\n")[0]

    def placement(self, agent_arch: str) -> Placement:
        facts = {
            "transport": "qemu",
            "board": self._access.board,
            "cpu": self._access.model.emulator[-1],
            "emulator": self._version,
            "kernel": f"{platform.system()} {platform.release()}",
        }
        return Placement("emulated", facts, self._access.model.timing_note)

    def exchange(self, request: bytes, timeout_s: float) -> bytes:
        try:
            return self._child.exchange(request, timeout_s)
        except BenchError as error:
            self._log.note(f"fault: {error}")
            raise TargetLostError(self._log.with_tail(str(error))) from None

    def close(self) -> None:
        self._child.close()
