"""Sets a programmable attenuator, through the command that the bench file gives."""

import subprocess
from pathlib import Path

from aerorig.core.errors import BenchError

PLACEHOLDER = "{db}"
_PATIENCE_S = 10.0


def set_attenuator(command: str, attenuator_db: float, folder: Path) -> None:
    """The command is never repeated anywhere, since it may hold a password."""
    what = f"attenuator_command for {attenuator_db:g} dB"
    try:
        done = subprocess.run(
            command.replace(PLACEHOLDER, f"{attenuator_db:g}"),
            shell=True,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            timeout=_PATIENCE_S,
        )
    except subprocess.TimeoutExpired:
        raise BenchError(f"{what} did not end in {_PATIENCE_S:g} s") from None
    if done.returncode:
        raise BenchError(f"{what} failed with exit code {done.returncode}")
