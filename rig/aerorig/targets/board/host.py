"""A board as the host of a live agent, or of a user's program."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from aerorig.core.errors import BenchError, UsageError
from aerorig.targets.board.install import ReadBack, read_hash
from aerorig.targets.board.process import BoardProcess, Tail, scratch_name
from aerorig.targets.board.remote import Board
from aerorig.targets.board.shell import Shell, quote_path
from aerorig.targets.host import bound_ports, listening_ports
from aerorig.targets.transport import Placement, TargetKind


class BoardHost:
    """It logs in when first asked to do something, which a live agent's host never is."""

    def __init__(self, board: Board, command: Sequence[str]) -> None:
        self._board = board
        self._command = " ".join(command)
        self._parts = ExitStack()
        self._shell: Shell | None = None
        self._process: BoardProcess | None = None
        self._read_back: ReadBack | None = None

    @property
    def placement(self) -> Placement:
        self._reach()
        return self._board.placement(None, self._command)

    @property
    def facts(self) -> dict[str, Any]:
        """What the board says of itself, and of the program that was last hashed."""
        facts = self.placement.facts | (self._read_back.facts() if self._read_back else {})
        if self._board.identity and self._board.identity.date_is_wrong:
            facts["caution"] = (
                f"{self._board.name}'s date is wrong, so its program may refuse certificates; "
                "set it with `date -s`"
            )
        return facts

    @property
    def runs_on(self) -> TargetKind:
        return self.placement.runs_on

    @property
    def address(self) -> str:
        board = self._board
        if board.access.ip:
            return str(board.access.ip)
        if board.access.kind == "ssh" and not board.identity:
            self._reach()
        if board.access.kind == "ssh" and board.identity and board.identity.ssh_address:
            return board.identity.ssh_address
        raise UsageError(
            f"on the wall clock {board.name}'s datagrams go by Ethernet; give its address as `ip`"
        )

    def sha256(self, program: str) -> str | None:
        path = quote_path(program) if "/" in program else f'"$(which {shlex.quote(program)})"'
        with self._using() as shell:
            found = read_hash(shell, path)
        self._read_back = found
        return found.digest if found and found.function == "sha256" else None

    @contextmanager
    def scratch_folder(self, files: dict[str, str]) -> Iterator[str]:
        folder = scratch_name()
        try:
            with self._using() as shell:
                shell.run(f"umask 077; mkdir -p {folder}")
                for name, text in files.items():
                    shell.put(text.encode(), f"{folder}/{name}", lambda *_: None)
            yield folder
        finally:
            if not self._board.faulted:
                with suppress(BenchError), self._using() as shell:
                    shell.run(f"rm -rf {folder}")

    def read(self, path: str) -> bytes:
        """While a program runs this doesn't wait for the board, and so may be a little behind."""
        tail = Tail(quote_path(path))
        if self._process:
            return self._process.followed.setdefault(path, tail).content
        with self._using() as shell:
            tail.catch_up(shell)
        return tail.content

    def udp_ports(self) -> set[int]:
        with self._using() as shell:
            listing = "cat /proc/net/udp /proc/net/udp6 2>/dev/null | awk '{print $1, $2}'"
            return bound_ports(shell.run(listing, logged=False))

    def tcp_ports(self) -> set[int]:
        with self._using() as shell:
            listing = "cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | awk '{print $1, $2, $3, $4}'"
            return listening_ports(shell.run(listing, logged=False))

    @contextmanager
    def run(self, arguments: Sequence[str]) -> Iterator[BoardProcess]:
        self._process = process = BoardProcess(self._reach(), arguments, self._board.fault)
        try:
            yield process
        finally:
            self._process = None
            with suppress(BenchError), self._using():
                process.close()

    def close(self) -> None:
        self._shell = None
        self._parts.close()

    def _reach(self) -> Shell:
        if self._shell is None:
            self._shell = self._parts.enter_context(self._board.reached())[0]
        return self._shell

    @contextmanager
    def _using(self) -> Iterator[Shell]:
        shell = self._reach()
        with self._board.faults_recorded():
            yield shell
