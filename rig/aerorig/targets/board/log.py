"""What a board said, kept without passwords or keys."""

import re
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

ESCAPE_CODE = re.compile(rb"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|[ -/]*[0-Z\\^-~])")
"""ECMA-48's control sequences, commands to the terminal's window, and the short escapes."""
HIDDEN = "[hidden]"

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_ENCODED = re.compile(
    r"@Q \d.*"
    r"|(?=[\w+/]*[A-Z])(?=[\w+/]*[a-z])(?=[\w+/]*\d)[A-Za-z0-9+/]{24,}[A-Za-z0-9+/=\\]*"
    r"|(\\[0-7]{3}[^\\]{0,8}){6,}"
)
"""A board that has rebooted echoes what the rig was sending, which may be a private key."""
_BACKLOG_LINES = 20_000
_TAIL_LINES = 12
_TAIL_COLUMNS = 200


def tell(line: str) -> None:
    """Show progress. Robot Framework would hold sys.stderr back until the keyword ends."""
    print(line, file=sys.__stderr__, flush=True)


@contextmanager
def telling_if_slow(work: str, after_s: float = 10.0) -> Iterator[None]:
    notice = threading.Timer(after_s, tell, [f"{work}, which takes a while"])
    notice.start()
    try:
        yield
    finally:
        notice.cancel()


class ConsoleLog:
    """Holds its lines until it is given a file."""

    def __init__(self) -> None:
        self._path: Path | None = None
        self._backlog: deque[str] = deque(maxlen=_BACKLOG_LINES)
        self._tail: deque[str] = deque(maxlen=_TAIL_LINES)
        self._passwords: set[str] = set()

    def keep_in(self, path: Path) -> None:
        self._path = path
        self._write("".join(self._backlog))
        self._backlog.clear()

    def hide(self, password: str | None) -> None:
        if password:
            self._passwords.add(password)

    def heard(self, line: bytes) -> None:
        if text := self._clean(ESCAPE_CODE.sub(b"", line).decode(errors="replace")):
            self._tail.append(text[:_TAIL_COLUMNS])
            self._add(f"| {text}")

    def note(self, action: str) -> None:
        """Record what the rig does."""
        self._add(f"> {self._clean(action)}")

    def announce(self, action: str) -> None:
        """Record something slow, and tell the user too."""
        self.note(action)
        tell(action)

    def forget_tail(self) -> None:
        """Mark a fresh start, so that a later fault doesn't quote what came before."""
        self._tail.clear()

    def with_tail(self, message: str) -> str:
        if not self._tail:
            return f"{message}; the console shows nothing"
        return f"{message}; the console ends with:" + "".join(f"\n  {x}" for x in self._tail)

    def _clean(self, text: str) -> str:
        text = _CONTROL.sub("", text)
        for password in self._passwords:
            text = text.replace(password, HIDDEN)
        return _ENCODED.sub(HIDDEN, text).rstrip()

    def _add(self, text: str) -> None:
        self._write(f"{datetime.now(UTC).isoformat(timespec='milliseconds')} {text}\n")

    def _write(self, lines: str) -> None:
        if self._path is None:
            self._backlog.append(lines)
            return
        with self._path.open("a", encoding="utf-8") as file:
            file.write(lines)
