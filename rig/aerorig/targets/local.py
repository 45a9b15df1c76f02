"""An agent that is a child process of the rig."""

import hashlib
import sysconfig
from collections import deque
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from aerorig.core.errors import BenchError
from aerorig.targets.child import Child
from aerorig.targets.transport import Placement

PC_AGENT = Path(sysconfig.get_path("scripts")) / "aerorig-agent"

_STDERR_TAIL_LINES = 8


@cache
def _sha256(program: Path, _changed_ns: int) -> str:
    with program.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class LocalTransport:
    def __init__(
        self, program: Path = PC_AGENT, launcher: Sequence[str] = (), arguments: Sequence[str] = ()
    ) -> None:
        """`launcher` goes before the program, as to start it in a namespace."""
        self.program = program.name
        self._stderr: deque[bytes] = deque(maxlen=_STDERR_TAIL_LINES)
        try:
            self.program_sha256 = _sha256(program, program.stat().st_ctime_ns)
            self._child = Child([*launcher, program, *arguments], self._stderr.append)
        except OSError as error:
            raise BenchError(
                f"can't start the agent {program}: {error.strerror}; `make setup` builds it in a "
                "checkout, and elsewhere, install Aerorig again"
            ) from None
        self.pid = self._child.pid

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
