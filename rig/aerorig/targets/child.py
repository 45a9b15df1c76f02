"""A child process that answers each line with a line: an agent, an emulator or an SSH client."""

import os
import select
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from aerorig.core.errors import BenchError
from aerorig.targets.transport import describe_exit

_EXIT_GRACE_S = 2.0


class Child:
    def __init__(
        self,
        command: Sequence[str | Path],
        on_stderr: Callable[[bytes], None],
        name: str = "the agent",
    ) -> None:
        """Raises OSError if it can't be started."""
        self._name = name
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0)
        self.pid = self._process.pid
        assert self._process.stdin
        assert self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        os.set_blocking(self._input.fileno(), False)
        self._unread = bytearray()
        self._listener = threading.Thread(target=self._listen, args=[on_stderr], daemon=True)
        self._listener.start()

    def exchange(self, request: bytes, timeout_s: float) -> bytes:
        self.write(request + b"\n", timeout_s)
        return self.read_line(timeout_s)

    def write(self, data: bytes, timeout_s: float) -> None:
        unsent = memoryview(data)
        while unsent:
            try:
                unsent = unsent[os.write(self._input.fileno(), unsent) :]
            except BlockingIOError:
                if not select.select([], [self._input], [], timeout_s)[1]:
                    raise self._silence(timeout_s) from None
            except BrokenPipeError:
                raise self._death() from None

    def read_line(self, timeout_s: float) -> bytes:
        give_up_s = time.monotonic() + timeout_s
        while b"\n" not in self._unread:
            if not select.select([self._output], [], [], max(0.0, give_up_s - time.monotonic()))[0]:
                raise self._silence(timeout_s)
            if not (chunk := os.read(self._output.fileno(), 1 << 16)):
                raise self._death()
            self._unread += chunk
        line, _, self._unread = self._unread.partition(b"\n")
        return bytes(line)

    def end_input(self) -> None:
        self._input.close()

    def explain(self, status: int) -> BenchError:
        return BenchError(f"{self._name} ended with {describe_exit(status)}")

    def close(self) -> None:
        """End the agent. It stops by itself when its input does, so also if the rig is killed."""
        self._input.close()
        try:
            self._process.wait(_EXIT_GRACE_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._output.close()
        self._listener.join(_EXIT_GRACE_S)

    def _silence(self, timeout_s: float) -> BenchError:
        self._process.kill()
        return BenchError(f"{self._name} gave no answer in {timeout_s:g} s")

    def _listen(self, on_stderr: Callable[[bytes], None]) -> None:
        assert self._process.stderr
        with self._process.stderr as lines:
            for line in lines:
                on_stderr(line)

    def _death(self) -> BenchError:
        status = self._process.wait()
        self._listener.join(_EXIT_GRACE_S)
        return self.explain(status)
