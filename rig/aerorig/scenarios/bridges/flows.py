"""The bridge's clients. Each has a socket of its own toward the server, which tells them apart."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

from aerorig.core.clock import WallClock
from aerorig.targets.udp import Address, UdpPort

MOST_FLOWS = 256


@dataclass
class Flow:
    number: int
    client: Address
    port: UdpPort
    in_transit: int = 0
    """Its datagrams that the link is carrying, either way."""


class Flows:
    def __init__(self, server: Address, readable: Callable[[Flow], None]) -> None:
        self._server = server
        self._readable = readable
        self._by_client: dict[Address, Flow] = {}
        """The one whose client sent last comes last."""
        self._numbers = itertools.count()
        self._clock: WallClock | None = None
        self._overflows_of_closed = 0

    def __len__(self) -> int:
        return len(self._by_client)

    @property
    def overflows(self) -> int:
        return self._overflows_of_closed + sum(
            flow.port.overflows for flow in self._by_client.values()
        )

    def serve_on(self, clock: WallClock) -> None:
        """Carry on with a new link. Nothing of the old one's is in transit any more."""
        self._clock = clock
        for flow in self._by_client.values():
            flow.in_transit = 0
            self._watch(flow)

    def of(self, client: Address) -> Flow | None:
        """Give a client's flow, or None if it is new and there is no room for it."""
        flow = self._by_client.pop(client, None)
        if flow is None:
            if len(self) >= MOST_FLOWS and not self._forget_one():
                return None
            flow = Flow(next(self._numbers), client, UdpPort.facing(self._server.host))
            flow.port.connect(self._server)
            self._watch(flow)
        self._by_client[client] = flow
        return flow

    def close(self) -> None:
        for flow in self._by_client.values():
            flow.port.close()

    def _watch(self, flow: Flow) -> None:
        def read() -> None:
            if self._by_client.get(flow.client) is flow:  # It may have just been forgotten.
                self._readable(flow)

        assert self._clock
        self._clock.watch(flow.port.fileno(), read)

    def _forget_one(self) -> bool:
        """Close the flow that has been idle for longest, and say whether there was one."""
        idle = next((flow for flow in self._by_client.values() if not flow.in_transit), None)
        if idle and self._clock:
            del self._by_client[idle.client]
            self._clock.unwatch(idle.port.fileno())
            self._overflows_of_closed += idle.port.overflows
            idle.port.close()
        return idle is not None
