"""The event log: one JSON object a line, written as things happen."""

import math
import re
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Union

from pydantic import Field, TypeAdapter

from aerorig.events import Event, LogEnded, LogStarted, RunEvent, RunStarted
from aerorig.events.records import RunRecord

LOG_NAME = "events.jsonl"


class EventLog:
    """Writes to a file, or nowhere if there is no path. It keeps no events in memory."""

    def __init__(self, path: Path | None = None) -> None:
        self.started_s = time.time()
        self.folder = path and path.parent
        self.failure: OSError | None = None
        """Why writing stopped, as on a full disk. It never resumes, so a log has no gaps."""
        self._file = path.open("wb", buffering=0) if path else None
        self._lock = threading.RLock()
        self._last_run: RunRecord | None = None
        self.write(LogStarted(unix_time_s=self.started_s))

    def write(self, event: Event) -> None:
        if self._file is None:
            return
        line = event.model_dump_json().encode() + b"\n"
        with self._lock:
            try:
                while line and not self.failure:
                    line = line[self._file.write(line) :]
            except OSError as error:
                self.failure = OSError(error.errno, error.strerror, str(self._file.name))
        if self.failure:
            raise self.failure

    def start_run(self, start: RunStarted, now_s: Callable[[], float]) -> RunRecord:
        start.unix_time_s = time.time()
        start.origin_s = start.unix_time_s - now_s() - self.started_s
        self._place(start)
        self._last_run = RunRecord(start, self.write, now_s)
        self._last_run.add(start)
        return self._last_run

    def adopt_run(self, start: RunStarted, last: RunEvent) -> None:
        """Make room for a run from a log with the same time base. The caller writes its events."""
        self._place(start)
        self._last_run = RunRecord(start)
        self._last_run.events.append(last)

    def _place(self, start: RunStarted) -> None:
        last = self._last_run
        start.run = last.number + 1 if last else 1
        if start.clock != "wall":
            start.origin_s = (
                last.start.origin_s + math.ceil(last.events[-1].time_s) + 1 if last else 0.0
            )

    def close(self, *, finished: bool = True) -> None:
        try:
            if finished:
                self.write(LogEnded())
        finally:
            if self._file:
                self._file.close()


@cache
def _any_event() -> TypeAdapter[Event]:
    kinds = {*Event.__subclasses__(), *RunEvent.__subclasses__()} - {RunEvent}
    union: Any = Union[tuple(kinds)]  # noqa: UP007
    return TypeAdapter(Annotated[union, Field(discriminator="event")])


def read_log(path: Path, start: int = 0, end: float = math.inf) -> Iterator[Event]:
    """Read a log's events, or those between two offsets. A line cut short is left out."""
    adapter = _any_event()
    with path.open("rb") as file:
        file.seek(start)
        for line in file:
            start += len(line)
            if start > end:
                return
            if line.endswith(b"\n"):
                yield adapter.validate_json(line)


def read_only(path: Path, *kinds: type[Event]) -> Iterator[Event]:
    """Read the events of those kinds. Other lines are passed over unparsed."""
    names = (f'"{kind.model_fields["event"].default}"' for kind in kinds)
    adapter, wanted = _any_event(), re.compile("|".join(names).encode())
    with path.open("rb") as file:
        lines = (line for line in file if wanted.search(line) and line.endswith(b"\n"))
        yield from (each for each in map(adapter.validate_json, lines) if isinstance(each, kinds))
