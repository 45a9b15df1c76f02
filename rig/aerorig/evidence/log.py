"""The event log: one JSON object a line, written as things happen."""

import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from aerorig.evidence.events import AnyEvent, Event, LogEnded, LogStarted, RunEvent, RunStarted

LOG_NAME = "events.jsonl"

Kind = TypeVar("Kind", bound=RunEvent)


class EventLog:
    """Writes to a file, or nowhere if there is no path. It keeps no events in memory."""

    def __init__(self, path: Path | None = None) -> None:
        self._file = path.open("w", encoding="utf-8", buffering=1) if path else None
        self._last_run: RunRecord | None = None
        self.write(LogStarted(unix_time_s=time.time()))

    def write(self, event: Event) -> None:
        if self._file:
            self._file.write(event.model_dump_json() + "\n")

    def start_run(self, start: RunStarted, now_s: Callable[[], float]) -> "RunRecord":
        number = 1
        if last := self._last_run:
            number = last.number + 1
            start.origin_s = last.start.origin_s + math.ceil(last.events[-1].time_s) + 1
        self._last_run = RunRecord(self, number, start, now_s)
        return self._last_run

    def close(self, *, finished: bool = True) -> None:
        if finished:
            self.write(LogEnded())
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
        self._log = log
        self._now_s = now_s
        self.add(start)

    def add(self, event: RunEvent) -> None:
        event.run, event.time_s = self.number, self._now_s()
        self.events.append(event)
        self._log.write(event)

    def of(self, kind: type[Kind]) -> list[Kind]:
        return [event for event in self.events if isinstance(event, kind)]


def read_log(path: Path) -> Iterator[Event]:
    """Read a log's events. A last line that a kill cut short is left out."""
    adapter: TypeAdapter[Event] = TypeAdapter(AnyEvent)
    with path.open("rb") as file:
        for line in file:
            if line.endswith(b"\n"):
                yield adapter.validate_json(line)
