"""Keeps a link up until it is told to stop, and counts what is offered to it."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial

from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import Link
from aerorig.core.clock import WallClock
from aerorig.core.ids import SIDES, Side
from aerorig.core.scheduler import Procedure, Scheduler, Wait
from aerorig.core.seeds import derive_seed
from aerorig.events import BridgeCounted
from aerorig.events.bridge_counts import Counts, Direction, DropCause
from aerorig.events.log import EventLog
from aerorig.network.datalink import DataLink
from aerorig.network.path import Path
from aerorig.network.run import Run
from aerorig.targets.rate_limit import RateLimit

DEFAULT_QUEUE_BYTES = 65_536

_LARGEST_PACKET_BYTES = 65_535
_TICK_S = 0.25


@dataclass(frozen=True)
class BridgeSetup:
    link: Link
    seed: int
    queue_bytes: int = DEFAULT_QUEUE_BYTES


class _StoppedError(Exception):
    """Unwinds the scheduler, which may be in the middle of setting the link up."""


class Bridge(ABC):
    """Each setting up of the link is a run of its own in the event log."""

    _clock: WallClock
    _run: Run
    _path: Path

    def __init__(self, bench: Bench, setup: BridgeSetup) -> None:
        self._bench = bench
        self._setup = setup
        self._parts = ExitStack()
        self._rates = {side: RateLimit() for side in SIDES}
        self._queued = dict.fromkeys(SIDES, 0)
        self._stopping = False
        self._logged: Counts | None = None
        self.counts = Counts(mode=bench.mode(setup.link))

    def stop(self) -> None:
        """Have `run` return soon. A signal handler may call this."""
        self._stopping = True

    def close(self) -> None:
        self._parts.close()

    def run(self, log: EventLog, show: Callable[[Counts], None]) -> None:
        """Carry traffic until `stop`. `show` is given the counters whenever they change."""
        seed = self._setup.seed
        with suppress(_StoppedError):
            for attempt in itertools.count():
                self._serve(log, derive_seed(seed, "attempt", attempt) if attempt else seed, show)
        self.counts.link = "stopped"
        self._give_up_queues("stopped")
        self._count(show)

    @abstractmethod
    def _join(self, link: DataLink) -> Path:
        """Open a session on a new run's link, and begin to give that the programs' traffic."""

    @abstractmethod
    def _look_around(self) -> None:
        """Bring the counters up to date. It is called a few times a second."""

    def _admit(self, sender: Side, size: int) -> bool:
        """Count a packet as offered, and as queued or dropped."""
        way = self._direction(sender)
        way.offered += 1
        if size > min(_LARGEST_PACKET_BYTES, self._setup.queue_bytes):
            way.dropped["too_large"] += 1
        elif way.queued_bytes + size > self._setup.queue_bytes:
            way.dropped["queue_full"] += 1
        elif not self._rates[sender].admits(self._clock.now_s):
            way.dropped["too_fast"] += 1
        else:
            way.queued_bytes += size
            self._queued[sender] += 1
            return True
        return False

    def _count_end(self, sender: Side, size: int, delivered: bytes | None) -> None:
        way = self._direction(sender)
        way.queued_bytes -= size
        self._queued[sender] -= 1
        if delivered is None:
            way.dropped["lost"] += 1
        else:
            way.delivered += 1
            way.delivered_bytes += len(delivered)

    def _direction(self, sender: Side) -> Direction:
        return self.counts.client if sender == "client" else self.counts.server

    def _serve(self, log: EventLog, seed: int, show: Callable[[Counts], None]) -> None:
        link, bench = self._bench.fit(self._setup.link), self._bench
        self._run = run = Run(bench, log, seed, link, described=bench.describe(with_targets=False))
        scheduler, clock = run.scheduler, run.scheduler.clock
        assert isinstance(clock, WallClock)
        self._clock = clock
        self._path = self._join(run.add_link(link))

        self.counts.link = "connecting"
        self._tick(scheduler, show)
        reason = run.complete(self._stay_up())
        self.counts.link, self.counts.last_failure = "down", reason
        self.counts.link_failures += 1
        self._give_up_queues("link_down")
        self._count(show)

    def _stay_up(self) -> Procedure[str]:
        """Give the reason why the link never came up, or went down."""
        link = self._path.link
        if reason := (yield from link.set_up()):
            return reason
        self.counts.link = "up"
        while not link.failure:
            yield Wait(lambda: link.failure is not None, self._clock.now_s + 3600)
        return link.failure

    def _tick(self, scheduler: Scheduler, show: Callable[[Counts], None]) -> None:
        if self._stopping:
            raise _StoppedError
        self._count(show)
        self._run.record.forget()
        scheduler.call_at(scheduler.now_s + _TICK_S, partial(self._tick, scheduler, show))

    def _count(self, show: Callable[[Counts], None]) -> None:
        self._look_around()
        if self.counts != self._logged:
            self._logged = self.counts.model_copy(deep=True)
            self._path.record.add(BridgeCounted(counts=self._logged))
            show(self._logged)

    def _give_up_queues(self, cause: DropCause) -> None:
        for side in SIDES:
            way = self._direction(side)
            way.dropped[cause] += self._queued[side]
            way.queued_bytes = self._queued[side] = 0
