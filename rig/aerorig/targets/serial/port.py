"""A console's bytes, as lines, with all that the board says going into its log."""

import errno
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import serial

from aerorig.core.errors import BenchError, UsageError
from aerorig.targets.board.log import ESCAPE_CODE, ConsoleLog
from aerorig.targets.board.settings import Access
from aerorig.targets.board.shell import UnresponsiveError

INTERRUPT = b"\x03"
STOP_LINE = "##"
"""Ends the agent, and an upload's rows. To a shell it is a comment."""
STOP = f"\n{STOP_LINE}\n{STOP_LINE}\n#\"\n#'\n".encode()
"""For a shell without a controlling terminal, where the interrupt sends no signal. It ends what
the rig has started, and closes a quotation whose own end was lost."""

_NOT_TEXT = b"\r\0\x11\x13"
"""The last two are XON and XOFF, which a tty puts anywhere in its output as its input fills."""
_POLL_S = 0.02
_BITS_PER_BYTE = 10
_WRITE_BYTES = 1024
_LONGEST_LINE_BYTES = 8192
_NETWORK_URL = re.compile(r"(socket|rfc2217)://(\[[^\]]+\]|[^:/?@]+):\d{1,5}(\?.*)?", re.IGNORECASE)


class Port:
    """It is configured once, as it opens, and deadlines are kept here.

    Each change to a pyserial timeout configures the port anew, which over RFC 2217 is a round of
    negotiation that can lose characters.
    """

    def __init__(self, access: Access, log: ConsoleLog) -> None:
        assert access.console
        self.log = log
        self.silence_s = access.silence_s
        self._name = access.console
        self._baud = access.baud
        self._lines: deque[bytes] = deque()
        self._partial = b""
        self._port = _open(access.console, access)

    def duration_s(self, size_bytes: int) -> float:
        return size_bytes * _BITS_PER_BYTE / self._baud

    @property
    def unfinished_line(self) -> bytes:
        """What has come since the last line ended, such as a prompt."""
        return _plain(self._partial)

    def write(self, data: bytes) -> None:
        with self._failures():
            for start in range(0, len(data), _WRITE_BYTES):
                self._port.write(data[start : start + _WRITE_BYTES])
                if self._port.in_waiting:
                    self._read()

    def lines(
        self, within_s: float, unlogged: Callable[[bytes], object] | None = None
    ) -> Iterator[bytes]:
        """Give lines as they come, without escape codes, until the time is up."""
        give_up_s = time.monotonic() + within_s
        while True:
            in_time = time.monotonic() < give_up_s
            if not self._lines:
                with self._failures():
                    self._read()
            while self._lines:
                line = self._lines.popleft()
                if not (unlogged and unlogged(line)):
                    self.log.heard(line)
                yield line
            if not in_time:
                return

    def end_line(self) -> None:
        """Log all that has come, and so take a prompt as dealt with."""
        for line in (*self._lines, self._partial):
            self.log.heard(line)
        self._lines.clear()
        self._partial = b""

    def close(self) -> None:
        self.end_line()
        self._port.close()

    def _read(self) -> None:
        data = self._port.read(1)
        while data and len(data) < _LONGEST_LINE_BYTES and (waiting := self._port.in_waiting):
            data += self._port.read(waiting)
        *lines, self._partial = (self._partial + data).split(b"\n")
        if len(self._partial) > _LONGEST_LINE_BYTES:
            lines, self._partial = [*lines, self._partial], b""
        self._lines.extend(map(_plain, lines))

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UnresponsiveError(f"the console {self._name} failed: {error}") from None


def _plain(line: bytes) -> bytes:
    return ESCAPE_CODE.sub(b"", line.translate(None, _NOT_TEXT))


def _open(url: str, access: Access) -> serial.Serial:
    if re.match(r"(socket|rfc2217):", url, re.IGNORECASE) and not _NETWORK_URL.fullmatch(url):
        raise UsageError("`console` should be a device, rfc2217://HOST:PORT or socket://HOST:PORT")
    try:
        return serial.serial_for_url(
            url,
            baudrate=access.baud,
            timeout=_POLL_S,
            # pyserial's RFC 2217 client takes no limit for writing, but has one of its own.
            write_timeout=None if url.lower().startswith("rfc2217:") else access.silence_s,
            exclusive=True,
        )
    except ValueError as error:
        raise UsageError(f"can't open the console {url}: {error}") from None
    except OSError as error:
        if error.errno == errno.EACCES:
            raise BenchError(f"you may not open {url}; join the group `dialout`") from None
        if error.errno in (errno.EAGAIN, errno.EBUSY):
            raise BenchError(f"another program is using the console {url}") from None
        raise UnresponsiveError(f"can't open the console: {error.strerror or error}") from None
