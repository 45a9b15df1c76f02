"""A user's program on a board. It runs in the background, and a thread asks the shell after it."""

import base64
import queue
import re
import secrets
import shlex
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from aerorig.core.errors import BenchError
from aerorig.targets.board.shell import Shell
from aerorig.targets.transport import from_shell_status

_KEEPER = """\
trap '' INT HUP
cd; d=$(dirname "$0")
family() {{
    echo $1
    for child in $(grep -l "^PPid:[[:space:]]*$1\\$" /proc/[0-9]*/status | cut -d/ -f3); do
        family $child
    done
}}
stop() {{
    [ -e "$d/pid" ] || sleep 1
    [ -e "$d/status" ] && return
    pids=$(family $(cat "$d/pid")); kill $pids
    for s in 0.1 1 1; do [ -e "$d/status" ] || sleep $s; done
    kill -9 $pids
}}
if [ "$1" = stop ]; then stop; kill $(family $(cat "$d/keeper.pid")); exit 0; fi
mkfifo "$d/in" || exit
echo $$ >"$d/keeper.pid"; exec 3<>"$d/in"
(
    {command} <&3 >"$d/out" 2>&1 &
    echo $! >"$d/pid"; wait $!; echo $? >"$d/end"; mv "$d/end" "$d/status"
) &
while sleep {lease_s} && rm "$d/wanted"; do :; done
stop; rm -r "$d"
"""
"""Starts the program once, however often it is run, and ends it if the rig stops asking."""
_LEASE_S = 120
_POLL_S = 0.1
_READ_BYTES = 1024
_PLAIN_MESSAGE = re.compile(rb"[\w .,\n-]{1,200}")


def scratch_name() -> str:
    """Name a folder on the board that nobody else can have made. It needs no quotes."""
    return f"/tmp/aerorig-{secrets.token_hex(8)}"


class Tail:
    """Follows a growing file on the board."""

    def __init__(self, path: str) -> None:
        """`path` is quoted for the board's shell."""
        self.content = b""
        self._path = path

    def catch_up(self, shell: Shell) -> None:
        while self._read(shell) == _READ_BYTES:
            pass

    def _read(self, shell: Shell) -> int:
        text = shell.run(
            f"[ ! -f {self._path} ] || tail -c +{len(self.content) + 1} {self._path} | "
            f"dd bs=1 count={_READ_BYTES} 2>/dev/null | {{ base64 2>/dev/null || od -v -b; }}",
            logged=False,
        )
        if re.match(r"0{7}\b", text):
            data = bytes(int(octal, 8) for row in text.splitlines() for octal in row.split()[1:])
        else:
            data = base64.b64decode(text)
        self.content += data
        return len(data)


class BoardProcess:
    def __init__(
        self,
        shell: Shell,
        arguments: Sequence[str],
        as_fault: Callable[[BenchError], BenchError],
    ) -> None:
        self.followed: dict[str, Tail] = {}
        """Files that are read along with its output."""
        self._shell = shell
        self._folder = scratch_name()
        self._as_fault = as_fault
        self._output = Tail(f"{self._folder}/out")
        self._output_taken = 0
        self._status: int | None = None
        self._error: BenchError | None = None
        self._inputs: queue.Queue[bytes | None] = queue.Queue()
        self._thread = threading.Thread(target=self._attend, args=[arguments], daemon=True)
        self._thread.start()

    def write(self, data: bytes) -> None:
        self._inputs.put(data)

    def read(self) -> bytes:
        news = self._output.content[self._output_taken :]
        self._output_taken += len(news)
        return news

    @property
    def status(self) -> int | None:
        if self._error:
            raise self._error
        return self._status

    def close(self) -> None:
        self._inputs.put(None)
        self._thread.join()
        if not self._error:
            self._shell.run(f"sh {self._folder}/keeper stop 2>/dev/null; rm -rf {self._folder}")

    def _start(self, arguments: Sequence[str]) -> None:
        """Its arguments go in a file, and so in no log."""
        folder = self._folder
        script = _KEEPER.format(command=shlex.join(arguments), lease_s=_LEASE_S)
        self._shell.run(f"umask 077; mkdir -p {folder}")
        self._shell.put(script.encode(), f"{folder}/keeper", lambda *_: None)
        self._shell.run(f"sh {folder}/keeper </dev/null >/dev/null 2>&1 3>&- &")

    def _attend(self, arguments: Sequence[str]) -> None:
        try:
            self._start(arguments)
            while True:
                with suppress(queue.Empty):
                    if (data := self._inputs.get(timeout=_POLL_S)) is None:
                        return
                    self._type(data)
                if self._status is None:
                    self._poll()
        except Exception as error:
            self._error = self._as_fault(BenchError(str(error)))

    def _poll(self) -> None:
        """The status is asked for first and given last, so that no output comes after it."""
        status = self._shell.run(
            f"cd {self._folder} && : >wanted && {{ [ ! -f status ] || cat status; }}", logged=False
        )
        for tail in (self._output, *self.followed.values()):
            tail.catch_up(self._shell)
        if status.strip():
            self._status = from_shell_status(int(status))

    def _type(self, data: bytes) -> None:
        """Hand it over in one write, and once, though the shell may repeat a command."""
        file = f"{self._folder}/typed"
        if _PLAIN_MESSAGE.fullmatch(data):
            self._shell.run(f"printf %s '{data.decode()}' >{file}", logged=False)
        else:
            self._shell.put(data, file, lambda *_: None)
        self._shell.run(
            f"[ ! -f {file} ] || {{ cat {file} 1<>{self._folder}/in; rm {file}; }}", logged=False
        )
