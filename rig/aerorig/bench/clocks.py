"""Chooses the clock of a run without radios, and can say why."""

import time
from collections.abc import Callable, Iterator

from aerorig.bench.file import BenchFile
from aerorig.core.clock import SharedClock, SimulatedClock, WallClock
from aerorig.core.errors import LackingError, UsageError
from aerorig.core.models import build_models
from aerorig.targets.launchers import launched
from aerorig.targets.local_host import LocalHost

_LARGEST_LEAD_S = 3600
"""How far a program's calendar may start ahead of today's. Flawed dates are a day off."""


class Clocks:
    def __init__(self, file: Callable[[], BenchFile]) -> None:
        self._learnt: str | None = None
        self._current_file = file
        self._current: WallClock | SharedClock | None = None
        self._lateness_s = 0.0
        self._last: SharedClock | None = None

    @property
    def learnt(self) -> str | None:
        """What a program did in an earlier run, which the simulated clock couldn't follow."""
        last = self._last
        return self._learnt or (last.real_because if last and last.will_recur else None)

    def learn(self, reason: str | None) -> None:
        self._learnt = self.learnt or reason

    @property
    def wall_because(self) -> str | None:
        if self._file.clock == "wall":
            return "it was asked for"
        if not self._file.black_boxes:
            return None
        reason = next(self._hindrances(), self.learnt)
        if reason and self._file.clock == "simulated":
            raise UsageError(f"this bench needs the wall clock, not the simulated one: {reason}")
        return reason

    @property
    def reason(self) -> str | None:
        """There is none where only agents run, and nothing was asked for."""
        followed = " and the ".join(self._file.black_boxes)
        return self.wall_because or (f"the rig can hold the {followed} to it" if followed else None)

    def start(self, needs_wall: str | None = None) -> WallClock | SimulatedClock | SharedClock:
        """`needs_wall` is why this run must be in real time, whatever the bench is."""
        if needs_wall and self._file.clock == "simulated":
            raise LackingError(
                f"this run needs the wall clock, not the simulated one: {needs_wall}"
            )
        self._lateness_s = self.take_lateness_s()
        is_real = needs_wall or self.wall_because
        if not (is_real or self._file.black_boxes):
            return SimulatedClock()
        build_models()
        if is_real:
            self._current = wall = WallClock()
            return wall
        # A program that seeds itself from the date must find it moved on since its last run.
        today_s, last = time.time(), self._last
        lead_s = last.calendar_origin_s + last.now_s + 1 - today_s if last else 0
        self._current = self._last = SharedClock(today_s + max(0, lead_s) % _LARGEST_LEAD_S)
        return self._last

    def take_lateness_s(self) -> float:
        """Give the worst of the runs that began since this was last asked."""
        worst_s = max(self._lateness_s, self._current.worst_lateness_s if self._current else 0)
        self._lateness_s, self._current = 0.0, None
        return worst_s

    @property
    def _file(self) -> BenchFile:
        return self._current_file()

    def _hindrances(self) -> Iterator[str]:
        from aerorig.targets.lockstep.fitness import hindrance, hindrance_here

        for side, stack in self._file.black_boxes.items():
            if not stack.command:
                yield f"the {side} is at an address"
            elif stack.kind != "local":
                yield f"the {side}'s program runs on a board"
            elif reason := hindrance_here():
                yield reason
            elif reason := hindrance(LocalHost(self._file.folder).find(launched(stack.command)[0])):
                yield f"the {side}'s program {reason}"
