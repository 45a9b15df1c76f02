"""The commands that a user gives the TUN bridge, one for each namespace."""

import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress

from aerorig.core.errors import BenchError
from aerorig.core.ids import Side
from aerorig.targets.namespaces.pair import Pair
from aerorig.targets.transport import describe_exit

SERVER_START_S = 5.0
"""How long the client waits for a server that opens no TCP or UDP port."""

_EXIT_GRACE_S = 2.0
_PORT_TABLES = ("net/tcp", "net/tcp6", "net/udp", "net/udp6")


class Programs:
    """They share the bridge's terminal, so Ctrl-C reaches them as it would without the rig."""

    def __init__(self, namespaces: Pair, commands: Mapping[Side, str], *, to_stderr: bool) -> None:
        self._namespaces = namespaces
        self._commands = commands
        self._output = sys.stderr.fileno() if to_stderr else None
        self._running: dict[Side, subprocess.Popen[bytes]] = {}
        self._server_due_s = 0.0
        self.failure: str | None = None
        self.client_ended = False

    def attend(self, link_is_up: bool) -> None:
        """Start each when its time has come, and note how they end."""
        if self._awaits("server"):
            self._start("server")
            self._server_due_s = time.monotonic() + SERVER_START_S
        for side, process in self._running.items():
            if status := process.poll():
                ending = f"the {side}'s command ended with {describe_exit(status)}"
                self.failure = self.failure or ending
            self.client_ended |= side == "client" and status is not None
        if self._awaits("client") and link_is_up and not self.failure and self._server_is_ready():
            self._start("client")

    def close(self) -> None:
        """Ask them to end. The namespaces' own end kills whatever is left."""
        for process in self._running.values():
            process.terminate()
        for process in self._running.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(_EXIT_GRACE_S)
            process.kill()
            process.wait()
            if process.stdin:
                process.stdin.close()

    def _awaits(self, side: Side) -> bool:
        return side in self._commands and side not in self._running

    def _server_is_ready(self) -> bool:
        tables = map(self._namespaces["server"].read, _PORT_TABLES)
        has_port = (len(table.splitlines()) > 1 for table in tables)
        return time.monotonic() >= self._server_due_s or any(has_port)

    def _start(self, side: Side) -> None:
        """The server's input stays open, since some, like `s_server`, stop at its end."""
        try:
            self._running[side] = subprocess.Popen(
                [*self._namespaces[side].enter, "/bin/sh", "-c", self._commands[side]],
                stdin=subprocess.PIPE if side == "server" else None,
                stdout=self._output,
            )
        except OSError as error:
            raise BenchError(f"can't run nsenter ({error.strerror}); install util-linux") from None
