"""Learns of a crash that a wrapper script hides. rig/preload/children.c reports it."""

import os
from collections.abc import Mapping
from pathlib import Path

from aerorig.targets.launchers import SHELLS
from aerorig.targets.lockstep.page import LIBRARY, preloading


def is_wrapper(program: Path) -> bool:
    try:
        with program.open("rb") as file:
            return program.name in SHELLS or file.read(2) == b"#!"
    except OSError:
        return False


class HiddenCrashes:
    def __init__(self) -> None:
        self._reports = os.memfd_create("aerorig-crashes")
        self._library = os.open(LIBRARY, os.O_RDONLY) if LIBRARY.exists() else None

    def environment(self, given: Mapping[str, str], *, preload: bool) -> dict[str, str]:
        """On the simulated clock, `given` has the library already."""
        files = f"/proc/{os.getpid()}/fd"
        added = preloading(f"{files}/{self._library}") if preload and self._library else {}
        return {**added, **given, "AERORIG_CRASHES": f"{files}/{self._reports}"}

    @property
    def signal(self) -> int | None:
        """That of the first crash, if there was one."""
        return next(iter(os.pread(self._reports, 1, 0)), None)

    def close(self) -> None:
        for file in filter(None, (self._reports, self._library)):
            os.close(file)
