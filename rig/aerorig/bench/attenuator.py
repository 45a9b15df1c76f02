"""Sets a programmable attenuator, through the command that the bench file gives."""

import os
import signal
import subprocess
from pathlib import Path

from aerorig.core.errors import BenchError

PLACEHOLDER = "{db}"
_PATIENCE_S = 10.0


def set_attenuator(command: str, attenuator_db: float, folder: Path) -> None:
    """The command is never repeated anywhere, since it may hold a password."""
    what = f"attenuator_command for {attenuator_db:g} dB"
    with subprocess.Popen(
        command.replace(PLACEHOLDER, f"{attenuator_db:g}"),
        shell=True,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        process_group=0,
    ) as running:
        try:
            code = running.wait(_PATIENCE_S)
        except subprocess.TimeoutExpired:
            raise BenchError(f"{what} did not end in {_PATIENCE_S:g} s") from None
        finally:
            if running.returncode is None:  # What it started must not move the attenuator later.
                os.killpg(running.pid, signal.SIGKILL)
    if code:
        raise BenchError(f"{what} failed with exit code {code}")
