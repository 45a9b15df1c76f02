"""What a session asks of either side, and what it gives each to work with."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Literal

from aerorig.bench.datalink import DataLink
from aerorig.evidence.events import EndpointChanged, MessageReceived, Side, other
from aerorig.evidence.log import RunRecord
from aerorig.experiments.faults.injector import Injector
from aerorig.schedule.scheduler import Scheduler
from aerorig.targets.messages import EndpointState, Negotiated, Step


@dataclass(frozen=True)
class Wiring:
    link: DataLink
    scheduler: Scheduler
    record: RunRecord
    injector: Injector
    """Takes every datagram that an endpoint sends."""
    endpoints: "dict[Side, Endpoint]" = field(default_factory=dict)


@dataclass
class Costs:
    """What the handshake cost the target, as measured inside the agent."""

    cpu_s: float = 0.0
    peak_heap_bytes: int | None = None
    peak_stack_bytes: int | None = None

    def add(self, step: Step) -> None:
        self.cpu_s += step.cpu_ns / 1e9
        self.peak_heap_bytes = step.peak_heap_bytes
        self.peak_stack_bytes = step.peak_stack_bytes


class Endpoint(ABC):
    def __init__(self, side: Side, wiring: Wiring) -> None:
        self.side = side
        self.state: EndpointState = "handshaking"
        self.negotiated: Negotiated | None = None
        self.costs: Costs | None = None
        self.received: list[bytes] = []
        self._wiring = wiring
        wiring.link.receivers[side] = self._deliver
        wiring.endpoints[side] = self

    @property
    @abstractmethod
    def busy(self) -> bool:
        """Whether it is known to be at work on an input."""

    @property
    @abstractmethod
    def waiting(self) -> bool:
        """Whether only a datagram could make it do anything more."""

    @abstractmethod
    def start(self) -> None:
        """Have a client send its hello."""

    @abstractmethod
    def send(self, message: bytes) -> None: ...

    @abstractmethod
    def _deliver(self, datagram: bytes) -> None:
        """Take a datagram from the link."""

    @property
    def _peer(self) -> "Endpoint":
        return self._wiring.endpoints[other(self.side)]

    def _carry(self, datagram: bytes, *, is_message: bool) -> None:
        self._wiring.injector.offer(self.side, datagram, is_message=is_message)

    def _become(
        self, state: EndpointState, error: str | None = None, at_s: float | None = None
    ) -> None:
        if state != self.state:
            self.state = state
            change = EndpointChanged(side=self.side, state=state, error=error, at_s=at_s)
            self._wiring.record.add(change)

    def _receive(self, message: bytes) -> None:
        self.received.append(message)
        self._wiring.record.add(MessageReceived(side=self.side, data=message))

    def _take_outcome(self, step: Step, at_s: float | None = None) -> None:
        self.negotiated = step.negotiated or self.negotiated
        self._become(step.state, step.error, at_s)
        for message in step.received:
            self._receive(message)


class AgentEndpoint(Endpoint):
    """The rig's own agent, which takes more orders than a user's stack can."""

    @abstractmethod
    def update_keys(self, whose: Literal["own", "both"]) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Stop driving it, so that another can take its place."""
