"""How lines get to an agent and back."""

from typing import Literal, Protocol

TargetKind = Literal["local", "emulated", "board"]


class Transport(Protocol):
    """Raises BenchError if the agent dies, or stays silent past the time allowed."""

    @property
    def runs_on(self) -> TargetKind: ...

    @property
    def program(self) -> str: ...

    @property
    def program_sha256(self) -> str: ...

    def exchange(self, request: bytes, timeout_s: float) -> bytes:
        """Send one line, and give the line that answers it."""

    def close(self) -> None: ...
