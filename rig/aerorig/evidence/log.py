"""The event log: one JSON object a line, written as things happen."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from aerorig.evidence.events import AnyEvent, Event, LogEnded, LogStarted, RunEvent, RunStarted

LOG_NAME = "events.jsonl"

Kind = TypeVar("Kind", bound=RunEvent)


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

    def start_run(self, start: RunStarted, now_s: Callable[[], float]) -> "RunRecord":
        number, start.unix_time_s = 1, time.time()
        if last := self._last_run:
            number = last.number + 1
            start.origin_s = last.start.origin_s + math.ceil(last.events[-1].time_s) + 1
        if start.clock == "wall":
            start.origin_s = start.unix_time_s - now_s() - self.started_s
        self._last_run = RunRecord(self, number, start, now_s)
        return self._last_run

    def close(self, *, finished: bool = True) -> None:
        try:
            if finished:
                self.write(LogEnded())
        finally:
            if self._file:
                self._file.close()


class RunRecord:
    """The events of one run, kept so that its result can be derived from them."""

    def __init__(
        self, log: EventLog, number: int, start: RunStarted, now_s: Callable[[], float]
    ) -> None:
        self.number = number
        self.start = start
        self.events: list[RunEvent] = []
        self._by_kind: defaultdict[type, list[Any]] = defaultdict(list)
        self._log = log
        self._now_s = now_s
        self.add(start)

    def add(self, event: RunEvent) -> None:
        vars(event).update(run=self.number, time_s=self._now_s())  # Faster than the model's way.
        self.events.append(event)
        self._by_kind[type(event)].append(event)
        self._log.write(event)

    def forget(self) -> None:
        """Keep only the latest event in memory, for a run that has no end. The log has them all."""
        del self.events[:-1]
        self._by_kind = defaultdict(list, {type(last): [last] for last in self.events})

    def of(self, kind: type[Kind]) -> list[Kind]:
        return self._by_kind[kind].copy()


def read_log(path: Path) -> Iterator[Event]:
    """Read a log's events. A last line that a kill cut short is left out."""
    adapter: TypeAdapter[Event] = TypeAdapter(AnyEvent)
    with path.open("rb") as file:
        for line in file:
            if line.endswith(b"\n"):
                yield adapter.validate_json(line)
