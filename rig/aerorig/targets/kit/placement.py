"""Tells what a kit target runs on, and which program it is. In doubt, it is emulated."""

import re
from pathlib import Path
from typing import Any

from aerorig.targets.kit.declaration import Declaration
from aerorig.targets.kit.reach import Reach
from aerorig.targets.local import PC_AGENT
from aerorig.targets.transport import TargetKind

_EMULATOR = re.compile(r"(^|[/\s])(qemu|renode|simavr|FVP_)[^/\s]*(\s|$)", re.IGNORECASE)
_ELF_MAGIC, _ELF_MACHINE = b"\x7fELF", slice(18, 20)
_IF_IT_IS_ONE = 'if it is a board, set runs_on = "board"'


def describe(reach: Reach, declared: Declaration) -> dict[str, Any]:
    runs_on, doubt = _runs_on(reach, declared)
    program, sha256 = _program(reach, declared, runs_on)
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


def _runs_on(reach: Reach, declared: Declaration) -> tuple[TargetKind, str | None]:
    stated, console = reach.kit.runs_on, reach.access.console
    if any(map(_EMULATOR.search, reach.command)):
        return "emulated", "its command names an emulator"
    if stated == "emulated":
        return stated, "the bench file says so"
    if stated:
        return stated, None
    if console is None:
        if declared.is_for_linux and _is_for_this_pc(_program_file(reach)):
            return "local", None
        return "emulated", f"the rig can't tell what its command leads to; {_IF_IT_IS_ONE}"
    if "://" in console or Path(console).resolve().is_relative_to("/dev/pts"):
        return "emulated", f"an emulator can have such a console too; {_IF_IT_IS_ONE}"
    return "board", None


def _program(reach: Reach, declared: Declaration, runs_on: TargetKind) -> tuple[str, str | None]:
    """A file counts only where the rig itself starts it."""
    if declared.image_sha256:
        return reach.firmware.name if reach.firmware else declared.stack, declared.image_sha256
    if runs_on == "local" or (reach.program and runs_on == "emulated" and reach.command):
        file = _program_file(reach)
        return file.name, reach.pc.sha256(str(file))
    return declared.stack, None


def _program_file(reach: Reach) -> Path:
    return reach.pc.find(reach.program or reach.command[0])


def _is_for_this_pc(program: Path) -> bool:
    def start_of(file: Path) -> bytes:
        with file.open("rb") as opened:
            return opened.read(_ELF_MACHINE.stop)

    try:
        its, ours = start_of(program), start_of(PC_AGENT)
    except OSError:
        return False
    return its.startswith(_ELF_MAGIC) and its[_ELF_MACHINE] == ours[_ELF_MACHINE]
