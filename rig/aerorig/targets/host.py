"""The machine that a target runs on: where it is reached, and how a program is started there."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from aerorig.targets.transport import TargetKind


class Process(Protocol):
    """A running program. The scheduler calls these many times a second, so none may block."""

    def write(self, data: bytes) -> None:
        """Put `data` on its standard input, unless it has stopped reading."""

    def read(self) -> bytes:
        """Give what it has written to standard output and error since the last call."""

    @property
    def status(self) -> int | None:
        """None while it runs; then its exit code, or minus the signal that ended it."""


class Host(Protocol):
    """Paths are the host's own. Every failure is a BenchError."""

    @property
    def runs_on(self) -> TargetKind: ...

    @property
    def address(self) -> str:
        """The IP address at which the rig reaches it. A live agent needs nothing else."""

    def sha256(self, program: str) -> str | None:
        """Hash the file that a command's first word names, or give None if there is none."""

    def scratch_folder(self, files: dict[str, str]) -> AbstractContextManager[str]:
        """Put files into a private folder, give its path, and remove it afterwards."""

    def read(self, path: str) -> bytes:
        """Give a file's content, which is empty if there is no such file."""

    def udp_ports(self) -> set[int]:
        """Give the UDP ports that are bound."""

    def tcp_ports(self) -> set[int]:
        """Give the TCP ports that are listened on."""

    def run(self, arguments: Sequence[str]) -> AbstractContextManager[Process]:
        """Start a program, with no shell. End it and its children on leaving, or the rig's end."""


def listening_ports(tables: str) -> set[int]:
    """Read the text of Linux's /proc/net/tcp and /proc/net/tcp6, where the state 0A is LISTEN."""
    return bound_ports("\n".join(row for row in tables.splitlines() if row.split()[3:4] == ["0A"]))


def bound_ports(tables: str) -> set[int]:
    """Read the text of Linux's /proc/net/udp and /proc/net/udp6."""
    rows = (line.split() for line in tables.splitlines())
    return {int(row[1].rpartition(":")[2], 16) for row in rows if row and row[0].endswith(":")}
