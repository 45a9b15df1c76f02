"""The agent in live mode: it has its own socket and timers, and the rig carries its datagrams."""

import queue
import threading
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from aerorig.core.clock import WallClock
from aerorig.core.errors import BenchError
from aerorig.core.ids import Side
from aerorig.core.scheduler import Alarm
from aerorig.events import KeyLogged, MessageSent, TimerExpired
from aerorig.protocols.dtls.endpoints.base import Endpoint, Wiring
from aerorig.targets.agent import Agent
from aerorig.targets.messages import LiveStep, Report
from aerorig.targets.udp import UdpPort

_HEARTBEAT_S = 1.0
"""How soon the rig learns of what sends no datagram, such as the agent's death."""
_RECOUNT_S = 0.05
_RECOUNTS = 100
"""A datagram that is still missing after this many has been lost on the bench's own network."""
_LEAVE_S = 2.0


class LiveEndpoint(Endpoint):
    """A thread asks for the agent's reports, so that a slow board never holds the link up."""

    def __init__(
        self, side: Side, wiring: Wiring, clock: WallClock, agent: Agent, port: UdpPort
    ) -> None:
        super().__init__(side, wiring)
        self._clock = clock
        self._agent = agent
        self._port = port
        self._has_sent_message = False
        self._unanswered_orders = 0
        self._deadline_us: int | None = None
        self._delivered = 0
        self._in_transit_before: list[int] = []
        """How many datagrams the link was carrying when each of the agent's came."""
        self._reported_in = self._reported_out = 0
        self._recounts = 0
        self._orders: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._recount = Alarm(wiring.scheduler, self._ask)
        port.connect(agent.go_live(side, port.address))
        clock.watch(port.fileno(), self._read_port)
        self._asker = threading.Thread(target=self._keep_asking, name=side, daemon=True)
        self._asker.start()

    @property
    def busy(self) -> bool:
        return self._unanswered_orders > 0 or not self._counts_agree

    @property
    def waiting(self) -> bool:
        return self._deadline_us is None and not self.busy

    def start(self) -> None:
        self._order(start=True)

    def send(self, message: bytes) -> None:
        self._wiring.record.add(MessageSent(side=self.side, data=message))
        self._has_sent_message = True
        self._order(send=message)

    def update_keys(self, whose: Literal["own", "both"]) -> None:
        self._order(update_keys=whose)

    def take_leave(self) -> list[bytes]:
        self.close()
        if self.state == "established" and not self._asker.is_alive():
            with suppress(BenchError, OSError):
                self._agent.poll(self.side, shut_down=True)
                self._port.wait(_LEAVE_S)
                return [datagram for datagram, _ in self._port.receive()]
        return []

    def close(self) -> None:
        self._closing.set()
        self._recount.set(None)
        self._ask()
        self._asker.join(_LEAVE_S)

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

    def _order(self, **order: Any) -> None:
        self._unanswered_orders += 1
        self._orders.put(order)

    def _ask(self) -> None:
        if self._orders.empty():
            self._orders.put({})

    def _keep_asking(self) -> None:
        try:
            while True:
                order: dict[str, Any] = {}
                with suppress(queue.Empty):
                    order = self._orders.get(timeout=_HEARTBEAT_S)
                if self._closing.is_set():
                    return
                report = self._agent.poll(self.side, **order)
                self._clock.post(partial(self._take, report, self._clock.now_s, bool(order)))
        except Exception as error:
            self._clock.post(partial(_raise, error))

    def _take(self, report: Report, answered_s: float, ordered: bool) -> None:
        if self._closing.is_set():
            return
        self._read_port()
        self._unanswered_orders -= ordered
        self._reported_in = report.datagrams_in
        for step in report.steps:
            # The reply's own way here is not taken off, so the time is never too early.
            done_s = answered_s - (report.now_us - step.at_us) / 1e6
            self._take_step(step, done_s)
        self._recounts = 0 if self._counts_agree or report.steps else self._recounts + 1
        self._recount.set(None if self._counts_agree else self._clock.now_s + _RECOUNT_S)
        if self._recounts > _RECOUNTS:
            raise BenchError(
                f"datagrams were lost between the rig and the {self.side}, off the radio link: "
                f"it got {self._reported_in} of {self._delivered}, and the rig got "
                f"{len(self._in_transit_before)} of {self._reported_out}"
            )

    def _take_step(self, step: LiveStep, done_s: float) -> None:
        add = self._wiring.record.add
        if step.timer_expired:
            before_resend = self._in_transit_before[self._reported_out :]
            in_transit = next(iter(before_resend), self._wiring.path.datagrams_in_transit)
            add(TimerExpired(side=self.side, datagrams_in_transit=in_transit))
        self._reported_out += step.datagrams_sent
        self._deadline_us = step.deadline_us
        self._log_step(step, sent_message=step.sent_message)
        for line in step.keylog:
            add(KeyLogged(line=line, side=self.side))
        self._take_outcome(step, done_s)


def _raise(error: Exception) -> None:
    raise error
