"""How lines get to an agent and back."""

import signal
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

TargetKind = Literal["local", "emulated", "board"]

_SHELL_SIGNAL_BASE = 128
_SIGNALS = set(signal.Signals)


@dataclass(frozen=True)
class Placement:
    """What a program runs on."""

    runs_on: TargetKind
    facts: dict[str, Any] = field(default_factory=dict)
    timing_note: str | None = None


class Channel(Protocol):
    """Raises BenchError if the agent dies, or stays silent past the time allowed."""

    def exchange(self, request: bytes, timeout_s: float) -> bytes:
        """Send one line, and give the line that answers it."""

    def close(self) -> None: ...


class Transport(Channel, Protocol):
    @property
    def program(self) -> str: ...

    @property
    def program_sha256(self) -> str: ...

    def placement(self, agent_arch: str) -> Placement: ...


def from_shell_status(status: int) -> int:
    """A shell adds 128 to a signal's number, where Python gives it a minus sign."""
    return _SHELL_SIGNAL_BASE - status if status - _SHELL_SIGNAL_BASE in _SIGNALS else status


def describe_exit(status: int) -> str:
    """Word an exit status, Python's or a shell's."""
    number = -from_shell_status(status)
    if number in _SIGNALS:
        return f"signal {signal.Signals(number).name}"
    return f"exit code {status}"
