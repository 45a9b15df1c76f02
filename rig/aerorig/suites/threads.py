"""Catches the errors of background threads, which Robot Framework drops."""

import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from robot.output import librarylogger


@contextmanager
def watching_threads(report: Callable[[str, str], None]) -> Iterator[None]:
    """Give `report` the thread's name and the error, whether it was raised or logged."""
    usual_hook, usual_write = threading.excepthook, librarylogger.write

    def raised(caught: threading.ExceptHookArgs) -> None:
        if caught.exc_type is not SystemExit:
            text = "".join(traceback.format_exception_only(caught.exc_value)).strip()
            report(threading.current_thread().name, text)

    def logged(message: object, level: str = "INFO", *rest: Any, **named: Any) -> None:
        name = threading.current_thread().name
        if level.upper() == "ERROR" and name not in librarylogger.LOGGING_THREADS:
            report(name, str(message))
        usual_write(message, level, *rest, **named)

    # Robot's logger, and through it Python's, both end in this function. It has no hook.
    threading.excepthook, librarylogger.write = raised, logged
    try:
        yield
    finally:
        threading.excepthook, librarylogger.write = usual_hook, usual_write
