"""What a session asks of either side, and what it gives each to work with."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Literal

from aerorig.core.ids import Side, other
from aerorig.core.scheduler import Procedure, Scheduler
from aerorig.events import Abilities, EndpointChanged, EndpointStepped, MessageReceived
from aerorig.events.records import SessionRecord
from aerorig.network.path import Path
from aerorig.protocols.dtls.faults.injector import Injector
from aerorig.targets.messages import EndpointState, Step


@dataclass(frozen=True)
class Wiring:
    path: Path
    scheduler: Scheduler
    record: SessionRecord
    injector: Injector
    """Takes every datagram that an endpoint sends."""
    endpoints: "dict[Side, Endpoint]" = field(default_factory=dict)


class Endpoint(ABC):
    """One side of a session. Other code asks for its `abilities`, and never for its kind."""

    abilities = Abilities()

    def __init__(self, side: Side, wiring: Wiring) -> None:
        self.side = side
        self.state: EndpointState = "handshaking"
        self.received: list[bytes] = []
        self._wiring = wiring
        wiring.path.receivers[side] = self._deliver
        wiring.endpoints[side] = self

    @property
    @abstractmethod
    def busy(self) -> bool:
        """Whether it is known to be at work on an input."""

    @property
    @abstractmethod
    def waiting(self) -> bool:
        """Whether only a datagram could make it do anything more."""

    @property
    def has_had_its_time(self) -> bool:
        """Whether it would by now have acted on the last thing that it was given."""
        return True

    @property
    def is_stuck(self) -> bool:
        """Whether it is known to run on, with datagrams that it has not read."""
        return False

    def declare_hung(self) -> None:  # noqa: B027
        """It has been stuck for too long, which counts as a crash."""

    def change_port(self) -> bool:
        """Have later datagrams reach it from another port, and say whether that can be done."""
        return False

    def prepare(self) -> Procedure[None]:
        """Make it ready, before the link is set up."""
        yield from ()

    def expect(self, message: bytes) -> None:  # noqa: B027
        """Take note that `message` is on its way here."""

    def catch_up(self) -> None:  # noqa: B027
        """Before a verdict, log what it has done and not yet told."""

    def log_costs(self) -> None:  # noqa: B027
        """Log what the handshake cost it, unless it has done so step by step."""

    def update_keys(self, whose: Literal["own", "both"]) -> None:
        raise NotImplementedError("only an endpoint that obeys can")

    def retime(self, timer_s: float | None) -> None:  # noqa: B027
        """Give later retransmission timers this first timeout, if it takes orders for that."""

    def take_leave(self) -> list[bytes]:
        """Once the run is over, give the datagrams with which it closes its session."""
        return []

    def end_with(self, peer: "Endpoint") -> None:  # noqa: B027
        """Leave the session, as the run ends. This doesn't cross the link."""

    @abstractmethod
    def close(self) -> None:
        """Stop driving it."""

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

    def _log_step(self, step: Step, *, sent_message: bool) -> None:
        self._wiring.record.add(
            EndpointStepped(
                side=self.side,
                # Early data shares its steps with the hellos.
                of_handshake=self.state == "handshaking" or not (sent_message or step.received),
                cpu_ns=step.cpu_ns,
                cycles=step.cycles,
                clock_us=step.clock_us,
                peak_heap_bytes=step.peak_heap_bytes,
                peak_stack_bytes=step.peak_stack_bytes,
                peak_program_heap_bytes=step.peak_program_heap_bytes,
                timer_runs=step.deadline_us is not None,
                negotiated=step.negotiated,
            )
        )

    def _take_outcome(self, step: Step, at_s: float | None = None) -> None:
        self._become(step.state, step.error, at_s)
        for message in step.received:
            self._receive(message)
