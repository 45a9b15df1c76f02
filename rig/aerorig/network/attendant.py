"""Keeps a link running in real time while its user's own code has the main thread."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from aerorig.core.clock import SharedClock, WallClock
from aerorig.network.run import Run

_STRETCH_S = 3600.0


class Attendant:
    """A thread that runs the scheduler between two uses of the rig, and never during one."""

    def __init__(self) -> None:
        self.wanted: Callable[[], Run | None] = lambda: None
        """Gives the run to keep going, each time that the rig falls idle."""
        self._users = 0
        self._stop: Callable[[], None] | None = None
        self._fault: Exception | None = None

    def attend(self) -> None:
        run = None if self._users or self._stop else self.wanted()
        if run is None or run.over:
            return
        clock = run.scheduler.clock
        if isinstance(clock, WallClock) or (isinstance(clock, SharedClock) and clock.real_because):
            self._start(run, clock)

    def recall(self) -> None:
        """Take the run back, and raise what went wrong with it meanwhile."""
        if self._stop:
            self._stop()
        fault, self._stop, self._fault = self._fault, None, None
        if fault:
            raise fault

    @contextmanager
    def recalled(self) -> Iterator[None]:
        """For one use of the rig, which may hold others."""
        self.recall()
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1

    def _start(self, run: Run, clock: WallClock | SharedClock) -> None:
        bell, rung = os.eventfd(0), threading.Event()
        clock.watch(bell, rung.set)

        def keep_running() -> None:
            try:
                while not run.scheduler.run_until(rung.is_set, clock.now_s + _STRETCH_S):
                    pass
            except Exception as fault:
                self._fault = fault

        def stop() -> None:
            os.eventfd_write(bell, 1)
            thread.join()
            clock.unwatch(bell)
            os.close(bell)

        thread = threading.Thread(target=keep_running, name="the link", daemon=True)
        self._stop = stop
        thread.start()
