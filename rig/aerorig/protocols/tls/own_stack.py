"""A user's own TLS stack. It reports nothing, so its state is read from the wire."""

import sys

from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.analysis.tcp import arrival, crossings
from aerorig.analysis.wiretap import SEEN_ON_THE_WIRE
from aerorig.bench.bench import Bench
from aerorig.core.errors import BenchError
from aerorig.core.ids import Side, other
from aerorig.core.scheduler import Alarm, Procedure
from aerorig.events import Abilities, DatagramSent, MessageSent, ProgramCrashed
from aerorig.protocols.dtls.endpoints.base import Endpoint, Wiring
from aerorig.protocols.dtls.endpoints.session_keys import SessionKeys
from aerorig.protocols.dtls.plan import Plan
from aerorig.protocols.tls.flow import Flow
from aerorig.protocols.tls.launcher import Launcher
from aerorig.targets.namespaces.pair import Namespace

_LOOK_S = 0.02
_LONGEST_UNREAD_S = 1.0
"""Reading the wire holds packets up, so for this long it waits for the link to be empty."""
_TIME_TO_OBJECT_S = 0.5
"""A side that need not answer its peer's Finished has accepted it, if it is silent for so long."""


class OwnStackEndpoint(Endpoint):
    """Close it to end its program."""

    def __init__(
        self, side: Side, bench: Bench, wiring: Wiring, plan: Plan, flow: Flow, namespace: Namespace
    ) -> None:
        super().__init__(side, wiring)
        self.stack = stack = bench.file.target(side)
        self.abilities = Abilities(
            reports=False, obeys=False, restarts=False, sends=not stack.echoes, binary=False
        )
        self.launcher = Launcher(side, bench, wiring, plan, namespace)
        self._scheduler, self._flow, self._profile = wiring.scheduler, flow, plan.profile
        self._tls = DtlsRecord(wiring.record)
        self._started = self._crashed = False
        self._input_s = self._read_s = 0.0
        self._events_read = 0
        self._keys = SessionKeys(side, wiring.record)
        self._expected: bytes | None = None
        self._printed = b""
        self._alarm = Alarm(wiring.scheduler, self.look)
        flow.on_news[side] = self._note_input

    @property
    def busy(self) -> bool:
        flow = self._flow
        if self.side == "client" and self._started and not flow.opened:
            return self._is_alive and not flow.has_given_up(self.side)
        return flow.owes(self.side)

    @property
    def waiting(self) -> bool:
        return self._idle_s > self.stack.patience_s

    @property
    def has_had_its_time(self) -> bool:
        return self.state != "established" or self.waiting

    def prepare(self) -> Procedure[None]:
        yield from self.launcher.prepare()
        if self.side == "server":
            self._begin()

    def start(self) -> None:
        if not (self.stack.command or self.stack.trigger):
            print(f"Waiting for a TLS client at {self.launcher.address}", file=sys.stderr)
        self.launcher.start_client()
        self._begin()

    def send(self, message: bytes) -> None:
        self._wiring.record.add(MessageSent(side=self.side, data=message))
        self._note_input()
        self.launcher.program.write(message)

    def expect(self, message: bytes) -> None:
        self.launcher.program.read()
        self._expected, self._printed = message, b""

    def look(self, *, at_once: bool = False) -> None:
        """Catch up with its output, its exit and the wire."""
        if not self._started:
            return
        now_s, program = self._scheduler.now_s, self.launcher.program
        self._alarm.set(now_s + _LOOK_S)
        status = program.status
        self._take_output(program.read())
        self.launcher.hooks.look(heard=self._flow.begun)
        is_quiet = not self._wiring.path.datagrams_in_transit
        if not (at_once or is_quiet or now_s > self._read_s + _LONGEST_UNREAD_S):
            return
        self._read_s = now_s
        self._read_wire()
        if self._crashed:
            return
        if status is not None:
            self._judge_exit(status)
        else:
            self._judge_silence()

    def catch_up(self) -> None:
        self._events_read = 0  # A program may log a key well after the record that it opens.
        self.look(at_once=True)

    def close(self) -> None:
        self._alarm.set(None)
        self.launcher.close()

    @property
    def _idle_s(self) -> float:
        return self._scheduler.now_s - self._input_s

    @property
    def _is_alive(self) -> bool:
        return self.state in ("handshaking", "established")

    def _begin(self) -> None:
        self._started = True
        self._note_input()
        self._alarm.set(self._scheduler.now_s)

    def _note_input(self) -> None:
        self._input_s = self._scheduler.now_s

    def _deliver(self, datagram: bytes) -> None:
        raise NotImplementedError("the kernel delivers")

    def _take_output(self, output: bytes) -> None:
        if self._expected and not self.stack.echoes:
            self._printed = self._printed[-len(self._expected) :] + output
            if self._expected.rstrip(b"\n") in self._printed:
                self._receive(self._expected)
                self._expected = None

    def _read_wire(self) -> None:
        record = self._wiring.record
        events = sum(len(record.of(kind)) for kind in SEEN_ON_THE_WIRE)
        is_news, self._events_read = events != self._events_read, events
        if is_news or (self.state == "handshaking" and self.stack.command):
            randoms = {each.random for each in self._tls.wire.offers}
            self._keys.take(self.launcher.keylog(), randoms)
        if self.state == "handshaking":
            self._look_for_completion()
        sent = record.of(DatagramSent)
        for alert in self._tls.wire.alerts:
            if alert.sender == self.side and self._is_alive:
                at_s = sent[alert.datagram].happened_s
                if alert.fatal:
                    self._become("failed", f"sent the alert {alert.name}", at_s)
                elif alert.name == "close_notify":
                    self._become("closed", at_s=at_s)

    def _look_for_completion(self) -> None:
        """It is done once its peer's Finished has reached it, and it has taken that well.

        Where it then sends its own Finished or a ticket, its work is done only by then.
        """
        wire, peer = self._tls.wire, other(self.side)
        assert wire.tcp
        if False in wire.finished.values() or any(each.fatal for each in wire.alerts):
            return
        has_keys = any(
            not isinstance(each, OwnStackEndpoint) or each.launcher.logs_keys
            for each in self._wiring.endpoints.values()
        )
        ends = wire.tcp.finished_ends if has_keys and not wire.obstacle else wire.tcp.hidden_ends
        crossed = crossings(self._wiring.record.events, wire.tcp)
        if not (ends[self.side] and (heard := arrival(crossed, peer, ends[peer]))):
            return
        own = [each for each in crossed if each.segment.sender == self.side and each.segment.size]
        answers_s = [
            each.sent_s for each in own if each.sent_s > heard.time_s and not each.segment.is_resend
        ]
        if answers_s:
            self._become("established", at_s=answers_s[0])
        elif self._scheduler.now_s > heard.time_s + _TIME_TO_OBJECT_S:
            self._become("established", at_s=heard.time_s)

    def _judge_silence(self) -> None:
        stack, launcher = self.stack, self.launcher
        if reason := launcher.unreachable:
            raise BenchError(f"nothing answers for the {self.side} at {launcher.address}: {reason}")
        if self.side == "client" and not self._flow.begun and self.waiting:
            what = f"opened no connection to {launcher.address} in {stack.patience_s:g} s"
            raise launcher.program.fault(what) if stack.command else launcher.hooks.silence(what)
        if not stack.command and self.state == "handshaking" and self._flow.hung_up_s(self.side):
            self._become("failed", "ended its TCP connection, and sent no alert")

    def _judge_exit(self, status: int) -> None:
        """A program may end once an alert or TCP has ended its session, or refuse a flaw."""
        program, flow = self.launcher.program, self._flow
        if program.crashed:
            self._crash(program.account(f"crashed, and {program.ending}"))
        elif self._peer.busy or self._wiring.path.datagrams_in_transit or not self._is_alive:
            return
        elif self._tls.wire.alerts or (status == 0 and self.state == "established"):
            self._become("closed")
        elif not flow.begun:
            raise program.fault(program.ending)
        elif self._profile.at_fault or not flow.opened or flow.hung_up_s(other(self.side)):
            self._become("failed", f"{program.ending}, and sent no alert")
        else:
            self._crash(program.account(f"{program.ending}, with no alert"))

    def _crash(self, how: str) -> None:
        self._crashed = True
        self._wiring.record.add(ProgramCrashed(side=self.side, how=how))
        self._become("failed", how, self._flow.hung_up_s(self.side))
