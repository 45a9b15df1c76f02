"""Runs callbacks in time order, and procedures that wait on what those bring about."""

import heapq
import itertools
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from aerorig.core.clock import Clock

Result = TypeVar("Result")


class Wait(NamedTuple):
    """Until `done` holds, or the clock reaches `limit_s`."""

    done: Callable[[], bool]
    limit_s: float


Procedure = Generator[Wait, None, Result]
"""Steps that take time on the run's clock. It yields where it waits, so many can run at once."""


@dataclass(slots=True)
class Appointment:
    """One pending call."""

    action: Callable[[], None] | None

    def cancel(self) -> None:
        self.action = None


class Scheduler:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._pending: list[tuple[float, int, Appointment]] = []
        self._order = itertools.count()

    @property
    def now_s(self) -> float:
        return self.clock.now_s

    def call_at(self, time_s: float, action: Callable[[], None]) -> Appointment:
        """Calls that are due together run in the order they were booked."""
        appointment, now_s = Appointment(action), self.clock.now_s
        due_s = now_s if now_s > time_s else time_s
        heapq.heappush(self._pending, (due_s, next(self._order), appointment))
        return appointment

    def run_until(self, done: Callable[[], bool], limit_s: float) -> bool:
        """Run until `done` holds or the clock reaches `limit_s`, and say whether it holds."""
        pending, wait_until = self._pending, self.clock.wait_until
        while not done():
            while pending and pending[0][2].action is None:
                heapq.heappop(pending)
            if not pending or (due_s := pending[0][0]) > limit_s:
                if wait_until(limit_s):
                    return done()
            elif wait_until(due_s) and (action := heapq.heappop(pending)[2].action):
                action()
        return True

    def complete(self, procedures: Sequence[Procedure[Result]]) -> list[Result]:
        """Run them side by side to their ends, and give their results."""
        results: list[Any] = [None] * len(procedures)
        waits: dict[int, Wait] = {}
        due = list(range(len(procedures)))
        while True:
            for number in due:
                try:
                    waits[number] = next(procedures[number])
                except StopIteration as end:
                    waits.pop(number, None)
                    results[number] = end.value
            if not waits:
                return results
            limit_s = min(each.limit_s for each in waits.values())
            only = next(iter(waits.values())).done if len(waits) == 1 else None
            self.run_until(only or (lambda: any(each.done() for each in waits.values())), limit_s)
            due = [
                n for n, each in waits.items() if only or each.limit_s <= self.now_s or each.done()
            ]


class Alarm:
    """A state machine's next deadline: setting it replaces the one before."""

    def __init__(self, scheduler: Scheduler, action: Callable[[], None]) -> None:
        self._scheduler = scheduler
        self._action = action
        self._appointment: Appointment | None = None

    def set(self, time_s: float | None) -> None:
        if self._appointment is not None:
            self._appointment.action = None
        self._appointment = (
            None if time_s is None else self._scheduler.call_at(time_s, self._action)
        )
