"""A TLS session: Linux's TCP crosses the link between two namespaces, and TLS runs on that."""

import math
from collections.abc import Callable

from aerorig.analysis.picks import Pick
from aerorig.analysis.result import HandshakeResult
from aerorig.analysis.tls import span_s
from aerorig.core.errors import UsageError
from aerorig.core.ids import Side
from aerorig.core.scheduler import Procedure, Wait
from aerorig.events import DatagramSent, RunEvent
from aerorig.network.datalink import DataLink
from aerorig.network.path import IpPath
from aerorig.network.run import Run
from aerorig.network.tunnel import Tunnel
from aerorig.protocols.dtls.endpoints.base import Wiring
from aerorig.protocols.dtls.session import DtlsSession
from aerorig.protocols.tls.agent import AgentEndpoint
from aerorig.protocols.tls.settings import ip_settings
from aerorig.protocols.tls.sides import TlsSides

_SERVER_PORT = 4433
"""Unprivileged, so that any program can listen there. It is `openssl s_server`'s own."""
_LARGEST_MESSAGE_BYTES = 2**14 - 1
_TCP_GIVES_UP_S = 1000.0
"""Linux resends for about 925 s: see tcp_retries2 in tcp(7)."""


class TlsSession(DtlsSession):
    """It takes the same steps as DTLS does, with other endpoints and on another path."""

    path: IpPath
    sides: TlsSides
    tunnel: Tunnel

    def _open_path(self, run: Run, link: DataLink) -> IpPath:
        return run.open_ip_path("tls", link, _SERVER_PORT)

    def _open_sides(self, wiring: Wiring, key_seed: Callable[[Side], int | None]) -> TlsSides:
        self.tunnel = Tunnel(self.run, self.path, ip_settings(self.stage.plan.profile))
        self.record.listeners.append(self._follow_from_the_first_packet)
        return TlsSides(self.run, self.stage, wiring, key_seed, self.tunnel.namespaces)

    def _follow_from_the_first_packet(self, event: RunEvent) -> None:
        """A program that a busy PC keeps waiting spoils the time, as a late rig does."""
        if isinstance(event, DatagramSent) and event.datagram == 1:
            for side, pid in self.sides.processes:
                self.tunnel.follow(side, pid)

    def _shake_hands(self, settle_first: bool) -> Procedure[str | None]:
        stop = yield from super()._shake_hands(settle_first)
        agents = [each for each in self.endpoints.values() if isinstance(each, AgentEndpoint)]
        for each in agents:
            each.weigh()
        # An agent that never answers is a fault of the bench, which ends this wait.
        yield Wait(lambda: all(each.has_answered for each in agents), math.inf)
        return stop

    def _probe(self, early: bytes | None) -> Procedure[str | None]:
        self.tunnel.stop_following()
        return (yield from super()._probe(early))

    def _result(self) -> HandshakeResult:
        """A time that the rig's own lateness has spoilt is a fault of the bench, and no result."""
        result = super()._result()
        if result.ok:
            self.tunnel.confirm(span_s(self.dtls)[1])
        return result

    @property
    def _alert_patience_s(self) -> float:
        return min(_TCP_GIVES_UP_S, self.stage.configuration.timeout_s)

    def _check_size(self, side: Side, message: bytes) -> None:
        if not 1 <= len(message) <= _LARGEST_MESSAGE_BYTES:
            raise UsageError(
                f"a message is one TLS record, so it holds 1 to {_LARGEST_MESSAGE_BYTES} bytes, "
                f"not {len(message)}"
            )

    def replay(self, pick: Pick) -> Procedure[None]:
        raise UsageError("replaying datagrams is for DTLS, and this session is TLS over TCP")

    def restart(self, side: Side) -> Procedure[None]:
        raise UsageError("restarting a side is for DTLS, and this session is TLS over TCP")
