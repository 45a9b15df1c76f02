"""One start of a program under the preloaded library: the rig lets it run, a moment at a time."""

import time
from collections.abc import Callable

from aerorig.targets.lockstep.family import Family
from aerorig.targets.lockstep.page import NEVER, SharedPage
from aerorig.targets.udp import Address, UdpPort

_NS = 10**9
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 50e-6, 5e-3
LONGEST_STEP_CPU_S = 3
"""A program that computes for longer without a pause may never stop."""
_LONGEST_STEP_S = 60
_WAKINGS_COUNTED = 1000
_SHORTEST_MEAN_SLEEP_NS = 2_000_000
"""To follow a program that wakes more often than this would take longer than real time."""


class UnfollowableError(Exception):
    """The message says what the program does. The clock has not moved since it began to."""


class RestlessError(UnfollowableError):
    """It may have hung, which says nothing of its next start."""


class Follower:
    def __init__(self, *, monotonic_origin_s: float, calendar_origin_s: float, port: int) -> None:
        """Its clocks read these origins at the run's start. `port` is the rig's."""
        self.shared = SharedPage()
        self._page = page = self.shared.page
        page.monotonic_origin_ns = round(monotonic_origin_s * _NS)
        page.calendar_origin_ns = round(calendar_origin_s * _NS)
        self.admit(port)
        self._own_port = UdpPort(Address("127.0.0.1", 0))
        self._family: Family | None = None
        self._wakings = 0
        self._counted_from_ns = 0

    def admit(self, port: int) -> None:
        """Name a further port of the rig's. The latest two count."""
        self._page.rig_ports[:] = port, self._page.rig_ports[0]

    def adopt(self, group: int) -> None:
        self._family = Family(group)

    @property
    def cpu_ns(self) -> int:
        return self._family.cpu_ns if self._family else 0

    @property
    def deadline_s(self) -> float | None:
        first_ns = min((each.deadline_ns for each in self._page.waiters), default=NEVER)
        return None if first_ns == NEVER else first_ns / _NS

    def set_time(self, now_s: float) -> None:
        self._page.now_ns = max(self._page.now_ns, round(now_s * _NS))

    def wake_first(self) -> None:
        """Wake the thread whose deadline is next. One at a time keeps their order."""
        page = self._page
        if not (waiters := [each for each in page.waiters if each.deadline_ns != NEVER]):
            return
        first = min(waiters, key=lambda each: each.deadline_ns)
        page.now_ns, first.deadline_ns = max(page.now_ns, first.deadline_ns), NEVER
        first.ring()
        self._wakings += 1

    def settle(self, collect: Callable[[], bool]) -> None:
        """Wait until all of it sleeps. `collect` takes its output, and says if there was any."""
        assert self._family
        family, page, pause_s = self._family, self._page, _FIRST_PAUSE_S
        cpu_limit_ns = family.cpu_ns + LONGEST_STEP_CPU_S * _NS
        give_up_s = time.monotonic() + _LONGEST_STEP_S
        while True:
            self._flush_loopback()
            look = family.look(lambda: [each.thread for each in page.waiters])
            if objection := page.objection or (look and look.objection):
                raise UnfollowableError(objection)
            # Taking its output may wake a thread that was waiting for room.
            if not collect() and look:
                break
            if family.cpu_ns > cpu_limit_ns:
                raise RestlessError(f"computed for {LONGEST_STEP_CPU_S} s without waiting")
            if time.monotonic() > give_up_s:
                raise RestlessError(f"did not come to rest in {_LONGEST_STEP_S} s")
            time.sleep(pause_s)
            pause_s = min(1.3 * pause_s, _LONGEST_PAUSE_S)
        for each in page.waiters:
            if each.thread not in look.threads:  # It was killed while it waited.
                each.free()
        self._count_wakings()

    def has_stirred(self) -> bool:
        """Say whether it has run since it settled."""
        return bool(self._family and self._family.has_run())

    def release(self, real_origin_s: float) -> None:
        """From now on its clocks run at their real rate, and count from this monotonic time."""
        self._page.real_origin_ns = round(real_origin_s * _NS)
        time.sleep(0)  # A system call, so that the write is seen before the waiters are read.
        for each in self._page.waiters:
            if each.deadline_ns != NEVER:
                each.ring()

    def close(self) -> None:
        self._own_port.close()
        self.shared.close()

    def _flush_loopback(self) -> None:
        """A busy kernel may put off delivering a datagram. Those before this one have arrived."""
        self._own_port.send(b"", self._own_port.address)
        self._own_port.wait(_LONGEST_STEP_S)
        list(self._own_port.receive())

    def _count_wakings(self) -> None:
        if self._wakings >= _WAKINGS_COUNTED:
            took_ns = self._page.now_ns - self._counted_from_ns
            self._wakings, self._counted_from_ns = 0, self._page.now_ns
            if took_ns < _WAKINGS_COUNTED * _SHORTEST_MEAN_SLEEP_NS:
                raise UnfollowableError("wakes more than 500 times a second")
