"""A user's own DTLS stack. It reports nothing, so its state is read from the wire."""

import re
import sys
from contextlib import ExitStack, closing

from aerorig.analysis.completion import completion_s, looks_complete
from aerorig.analysis.wiretap import read_events
from aerorig.bench.own_stack import StackSettings
from aerorig.core.clock import WallClock
from aerorig.core.errors import BenchError
from aerorig.core.ids import Side
from aerorig.core.scheduler import Alarm, Procedure
from aerorig.events import (
    Abilities,
    DatagramDelivered,
    DatagramSent,
    FaultInjected,
    KeyLogged,
    MessageSent,
    ProgramCrashed,
)
from aerorig.protocols.dtls.endpoints.base import Endpoint, Wiring
from aerorig.protocols.dtls.endpoints.program import Program, free_address
from aerorig.protocols.dtls.plan import Plan
from aerorig.targets.host import Host
from aerorig.targets.rate_limit import MOST_DATAGRAMS_PER_S, RateLimit
from aerorig.targets.udp import Address, UdpPort

_LOOK_EVERY_S = 0.02
_LONGEST_SILENCE_S = 130.0
"""Twice the 60 s at which RFC 9147, 5.8.2, lets a retransmission timer stop growing."""
_CLIENT_HELLO = re.compile(rb"\x16\xfe.\x00\x00.{8}\x01", re.DOTALL)
"""A handshake record of epoch 0, whose first message is a ClientHello."""
_KEY_LINE = re.compile(r"^[A-Z0-9_]+ ([0-9a-fA-F]{64}) [0-9a-fA-F]+(?=\s)", re.MULTILINE)


class OwnStackEndpoint(Endpoint):
    def __init__(
        self,
        side: Side,
        wiring: Wiring,
        clock: WallClock,
        stack: StackSettings,
        host: Host,
        plan: Plan,
    ) -> None:
        super().__init__(side, wiring)
        self.stack = stack
        self.abilities = Abilities(reports=False, obeys=False, sends=not stack.echoes, binary=False)
        self._clock = clock
        self._host = host
        self._parts = ExitStack()
        self._program = Program(side, stack, host, plan, wiring.record) if stack.command else None
        self._port: UdpPort | None = None
        self._rate = RateLimit()
        self._started = self._connected = self._refused = self._crashed = False
        self._input_s = self._output_s = 0.0
        self._given_data = False
        self._expected: bytes | None = None
        self._printed: bytes | None = None
        """What it has printed since the expected message could first have reached it."""
        self._keys: set[str] = set()
        self._events_judged = 0
        self._any_alert = False
        self._alarm = Alarm(wiring.scheduler, self.look)

    @property
    def busy(self) -> bool:
        return False

    @property
    def waiting(self) -> bool:
        silent_s = self._clock.now_s - max(self._input_s, self._output_s)
        return silent_s > max(_LONGEST_SILENCE_S, self.stack.patience_s)

    @property
    def has_had_its_time(self) -> bool:
        return self.state != "established" or self._idle_s > self.stack.patience_s

    def prepare(self) -> Procedure[None]:
        """Start a server, or open the port that a client sends to."""
        stack = self.stack
        if self._program:
            self._parts.callback(self._program.close)
            self._program.prepare()
        if self.side == "server":
            server = stack.address or free_address(self._host)
            if self._program:
                yield from self._program.start_server(
                    server, stack.patience_s, self._wiring.scheduler
                )
            self._open_port(server.host, None).connect(server)
            self._connected = True
            self._watch()
        else:
            self._open_port(self._host.address, stack.address)

    def start(self) -> None:
        assert self._port
        while list(self._port.receive()):  # Whatever came before the link was up is too early.
            pass
        if self._program:
            self._program.start(self._port.address)
        else:
            print(f"Waiting for a DTLS client at {self._port.address}", file=sys.stderr)
        self._watch()

    def send(self, message: bytes) -> None:
        assert self._program
        self._wiring.record.add(MessageSent(side=self.side, data=message))
        self._given_data, self._input_s = True, self._clock.now_s
        self._program.write(message)

    def expect(self, message: bytes) -> None:
        self._expected, self._printed = message, None
        self._given_data = self._given_data or self.stack.echoes

    def hand_over(self, datagram: bytes) -> None:
        """Give it a datagram, whether or not that crossed the link."""
        if self._port and self._connected:
            try:
                self._port.send(datagram)
            except ConnectionRefusedError:
                self._refused = True

    def look(self) -> None:
        """Catch up with its output, its exit and the wire."""
        if not self._started:
            return
        self._alarm.set(self._clock.now_s + _LOOK_EVERY_S)
        status = self._program.status if self._program else None
        self._read_port()
        self._read_output()
        self._judge_wire()
        if self._crashed:
            return
        if status is not None:
            self._judge_exit(status)
        elif self._refused and not (self._program or self._any_alert or self._keys_may_come):
            if not self._output_s:
                raise BenchError(f"nothing answers for the {self.side} at {self.stack.address}")
            self._crash(f"the program at {self.stack.address} stopped listening, with no alert")
        elif not self._connected and self._idle_s > self.stack.patience_s:
            nothing = f"sent no hello in {self.stack.patience_s:g} s"
            raise (
                self._program.fault(nothing)
                if self._program
                else BenchError(f"the client {nothing}")
            )

    def catch_up(self) -> None:
        """A program may log a key well after the datagram that it opens."""
        self._read_keys()
        self.look()

    def end_with(self, peer: Endpoint) -> None:
        """A stack that outlives the run must be freed for the next one."""
        for datagram in () if self._program else peer.take_leave():
            self.hand_over(datagram)

    def close(self) -> None:
        self._parts.close()

    @property
    def _idle_s(self) -> float:
        return self._clock.now_s - self._input_s

    @property
    def _keys_may_come(self) -> bool:
        """OpenSSL logs the key that opens a client's alert only once that alert has reached it."""
        wiring = self._wiring
        return self._peer.busy or wiring.injector.busy or wiring.path.datagrams_in_transit > 0

    def _open_port(self, facing: str, own: Address | None) -> UdpPort:
        try:
            port = UdpPort(own) if own else UdpPort.facing(facing)
        except OSError as error:
            place = f"listen at {own}" if own else f"reach {facing}"
            raise BenchError(f"can't {place} for the {self.side}: {error.strerror}") from None
        self._port = self._parts.enter_context(closing(port))
        return port

    def _watch(self) -> None:
        assert self._port
        self._clock.watch(self._port.fileno(), self._read_port)
        self._started, self._input_s = True, self._clock.now_s
        self._alarm.set(self._input_s)

    def _deliver(self, datagram: bytes) -> None:
        self._read_output()
        if self._expected and self._printed is None:
            self._printed = b""
        self._input_s = self._clock.now_s
        self.hand_over(datagram)

    def _read_port(self) -> None:
        assert self._port
        try:
            for datagram, sender in self._port.receive():
                if not self._connected and (self._program or _CLIENT_HELLO.match(datagram)):
                    self._port.connect(sender)
                    self._connected = True
                if self._connected:
                    self._output_s = self._clock.now_s
                    if not self._rate.admits(self._output_s):
                        limit = f"{MOST_DATAGRAMS_PER_S:,} datagrams a second"
                        raise BenchError(f"the {self.side} sends over the limit of {limit}")
                    self._carry(datagram, is_message=self._given_data)
        except ConnectionRefusedError:
            self._refused = True
            self._read_port()  # The kernel reports that first, even before a parting alert.
        if self._connected and (lost := self._port.overflows):
            raise BenchError(f"the rig's socket lost {lost} of the {self.side}'s datagrams")

    def _read_output(self) -> None:
        output = self._program.read() if self._program else b""
        if self._expected and self._printed is not None and not self.stack.echoes:
            self._printed = self._printed[-len(self._expected) :] + output
            if self._expected.rstrip(b"\n") in self._printed:
                self._receive(self._expected)
                self._expected = None

    def _judge_wire(self) -> None:
        record = self._wiring.record
        if self._program:
            self._read_keys()  # Those on a board come some time after its datagrams.
        news = record.events[self._events_judged :]
        if not any(isinstance(each, DatagramSent | DatagramDelivered | KeyLogged) for each in news):
            self._events_judged = len(record.events)
            self._follow_client()
            return
        self._read_keys()
        self._events_judged = len(record.events)
        wire = read_events(record.events)
        self._any_alert = bool(wire.alerts)
        if self.state == "handshaking":
            if (done_s := completion_s(record, wire)) is not None:
                self._become("established", at_s=done_s)
            elif self._unseen(wire.finished["server"]) and looks_complete(record, wire):
                self._become("established")
        for alert in wire.alerts:
            if alert.sender == self.side and self.state in ("handshaking", "established"):
                at_s = record.of(DatagramSent)[alert.datagram].time_s
                if alert.fatal:
                    self._become("failed", f"sent the alert {alert.name}", at_s)
                elif alert.name == "close_notify":
                    self._become("closed", at_s=at_s)

    def _unseen(self, finished: bool | None) -> bool:
        return finished is None and not self._peer.abilities.reports

    def _follow_client(self) -> None:
        """An agent as the client is done only once this server is."""
        if (self.side, self.state, self._peer.state) == ("server", "handshaking", "established"):
            self._become("established")

    def _judge_exit(self, status: int) -> None:
        """A program may end once an alert has ended its session, or give up after a fault."""
        assert self._program
        program = self._program
        if program.crashed:
            self._crash(program.account(f"crashed, and {program.ending}"))
        elif self._keys_may_come:
            return
        elif self._any_alert or (status == 0 and self.state != "handshaking"):
            if self.state in ("handshaking", "established"):
                self._become("closed")
        elif not self._connected:
            raise program.fault(program.ending)
        elif status > 0 and self._wiring.record.of(FaultInjected):
            self._become("failed", f"{program.ending}, and sent no alert")
        else:
            self._crash(program.account(f"{program.ending}, with no alert"))

    def _crash(self, how: str) -> None:
        self._crashed = True
        self._wiring.record.add(ProgramCrashed(side=self.side, how=how))
        self._become("failed", how)

    def _read_keys(self) -> None:
        """Log this session's keys. The file may hold those of others, which are no evidence."""
        path = self._program.keylog if self._program else self.stack.keylog
        if path is None:
            return
        sent = self._wiring.record.of(DatagramSent)
        hellos = b"".join(each.payload for each in sent if _CLIENT_HELLO.match(each.payload))
        for line in _KEY_LINE.finditer(self._host.read(path).decode("utf-8-sig", "replace")):
            if line[0] not in self._keys and bytes.fromhex(line[1]) in hellos:
                self._keys.add(line[0])
                self._wiring.record.add(KeyLogged(line=line[0], side=self.side))
