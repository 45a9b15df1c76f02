"""An agent that is a child process of the rig."""

import hashlib
import sysconfig
from collections import deque
from pathlib import Path

from aerorig.core.errors import BenchError
from aerorig.targets.child import Child
from aerorig.targets.transport import Placement

PC_AGENT = Path(sysconfig.get_path("scripts")) / "aerorig-agent"

_STDERR_TAIL_LINES = 8


class LocalTransport:
    def __init__(self, program: Path = PC_AGENT) -> None:
        self.program = program.name
        self._stderr: deque[bytes] = deque(maxlen=_STDERR_TAIL_LINES)
        try:
            self.program_sha256 = hashlib.sha256(program.read_bytes()).hexdigest()
            self._child = Child([program], self._stderr.append)
        except OSError as error:
            raise BenchError(
                f"can't start the agent {program}: {error.strerror}; `make setup` builds it"
            ) from None

    def placement(self, agent_arch: str) -> Placement:
        return Placement("local")

    def exchange(self, request: bytes, timeout_s: float) -> bytes:
        try:
            return self._child.exchange(request, timeout_s)
        except BenchError as error:
            tail = b"".join(self._stderr).decode(errors="replace").strip()
            raise BenchError(f"{error}: {tail}" if tail else str(error)) from None

    def close(self) -> None:
        self._child.close()
