"""The bridge between a listening UDP socket and a server."""

from contextlib import closing

from aerorig.bench.bench import Bench
from aerorig.core.errors import UsageError
from aerorig.core.ids import Side
from aerorig.links.headers import HEADER_BYTES
from aerorig.network.datalink import DataLink
from aerorig.network.path import Path
from aerorig.scenarios.bridges.base import Bridge, BridgeSetup
from aerorig.scenarios.bridges.flows import Flow, Flows
from aerorig.targets.udp import Address, UdpPort

_QUEUED_HEADER_BYTES = HEADER_BYTES["full"]
"""Counted against the queue with each datagram, so that empty ones fill it too."""


class UdpBridge(Bridge):
    def __init__(self, bench: Bench, setup: BridgeSetup, listen: Address, forward: Address) -> None:
        super().__init__(bench, setup)
        self._listener = self._parts.enter_context(closing(_listen(listen, forward)))
        self._flows = self._parts.enter_context(closing(Flows(forward, self._from_server)))
        self._in_transit: dict[int, tuple[Flow, int]] = {}
        self.address = self._listener.address

    def _join(self, link: DataLink) -> Path:
        path = self._run.open_path("udp", link)
        path.on_arrival = self._arrived
        self._in_transit.clear()
        self._clock.watch(self._listener.fileno(), self._from_clients)
        self._flows.serve_on(self._clock)
        return path

    def _look_around(self) -> None:
        counts = self.counts
        counts.flows = len(self._flows)
        counts.client.dropped["unread"] = self._listener.overflows
        counts.server.dropped["unread"] = self._flows.overflows

    def _from_clients(self) -> None:
        for datagram, client in self._listener.receive():
            self._offer("client", self._flows.of(client), datagram)

    def _from_server(self, flow: Flow) -> None:
        try:
            for datagram, _ in flow.port.receive():
                self._offer("server", flow, datagram)
        except OSError:  # The network's answer to a datagram that was handed on.
            self.counts.client.refused += 1

    def _offer(self, sender: Side, flow: Flow | None, datagram: bytes) -> None:
        size = len(datagram) + _QUEUED_HEADER_BYTES
        if flow is None:
            way = self._direction(sender)
            way.offered += 1
            way.dropped["too_many_flows"] += 1
        elif self._admit(sender, size):
            flow.in_transit += 1
            number = self._path.send(sender, datagram, flow=flow.number)
            self._in_transit[number] = flow, size

    def _arrived(self, sender: Side, number: int, datagram: bytes | None) -> None:
        flow, size = self._in_transit.pop(number)
        flow.in_transit -= 1
        self._count_end(sender, size, datagram)
        if datagram is None:
            return
        try:
            if sender == "client":
                self._send_to_server(flow, datagram)
            else:
                self._listener.send(datagram, flow.client)
        except OSError:
            self._direction(sender).refused += 1

    def _send_to_server(self, flow: Flow, datagram: bytes) -> None:
        try:
            flow.port.send(datagram)
        except ConnectionRefusedError:  # That was an earlier datagram, and this one hasn't left.
            self.counts.client.refused += 1
            flow.port.send(datagram)


def _listen(listen: Address, forward: Address) -> UdpPort:
    if forward.port == 0:
        raise UsageError(f"can't forward to {forward}: it needs a port from 1 to 65535")
    try:
        with closing(UdpPort.facing(forward.host)) as probe:
            own_host = probe.address.host
    except OSError as error:
        raise UsageError(f"can't reach {forward}: {error.strerror}") from None
    hears_itself = listen.host == forward.host or (
        listen.is_any and (own_host == forward.host or forward.is_loopback)
    )
    if listen.port == forward.port and (hears_itself or forward.is_any):
        raise UsageError(f"the bridge would forward to itself at {forward}")
    try:
        return UdpPort(listen)
    except OSError as error:
        raise UsageError(f"can't listen at {listen}: {error.strerror}") from None
