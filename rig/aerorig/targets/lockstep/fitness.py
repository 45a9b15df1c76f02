"""Tells from a program's file whether the preloaded library can reach it."""

import os
import platform
import stat
import sys
from functools import lru_cache
from pathlib import Path

from aerorig.targets.lockstep.page import LIBRARY
from aerorig.targets.lockstep.system_calls import WAITS

_GO_SECTIONS = {".go.buildinfo", ".note.go.buildid", ".gopclntab"}
_OLDEST_GLIBC = (2, 36)
"""Before it, `dlsym` finds the obsolete version of a function that has two."""


def hindrance_here() -> str | None:
    """Say why no program at all can be followed on this PC."""
    if not LIBRARY.is_file():
        return f"{LIBRARY.name} is not installed"
    if not WAITS:
        return f"the rig can't follow programs on {platform.machine()}"
    if tuple(int(part or 0) for part in platform.libc_ver()[1].split(".")[:2]) < _OLDEST_GLIBC:
        return "this PC's C library is older than glibc 2.36"
    return None


def hindrance(program: Path) -> str | None:
    """A script has none of its own. What it starts is judged once it runs."""
    try:
        facts = program.stat()
    except OSError:
        return None  # Starting it will say what is wrong.
    if facts.st_mode & (stat.S_ISUID | stat.S_ISGID) or _has_capabilities(program):
        return "is set to run with other rights than yours"
    return _of_content(program, facts.st_ino, facts.st_mtime_ns)


def _has_capabilities(program: Path) -> bool:
    try:
        return bool(os.getxattr(program, "security.capability"))
    except OSError:
        return False


@lru_cache
def _of_content(program: Path, *_version: int) -> str | None:
    from elftools.common.exceptions import ELFError

    try:
        machine, loader, is_go = _read(program)
    except (ELFError, OSError):
        return None
    own_machine, own_loader, _ = _read(Path(sys.executable))
    if is_go:
        return "is written in Go, which bypasses the C library"
    if machine != own_machine:
        return "is built for another kind of processor"
    if loader is None:
        return None if program.resolve() == own_loader else "is statically linked"
    return None if loader == own_loader else "is linked with another C library than the rig"


def _read(program: Path) -> tuple[tuple[str, int], Path | None, bool]:
    from elftools.elf.elffile import ELFFile
    from elftools.elf.segments import InterpSegment

    with program.open("rb") as file:
        elf = ELFFile(file)
        loaders = (each for each in elf.iter_segments() if isinstance(each, InterpSegment))
        loader = next((Path(each.get_interp_name()).resolve() for each in loaders), None)
        is_go = any(map(elf.has_section, _GO_SECTIONS))
        return (elf["e_machine"], elf.elfclass), loader, is_go
