"""Keeps two runs off one radio. The kernel frees a lock however its process ends."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from aerorig.core.errors import BenchError

FOLDER_VARIABLE = "AERORIG_LOCK_DIR"
_SHARED_FOLDER = "/run/lock"


@contextmanager
def locked(identities: Iterable[str]) -> Iterator[None]:
    """Hold each radio, named by its serial or address, against every user of this machine."""
    folder = Path(os.environ.get(FOLDER_VARIABLE, _SHARED_FOLDER))
    with ExitStack() as held:
        for identity in sorted(set(identities)):
            path = folder / f"aerorig-radio-{quote(identity, safe='')}.lock"
            try:
                if not path.exists():
                    path.touch()
                    path.chmod(0o644)  # Whatever the umask, other users must be able to lock it.
                fcntl.flock(held.enter_context(path.open()), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BenchError(
                    f"the bench is in use: another run holds the lock on radio {identity} ({path})"
                ) from None
            except OSError as error:
                raise BenchError(
                    f"can't lock {path}: {error.strerror}; set {FOLDER_VARIABLE} to a folder that "
                    "every user of the bench can write to"
                ) from None
        yield
