"""An agent that is a child process of the rig."""

import hashlib
import os
import select
import signal
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

from aerorig.errors import BenchError
from aerorig.targets.transport import TargetKind

PC_AGENT = Path(sysconfig.get_path("scripts")) / "aerorig-agent"

_EXIT_GRACE_S = 2.0
_STDERR_TAIL_BYTES = 600


class LocalTransport:
    runs_on: TargetKind = "local"

    def __init__(self, program: Path = PC_AGENT) -> None:
        self.program = program.name
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the process
        try:
            self.program_sha256 = hashlib.sha256(program.read_bytes()).hexdigest()
            self._process = subprocess.Popen(
                [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr
            )
        except OSError as error:
            self._stderr.close()
            raise BenchError(
                f"can't start the agent {program}: {error.strerror}; `make setup` builds it"
            ) from None

    def exchange(self, request: bytes, timeout_s: float) -> bytes:
        assert self._process.stdin
        assert self._process.stdout
        try:
            self._process.stdin.write(request + b"\n")
            self._process.stdin.flush()
        except BrokenPipeError:
            raise self._death() from None
        give_up_s = time.monotonic() + timeout_s
        output, reply = self._process.stdout.fileno(), bytearray()
        while not reply.endswith(b"\n"):
            if not select.select([output], [], [], max(0.0, give_up_s - time.monotonic()))[0]:
                self._process.kill()
                raise BenchError(f"the agent gave no answer in {timeout_s:g} s")
            if not (chunk := os.read(output, 1 << 16)):
                raise self._death()
            reply += chunk
        return bytes(reply)

    def close(self) -> None:
        """End the agent. It stops by itself when its input does, so also if the rig is killed."""
        try:
            self._process.communicate(timeout=_EXIT_GRACE_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.communicate()
        self._stderr.close()

    def _death(self) -> BenchError:
        status = self._process.wait()
        cause = f"signal {signal.Signals(-status).name}" if status < 0 else f"exit code {status}"
        self._stderr.seek(0)
        tail = self._stderr.read()[-_STDERR_TAIL_BYTES:].decode(errors="replace").strip()
        return BenchError(f"the agent ended with {cause}" + (f": {tail}" if tail else ""))
