"""One handshake, and the session that comes of it."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

from aerorig.core.errors import StartError
from aerorig.core.ids import SIDES, Side, other
from aerorig.core.scheduler import Procedure
from aerorig.events import (
    ConnectionEnded,
    ConnectionMade,
    EndpointChanged,
    EndpointStepped,
    MessageReceived,
    ProgramCrashed,
    RunEvent,
)
from aerorig.network.path import Path
from aerorig.network.run import Run
from aerorig.protocols.dtls.endpoints.base import Endpoint, Wiring
from aerorig.protocols.dtls.endpoints.kit import KitEndpoint
from aerorig.protocols.dtls.endpoints.own_stack import OwnStackEndpoint
from aerorig.protocols.dtls.endpoints.stepped import SteppedEndpoint
from aerorig.protocols.dtls.faults.injector import Injector
from aerorig.protocols.dtls.standing.outfit import Outfit, Saved
from aerorig.targets.kit.agent import KitAgent
from aerorig.targets.kit.lines import FirmwareError


class Connection:
    def __init__(
        self,
        run: Run,
        path: Path,
        outfit: Outfit,
        link: str,
        saved: Saved,
        age_s: int,
        changed: Callable[[], None],
        received: Callable[[Side, bytes], None],
    ) -> None:
        """It opens with the timers of the link of that name, and resumes what is `saved`."""
        self.path = path
        self.made_s: float | None = None
        self.error: str | None = None
        self._run, self._outfit = run, outfit
        self._changed, self._received = changed, received
        self._resumed = self._ended = False
        record, scheduler = path.record, run.scheduler
        injector = Injector(
            path,
            scheduler,
            outfit.first.configuration,
            events=list,
            under_way=bool,
            restart=lambda side: None,
            timer_s=0.0,
            timers_known=bool,
        )
        wiring = Wiring(path, scheduler, record, injector)
        self.endpoints: dict[Side, Endpoint] = {}
        """Those that haven't lost the session."""
        record.listeners.append(self._note)
        for side in SIDES:
            if agent := outfit.agents.get(side):
                name = self._name(side)
                agent.open(name, **outfit.orders(side, link, saved, age_s=age_s))
                self.endpoints[side] = (
                    KitEndpoint(side, wiring, agent, name, cpu_on_clock=False)
                    if isinstance(agent, KitAgent)
                    else SteppedEndpoint(side, wiring, agent, name, cpu_on_clock=False)
                )
            else:
                run.record.sessions[record.opened.session or 0] = record  # It reads the wire.
                stack = OwnStackEndpoint(side, run, wiring, outfit.first.plan)
                self.endpoints[side] = run.bench.run_parts.enter_context(closing(stack))
        self._go_on(self._start())

    def is_established(self, side: Side) -> bool:
        return side in self.endpoints and self.endpoints[side].state == "established"

    def save(self, side: Side) -> Saved:
        """Give what that side needs to resume, if it has anything."""
        agent = self._outfit.agents.get(side)
        return {side: agent.save(self._name(side))} if agent and self.is_established(side) else {}

    def end(self, reason: str, *sides: Side) -> None:
        """Those sides lose the session, without a word to their peers."""
        if not self._ended:
            self._ended = True
            self._log(ConnectionEnded(reason=reason))
        for side in sides:
            if endpoint := self.endpoints.pop(side, None):
                endpoint.close()
                self.path.receivers[side] = lambda datagram: None
                if agent := self._outfit.agents.get(side):
                    agent.drop(self._name(side))
        if not self.endpoints:
            self._run.record.sessions.pop(self.path.record.opened.session or 0, None)

    def _name(self, side: Side) -> str:
        return f"{side}-{self.path.record.opened.session}"

    def _start(self) -> Procedure[None]:
        for endpoint in list(self.endpoints.values()):
            yield from endpoint.prepare()
        self.endpoints["client"].start()

    def _go_on(self, steps: Procedure[None]) -> None:
        if not self._ended and (wait := next(steps, None)):
            self._run.scheduler.call_at(wait.limit_s, partial(self._go_on, steps))

    def _note(self, event: RunEvent) -> None:
        """Whatever follows from an event waits until the endpoint has finished its step."""
        kind, scheduler = type(event), self._run.scheduler
        if kind is EndpointStepped:
            assert isinstance(event, EndpointStepped)
            self._resumed |= bool(event.negotiated and event.negotiated.resumed)
        elif kind is MessageReceived:
            assert isinstance(event, MessageReceived)
            self.endpoints[event.side].received.clear()
            scheduler.call_at(scheduler.now_s, partial(self._received, event.side, event.data))
        elif isinstance(event, ProgramCrashed):  # A quick reconnection would hide it.
            if event.side in self._outfit.agents:
                raise FirmwareError(event.how)
            raise StartError(f"the {event.side}'s own stack failed: {event.how}")
        elif kind is EndpointChanged:
            assert isinstance(event, EndpointChanged)
            scheduler.call_at(scheduler.now_s, partial(self._take_change, event))

    def _take_change(self, change: EndpointChanged) -> None:
        if change.side not in self.endpoints:
            return
        if change.state != "established":
            self.error = f"the {change.side} {change.state}: {change.error or 'it gave no reason'}"
        elif self.is_established(other(change.side)) and self.made_s is None:
            self.made_s = self._run.scheduler.now_s
            resumed = "resumed" if self._resumed else "full"
            self._log(ConnectionMade(handshake="psk" if self._outfit.profile.psk else resumed))
        self._changed()

    def _log(self, event: RunEvent) -> None:
        opened = self.path.record.opened
        vars(event).update(session=opened.session, node=opened.nodes["client"])
        self._run.record.add(event)
