"""The agent in live mode: it has its own socket and timers, and the rig carries its datagrams."""

from contextlib import suppress

from aerorig.core.clock import WallClock
from aerorig.core.errors import BenchError
from aerorig.core.ids import Side
from aerorig.events import TimerExpired
from aerorig.protocols.dtls.endpoints.base import Wiring
from aerorig.protocols.dtls.endpoints.polled import LEAVE_S, PolledEndpoint
from aerorig.targets.agent import Agent
from aerorig.targets.messages import LiveStep, Report
from aerorig.targets.udp import UdpPort

_RECOUNTS = 100
"""A datagram that is still missing after this many has been lost on the bench's own network."""


class LiveEndpoint(PolledEndpoint):
    def __init__(
        self, side: Side, wiring: Wiring, clock: WallClock, agent: Agent, port: UdpPort
    ) -> None:
        super().__init__(side, wiring, clock, agent)
        self._port = port
        self._has_sent_message = False
        self._deadline_us: int | None = None
        self._delivered = 0
        self._in_transit_before: list[int] = []
        """How many datagrams the link was carrying when each of the agent's came."""
        self._reported_in = self._reported_out = 0
        self._recounts = 0
        port.connect(agent.go_live(side, port.address))
        clock.watch(port.fileno(), self._read_port)
        self._asker.start()

    @property
    def waiting(self) -> bool:
        return self._deadline_us is None and not self.busy

    def send(self, message: bytes) -> None:
        self._has_sent_message = True
        super().send(message)

    def take_leave(self) -> list[bytes]:
        if self._shut_down():
            with suppress(OSError):
                self._port.wait(LEAVE_S)
                return [datagram for datagram, _ in self._port.receive()]
        return []

    @property
    def _counts_agree(self) -> bool:
        counted = (self._delivered, len(self._in_transit_before))
        return (self._reported_in, self._reported_out) == counted

    def _deliver(self, datagram: bytes) -> None:
        self._delivered += 1
        with suppress(ConnectionRefusedError):  # The next report says why the agent has gone.
            self._port.send(datagram)
        self._ask()

    def _read_port(self) -> None:
        with suppress(ConnectionRefusedError):
            for datagram, _ in self._port.receive():
                self._in_transit_before.append(self._wiring.path.datagrams_in_transit)
                self._carry(datagram, is_message=self._has_sent_message)
                self._ask()

    def _take(self, report: Report, origin_s: float) -> None:
        self._read_port()
        self._reported_in = report.datagrams_in
        for step in report.steps:
            self._note_timer(step)
            self._take_step(step, origin_s)
        self._recounts = 0 if self._counts_agree or report.steps else self._recounts + 1
        if self._recounts > _RECOUNTS:
            raise BenchError(
                f"datagrams were lost between the rig and the {self.side}, off the radio link: "
                f"it got {self._reported_in} of {self._delivered}, and the rig got "
                f"{len(self._in_transit_before)} of {self._reported_out}"
            )

    def _note_timer(self, step: LiveStep) -> None:
        if step.timer_expired:
            before_resend = self._in_transit_before[self._reported_out :]
            in_transit = next(iter(before_resend), self._wiring.path.datagrams_in_transit)
            self._wiring.record.add(TimerExpired(side=self.side, datagrams_in_transit=in_transit))
        self._reported_out += step.datagrams_sent
        self._deadline_us = step.deadline_us
