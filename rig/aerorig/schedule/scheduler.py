"""Runs callbacks in time order."""

import heapq
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field

from aerorig.schedule.clock import Clock


@dataclass(order=True)
class Appointment:
    """One pending call. Calls that are due together run in the order they were booked."""

    time_s: float
    order: int
    action: Callable[[], None] | None = field(compare=False)

    def cancel(self) -> None:
        self.action = None


class Scheduler:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._pending: list[Appointment] = []
        self._order = itertools.count()

    @property
    def now_s(self) -> float:
        return self.clock.now_s

    def call_at(self, time_s: float, action: Callable[[], None]) -> Appointment:
        appointment = Appointment(max(time_s, self.now_s), next(self._order), action)
        heapq.heappush(self._pending, appointment)
        return appointment

    def run_until(self, done: Callable[[], bool], limit_s: float) -> bool:
        """Run until `done` holds or the clock reaches `limit_s`, and say whether it holds."""
        while not done():
            while self._pending and self._pending[0].action is None:
                heapq.heappop(self._pending)
            if not self._pending or self._pending[0].time_s > limit_s:
                if self.clock.wait_until(limit_s):
                    return done()
            elif self.clock.wait_until(self._pending[0].time_s) and (
                action := heapq.heappop(self._pending).action
            ):
                action()
        return True


class Alarm:
    """A state machine's next deadline: setting it replaces the one before."""

    def __init__(self, scheduler: Scheduler, action: Callable[[], None]) -> None:
        self._scheduler = scheduler
        self._action = action
        self._appointment: Appointment | None = None

    def set(self, time_s: float | None) -> None:
        if self._appointment is not None:
            self._appointment.cancel()
        self._appointment = (
            None if time_s is None else self._scheduler.call_at(time_s, self._action)
        )
