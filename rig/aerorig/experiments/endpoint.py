"""One side's DTLS endpoint: an agent in stepped mode, driven by the scheduler."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from aerorig.bench.datalink import DataLink
from aerorig.evidence.events import (
    EndpointChanged,
    KeyLogged,
    MessageReceived,
    MessageSent,
    Side,
    TimerExpired,
)
from aerorig.evidence.log import RunRecord
from aerorig.schedule.scheduler import Alarm, Scheduler
from aerorig.targets.agent import Agent
from aerorig.targets.messages import EndpointState, Negotiated, Step

_US = 1_000_000


@dataclass
class Costs:
    """What the handshake cost the target, as measured inside the agent."""

    cpu_s: float = 0.0
    peak_heap_bytes: int | None = None
    peak_stack_bytes: int | None = None


class Endpoint:
    def __init__(
        self,
        side: Side,
        agent: Agent,
        link: DataLink,
        scheduler: Scheduler,
        record: RunRecord,
        loses_next: Callable[[], bool],
        cpu_on_clock: bool,
    ) -> None:
        """`loses_next` is asked once for each handshake datagram."""
        self.side = side
        self.state: EndpointState = "handshaking"
        self.negotiated: Negotiated | None = None
        self.costs = Costs()
        self.received: list[bytes] = []
        self._agent = agent
        self._link = link
        self._scheduler = scheduler
        self._record = record
        self._loses_next = loses_next
        self._cpu_on_clock = cpu_on_clock
        self._busy_until_s = 0.0
        self._unfinished_steps = 0
        self._deadline_us: int | None = None
        self._alarm = Alarm(scheduler, self._step)
        link.receivers[side] = lambda datagram: self._step(datagram=datagram)

    @property
    def busy(self) -> bool:
        return self._unfinished_steps > 0

    @property
    def waiting(self) -> bool:
        """Whether only a datagram could make it do anything more."""
        return self._deadline_us is None and not self.busy

    def start(self) -> None:
        self._step()

    def send(self, message: bytes) -> None:
        self._record.add(MessageSent(side=self.side, data=message))
        self._step(send=message)

    def _step(self, **inputs: bytes) -> None:
        now_s = self._scheduler.now_s
        step = self._agent.step(self.side, round(now_s * _US), **inputs)
        self._deadline_us = step.deadline_us
        self._alarm.set(None if step.deadline_us is None else step.deadline_us / _US)
        if "send" not in inputs and not step.received:
            self.costs.cpu_s += step.cpu_ns / 1e9
            self.costs.peak_heap_bytes = step.peak_heap_bytes
            self.costs.peak_stack_bytes = step.peak_stack_bytes
        self._unfinished_steps += 1
        finish = partial(self._finish, step, sent_message="send" in inputs)
        if self._cpu_on_clock:
            self._busy_until_s = max(now_s, self._busy_until_s) + step.cpu_ns / 1e9
            self._scheduler.call_at(self._busy_until_s, finish)
        else:
            finish()

    def _finish(self, step: Step, sent_message: bool) -> None:
        self._unfinished_steps -= 1
        add = self._record.add
        if step.timer_expired:
            add(TimerExpired(side=self.side, datagrams_in_transit=self._link.datagrams_in_transit))
        for line in step.keylog:
            add(KeyLogged(line=line))
        for count, datagram in enumerate(step.datagrams, 1):
            is_message = sent_message and count == len(step.datagrams)
            self._link.send(self.side, datagram, drop=not is_message and self._loses_next())
        self.negotiated = step.negotiated or self.negotiated
        if step.state != self.state:
            self.state = step.state
            add(EndpointChanged(side=self.side, state=step.state, error=step.error))
        for message in step.received:
            self.received.append(message)
            add(MessageReceived(side=self.side, data=message))
