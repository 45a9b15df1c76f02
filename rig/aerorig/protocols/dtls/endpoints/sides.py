"""A session's two endpoints: opened as the bench calls for, and perhaps restarted."""

from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, cast

from aerorig.core.clock import WallClock
from aerorig.core.errors import BenchError, LackingError
from aerorig.core.ids import SIDES, Side, other
from aerorig.events import Abilities, EndpointRestarted
from aerorig.network.run import Run
from aerorig.protocols.dtls.endpoints.base import Endpoint, Wiring
from aerorig.protocols.dtls.endpoints.stepped import SteppedEndpoint
from aerorig.protocols.dtls.shortcuts.stages import Stage
from aerorig.targets.udp import Address, UdpPort

if TYPE_CHECKING:
    from aerorig.protocols.dtls.endpoints.kit import KitEndpoint
    from aerorig.protocols.dtls.endpoints.own_stack import OwnStackEndpoint


class Sides:
    def __init__(
        self, run: Run, stage: Stage, wiring: Wiring, key_seed: Callable[[Side], int | None]
    ) -> None:
        """`key_seed` is asked each time that an agent starts."""
        self.warnings: list[str] = []
        self.over = False
        self._run, self._stage, self._wiring, self._key_seed = run, stage, wiring, key_seed
        self.abilities: dict[Side, Abilities] = {
            side: (wiring.endpoints.get(side) or self._open(side)).abilities for side in SIDES
        }
        run.bench.run_parts.callback(self._end)

    @property
    def library(self) -> str | None:
        """The DTLS library of the sides that are the agent."""
        described = self._run.record.start.bench
        agents = (side for side, can in self.abilities.items() if can.reports and not can.on_kit)
        versions = (described[side]["openssl"] for side in agents)
        return next((f"OpenSSL {each}" for each in versions), None)

    @property
    def kit_stacks(self) -> list[str]:
        described = self._run.record.start.bench
        return [described[side]["stack"] for side in SIDES if self.abilities[side].on_kit]

    def _open(self, side: Side) -> Endpoint:
        run, bench, stage, wiring = self._run, self._run.bench, self._stage, self._wiring
        clock, keep = wiring.scheduler.clock, bench.run_parts.enter_context
        if side in bench.file.kits:
            return keep(closing(self._open_kit(side)))
        if side in bench.file.own_stacks:
            from aerorig.protocols.dtls.endpoints.own_stack import OwnStackEndpoint

            return keep(closing(OwnStackEndpoint(side, run, wiring, stage.plan)))
        agent, number = bench.target(side), wiring.record.opened.session
        name = side if number == 1 else f"{side}-{number}"
        if stage.carries_on:  # The run before left it open in the agent.
            return SteppedEndpoint(side, wiring, agent, name, run.cpu_on_clock, stage.age_s)
        if run.sessions_opened == 1:  # A reset would close the endpoints of the other sessions too.
            agent.reset(self._key_seed(side))
        elif side in wiring.endpoints:
            agent.drop(name)
        agent.open(name, **stage.plan.endpoint(side, stage.timers_s[side]))
        # A live endpoint's socket ends with its run, so one that is to carry on is stepped.
        will_carry_on = stage.leads_to is not None and stage.leads_to.carries_on
        if will_carry_on or number != 1 or not isinstance(clock, WallClock):
            return SteppedEndpoint(side, wiring, agent, name, run.cpu_on_clock)
        from aerorig.protocols.dtls.endpoints.live import LiveEndpoint

        address = bench.host(side).address
        try:
            port = keep(closing(UdpPort.facing(address)))
        except OSError as error:
            cause = f"can't reach the {side} at {address}: {error.strerror}"
            if not Address(address, 0).is_loopback:
                raise BenchError(cause) from None
            # An empty network namespace, which keeps UHD from broadcasting, has no loopback.
            self.warnings.append(f"{cause}; its agent is stepped in real time, and is not live")
            return SteppedEndpoint(side, wiring, agent, name, cpu_on_clock=False)
        return keep(closing(LiveEndpoint(side, wiring, clock, agent, port)))

    def _open_kit(self, side: Side) -> "KitEndpoint":
        from aerorig.protocols.dtls.endpoints.kit import KitEndpoint, LiveKitEndpoint

        run, stage, wiring = self._run, self._stage, self._wiring
        kit, clock = run.bench.kit(side), wiring.scheduler.clock
        if run.sessions_opened > 1:
            raise LackingError(f"the {side} is a kit target, which has one session at a time")
        if not stage.carries_on:
            kit.reset(self._key_seed(side))
            kit.open(side, **stage.plan.endpoint(side, stage.timers_s[side]))
        age_s = stage.age_s if stage.carries_on else 0
        if not isinstance(clock, WallClock):
            return KitEndpoint(side, wiring, kit, side, run.cpu_on_clock, age_s)
        self.warnings.append(f"the times include the way of the {side}'s datagrams over its line")
        return LiveKitEndpoint(side, wiring, clock, kit, side, age_s)

    def restart(self, side: Side) -> None:
        """It loses its session without a word to its peer. A client says hello again."""
        old = self._wiring.endpoints[side]
        if side in self._run.bench.file.black_boxes:
            cast("OwnStackEndpoint", old).restart()
            return
        old.close()
        self._wiring.injector.end_flight(side)
        new = self._open(side)
        self._run.bench.run_parts.callback(self._end)  # It must come before the new one is closed.
        self._wiring.record.add(EndpointRestarted(side=side))
        if side == "client":
            new.start()

    def _end(self) -> None:
        if self.over:
            return
        self.over = True
        for side, endpoint in self._wiring.endpoints.items():
            endpoint.end_with(self._wiring.endpoints[other(side)])
