"""Opens a TLS session's two endpoints, each in its network namespace."""

from collections.abc import Callable, Iterator
from contextlib import closing

from aerorig.core.clock import WallClock
from aerorig.core.errors import UsageError
from aerorig.core.ids import Side
from aerorig.network.run import Run
from aerorig.protocols.dtls.endpoints.base import Endpoint, Wiring
from aerorig.protocols.dtls.endpoints.sides import Sides
from aerorig.protocols.dtls.shortcuts.stages import Stage
from aerorig.protocols.tls.agent import AgentEndpoint
from aerorig.protocols.tls.flow import Flow
from aerorig.protocols.tls.own_stack import OwnStackEndpoint
from aerorig.protocols.tls.sockets import inner_socket
from aerorig.targets.caller import RefusedError
from aerorig.targets.local import LocalTransport
from aerorig.targets.local_host import LocalProcess
from aerorig.targets.namespaces.pair import Pair
from aerorig.targets.qemu import QemuTransport
from aerorig.targets.udp import Address

_ON_THIS_PC = ("local", "qemu")


class TlsSides(Sides):
    def __init__(
        self,
        run: Run,
        stage: Stage,
        wiring: Wiring,
        key_seed: Callable[[Side], int | None],
        namespaces: Pair,
    ) -> None:
        self._namespaces = namespaces
        self._flow = Flow(wiring.record, wiring.scheduler.clock)
        super().__init__(run, stage, wiring, key_seed)

    @property
    def processes(self) -> Iterator[tuple[Side, int]]:
        """Give the process id of each side that runs on this PC."""
        for side, endpoint in self._wiring.endpoints.items():
            if isinstance(endpoint, OwnStackEndpoint):
                process: object = endpoint.launcher.program.local
            else:
                process = self._run.bench.target(side).transport
            if isinstance(process, LocalProcess | LocalTransport | QemuTransport):
                yield side, process.pid

    def _open(self, side: Side) -> Endpoint:
        bench, wiring, plan = self._run.bench, self._wiring, self._stage.plan
        target, namespace = bench.file.target(side), self._namespaces[side]
        keep = bench.run_parts.enter_context
        is_here = target.kind in _ON_THIS_PC and (target.command or not target.is_own_stack)
        if not is_here:
            self.warnings.append(
                f"the rig relayed the {side}'s TLS, so the TCP on the link is this PC's, and the "
                f"times include the way to the {side}"
            )
        if target.is_own_stack:
            return keep(closing(OwnStackEndpoint(side, bench, wiring, plan, self._flow, namespace)))
        agent, clock = bench.target(side), wiring.scheduler.clock
        assert isinstance(clock, WallClock)
        agent.reset(self._key_seed(side))
        try:
            agent.open(side, **plan.endpoint(side, None))
        except RefusedError as refusal:
            raise UsageError(f"TLS settings: {refusal.reason}") from None
        endpoint = keep(closing(AgentEndpoint(side, wiring, clock, agent, self._flow)))
        inner = inner_socket(namespace, side, Address(*wiring.record.opened.addresses["server"]))
        if is_here:
            endpoint.hand_socket(inner)
        else:
            endpoint.relay_to(inner, bench.host(side).address)
        return endpoint
