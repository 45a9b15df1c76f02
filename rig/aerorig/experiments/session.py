"""One run: a link is set up, a handshake crosses it, and then messages can."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from aerorig.bench.bench import Bench
from aerorig.bench.datalink import addresses
from aerorig.errors import UsageError
from aerorig.evidence.events import (
    SIDES,
    ChannelFaded,
    DatagramSent,
    HandshakeStarted,
    RunEvent,
    RunStarted,
    Side,
    other,
)
from aerorig.evidence.log import EventLog
from aerorig.experiments.endpoints.base import Wiring
from aerorig.experiments.endpoints.sides import Sides
from aerorig.experiments.faults.injector import Injector, Surroundings
from aerorig.experiments.faults.refusals import check_faults
from aerorig.experiments.foreign_profile import with_bench_defaults
from aerorig.experiments.messages import Messages
from aerorig.experiments.plan import make_plan
from aerorig.experiments.progress import Progress
from aerorig.experiments.qualify import qualify
from aerorig.experiments.setup import Setup
from aerorig.experiments.shortcuts.findings import FirstContact, read_carried_on
from aerorig.experiments.shortcuts.stages import Stage, plan_stages
from aerorig.experiments.traffic import read_wire
from aerorig.schedule.clock import WallClock
from aerorig.schedule.scheduler import Scheduler
from aerorig.seeds import derive_seed
from aerorig.wire.session import Session as Wire

PROBE_BYTES = 32
_PROBE_TRIES = 100
_STOCK_TIMER_S = 1.0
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
        self._starts: Counter[Side] = Counter()
        check_faults(setup, bench.file)
        profile = with_bench_defaults(setup.profile, bench.file)
        setup = replace(setup, link=bench.fit(setup.link), profile=profile)
        plan = make_plan(bench.workshop, setup.profile, setup.key_seed("certificates"), bench.file)
        first, *later = plan_stages(bench, plan, setup)
        self.reconnection = later[0] if later else None
        """What is still to follow."""
        used = [name for stage in (first, *later) for name in stage.plan.computed]
        self.known_answers = {
            side: qualify(bench.target(side), used, log)
            for side in SIDES
            if not (bench.targets.is_pc(side) or side in bench.file.foreign)
        }
        """The algorithms whose known answers each board gave."""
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

    def start_over(self, seed: int) -> None:
        """Prepare a new run with the same certificates. Of the faults, only a fade outlasts one."""
        self.check_current()
        if self.first_contact or self.reconnection:
            raise UsageError("this profile has a reconnection of its own; attempt a new handshake")
        now_s, fades = self.scheduler.now_s, self.record.of(ChannelFaded)
        setup = replace(self.setup, seed=seed, drop=frozenset(), faults=())
        plan = replace(self.plan, unix_time=self.plan.unix_time + math.ceil(now_s))
        self._begin(Stage(setup, plan, self.timers_s))
        for fade in fades:
            if fade.until_s > now_s:
                self.injector.go_on_fading(fade.until_s - now_s, fade.depth_db)

    @property
    def carries_on(self) -> bool:
        """Whether this run's session is the first contact's."""
        return self.setup.profile.reconnect == "carry-on"

    def _begin(self, stage: Stage) -> None:
        bench, setup = self.bench, stage.setup
        self.setup, self.plan, self.timers_s = setup, stage.plan, stage.timers_s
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
        self._open_endpoints(stage)
        self.began_s = 0.0
        """When link set-up began. On the wall clock, the targets have taken time before that."""
        self.messages = Messages(self.endpoints, derive_seed(setup.seed, "messages"))

    def _open_endpoints(self, stage: Stage) -> None:
        around = Surroundings(
            self.link,
            self.scheduler,
            self.record,
            self._events,
            under_way=lambda: self.progress.under_way,
            restart=lambda side: self.sides.restart(side),
            timer_s=max(timer_s or _STOCK_TIMER_S for timer_s in self.timers_s.values()),
        )
        self.injector = Injector(around, stage.setup.faults, stage.setup.drop)
        wiring = Wiring(self.link, self.scheduler, self.record, self.injector)
        self.progress: Progress = Progress(wiring, stage.setup.timeout_s)
        later = self.reconnection
        will_carry_on = later is not None and later.plan.profile.reconnect == "carry-on"
        self.sides: Sides = Sides(
            self.bench, stage, wiring, self._key_seed, will_carry_on=will_carry_on
        )
        self.endpoints, self.foreign = wiring.endpoints, self.sides.foreign
        for side in SIDES:
            if self.carries_on:
                self.sides.carry_on(side, self._age_s)
            else:
                self.sides.open(side)
        self.bench.run_parts.callback(self.sides.end)

    @property
    def over(self) -> bool:
        return self.sides.over

    def wire(self) -> Wire:
        """Read this run's datagrams so far."""
        if self.first_contact and self.carries_on:
            return read_carried_on(self.first_contact, self.record)
        return read_wire(self.record)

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
        reason = self.progress.wait(
            lambda: self.progress.failed or self.progress.established or self.progress.stalled
        )
        if self.progress.failed:
            # The alert is part of the outcome, so it gets the time that a flight would.
            patience_s = max(timer_s or 60.0 for timer_s in self.timers_s.values())
            self.progress.wait(lambda: self.progress.drained, patience_s)
            return None
        if not self.progress.established:
            return reason or self.progress.describe_stall()
        # A datagram that was delayed must do its harm before the session is put to the proof.
        if self.injector.busy and (reason := self.progress.wait(lambda: self.progress.drained)):
            return reason
        self.before_probing()
        reason = self._probe()
        self.injector.handshake_over()
        if reason or not self.reconnection:
            return reason
        # A ticket that was lost must still arrive.
        return self.progress.wait(lambda: self.progress.failed or self.progress.stalled)

    def _probe(self) -> str | None:
        """Send a message each way. DTLS doesn't resend data, so on a lossy link the rig does."""
        probes = {side: self.random_message(PROBE_BYTES) for side in self.messages.senders}
        arrived: dict[Side, Callable[[], bool]] = dict.fromkeys(probes, lambda: False)
        for _ in range(_PROBE_TRIES if self.setup.link.loses_datagrams else 1):
            for side, probe in probes.items():
                if not arrived[side]() and not self.progress.failed:
                    arrived[side] = self.messages.send(side, probe)
            if reason := self.progress.wait(lambda: self._settled(*arrived.values())):
                return reason
        return None

    def random_message(self, size: int) -> bytes:
        return self.messages.make(size)

    def send(self, side: Side, message: bytes) -> float | None:
        """Send one message, and give its time in transit if it arrives as it was sent."""
        self.check_current()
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
        self.progress.wait(lambda: arrived() or self._settled(arrived))
        arrived_s = self.scheduler.now_s
        self.link.confirm()
        if not arrived():
            return None
        if self.messages.echoes(other(side)):
            later = self.record.of(DatagramSent)[datagrams_before:]
            arrived_s = max(each.time_s for each in later if each.sender != side)
        return arrived_s - sent_s

    def check_current(self) -> None:
        if self.over:
            raise UsageError("this session is over: its targets have gone to a later handshake")

    def _key_seed(self, side: Side) -> int | None:
        """Each start of an agent has keys of its own."""
        self._starts[side] += 1
        again = {1: "", 2: " again"}.get(self._starts[side], f" {self._starts[side]}")
        return self.setup.key_seed(side + again)

    def _events(self) -> list[RunEvent]:
        if self.first_contact and self.carries_on:
            return self.first_contact.record.events + self.record.events
        return self.record.events

    def _settled(self, *arrivals: Callable[[], bool]) -> bool:
        """Say whether the messages have arrived or never will, with nothing else under way."""
        if not self.progress.drained:
            return False
        overdue = self.messages.overdue and not self.progress.holding_back
        return overdue or all(each() for each in arrivals)
