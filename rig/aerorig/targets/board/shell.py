"""What the rig needs of a way into a board."""

import shlex
from collections.abc import Callable
from typing import Protocol

from aerorig.core.errors import BenchError
from aerorig.targets.transport import Channel

Progress = Callable[[int, int], None]
"""Told how many bytes have gone, and of how many."""


class UnresponsiveError(BenchError):
    """The board doesn't answer, which a power cycle may mend."""


class Shell(Protocol):
    """Threads may share `run` and `put`."""

    def run(self, command: str, *, logged: bool = True) -> str:
        """Give a command's output, and raise BenchError if it fails. It may run more than once."""

    def put(self, content: bytes, path: str, progress: Progress) -> None: ...

    def start_agent(self, command: str) -> Channel:
        """Start the agent. Nothing else can be run until its channel is closed."""

    def close(self) -> None: ...


def quote_path(path: str) -> str:
    """Quote a path on the board. A relative one starts in the account's home, as does ``~/``."""
    if path.startswith("/"):
        return shlex.quote(path)
    return '"$HOME"/' + shlex.quote(path.removeprefix("~/"))
