"""A user's own DTLS stack. It reports nothing, so its state is read from the wire."""

import sys
from contextlib import ExitStack, closing
from functools import partial

from aerorig.core.errors import BenchError
from aerorig.core.ids import Side
from aerorig.core.scheduler import Alarm, Procedure, Wait
from aerorig.events import (
    Abilities,
    EndpointRestarted,
    FaultInjected,
    MessageSent,
    ProgramComputed,
    ProgramCrashed,
    RunEvent,
)
from aerorig.network.run import Run
from aerorig.protocols.dtls.endpoints.base import Endpoint, Wiring
from aerorig.protocols.dtls.endpoints.stack_driver import StackDriver
from aerorig.protocols.dtls.endpoints.wire_watch import WireWatch
from aerorig.protocols.dtls.plan import Plan
from aerorig.targets.rate_limit import MOST_DATAGRAMS_PER_S

_SOONEST_LOOK_S, _LATEST_LOOK_S = 0.02, 1.0
_LOOKS_IN_A_SILENCE = 8
"""The pause between looks grows with the silence, up to this part of it."""
_LONGEST_SILENCE_S = 130.0
"""Twice the 60 s at which RFC 9147, 5.8.2, lets a retransmission timer stop growing."""


class OwnStackEndpoint(Endpoint):
    """It works on whichever clock the run has. Close it to end its program."""

    def __init__(self, side: Side, run: Run, wiring: Wiring, plan: Plan) -> None:
        super().__init__(side, wiring)
        self.stack = stack = run.bench.file.target(side)
        self.abilities = Abilities(
            reports=False,
            obeys=False,
            restarts=stack.can_restart,
            sends=not stack.echoes,
            binary=False,
        )
        self._scheduler, self._profile = wiring.scheduler, plan.profile
        self._parts = ExitStack()
        self._driver = StackDriver(side, run, wiring, plan, self._take)
        self._parts.enter_context(closing(self._driver))
        self._watch = WireWatch(side, wiring)
        self._started = self._crashed = self._given_data = False
        self._input_s = self._news_s = self._next_look_s = 0.0
        self._has_news = False
        """Whether something has happened since the last look, which may change its state."""
        self._expected: bytes | None = None
        self._printed: bytes | None = None
        """What it has printed since the expected message could first have reached it."""
        self._held: list[bytes] | None = None
        """While it restarts, the datagrams that have come for it."""
        self._alarm = Alarm(wiring.scheduler, self.look)
        wiring.record.listeners.append(self._note)
        self._parts.callback(wiring.record.listeners.remove, self._note)

    @property
    def busy(self) -> bool:
        return self._held is not None or self._driver.busy

    @property
    def waiting(self) -> bool:
        silent_s = self._scheduler.now_s - max(self._input_s, self._driver.heard_s)
        return not self._has_news and silent_s > max(_LONGEST_SILENCE_S, self.stack.patience_s)

    @property
    def has_had_its_time(self) -> bool:
        return self.state != "established" or self._idle_s > self.stack.patience_s

    @property
    def is_stuck(self) -> bool:
        return self._driver.is_stuck

    def change_port(self) -> bool:
        return self._driver.change_port()

    def declare_hung(self) -> None:
        if not self._crashed:
            self._crash(self._driver.program.account("hung, and left datagrams unread"))

    def prepare(self) -> Procedure[None]:
        """Start a server, or open the port that a client sends to."""
        self._driver.prepare()
        yield from self._driver.bring_up()
        if self.side == "server":
            self._begin()

    def start(self) -> None:
        if not (self.stack.command or self.stack.trigger):
            print(f"Waiting for a DTLS client at {self._driver.port.address}", file=sys.stderr)
        self._begin()
        self._driver.start_client()

    def restart(self) -> None:
        """It keeps its address and its files. What comes meanwhile is given to it once it is up."""
        self.catch_up()  # A crash just before must not pass for the restart.
        self._started, self._held = False, []
        self._driver.stop()
        self._wiring.injector.end_flight(self.side)
        self._wiring.record.add(EndpointRestarted(side=self.side))
        self._watch.start_afresh()
        self.state, self.received = "handshaking", []
        self._crashed = self._given_data = False
        self._expected = self._printed = None
        self._go_on(self._come_back())

    def send(self, message: bytes) -> None:
        self._wiring.record.add(MessageSent(side=self.side, data=message))
        self._driver.end_handshake()
        self._given_data, self._input_s = True, self._scheduler.now_s
        self._driver.write(message)

    def expect(self, message: bytes) -> None:
        self._driver.end_handshake()
        self._expected, self._printed = message, None
        self._given_data = self._given_data or self.stack.echoes

    def look(self) -> None:
        """Catch up with its output, its exit and the wire."""
        if not self._started:
            return
        quiet_s = (self._scheduler.now_s - self._news_s) / _LOOKS_IN_A_SILENCE
        self._look_in(min(max(quiet_s, _SOONEST_LOOK_S), _LATEST_LOOK_S))
        status = self._driver.look()
        if self.stack.command or self._has_news:  # A device's may be slow to fetch.
            self._watch.take_keys(self._driver.keylog())
        for change in self._watch.changes():
            self._become(*change)
        self._has_news = False
        if self._crashed or self._driver.busy:
            return
        if self._driver.flooded:
            self._crash(f"sent over the limit of {MOST_DATAGRAMS_PER_S:,} datagrams a second")
        elif status is not None:
            self._judge_exit(status)
        else:
            self._judge_silence()

    def catch_up(self) -> None:
        """A program may log a key well after the datagram that it opens."""
        self._note()
        self.look()

    def log_costs(self) -> None:
        on_clock = self._wiring.record.clock[0] == "wall"
        if (cpu_ns := self._driver.handshake_cpu_ns) is not None and not on_clock:
            self._wiring.record.add(ProgramComputed(side=self.side, cpu_ns=cpu_ns))

    def end_with(self, peer: Endpoint) -> None:
        """A stack that outlives the run must be freed for the next one."""
        for datagram in () if self.stack.command or not self._started else peer.take_leave():
            self._driver.hand_over(datagram)

    def close(self) -> None:
        self._alarm.set(None)
        self._parts.close()

    @property
    def _idle_s(self) -> float:
        return self._scheduler.now_s - self._input_s

    @property
    def _keys_may_come(self) -> bool:
        """OpenSSL logs the key that opens a client's alert only once that alert has reached it."""
        wiring = self._wiring
        return self._peer.busy or wiring.injector.busy or wiring.path.datagrams_in_transit > 0

    def _begin(self) -> None:
        self._started, self._input_s = True, self._scheduler.now_s
        self._news_s = self._input_s
        self._look_in(0)

    def _come_back(self) -> Procedure[None]:
        yield from self._driver.bring_up()
        held, self._held = self._held or [], None
        if self.side == "client":
            self.start()  # It has a new port, so what was sent to the old one is lost.
        else:
            self._begin()
            for datagram in held:
                self._deliver(datagram)

    def _go_on(self, steps: Procedure[None]) -> None:
        """Run steps that wait only for a time, beside whatever else the run does."""
        wait: Wait | None = next(steps, None)
        if wait:
            later = self._scheduler.call_at(wait.limit_s, partial(self._go_on, steps))
            self._parts.callback(later.cancel)

    def _look_in(self, delay_s: float) -> None:
        self._next_look_s = self._scheduler.now_s + delay_s
        self._alarm.set(self._next_look_s)

    def _note(self, _: RunEvent | None = None) -> None:
        """Something has happened in the session, so look soon."""
        self._news_s, self._has_news = self._scheduler.now_s, self._started
        if self._started and self._next_look_s > self._news_s + _SOONEST_LOOK_S:
            self._look_in(_SOONEST_LOOK_S)

    def _deliver(self, datagram: bytes) -> None:
        if self._held is not None:
            self._held.append(datagram)
            return
        self._driver.read_output()
        if self._expected and self._printed is None:
            self._printed = b""
        self._input_s = self._scheduler.now_s
        self._driver.hand_over(datagram)

    def _take(self, datagrams: list[bytes], output: bytes) -> None:
        for datagram in datagrams:
            self._carry(datagram, is_message=self._given_data)
        if self._expected and self._printed is not None and not self.stack.echoes:
            self._printed = self._printed[-len(self._expected) :] + output
            if self._expected.rstrip(b"\n") in self._printed:
                self._receive(self._expected)
                self._expected = None

    def _judge_silence(self) -> None:
        port, stack = self._driver.port, self.stack
        if port.refused and not (stack.command or self._watch.any_alert or self._keys_may_come):
            if port.heard_s is None:
                raise BenchError(f"nothing answers for the {self.side} at {stack.address}")
            self._crash(f"the program at {stack.address} stopped listening, with no alert")
        elif not port.connected and self._idle_s > stack.patience_s:
            raise self._driver.silence(f"sent no hello in {stack.patience_s:g} s")

    def _judge_exit(self, status: int) -> None:
        """A program may end once an alert has ended its session, or give up after a fault."""
        program = self._driver.program
        if program.crashed:
            self._crash(program.account(f"crashed, and {program.ending}"))
        elif self._keys_may_come:
            return
        elif self._watch.any_alert or (status == 0 and self.state != "handshaking"):
            if self.state in ("handshaking", "established"):
                self._become("closed")
        elif not self._driver.port.connected:
            raise program.fault(program.ending)
        elif self._wiring.record.of(FaultInjected) or self._profile.at_fault:
            self._become("failed", f"{program.ending}, and sent no alert")
        else:
            self._crash(program.account(f"{program.ending}, with no alert"))

    def _crash(self, how: str) -> None:
        self._crashed = True
        self._wiring.record.add(ProgramCrashed(side=self.side, how=how))
        self._become("failed", how)
