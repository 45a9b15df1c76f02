"""The rig's half of the agent's console framing. docs/tasks/boards.md has the frames."""

import re
import time
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from aerorig.core.errors import BenchError
from aerorig.targets.board.shell import UnresponsiveError
from aerorig.targets.serial.port import Port
from aerorig.targets.transport import describe_exit

PIECE_BYTES = 512

_FRAME = re.compile(rb"(@([RNBE]) (\d{1,20}) (.*)) ([0-9a-f]{8})$", re.DOTALL)
_DEATH = re.compile(rb"@D (\d{1,3}) \1$")
_MOST_PIECES = 1 << 16
"""Of a reply. Over twice what the largest key takes."""
_MOST_ASKED = 32
_QUIET_S = 0.5
"""After this long with no frame, the agent is asked what it is doing."""


@dataclass
class _Reply:
    count: int | None = None
    pieces: dict[int, bytes] = field(default_factory=dict)

    def expect(self, stated: bytes) -> int:
        count = _below(_MOST_PIECES, stated)
        if self.count not in (None, count):
            raise ValueError
        self.count = count
        return count

    @property
    def missing(self) -> list[int]:
        return [index for index in range(self.count or 0) if index not in self.pieces]


class ConsoleChannel:
    def __init__(self, port: Port) -> None:
        self._port = port
        self._message = 0
        self._unanswered_bytes = 0

    def exchange(self, request: bytes, timeout_s: float) -> bytes:
        self._message += 1
        pieces = [request[at : at + PIECE_BYTES] for at in range(0, len(request), PIECE_BYTES)]
        self._send(pieces, range(len(pieces)))
        reply = _Reply()
        give_up_s = time.monotonic() + timeout_s + self._port.duration_s(2 * len(request))
        while len(reply.pieces) != reply.count:
            if time.monotonic() > give_up_s:
                raise BenchError(f"the agent gave no answer in {timeout_s:g} s")
            kind, fields = self._next_frame()
            held = len(reply.pieces)
            try:
                self._take(kind, fields, pieces, reply)
            except ValueError:  # Its checksum holds, so this is no damage on the line.
                raise BenchError(f"the agent sent a malformed frame: {fields[:80]!r}") from None
            give_up_s += self._port.duration_s(2 * PIECE_BYTES * (len(reply.pieces) - held))
        return b"".join(reply.pieces[index] for index in range(len(reply.pieces)))

    def close(self) -> None:
        """The shell's interrupt ends the agent."""

    def _take(self, kind: bytes, fields: bytes, request: list[bytes], reply: _Reply) -> None:
        if kind == b"R":
            index, count, piece = fields.split(b" ", 2)
            reply.pieces[_below(reply.expect(count), index)] = piece
        elif kind == b"E":
            reply.expect(fields)
            self._port.log.note(f"asking again for {len(reply.missing)} pieces of a reply")
            self._poll(reply.missing)
        elif kind == b"N":
            needed = [_below(len(request), index) for index in fields.split()] or [0]
            self._port.log.note(f"sending {len(needed)} pieces of a request again")
            self._send(request, needed)
            self._poll([])

    def _next_frame(self) -> tuple[bytes, bytes]:
        port = self._port
        backlog_s = port.duration_s(self._unanswered_bytes)
        give_up_s = time.monotonic() + backlog_s + port.silence_s
        while time.monotonic() < give_up_s:
            for line in port.lines(
                _QUIET_S + backlog_s + port.duration_s(2 * PIECE_BYTES), _is_own
            ):
                frame = _checked(line)
                if frame and int(frame[3]) == self._message:
                    self._unanswered_bytes = 0
                    return frame[2], frame[4]
                if death := _DEATH.search(line):
                    raise BenchError(f"the agent ended with {describe_exit(int(death[1]))}")
            backlog_s = 0.0
            self._poll([])
        port.end_line()
        raise UnresponsiveError(f"the board has not answered for {port.silence_s:g} s")

    def _send(self, pieces: list[bytes], indices: Iterable[int]) -> None:
        self._write(b"Q", (b"%d %d %s" % (i, len(pieces), pieces[i]) for i in indices))

    def _poll(self, wanted: list[int]) -> None:
        self._write(b"P", [b" ".join(b"%d" % index for index in wanted[:_MOST_ASKED])])

    def _write(self, kind: bytes, contents: Iterable[bytes]) -> None:
        """The first newline ends a line whose own was lost."""
        bodies = (b"@%s %d %s" % (kind, self._message, fields) for fields in contents)
        data = b"\n" + b"".join(b"%s %08x\n" % (body, zlib.crc32(body)) for body in bodies)
        self._unanswered_bytes += len(data)
        self._port.write(data)


def _below(limit: int, text: bytes) -> int:
    if not 0 <= (number := int(text)) < limit:
        raise ValueError
    return number


def _checked(line: bytes) -> re.Match[bytes] | None:
    frame = _FRAME.search(line)
    return frame if frame and zlib.crc32(frame[1]) == int(frame[5], 16) else None


def _is_own(line: bytes) -> bool:
    """Whether a line holds nothing but the framing's own, and so is left out of the log."""
    found = _checked(line) or _DEATH.search(line)
    return found is not None and found.start() == 0
