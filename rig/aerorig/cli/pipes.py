"""Lets a command run on to its own exit code after the reader of its output has gone."""

import io
import sys
from typing import Any


class _Outlet(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def outlast_readers() -> None:
    """Robot Framework writes to `sys.__stdout__` and `sys.__stderr__`, so those go the same way."""
    for name in ("stdout", "stderr"):
        if (old := getattr(sys, name)) and old is getattr(sys, f"__{name}__") and not old.isatty():
            outlet = io.BufferedWriter(_Outlet(old.fileno(), "w", closefd=False))
            by_line = old.line_buffering or old.write_through
            new = io.TextIOWrapper(outlet, old.encoding, old.errors, line_buffering=by_line)
            setattr(sys, name, new)
            setattr(sys, f"__{name}__", new)
