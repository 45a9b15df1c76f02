"""A run's two endpoints: opened as the bench calls for, and perhaps restarted."""

from collections.abc import Callable
from contextlib import closing

from aerorig.bench.bench import Bench
from aerorig.errors import BenchError
from aerorig.evidence.events import EndpointRestarted, Side, other
from aerorig.experiments.endpoints.base import AgentEndpoint, Endpoint, Wiring
from aerorig.experiments.endpoints.foreign import ForeignEndpoint
from aerorig.experiments.endpoints.live import LiveEndpoint
from aerorig.experiments.endpoints.stepped import SteppedEndpoint
from aerorig.experiments.shortcuts.stages import Stage
from aerorig.schedule.clock import WallClock
from aerorig.targets.udp import Address, UdpPort


class Sides:
    def __init__(
        self,
        bench: Bench,
        stage: Stage,
        wiring: Wiring,
        key_seed: Callable[[Side], int | None],
        *,
        will_carry_on: bool,
    ) -> None:
        """`key_seed` is asked each time that an agent starts."""
        self.foreign: dict[Side, ForeignEndpoint] = {}
        self.warnings: list[str] = []
        self.over = False
        self._bench = bench
        self._stage = stage
        self._wiring = wiring
        self._key_seed = key_seed
        self._will_carry_on = will_carry_on

    def open(self, side: Side) -> Endpoint:
        bench, stage, wiring = self._bench, self._stage, self._wiring
        clock, keep = wiring.scheduler.clock, bench.run_parts.enter_context
        if stack := bench.file.foreign.get(side):
            assert isinstance(clock, WallClock)
            endpoint = ForeignEndpoint(side, wiring, clock, stack, bench.host(side), stage.plan)
            self.foreign[side] = keep(closing(endpoint))
            return endpoint
        agent = bench.target(side)
        agent.reset(self._key_seed(side))
        agent.open(side, **stage.plan.endpoint(side, stage.timers_s[side]))
        # A live endpoint's socket ends with its run, so one that is to carry on is stepped.
        if self._will_carry_on or not isinstance(clock, WallClock):
            return SteppedEndpoint(side, wiring, agent, stage.setup.cpu_on_clock)
        address = bench.host(side).address
        try:
            port = keep(closing(UdpPort.facing(address)))
        except OSError as error:
            cause = f"can't reach the {side} at {address}: {error.strerror}"
            if not Address(address, 0).is_loopback:
                raise BenchError(cause) from None
            # An empty network namespace, which keeps UHD from broadcasting, has no loopback.
            self.warnings.append(f"{cause}; its agent is stepped in real time, and is not live")
            return SteppedEndpoint(side, wiring, agent, cpu_on_clock=False)
        return keep(closing(LiveEndpoint(side, wiring, clock, agent, port)))

    def carry_on(self, side: Side, age_s: int) -> Endpoint:
        """Take over the endpoint that the run before left open in the agent."""
        agent, on_clock = self._bench.target(side), self._stage.setup.cpu_on_clock
        return SteppedEndpoint(side, self._wiring, agent, on_clock, age_s)

    def restart(self, side: Side) -> None:
        """The agent loses its session without a word to its peer. A client says hello again."""
        old = self._wiring.endpoints[side]
        assert isinstance(old, AgentEndpoint)
        old.close()
        self._wiring.injector.end_flight(side)
        new = self.open(side)
        self._wiring.record.add(EndpointRestarted(side=side))
        if side == "client":
            new.start()

    def end(self) -> None:
        """Free a stack that outlives the run for the next one. This doesn't cross the link."""
        self.over = True
        for side, stack in self.foreign.items():
            agent = self._wiring.endpoints[other(side)]
            if isinstance(agent, LiveEndpoint) and not stack.stack.command:
                for datagram in agent.take_leave():
                    stack.hand_over(datagram)
