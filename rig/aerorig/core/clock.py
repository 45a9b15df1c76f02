"""The time base of a run, in seconds from its start."""

import contextlib
import queue
import select
import selectors
import socket
import time
from collections.abc import Callable
from typing import Protocol

_LONGEST_SLEEP_S = 0.1
"""Only a wake-up that is due can be seen to come late, and a datagram can come at any time."""
_FD_SETSIZE = 1024


class Clock(Protocol):
    name: str
    """What results call this clock."""

    @property
    def now_s(self) -> float: ...

    def wait_until(self, time_s: float) -> bool:
        """Wait, and say whether the time has come: an input from outside can cut the wait short."""


class SimulatedClock:
    """Jumps to each event, so that waiting costs nothing and a seed fixes every time."""

    name = "simulated"

    def __init__(self) -> None:
        self.now_s = 0.0

    def wait_until(self, time_s: float) -> bool:
        if time_s > self.now_s:
            self.now_s = time_s
        return True


class WallClock:
    """Real time. While it waits, it serves sockets and calls that other threads hand over."""

    name = "wall"

    def __init__(self) -> None:
        self.origin_s = time.monotonic()
        self.worst_lateness_s = 0.0
        """The longest that the rig was kept from its work at a stretch, as by a busy CPU."""
        self._overdue_s = 0.0
        self._awake_since: tuple[float, float] | None = None
        """When it should last have woken, and the CPU time that it had used by then."""
        self._selector = selectors.EpollSelector()
        self._posted: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._bell, self._ear = socket.socketpair()
        self._bell.setblocking(False)
        self.watch(self._ear, self._run_posted)

    @property
    def now_s(self) -> float:
        return time.monotonic() - self.origin_s

    def watch(self, source: socket.socket | int, action: Callable[[], None]) -> None:
        """Call `action` whenever a socket or descriptor can be read."""
        self._selector.register(source, selectors.EVENT_READ, action)

    def unwatch(self, source: socket.socket | int) -> None:
        self._selector.unregister(source)

    def post(self, action: Callable[[], None]) -> None:
        """From any thread, have the scheduler's thread call `action` and meet what it raises."""
        self._posted.put(action)
        with contextlib.suppress(OSError):  # It is ringing already, or the run is over.
            self._bell.send(b"!")

    def wait_until(self, time_s: float) -> bool:
        self._note_lateness()
        while True:
            began_s, cpu_s = self.now_s, time.process_time()
            wake_s = min(time_s, began_s + _LONGEST_SLEEP_S)
            ready = self._select(max(0.0, wake_s - began_s))
            if wake_s > began_s:
                self._awake_since = min(wake_s, self.now_s), cpu_s
                self._note_lateness()
            if ready or wake_s == time_s:
                break
        for key, _ in ready:
            key.data()
        overdue_s = self.now_s - time_s
        self._overdue_s = max(self._overdue_s, overdue_s)
        return overdue_s >= 0

    def take_overdue_s(self) -> float:
        """Give the latest that a wait has ended, for any cause, since this was last asked."""
        overdue_s, self._overdue_s = self._overdue_s, 0.0
        return overdue_s

    def close(self) -> None:
        self._selector.close()
        self._bell.close()
        self._ear.close()

    def _select(self, timeout_s: float) -> list[tuple[selectors.SelectorKey, int]]:
        """epoll would round the time up to a whole millisecond. `select` on it does not."""
        if timeout_s and self._selector.fileno() < _FD_SETSIZE:
            select.select([self._selector], [], [], timeout_s)
            timeout_s = 0.0
        return self._selector.select(timeout_s)

    def _note_lateness(self) -> None:
        """The rig's own computing, such as the modems', would take as long on an idle PC."""
        if self._awake_since:
            since_s, cpu_s = self._awake_since
            late_s = self.now_s - since_s - (time.process_time() - cpu_s)
            self.worst_lateness_s = max(self.worst_lateness_s, late_s)

    def _run_posted(self) -> None:
        self._ear.recv(4096)
        while not self._posted.empty():
            self._posted.get()()


class Passenger(Protocol):
    """A program outside the rig that keeps to a shared clock."""

    def check(self) -> None:
        """The clock is about to jump. This is the last chance to go over to real time."""

    def release(self, origin_s: float) -> None:
        """The clock now keeps real time, and counts from this monotonic time."""


class SharedClock:
    """A simulated clock that users' programs keep to. If one can't, it goes on in real time."""

    name = "simulated"

    def __init__(self, calendar_origin_s: float) -> None:
        self.calendar_origin_s = calendar_origin_s
        self.monotonic_origin_s = time.monotonic()
        self.passengers: list[Passenger] = []
        self.real_because: str | None = None
        self.will_recur = False
        """Whether that reason will hold in the next run too."""
        self._simulated = SimulatedClock()
        self._wall = WallClock()
        self.watch, self.unwatch = self._wall.watch, self._wall.unwatch
        self.close = self._wall.close

    @property
    def now_s(self) -> float:
        return self._wall.now_s if self.real_because else self._simulated.now_s

    @property
    def worst_lateness_s(self) -> float:
        return self._wall.worst_lateness_s

    def keep_real_time(self, reason: str, *, will_recur: bool) -> None:
        self._wall.origin_s = time.monotonic() - self.now_s
        self.real_because, self.will_recur = reason, will_recur
        for each in self.passengers:
            each.release(self._wall.origin_s)

    def wait_until(self, time_s: float) -> bool:
        if self.real_because:
            return self._wall.wait_until(time_s)
        for each in self.passengers if time_s > self.now_s else ():
            each.check()
        return not self.real_because and self._simulated.wait_until(time_s)


def lateness_s(clock: Clock) -> float | None:
    """Give the worst so far, or None for a clock that waits for the rig."""
    if isinstance(clock, WallClock) or (isinstance(clock, SharedClock) and clock.real_because):
        return round(clock.worst_lateness_s, 3)
    return None
