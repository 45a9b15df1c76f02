"""Keeps a link up between a listening socket and a server, until it is told to stop."""

import itertools
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial

from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import Link
from aerorig.core.clock import WallClock
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.core.scheduler import Procedure, Scheduler, Wait
from aerorig.core.seeds import derive_seed
from aerorig.events import BridgeCounted
from aerorig.events.bridge_counts import Counts, Direction, DropCause
from aerorig.events.log import EventLog
from aerorig.links.headers import HEADER_BYTES
from aerorig.network.path import Path
from aerorig.network.run import Run
from aerorig.scenarios.bridge_flows import Flow, Flows
from aerorig.targets.rate_limit import RateLimit
from aerorig.targets.udp import Address, UdpPort

DEFAULT_QUEUE_BYTES = 65_536

_QUEUED_HEADER_BYTES = HEADER_BYTES["full"]
"""Counted against the queue with each datagram, so that empty ones fill it too."""
_LARGEST_PACKET_BYTES = 65_535
_TICK_S = 0.25


@dataclass(frozen=True)
class BridgeSetup:
    link: Link
    listen: Address
    forward: Address
    seed: int
    queue_bytes: int = DEFAULT_QUEUE_BYTES


class _StoppedError(Exception):
    """Unwinds the scheduler, which may be in the middle of setting the link up."""


class Bridge:
    """Each setting up of the link is a run of its own in the event log."""

    _clock: WallClock
    _run: Run
    _path: Path

    def __init__(self, bench: Bench, setup: BridgeSetup) -> None:
        self._bench = bench
        self._setup = setup
        self._parts = ExitStack()
        self._listener = self._parts.enter_context(closing(_listen(setup)))
        self._flows = self._parts.enter_context(closing(Flows(setup.forward, self._from_server)))
        self._in_transit: dict[int, tuple[Flow, Side, int]] = {}
        self._rates = {side: RateLimit() for side in SIDES}
        self._stopping = False
        self._logged: Counts | None = None
        self.address = self._listener.address
        self.counts = Counts(mode=bench.mode(setup.link))

    def stop(self) -> None:
        """Have `run` return soon. A signal handler may call this."""
        self._stopping = True

    def close(self) -> None:
        self._parts.close()

    def run(self, log: EventLog, show: Callable[[Counts], None]) -> None:
        """Carry datagrams until `stop`. `show` is given the counters whenever they change."""
        seed = self._setup.seed
        with suppress(_StoppedError):
            for attempt in itertools.count():
                self._serve(log, derive_seed(seed, "attempt", attempt) if attempt else seed, show)
        self.counts.link = "stopped"
        self._give_up_queues("stopped")
        self._count(show)

    def _serve(self, log: EventLog, seed: int, show: Callable[[Counts], None]) -> None:
        link, bench = self._bench.fit(self._setup.link), self._bench
        self._run = run = Run(bench, log, seed, link, described=bench.describe(with_targets=False))
        scheduler, clock = run.scheduler, run.scheduler.clock
        assert isinstance(clock, WallClock)
        self._clock = clock
        self._path = run.open_path("udp", run.add_link(link))
        self._path.on_arrival = self._arrived
        clock.watch(self._listener.fileno(), self._from_clients)
        self._flows.serve_on(clock)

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
        counts = self.counts
        counts.flows = len(self._flows)
        counts.client.dropped["unread"] = self._listener.overflows
        counts.server.dropped["unread"] = self._flows.overflows
        if counts != self._logged:
            self._logged = counts.model_copy(deep=True)
            self._path.record.add(BridgeCounted(counts=self._logged))
            show(self._logged)

    def _from_clients(self) -> None:
        for datagram, client in self._listener.receive():
            self._offer("client", self._flows.of(client), datagram)

    def _from_server(self, flow: Flow) -> None:
        try:
            for datagram, _ in flow.port.receive():
                self._offer("server", flow, datagram)
        except OSError:  # The network's answer to a datagram that was handed on.
            self.counts.client.refused += 1

    def _offer(self, sender: Side, flow: Flow | None, datagram: bytes) -> None:
        way, size = self._direction(sender), len(datagram) + _QUEUED_HEADER_BYTES
        way.offered += 1
        if not self._rates[sender].admits(self._clock.now_s):
            way.dropped["too_fast"] += 1
        elif flow is None:
            way.dropped["too_many_flows"] += 1
        elif size > min(_LARGEST_PACKET_BYTES, self._setup.queue_bytes):
            way.dropped["too_large"] += 1
        elif way.queued_bytes + size > self._setup.queue_bytes:
            way.dropped["queue_full"] += 1
        else:
            way.queued_bytes += size
            flow.in_transit += 1
            number = self._path.send(sender, datagram, flow=flow.number)
            self._in_transit[number] = flow, sender, size

    def _arrived(self, sender: Side, number: int, datagram: bytes | None) -> None:
        flow, _, size = self._in_transit.pop(number)
        way = self._direction(sender)
        way.queued_bytes -= size
        flow.in_transit -= 1
        if datagram is None:
            way.dropped["lost"] += 1
            return
        way.delivered += 1
        way.delivered_bytes += len(datagram)
        try:
            if sender == "client":
                self._send_to_server(flow, datagram)
            else:
                self._listener.send(datagram, flow.client)
        except OSError:
            way.refused += 1

    def _send_to_server(self, flow: Flow, datagram: bytes) -> None:
        try:
            flow.port.send(datagram)
        except ConnectionRefusedError:  # That was an earlier datagram, and this one hasn't left.
            self.counts.client.refused += 1
            flow.port.send(datagram)

    def _give_up_queues(self, cause: DropCause) -> None:
        for _, sender, _ in self._in_transit.values():
            self._direction(sender).dropped[cause] += 1
        self._in_transit.clear()
        for side in SIDES:
            self._direction(side).queued_bytes = 0

    def _direction(self, sender: Side) -> Direction:
        return self.counts.client if sender == "client" else self.counts.server


def _listen(setup: BridgeSetup) -> UdpPort:
    listen, forward = setup.listen, setup.forward
    if forward.port == 0:
        raise UsageError(f"can't forward to {forward}: it needs a port from 1 to 65535")
    try:
        with closing(UdpPort.facing(forward.host)) as probe:
            own_host = probe.address.host
    except OSError as error:
        raise UsageError(f"can't reach {forward}: {error.strerror}") from None
    hears_itself = listen.host == forward.host or (
        listen.is_any and (own_host == forward.host or forward.is_loopback)
    )
    if listen.port == forward.port and (hears_itself or forward.is_any):
        raise UsageError(f"the bridge would forward to itself at {forward}")
    try:
        return UdpPort(listen)
    except OSError as error:
        raise UsageError(f"can't listen at {listen}: {error.strerror}") from None
