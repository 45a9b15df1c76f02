"""Says how far a run has come, and lets its clock run until it has come further."""

from collections.abc import Callable

from aerorig.core.scheduler import Procedure, Wait
from aerorig.protocols.dtls.endpoints.base import Wiring


class Progress:
    def __init__(self, wiring: Wiring, timeout_s: float) -> None:
        self._wiring = wiring
        self._endpoints = wiring.endpoints
        self._timeout_s = timeout_s

    def wait(
        self, done: Callable[[], bool], within_s: float | None = None
    ) -> Procedure[str | None]:
        """Wait until `done` holds, and otherwise give the reason that it never will."""
        path = self._wiring.path
        limit_s = self._wiring.scheduler.now_s + (within_s or self._timeout_s)
        yield Wait(lambda: done() or path.link.failure is not None, limit_s)
        if path.link.failure:
            return f"the link went down ({path.link.failure})"
        return None if done() else f"not done within the limit of {self._timeout_s:g} s"

    def has_an_outcome(self) -> bool:
        """Say whether the handshake has failed, is established, or has stalled."""
        if self._endpoints["client"].state == self._endpoints["server"].state == "handshaking":
            return not self._wiring.path.datagrams_in_transit and self.stalled
        return self.failed or self.established or self.stalled

    @property
    def established(self) -> bool:
        return self._endpoints["client"].state == self._endpoints["server"].state == "established"

    @property
    def failed(self) -> bool:
        states = self._endpoints["client"].state, self._endpoints["server"].state
        return "failed" in states or "closed" in states

    @property
    def under_way(self) -> bool:
        """Whether an endpoint is at work, or a datagram is on the link."""
        in_transit = self._wiring.path.datagrams_in_transit > 0
        return in_transit or any(each.busy for each in self._endpoints.values())

    @property
    def drained(self) -> bool:
        return not (self.under_way or self._wiring.injector.busy)

    @property
    def stalled(self) -> bool:
        return self.drained and all(each.waiting for each in self._endpoints.values())

    @property
    def holding_back(self) -> bool:
        """Whether an agent awaits an ACK, until which OpenSSL holds messages back both ways."""
        agents = (each for each in self._endpoints.values() if each.abilities.reports)
        return any(each.state == "established" and not each.waiting for each in agents)

    def describe_stall(self) -> str:
        states = ", ".join(f"the {side} is {each.state}" for side, each in self._endpoints.items())
        return f"the handshake stalled with no timer running: {states}"
