"""What the kit is reached over, a serial port or a program's input and output, and its log."""

import re
import select
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Protocol

from aerorig.core.errors import StartError, TargetLostError
from aerorig.targets.board.log import ConsoleLog
from aerorig.targets.kit.frames import FLAG, decode
from aerorig.targets.local_host import LocalHost
from aerorig.targets.transport import describe_exit

_LONGEST_LINE_BYTES = 8192
_MOST_PRINTED_BYTES, _STAMP_BYTES = 1 << 24, 32
_EXIT_POLL_S = 0.01
_WORDS_IN_NOISE = re.compile(rb"[ -|]{24,}")


class FirmwareError(TargetLostError, StartError):
    """The firmware has crashed, hung, restarted or broken the protocol. No retry excuses that."""


class Line(Protocol):
    def write(self, data: bytes) -> None: ...

    def lines(self, within_s: float) -> Iterator[bytes]:
        """Log and give lines as they come, until the time is up."""

    def duration_s(self, size_bytes: int) -> float: ...

    def close(self) -> None: ...


class KitLog(ConsoleLog):
    """Keeps the firmware's prints. A frame, whole or damaged, may hold a key, and is left out."""

    _printed_bytes = 0

    def heard(self, line: bytes) -> None:
        if decode(line):
            line = line.rpartition(FLAG)[0]
        if not line or self._printed_bytes > _MOST_PRINTED_BYTES:
            return
        self._printed_bytes += len(line) + _STAMP_BYTES
        if self._printed_bytes > _MOST_PRINTED_BYTES:
            line = b"(the log is full, and later prints are left out)"
        if is_text(line):
            super().heard(line)
        else:
            words = b" ".join(_WORDS_IN_NOISE.findall(line.partition(FLAG)[0]))
            super().heard(b"(%d bytes that are no text) %s" % (len(line), words))


def is_text(line: bytes) -> bool:
    try:
        line.decode()
    except UnicodeDecodeError:
        return False
    # Escapes make even some short frames printable.
    return line.count(b"}") < 2 or FLAG not in line


class ProgramLine:
    """A build for the PC, or an emulator. Its standard error counts among its prints."""

    def __init__(self, pc: LocalHost, command: Sequence[str], log: KitLog) -> None:
        self._log, self._name = log, command[0].rpartition("/")[2]
        self._parts = ExitStack()
        self._process = self._parts.enter_context(pc.run(command))
        self.group = self._process.group
        self._lines: deque[bytes] = deque()
        self._partial = b""

    def write(self, data: bytes) -> None:
        self._process.write(data)

    def duration_s(self, size_bytes: int) -> float:
        return 0.0

    def lines(self, within_s: float) -> Iterator[bytes]:
        give_up_s = time.monotonic() + within_s
        while True:
            while self._lines:
                self._log.heard(line := self._lines.popleft())
                yield line
            if (left_s := give_up_s - time.monotonic()) <= 0:
                return
            self._read(left_s)

    def close(self) -> None:
        for line in (*self._lines, self._partial):
            self._log.heard(line)
        self._lines.clear()
        self._partial = b""
        self._parts.close()

    def _read(self, within_s: float) -> None:
        process = self._process
        if process.output_file is None:
            if (status := process.status) is not None:
                raise FirmwareError(f"{self._name} ended with {describe_exit(status)}")
            time.sleep(_EXIT_POLL_S)
        elif select.select([process.output_file], [], [], within_s)[0]:
            *lines, self._partial = (self._partial + process.read()).split(b"\n")
            if len(self._partial) > _LONGEST_LINE_BYTES:
                lines, self._partial = [*lines, self._partial], b""
            self._lines.extend(lines)
