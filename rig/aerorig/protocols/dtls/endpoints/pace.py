"""Keeps a user's program in step with the simulated clock, for as long as that is sound."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from aerorig.core.clock import SharedClock
from aerorig.core.errors import StartError
from aerorig.core.ids import Side
from aerorig.core.scheduler import Alarm
from aerorig.events import ClockChanged, DatagramSent
from aerorig.network.run import Run
from aerorig.protocols.dtls.endpoints.base import Wiring
from aerorig.protocols.dtls.plan import Plan
from aerorig.targets.lockstep.follower import Follower, RestlessError, UnfollowableError


class Pace:
    """On the wall clock it does nothing, and the program keeps its own pace."""

    def __init__(
        self,
        side: Side,
        run: Run,
        wiring: Wiring,
        plan: Plan,
        collect: Callable[[], bool],
        pass_on: Callable[[], None],
    ) -> None:
        """`collect` gathers the program's output, and `pass_on` lets it take effect."""
        self._side, self._run, self._wiring = side, run, wiring
        self._collect, self._pass_on = collect, pass_on
        clock = wiring.scheduler.clock
        self._clock = clock if isinstance(clock, SharedClock) else None
        self._date_s = plan.unix_time if plan.profile.certificate_time else None
        self._follower: Follower | None = None
        self._deadline = Alarm(wiring.scheduler, self._wake)
        self._done = Alarm(wiring.scheduler, self._finish)
        self._busy_until_s: float | None = None

    @property
    def holds(self) -> bool:
        """Whether a program runs, and only when the rig lets it."""
        return bool(self._follower and self._clock and not self._clock.real_because)

    @property
    def busy(self) -> bool:
        """Whether its CPU time is passing on the clock."""
        return self._busy_until_s is not None

    @property
    def cpu_ns(self) -> int | None:
        if self._follower and not self.holds:
            self._follower.has_stirred()  # That reads its CPU time afresh.
        return self._follower.cpu_ns if self._follower else None

    @property
    def library_path(self) -> str | None:
        return self._follower.shared.library_path if self._follower else None

    def environment(self, rig_port: int) -> dict[str, str]:
        """Get ready for a start of the program, and give what it must be started with."""
        self.close()
        if not (clock := self._clock) or clock.real_because:
            return {}
        self._follower = Follower(
            monotonic_origin_s=clock.monotonic_origin_s,
            calendar_origin_s=self._date_s or clock.calendar_origin_s,
            port=rig_port,
        )
        self._follower.set_time(clock.now_s)
        clock.passengers.append(self)
        return self._follower.shared.environment

    def admit(self, rig_port: int) -> None:
        if self._follower:
            self._follower.admit(rig_port)

    def adopt(self, group: int) -> None:
        """Follow the program that was started, until it first waits."""
        if self._follower:
            self._follower.adopt(group)
            self._settle(self._follower)

    @contextmanager
    def step(self) -> Iterator[None]:
        """Give the program an input in here. It then runs until it waits again."""
        if follower := self._follower if self.holds else None:
            follower.set_time(self._wiring.scheduler.now_s)
        yield
        if follower:
            self._settle(follower)

    def check(self) -> None:
        if self._follower and self.holds and self._follower.has_stirred():
            self.give_up("was woken by something other than the rig")

    def release(self, origin_s: float) -> None:
        self._deadline.set(None)
        if self._follower:
            self._follower.release(origin_s)

    def give_up(self, why: str, *, will_recur: bool = True) -> None:
        """No time has been skipped since `why` began to hold, so none is wrong."""
        assert self._clock
        reason, record = f"the {self._side}'s program {why}", self._wiring.record
        if will_recur and self._run.bench.file.clock == "simulated":
            raise StartError(f"{reason}, so it needs the wall clock and not the simulated one")
        self._clock.keep_real_time(reason, will_recur=will_recur)
        if self._run.record.of(DatagramSent) or self._run.cpu_on_clock:
            reason = f"real time from {self._clock.now_s:.1f} s on, since {reason}"
            record.add(ClockChanged(clock=record.start.clock, reason=reason))
        else:
            record.add(ClockChanged(clock="wall", reason=reason))

    def close(self) -> None:
        self._deadline.set(None)
        self._done.set(None)
        self._busy_until_s = None
        if self._follower and self._clock:
            if self.holds:  # It may need time to pass, to tidy up as it ends.
                self.release(time.monotonic() - self._clock.now_s)
            self._clock.passengers.remove(self)
            self._follower.close()
            self._follower = None

    def _wake(self) -> None:
        assert self._follower
        with self.step():
            self._follower.wake_first()

    def _settle(self, follower: Follower) -> None:
        before_ns, now_s = follower.cpu_ns, self._wiring.scheduler.now_s
        try:
            follower.settle(self._collect)
            self._deadline.set(follower.deadline_s)
        except UnfollowableError as objection:
            self.give_up(str(objection), will_recur=not isinstance(objection, RestlessError))
        if self._run.cpu_on_clock:
            took_s = (follower.cpu_ns - before_ns) / 1e9
            self._busy_until_s = (self._busy_until_s or now_s) + took_s
            self._done.set(self._busy_until_s)
        else:
            self._pass_on()

    def _finish(self) -> None:
        self._busy_until_s = None
        self._pass_on()
