"""The PC as the host of a user's program."""

import hashlib
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from aerorig.core.errors import BenchError
from aerorig.core.user_files import typed_path
from aerorig.targets.host import bound_ports, listening_ports
from aerorig.targets.transport import TargetKind

_EXIT_GRACE_S = 2.0
_KEEPER = ("/bin/sh", "-c", "trap '' TERM; echo; read _; kill -s KILL 0")
"""Leads the program's process group, and kills the group when its input ends.

The rig holds that input open, so the group goes even if the rig itself is killed.
"""
_SWEEPER = ("/bin/sh", "-c", 'read _; rm -rf -- "$0"')
"""Removes a folder of keys when its input ends, and so even if the rig is killed."""


class LocalProcess:
    def __init__(self, child: "subprocess.Popen[bytes]", group: int) -> None:
        assert child.stdin
        assert child.stdout
        self._child = child
        self._input, self._output = child.stdin.fileno(), child.stdout.fileno()
        self.pid, self.group = child.pid, group
        self.output_file: int | None = self._output
        """Can be read whenever `read` has news. None once the output has ended."""
        os.set_blocking(self._input, False)
        os.set_blocking(self._output, False)

    def write(self, data: bytes) -> None:
        with suppress(BrokenPipeError, BlockingIOError):
            os.write(self._input, data)

    def read(self) -> bytes:
        with suppress(BlockingIOError):
            if output := os.read(self._output, 1 << 16):
                return output
            self.output_file = None
        return b""

    @property
    def status(self) -> int | None:
        return self._child.poll()

    def kill(self) -> None:
        """End it and its children at once."""
        os.killpg(self.group, signal.SIGKILL)


class LocalHost:
    runs_on: TargetKind = "local"
    address = "127.0.0.1"

    def __init__(self, folder: Path) -> None:
        """Programs run in `folder`, and relative paths start there."""
        self.folder = folder

    def find(self, program: str) -> Path:
        """Give the file that a command's first word names."""
        found = shutil.which(program) if "/" not in program else None
        return self.folder / (found or program)

    def sha256(self, program: str) -> str | None:
        try:
            with self.find(program).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return None

    @contextmanager
    def scratch_folder(self, files: dict[str, str]) -> Iterator[str]:
        with (
            tempfile.TemporaryDirectory(prefix="aerorig-") as folder,
            subprocess.Popen([*_SWEEPER, folder], stdin=subprocess.PIPE, start_new_session=True),
        ):
            for name, text in files.items():
                Path(folder, name).write_text(text, "utf-8")
            yield folder

    def read(self, path: str) -> bytes:
        try:
            return (self.folder / typed_path(path)).read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise BenchError(f"can't read {path}: {error.strerror}") from None

    def udp_ports(self) -> set[int]:
        return bound_ports(self._udp_tables())

    def tcp_ports(self) -> set[int]:
        return listening_ports((self.read("/proc/net/tcp") + self.read("/proc/net/tcp6")).decode())

    def has_unread(self, port: int) -> bool:
        """Say whether datagrams wait in a socket that is bound to this port."""
        rows = (line.split() for line in self._udp_tables().splitlines())
        queues = (row[4] for row in rows if row[1].endswith(f":{port:04X}"))
        return any(int(each.partition(":")[2], 16) for each in queues)

    def _udp_tables(self) -> str:
        return (self.read("/proc/net/udp") + self.read("/proc/net/udp6")).decode()

    @contextmanager
    def run(
        self, arguments: Sequence[str], environment: Mapping[str, str] | None = None
    ) -> Iterator[LocalProcess]:
        """`environment` is added to the rig's own."""
        pipe = subprocess.PIPE
        with subprocess.Popen(_KEEPER, stdin=pipe, stdout=pipe, process_group=0) as keeper:
            assert keeper.stdout
            keeper.stdout.readline()  # From here on it outlives a SIGTERM to the group.
            try:
                child = subprocess.Popen(
                    arguments,
                    cwd=self.folder,
                    env={**os.environ, **(environment or {})},
                    stdin=pipe,
                    stdout=pipe,
                    stderr=subprocess.STDOUT,
                    process_group=keeper.pid,
                )
            except OSError as error:
                raise BenchError(f"can't start {arguments[0]}: {error.strerror}") from None
            with child:
                try:
                    yield LocalProcess(child, keeper.pid)
                finally:
                    os.killpg(keeper.pid, signal.SIGTERM)
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(_EXIT_GRACE_S)
                    child.kill()
