"""The folder that a run leaves behind."""

import itertools
import time
from pathlib import Path
from typing import Self

from aerorig.core.errors import UsageError
from aerorig.events.log import LOG_NAME, EventLog


def output_folder(wanted: Path | None) -> Path:
    """Make a run's folder, by default under ./results. An earlier run is never overwritten."""
    try:
        return _claim(wanted)
    except OSError as error:
        raise UsageError(f"can't write to {error.filename}: {error.strerror}") from None


def _claim(wanted: Path | None) -> Path:
    if wanted is not None:
        wanted.mkdir(parents=True, exist_ok=True)
        if any(wanted.iterdir()):
            raise FileExistsError(0, "it is not empty, and a run never overwrites one", str(wanted))
        return wanted
    stamp = time.strftime("%Y%m%d-%H%M%S")
    names = itertools.chain([stamp], (f"{stamp}-{n}" for n in itertools.count(2)))
    folder = next(path for name in names if not (path := Path("results", name)).exists())
    folder.mkdir(parents=True)
    return folder


class Recording:
    """An open event log, which becomes a capture too when it closes. With no folder, neither."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.log = EventLog(folder and folder / LOG_NAME)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, interruption: object, *_: object) -> None:
        self.close(finished=interruption is None)

    def close(self, *, finished: bool = True) -> None:
        self.log.close(finished=finished)
        if self.folder:
            from aerorig.evidence.capture import CAPTURE_NAME, write_capture

            write_capture(self.folder / LOG_NAME, self.folder / CAPTURE_NAME)
