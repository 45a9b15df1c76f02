"""Finds the program that a command is about, behind `env`, `timeout`, an interpreter and the like.

Evidence that names a wrapper would stay the same when the stack changes, so in doubt none is named.
"""

import getopt
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

SHELLS = ("sh", "bash", "dash", "ash", "ksh", "zsh", "busybox")


class _Launcher(NamedTuple):
    """The options that leave its command as it is, in `getopt`'s spelling."""

    short: str = ""
    long: str = ""
    operands: int = 0


_LAUNCHERS = {
    "env": _Launcher("iu:v", "ignore-environment unset= debug"),
    "nice": _Launcher("n:", "adjustment="),
    "ionice": _Launcher("c:n:t", "class= classdata= ignore"),
    "nohup": _Launcher(),
    "setsid": _Launcher("cw", "ctty wait"),
    "stdbuf": _Launcher("i:o:e:", "input= output= error="),
    "timeout": _Launcher("k:s:v", "kill-after= signal= foreground preserve-status verbose", 1),
    "taskset": _Launcher("ac", "all-tasks cpu-list", 1),
    "chrt": _Launcher("bfiorR", "batch fifo idle other rr reset-on-fork", 1),
}
_INTERPRETER = re.compile(r"(python|pypy|perl|ruby|lua|node|nodejs|java)[\d.]*")
_BEFORE_A_SCRIPT = {"-u", "-B", "-O", "-I", "-jar"}
_RUNS_ANOTHER = re.compile(
    "sudo|doas|su|runuser|ssh|sshpass|docker|podman|ip|nsenter|unshare|chroot|setpriv|setarch|"
    "prlimit|flock|time|script|unbuffer|xargs|valgrind|strace|ltrace|gdb|perf|faketime|wine|"
    r"cargo|go|make|uv|npx|dotnet|qemu-.*|ld(-.*)?\.so.*|.*\.sh"
)


def launched(command: Sequence[str]) -> Sequence[str]:
    """Give the command without the launchers before it, as far as they can be read."""
    while launcher := _LAUNCHERS.get(name := PurePath(command[0]).name):
        try:
            options, rest = getopt.getopt(list(command[1:]), launcher.short, launcher.long.split())
        except getopt.GetoptError:
            break
        rest = rest[launcher.operands :]
        other_path = name == "env" and any(
            option in ("-i", "--ignore-environment") or value == "PATH" for option, value in options
        )
        while name == "env" and rest and "=" in rest[0]:
            other_path |= rest.pop(0).startswith("PATH=")
        if not rest or (other_path and not any("/" in word for word in launched(rest)[:1])):
            break
        command = rest
    return command


def program_named(command: Sequence[str]) -> str | None:
    """Give the word that names the program's file, or None if the words alone don't tell."""
    first, *arguments = launched(command)
    name = PurePath(first).name
    if name in (*_LAUNCHERS, *SHELLS) or _RUNS_ANOTHER.fullmatch(name):
        return None
    if not _INTERPRETER.fullmatch(name):
        return first
    script = next((word for word in arguments if word not in _BEFORE_A_SCRIPT), "-")
    if script.startswith("-") or (name == "java" and "-jar" not in arguments):
        return None
    return script if "/" in script else f"./{script}"


def hides_another(command: Sequence[str], program: Path, folder: Path) -> bool:
    """Tell from the files whether `program` is a shell script, or is given a program to run."""
    first_line = _start(program).partition(b"\n")[0].decode(errors="replace")
    if first_line.startswith("#!") and set(SHELLS) & set(re.split(r"[/\s]", first_line)):
        return True
    paths = (folder / word for word in launched(command)[1:] if "/" in word)
    return any(_start(path).startswith(b"\x7fELF") and not _is_library(path) for path in paths)


def _is_library(path: Path) -> bool:
    return ".so" in path.suffixes


def _start(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():  # Opening a pipe or a device could block, or disturb it.
            with path.open("rb") as file:
                return file.read(128)
    return b""
