"""The agent on a board: installed, started and spoken to through the board's shell."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack, closing

from aerorig.core.errors import BenchError, UsageError
from aerorig.targets.board.identity import Identity
from aerorig.targets.board.install import install
from aerorig.targets.board.remote import Board
from aerorig.targets.board.settings import Access
from aerorig.targets.transport import Placement


class BoardTransport:
    def __init__(self, board: Board, role: str = "agent", companions: Sequence[str] = ()) -> None:
        """`companions` are the roles of the programs that it starts, which go beside it."""
        self._board = board
        file = board.access.agent_file(role)
        content = file.read_bytes()
        self.program = file.name
        self.program_sha256 = hashlib.sha256(content).hexdigest()
        path = board.path(f"aerorig-{role}")
        others = {each: board.access.agent_file(each) for each in companions}
        with ExitStack() as parts:
            shell, identity = parts.enter_context(board.reached())
            _check_machine(board.name, board.access, identity)
            with board.faults_recorded():
                for each, other in others.items():
                    title = f"Uploading {other.name} to {board.name}"
                    install(shell, other.read_bytes(), board.path(f"aerorig-{each}"), title)
                title = f"Uploading {self.program} to {board.name}"
                self._read_back = install(shell, content, path, title)
                board.log.forget_tail()
                channel = shell.start_agent(f"{board.access.launcher or ''} {path}".strip())
            self._channel = parts.enter_context(closing(channel))
            self._parts = parts.pop_all()

    def placement(self, agent_arch: str) -> Placement:
        access = self._board.access
        found = self._board.placement(agent_arch, access.launcher or "")
        facts = found.facts | self._read_back.facts()
        return Placement(found.runs_on, facts, access.model.timing_note)

    def exchange(self, request: bytes, timeout_s: float) -> bytes:
        try:
            return self._channel.exchange(request, timeout_s)
        except BenchError as error:
            raise self._board.fault(error) from None

    def close(self) -> None:
        self._parts.close()


def _check_machine(name: str, access: Access, identity: Identity) -> None:
    """Spare the user an upload that can't run. A launcher may be an emulator, so is trusted."""
    if not access.launcher and identity.machine not in access.model.machines:
        raise UsageError(
            f"{name}'s kernel is for {identity.machine}, and the agent of "
            f'board = "{access.board}" needs {" or ".join(access.model.machines)}'
        )
