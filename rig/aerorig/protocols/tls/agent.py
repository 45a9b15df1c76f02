"""The agent as a side of a TLS session. The kernel carries its bytes, and the rig only watches."""

import math
import socket
from contextlib import ExitStack, closing
from functools import partial

from aerorig.core.clock import WallClock
from aerorig.core.ids import Side
from aerorig.protocols.dtls.endpoints.base import Wiring
from aerorig.protocols.dtls.endpoints.polled import PolledEndpoint
from aerorig.protocols.tls.flow import Flow
from aerorig.protocols.tls.sockets import Relay, listen_facing
from aerorig.targets.agent import Agent
from aerorig.targets.messages import Report
from aerorig.targets.udp import Address


class AgentEndpoint(PolledEndpoint):
    def __init__(
        self, side: Side, wiring: Wiring, clock: WallClock, agent: Agent, flow: Flow
    ) -> None:
        """Follow it with `hand_socket` or `relay_to`."""
        super().__init__(side, wiring, clock, agent)
        self._flow = flow
        self._parts = ExitStack()
        self._server = Address(*wiring.record.opened.addresses["server"])
        self._socket: socket.socket | None = None
        self._relay: Relay | None = None
        self._read = self._written = 0
        self._origin_s = math.inf
        self._is_connecting = False
        self._error = ""
        flow.on_news[side] = self._ask

    def hand_socket(self, inner: socket.socket) -> None:
        """An agent on this PC, emulated or not, works the namespace's socket itself."""
        self._socket = self._parts.enter_context(inner)
        inner.setblocking(False)
        self._agent.hand_socket(self.side, inner)
        self._ask()
        self._asker.start()

    def relay_to(self, inner: socket.socket, board_address: str) -> None:
        """One on a board connects to the rig over Ethernet, in either role."""
        self._parts.enter_context(inner)
        outer = listen_facing(board_address)
        self._relay = Relay(self.side, inner, self._server, outer)
        self._parts.enter_context(closing(self._relay))
        self._agent.go_live(self.side, Address(*outer.getsockname()[:2]))
        if self.side == "server":
            self._relay.start()
        self._asker.start()

    @property
    def busy(self) -> bool:
        if self.state == "handshaking" and self._is_connecting and not self._written:
            return True
        return super().busy or (self._flow.owes(self.side, self._written) and not self._is_cut_off)

    @property
    def waiting(self) -> bool:
        return not self.busy

    def start(self) -> None:
        """As any program does, it makes its hello only once TCP has connected."""
        self._is_connecting = True
        if self._socket:
            self._socket.connect_ex(self._server)
            super().start()
        elif self._relay:
            self._relay.start(then=partial(self._clock.post, super().start))

    def weigh(self) -> None:
        """Have it find its stack's peak. That takes milliseconds, so no timed step waits for it."""
        self._order(weigh=True)

    @property
    def has_answered(self) -> bool:
        return not self._unanswered_orders

    def close(self) -> None:
        with self._parts:
            if self._asker.ident:
                super().close()

    @property
    def _is_cut_off(self) -> bool:
        """Whether its kernel has given the connection up, and so will resend nothing."""
        return self.state == "failed" and self._error.startswith("the TCP connection ended")

    @property
    def _counts_agree(self) -> bool:
        is_done = self.state in ("failed", "closed") or self._flow.was_reset
        return is_done or self._read >= self._flow.received(self.side)

    def _deliver(self, datagram: bytes) -> None:
        raise NotImplementedError("the kernel delivers")

    def _take(self, report: Report, origin_s: float) -> None:
        # On this PC the agent's clock can't drift from the rig's, so the quickest reply counts.
        self._origin_s = min(self._origin_s, origin_s) if self._socket else origin_s
        self._read, self._written = report.bytes_in, report.bytes_out
        for step in report.steps:
            self._error = step.error or ""
            self._take_step(step, self._origin_s)
