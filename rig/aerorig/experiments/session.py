"""One run: a link is set up, a handshake crosses it, and then messages can."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from aerorig.bench.bench import Bench
from aerorig.bench.datalink import addresses
from aerorig.errors import BenchError, UsageError
from aerorig.evidence.events import SIDES, DatagramSent, HandshakeStarted, RunStarted, Side, other
from aerorig.evidence.log import EventLog
from aerorig.experiments.endpoints.base import Endpoint, Wiring
from aerorig.experiments.endpoints.foreign import ForeignEndpoint
from aerorig.experiments.endpoints.live import LiveEndpoint
from aerorig.experiments.endpoints.stepped import SteppedEndpoint
from aerorig.experiments.foreign_profile import with_bench_defaults
from aerorig.experiments.messages import Messages
from aerorig.experiments.plan import make_plan
from aerorig.experiments.qualify import qualify
from aerorig.experiments.setup import Setup
from aerorig.experiments.shortcuts.findings import FirstContact
from aerorig.experiments.shortcuts.stages import Stage, plan_stages
from aerorig.schedule.clock import WallClock
from aerorig.schedule.scheduler import Scheduler
from aerorig.seeds import derive_seed
from aerorig.targets.udp import Address, UdpPort

PROBE_BYTES = 32
_PROBE_TRIES = 100
RECORD_OVERHEAD_BYTES = 37
"""The most that a record adds to a message: DTLS 1.2's header, nonce and tag."""


class Session:
    def __init__(self, bench: Bench, log: EventLog, setup: Setup) -> None:
        """Prepare the run. Whatever is refused is refused here, before anything is sent."""
        self.bench = bench
        self.first_contact: FirstContact | None = None
        self.before_reconnecting: Callable[[], None] = lambda: None
        """Called while the first contact's record and link are still this session's."""
        self.before_probing: Callable[[], None] = lambda: None
        """Called when both sides are done, before any message is sent."""
        self._log = log
        self._age_s = 0
        """Since the first contact began."""
        profile = with_bench_defaults(setup.profile, bench.file)
        setup = replace(setup, link=bench.fit(setup.link), profile=profile)
        plan = make_plan(bench.workshop, setup.profile, setup.key_seed("certificates"), bench.file)
        first, *later = plan_stages(bench, plan, setup)
        self.reconnection = later[0] if later else None
        """What is still to follow."""
        for side in SIDES:
            if not (bench.targets.is_pc(side) or side in bench.file.foreign):
                used = (name for stage in (first, *later) for name in stage.plan.computed)
                qualify(bench.target(side), used, log)
        self._begin(first)

    def reconnect(self, first_contact: FirstContact) -> None:
        """Leave the first contact behind, and prepare the reconnection as a run of its own."""
        assert self.reconnection
        self.before_reconnecting()
        stage, self.reconnection, self.first_contact = self.reconnection, None, first_contact
        self._age_s = math.ceil(self.scheduler.now_s) + 1
        if stage.setup.profile.reconnect != "carry-on":
            saved = {side: self.bench.target(side).save(side) for side in SIDES}
            plan = replace(stage.plan, saved=saved, unix_time=stage.plan.unix_time + self._age_s)
            stage = replace(stage, plan=plan)
        self._begin(stage)

    @property
    def carries_on(self) -> bool:
        """Whether this run's session is the first contact's."""
        return self.setup.profile.reconnect == "carry-on"

    def _begin(self, stage: Stage) -> None:
        bench, setup = self.bench, stage.setup
        self.setup, self.plan, self.timers_s = setup, stage.plan, stage.timers_s
        self.foreign: dict[Side, ForeignEndpoint] = {}
        self.warnings: list[str] = []
        self.handshake_datagrams = 0
        self.scheduler = scheduler = Scheduler(bench.clock(setup.link))
        self.live = isinstance(scheduler.clock, WallClock)
        if self.live and setup.cpu_on_clock:
            raise UsageError("--cpu-on-clock is for the simulated clock; this run takes real time")
        start = RunStarted(
            seed=setup.seed,
            mode=bench.mode(setup.link),
            clock=scheduler.clock.name + ("+cpu" if setup.cpu_on_clock else ""),
            bench=bench.describe(),
            link={"name": setup.link.name, **setup.link.model_dump(mode="json")},
            addresses=addresses(setup.seed),
        )
        self.record = self._log.start_run(start, lambda: scheduler.now_s)
        self.link = bench.datalink(setup.link, scheduler, self.record, setup.seed)
        wiring = Wiring(self.link, scheduler, self.record, self._loses_next)
        self.endpoints = {side: self._open(side, wiring) for side in SIDES}
        self._over = False
        bench.run_parts.callback(self._end)
        self.began_s = 0.0
        """When link set-up began. On the wall clock, the targets have taken time before that."""
        self.messages = Messages(self.endpoints, derive_seed(setup.seed, "messages"))

    def handshake(self) -> str | None:
        """Set the link up, shake hands and send a message each way. Give the reason for a stop.

        An endpoint's own failure is in the record, and is not repeated here.
        """
        for stack in self.foreign.values():
            stack.listen()
        self.began_s = self.scheduler.now_s
        if reason := self.link.connect():
            return f"link set-up failed ({reason})"
        self.record.add(
            HandshakeStarted(
                profile=self.setup.profile.model_dump(mode="json"),
                timers_s=self.timers_s,
                certificate_time=self.plan.unix_time,
            )
        )
        self.endpoints["client"].start()
        if self.carries_on:
            self.endpoints["server"].start()
        reason = self._wait(lambda: self._failed or self._established or self._stalled)
        if self._failed:
            # The alert is part of the outcome, so it gets the time that a flight would.
            patience_s = max(timer_s or 60.0 for timer_s in self.timers_s.values())
            self._wait(lambda: self._drained, patience_s)
            return None
        if not self._established:
            return reason or self._describe_stall()
        self.before_probing()
        if (reason := self._probe()) or not self.reconnection:
            return reason
        # A ticket that was lost must still arrive.
        return self._wait(lambda: self._failed or self._stalled)

    def _probe(self) -> str | None:
        """Send a message each way. DTLS doesn't resend data, so on a lossy link the rig does."""
        probes = {side: self.random_message(PROBE_BYTES) for side in self.messages.senders}
        arrived: dict[Side, Callable[[], bool]] = dict.fromkeys(probes, lambda: False)
        for _ in range(_PROBE_TRIES if self.setup.link.loss else 1):
            for side, probe in probes.items():
                if not arrived[side]() and not self._failed:
                    arrived[side] = self.messages.send(side, probe)
            if reason := self._wait(lambda: self._settled(*arrived.values())):
                return reason
        return None

    def random_message(self, size: int) -> bytes:
        return self.messages.make(size)

    def send(self, side: Side, message: bytes) -> float | None:
        """Send one message, and give its time in transit if it arrives as it was sent."""
        if self._over:
            raise UsageError("this session is over: its targets have gone to a later handshake")
        message = self.messages.framed(message)
        room = self.setup.profile.mtu(side) - RECORD_OVERHEAD_BYTES
        if not 1 <= len(message) <= min(room, 2**14):
            raise UsageError(
                f"a message is one DTLS record, so with the {side}'s MTU it holds 1 to "
                f"{min(room, 2**14)} bytes, not {len(message)}"
            )
        if self.endpoints[side].state != "established":
            return None
        sent_s, datagrams_before = self.scheduler.now_s, len(self.record.of(DatagramSent))
        arrived = self.messages.send(side, message)
        self._wait(lambda: arrived() or self._settled(arrived))
        arrived_s = self.scheduler.now_s
        self.link.confirm()
        if not arrived():
            return None
        if self.messages.echoes(other(side)):
            later = self.record.of(DatagramSent)[datagrams_before:]
            arrived_s = max(each.time_s for each in later if each.sender != side)
        return arrived_s - sent_s

    def _open(self, side: Side, wiring: Wiring) -> Endpoint:
        clock, keep = self.scheduler.clock, self.bench.run_parts.enter_context
        if stack := self.bench.file.foreign.get(side):
            assert isinstance(clock, WallClock)
            endpoint = ForeignEndpoint(side, wiring, clock, stack, self.bench.host(side), self.plan)
            self.foreign[side] = keep(closing(endpoint))
            return endpoint
        agent = self.bench.target(side)
        if self.carries_on:
            return SteppedEndpoint(side, wiring, agent, self.setup.cpu_on_clock, self._age_s)
        agent.reset(self.setup.key_seed(f"{side} again" if self.first_contact else side))
        agent.open(side, **self.plan.endpoint(side, self.timers_s[side]))
        # A live endpoint's socket ends with its run, so one that is to carry on is stepped.
        will_carry_on = self.reconnection and self.reconnection.plan.profile.reconnect == "carry-on"
        if will_carry_on or not isinstance(clock, WallClock):
            return SteppedEndpoint(side, wiring, agent, self.setup.cpu_on_clock)
        address = self.bench.host(side).address
        try:
            port = keep(closing(UdpPort.facing(address)))
        except OSError as error:
            cause = f"can't reach the {side} at {address}: {error.strerror}"
            if not Address(address, 0).is_loopback:
                raise BenchError(cause) from None
            # An empty network namespace, which keeps UHD from broadcasting, has no loopback.
            self.warnings.append(f"{cause}; its agent is stepped in real time, and is not live")
            return SteppedEndpoint(side, wiring, agent, cpu_on_clock=False)
        return keep(closing(LiveEndpoint(side, wiring, clock, agent, port)))

    def _end(self) -> None:
        """Free a stack that outlives the run for the next one. This doesn't cross the link."""
        self._over = True
        for side, stack in self.foreign.items():
            agent = self.endpoints[other(side)]
            if isinstance(agent, LiveEndpoint) and not stack.stack.command:
                for datagram in agent.take_leave():
                    stack.hand_over(datagram)

    def _settled(self, *arrivals: Callable[[], bool]) -> bool:
        """Say whether the messages have arrived or never will, with nothing else under way."""
        return self._drained and (self.messages.overdue or all(each() for each in arrivals))

    def _loses_next(self) -> bool:
        self.handshake_datagrams += 1
        return self.handshake_datagrams in self.setup.drop

    def _wait(self, done: Callable[[], bool], within_s: float | None = None) -> str | None:
        """Run until `done` holds, and otherwise give the reason that it never will."""
        limit_s = self.scheduler.now_s + (within_s or self.setup.timeout_s)
        self.scheduler.run_until(lambda: done() or self.link.failure is not None, limit_s)
        if self.link.failure:
            return f"the link went down ({self.link.failure})"
        return None if done() else f"not done within the limit of {self.setup.timeout_s:g} s"

    @property
    def _established(self) -> bool:
        return all(each.state == "established" for each in self.endpoints.values())

    @property
    def _failed(self) -> bool:
        return any(each.state in ("failed", "closed") for each in self.endpoints.values())

    @property
    def _drained(self) -> bool:
        busy = any(each.busy for each in self.endpoints.values())
        return not busy and self.link.datagrams_in_transit == 0

    @property
    def _stalled(self) -> bool:
        return self._drained and all(each.waiting for each in self.endpoints.values())

    def _describe_stall(self) -> str:
        states = ", ".join(f"the {side} is {each.state}" for side, each in self.endpoints.items())
        return f"the handshake stalled with no timer running: {states}"
