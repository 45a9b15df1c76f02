"""Tells what a kit target runs on, and which program it is. In doubt, it is emulated."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from aerorig.targets.kit.declaration import Declaration
from aerorig.targets.kit.reach import Reach
from aerorig.targets.transport import TargetKind

Program = tuple[str, str | None]
"""Its name and its SHA-256."""

_EMULATOR = re.compile(r"(^|[/\s])(qemu|renode|simavr|FVP_)[^/\s]*(\s|$)", re.IGNORECASE)
_IN_EVERY_KIT = b"the request is out of turn"
_IF_IT_IS_ONE = 'if it is a board, set runs_on = "board"'


def describe(reach: Reach, declared: Declaration, group: int | None) -> dict[str, Any]:
    """`group` is that of the processes of its command."""
    on_pc = _kit_among(group) if group and declared.is_for_linux else None
    runs_on, doubt = _runs_on(reach, on_pc)
    program, sha256 = _program(reach, declared, on_pc, runs_on)
    return {
        "runs_on": runs_on,
        "program": program,
        "sha256": sha256,
        "stack": declared.stack,
        "cpu": declared.processor,
        "transport": "kit",
        "hash_read_back": "sha256" if declared.image_sha256 else None,
        "image_bytes": declared.image_bytes or None,
        "cycles_per_s": declared.cycles_per_s,
        "declares": declared.can.names,
        "algorithms": [*declared.kex, *declared.cert, *declared.cipher_suite],
        "options": reach.kit.options or None,
        "not_a_board_because": doubt,
    }


def _runs_on(reach: Reach, on_pc: Program | None) -> tuple[TargetKind, str | None]:
    stated, console = reach.kit.runs_on, reach.access.console
    if any(map(_EMULATOR.search, reach.command)):
        return "emulated", "its command names an emulator"
    if stated == "emulated":
        return stated, "the bench file says so"
    if on_pc:
        return "local", "it is a program on this PC" if stated else None
    if stated:
        return stated, None
    if console is None:
        return "emulated", f"the rig can't tell what its command leads to; {_IF_IT_IS_ONE}"
    if "://" in console or Path(console).resolve().is_relative_to("/dev/pts"):
        return "emulated", f"an emulator can have such a console too; {_IF_IT_IS_ONE}"
    return "board", None


def _program(
    reach: Reach, declared: Declaration, on_pc: Program | None, runs_on: TargetKind
) -> Program:
    """A file counts only where the rig itself starts it."""
    if declared.image_sha256:
        return reach.firmware.name if reach.firmware else declared.stack, declared.image_sha256
    if on_pc:
        return on_pc
    if reach.program and runs_on == "emulated":
        return Path(reach.program).name, reach.pc.sha256(reach.program)
    return declared.stack, None


def _kit_among(group: int) -> Program | None:
    """Find the running program that has the kit in it. A wrapper or an emulator has not."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            file = process / "exe"
            if os.getpgid(int(process.name)) == group and _IN_EVERY_KIT in (
                code := file.read_bytes()
            ):
                return file.readlink().name, hashlib.sha256(code).hexdigest()
    return None
