"""An agent that runs by itself in real time, and tells what it has done when it is asked."""

import queue
import threading
from abc import abstractmethod
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from aerorig.core.clock import WallClock
from aerorig.core.errors import BenchError
from aerorig.core.ids import Side
from aerorig.core.scheduler import Alarm
from aerorig.events import KeyLogged, MessageSent
from aerorig.protocols.dtls.endpoints.base import Endpoint, Wiring
from aerorig.targets.agent import Agent
from aerorig.targets.messages import LiveStep, Report

LEAVE_S = 2.0
_HEARTBEAT_S = 1.0
"""How soon the rig learns of what sends nothing, such as the agent's death."""
_RECOUNT_S = 0.05


class PolledEndpoint(Endpoint):
    """A thread asks for the agent's reports, so that a slow board never holds the link up."""

    def __init__(self, side: Side, wiring: Wiring, clock: WallClock, agent: Agent) -> None:
        """Start `_asker` once the agent is live."""
        super().__init__(side, wiring)
        self._clock = clock
        self._agent = agent
        self._unanswered_orders = 0
        self._orders: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._recount = Alarm(wiring.scheduler, self._ask)
        self._asker = threading.Thread(target=self._keep_asking, name=side, daemon=True)

    @property
    def busy(self) -> bool:
        return self._unanswered_orders > 0 or not self._counts_agree

    def start(self) -> None:
        self._order(start=True)

    def send(self, message: bytes) -> None:
        self._wiring.record.add(MessageSent(side=self.side, data=message))
        self._order(send=message)

    def update_keys(self, whose: Literal["own", "both"]) -> None:
        self._order(update_keys=whose)

    def close(self) -> None:
        self._closing.set()
        self._recount.set(None)
        self._ask()
        self._asker.join(LEAVE_S)

    @property
    @abstractmethod
    def _counts_agree(self) -> bool:
        """Whether it has reported all that it was given, and all that it was seen to send."""

    @abstractmethod
    def _take(self, report: Report, origin_s: float) -> None:
        """`origin_s` is when the agent's clock read 0.

        The reply's own way here is not taken off that, so no time that follows is too early.
        """

    def _shut_down(self) -> bool:
        """Stop asking, and have it send close_notify. Say whether it did."""
        self.close()
        if self.state == "established" and not self._asker.is_alive():
            with suppress(BenchError):
                self._agent.poll(self.side, shut_down=True)
                return True
        return False

    def _take_step(self, step: LiveStep, origin_s: float) -> None:
        self._log_step(step, sent_message=step.sent_message)
        for line in step.keylog:
            self._wiring.record.add(KeyLogged(line=line, side=self.side))
        self._take_outcome(step, origin_s + step.at_us / 1e6)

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
                origin_s = self._clock.now_s - report.now_us / 1e6
                self._clock.post(partial(self._answered, report, origin_s, bool(order)))
        except Exception as error:
            self._clock.post(partial(_raise, error))

    def _answered(self, report: Report, origin_s: float, ordered: bool) -> None:
        if self._closing.is_set():
            return
        self._unanswered_orders -= ordered
        self._take(report, origin_s)
        self._recount.set(None if self._counts_agree else self._clock.now_s + _RECOUNT_S)


def _raise(error: Exception) -> None:
    raise error
