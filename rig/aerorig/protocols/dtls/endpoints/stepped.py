"""The agent in stepped mode: the scheduler brings it each datagram and the time."""

from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from aerorig.core.ids import Side
from aerorig.core.scheduler import Alarm
from aerorig.events import KeyLogged, MessageSent, TimerExpired
from aerorig.protocols.dtls.endpoints.base import Endpoint, Wiring
from aerorig.targets.agent import Agent
from aerorig.targets.messages import Step

if TYPE_CHECKING:
    from aerorig.targets.kit.agent import KitAgent

_US = 1_000_000


class SteppedEndpoint(Endpoint):
    def __init__(
        self,
        side: Side,
        wiring: Wiring,
        agent: "Agent | KitAgent",
        name: str,
        cpu_on_clock: bool,
        age_s: int = 0,
    ) -> None:
        """The agent knows it by `name`, and has had it open for `age_s` when the run begins."""
        super().__init__(side, wiring)
        self._agent, self._name = agent, name
        self._cpu_on_clock = cpu_on_clock
        self._age_us = age_s * _US
        self._busy_until_s = 0.0
        self._unfinished_steps = 0
        self._deadline_us: int | None = None
        self._new_timer: dict[str, float] = {}
        self._alarm = Alarm(wiring.scheduler, self._step)

    @property
    def busy(self) -> bool:
        return self._unfinished_steps > 0

    @property
    def waiting(self) -> bool:
        return self._deadline_us is None and not self.busy

    def start(self) -> None:
        self._step()

    def send(self, message: bytes) -> None:
        self._wiring.record.add(MessageSent(side=self.side, data=message))
        self._step(send=message)

    def update_keys(self, whose: Literal["own", "both"]) -> None:
        self._step(update_keys=whose)

    def retime(self, timer_s: float | None) -> None:
        self._new_timer = {"timer_s": timer_s} if timer_s else {}

    def close(self) -> None:
        self._alarm.set(None)

    def _deliver(self, datagram: bytes) -> None:
        self._step(datagram=datagram)

    def _step(self, **inputs: Any) -> None:
        inputs = self._with_new_timer(inputs)
        self._take(self._ask(inputs), inputs)

    def _with_new_timer(self, inputs: dict[str, Any]) -> dict[str, Any]:
        timer, self._new_timer = self._new_timer, {}
        return inputs | timer

    def _ask(self, inputs: dict[str, Any]) -> Step:
        now_us = self._age_us + round(self._wiring.scheduler.now_s * _US)
        return self._agent.step(self._name, now_us, **inputs)

    def _take(self, step: Step, inputs: dict[str, Any]) -> None:
        scheduler = self._wiring.scheduler
        now_s = scheduler.now_s
        self._deadline_us = due_us = step.deadline_us
        self._alarm.set(None if due_us is None else (due_us - self._age_us) / _US)
        self._log_step(step, sent_message="send" in inputs)
        self._unfinished_steps += 1
        finish = partial(self._finish, step, sent_message="send" in inputs)
        if self._cpu_on_clock:
            self._busy_until_s = max(now_s, self._busy_until_s) + (step.cpu_ns or 0) / 1e9
            scheduler.call_at(self._busy_until_s, finish)
        else:
            finish()

    def _finish(self, step: Step, sent_message: bool) -> None:
        self._unfinished_steps -= 1
        add, link = self._wiring.record.add, self._wiring.path
        if step.timer_expired:
            add(TimerExpired(side=self.side, datagrams_in_transit=link.datagrams_in_transit))
        for line in step.keylog:
            add(KeyLogged(line=line, side=self.side))
        for count, datagram in enumerate(step.datagrams, 1):
            self._carry(datagram, is_message=sent_message and count == len(step.datagrams))
        self._wiring.injector.end_flight(self.side)
        self._take_outcome(step)
