"""A board behind a serial console or SSH, kept from one connection to the next."""

import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from aerorig.core.errors import BenchError, TargetLostError
from aerorig.targets.board.identity import Identity, identify
from aerorig.targets.board.log import ConsoleLog
from aerorig.targets.board.settings import Access
from aerorig.targets.board.shell import Shell, UnresponsiveError, quote_path
from aerorig.targets.transport import Placement

Connect = Callable[[Access, ConsoleLog, bool], Shell]
"""The last argument says whether the board is booting."""

_RETRY_S = 1.0


class Board:
    def __init__(self, name: str, access: Access, log: ConsoleLog, connect: Connect) -> None:
        self.name = name
        self.access = access
        self.log = log
        self.faulted = False
        """Whether it has hung or crashed since it was last reached."""
        self.identity: Identity | None = None
        """What it said of itself when it was last reached."""
        self._connect = connect

    @contextmanager
    def reached(self) -> Iterator[tuple[Shell, Identity]]:
        with self.faults_recorded():
            shell = self._shell()
        with closing(shell):
            with self.faults_recorded():
                self.identity = identify(shell)
            self.faulted = False
            yield shell, self.identity

    @contextmanager
    def faults_recorded(self) -> Iterator[None]:
        try:
            yield
        except BenchError as error:
            fault = self.fault(error, needs_power_cycle=isinstance(error, UnresponsiveError))
            raise type(fault)(f"{self.name}: {fault}") from None

    def placement(self, program_arch: str | None, command: str) -> Placement:
        assert self.identity
        runs_on, reason = self.identity.runs_on(program_arch, command)
        facts = {"transport": self.access.kind, "board": self.access.board}
        return Placement(runs_on, {**facts, "not_a_board_because": reason, **self.identity.facts()})

    def _shell(self) -> Shell:
        """Reach the board, by way of a power cycle if it has failed or doesn't answer."""
        if not (self.faulted and self.access.power_cycle):
            try:
                return self._connect(self.access, self.log, False)
            except UnresponsiveError as error:
                self.log.note(f"fault: {error}")
                if not self.access.power_cycle:
                    raise
        self._cycle_power()
        give_up_s = time.monotonic() + self.access.boot_s
        while True:
            try:
                return self._connect(self.access, self.log, True)
            except UnresponsiveError as error:
                if time.monotonic() > give_up_s:
                    raise BenchError(f"after a power cycle, {error}") from None
                time.sleep(_RETRY_S)

    def fault(self, error: BenchError, *, needs_power_cycle: bool = True) -> BenchError:
        """Record a fault, and give it with the console's tail."""
        self.faulted = self.faulted or needs_power_cycle
        self.log.note(f"fault: {error}")
        kind = TargetLostError if needs_power_cycle else BenchError
        return kind(self.log.with_tail(str(error)))

    def path(self, file_name: str) -> str:
        """Give a file's place in the rig's folder on the board, quoted for its shell."""
        return quote_path(f"{self.access.folder}/{file_name}")

    def _cycle_power(self) -> None:
        """The command is never repeated anywhere, since a power switch's may hold a password."""
        assert self.access.power_cycle
        self.log.announce(f"Power cycle of {self.name}, which has {self.access.boot_s:g} s to boot")
        try:
            done = subprocess.run(
                self.access.power_cycle,
                shell=True,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                timeout=self.access.boot_s,
            )
        except subprocess.TimeoutExpired:
            raise BenchError(f"`power_cycle` did not end in {self.access.boot_s:g} s") from None
        if done.returncode:
            raise BenchError(f"`power_cycle` failed with exit code {done.returncode}")
