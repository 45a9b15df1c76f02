"""The rig's socket toward a user's own stack."""

import re
from contextlib import suppress

from aerorig.core.clock import Clock
from aerorig.core.errors import BenchError
from aerorig.core.ids import Side
from aerorig.targets.rate_limit import RateLimit
from aerorig.targets.udp import Address, UdpPort

CLIENT_HELLO = re.compile(rb"\x16\xfe.\x00\x00.{8}\x01", re.DOTALL)
"""A handshake record of epoch 0, whose first message is a ClientHello."""
_END_OF_FLOOD_S = 0.5


class StackPort:
    def __init__(
        self, side: Side, clock: Clock, facing: str, own: Address | None, *, hears_anyone: bool
    ) -> None:
        """Unless it `hears_anyone`, only the sender of a ClientHello is taken for the client."""
        try:
            self._port = UdpPort(own) if own else UdpPort.facing(facing)
        except OSError as error:
            place = f"listen at {own}" if own else f"reach {facing}"
            raise BenchError(f"can't {place} for the {side}: {error.strerror}") from None
        self.address = self._port.address
        self.peer: Address | None = None
        self.refused = self.flooded = False
        self.heard_s: float | None = None
        self._side, self._clock, self._hears_anyone = side, clock, hears_anyone
        self._rate = RateLimit()
        self._lost = 0

    @property
    def connected(self) -> bool:
        return self.peer is not None

    def fileno(self) -> int:
        return self._port.fileno()

    def connect(self, peer: Address) -> None:
        self._port.connect(peer)
        self.peer = peer

    def forget(self) -> None:
        """Drop what has come so far."""
        with suppress(ConnectionRefusedError):  # The kernel reports that once, and first.
            list(self._port.receive())
        while list(self._port.receive()):
            pass
        self.refused, self.heard_s, self._lost = False, None, self._port.overflows

    def send(self, datagram: bytes) -> None:
        if self.connected:
            try:
                self._port.send(datagram)
            except ConnectionRefusedError:
                self.refused = True

    def receive(self) -> list[bytes]:
        datagrams = self._read()
        if self.connected and self._port.overflows > self._lost and not self.flooded:
            self._account_for_loss()
        return [] if self.flooded else datagrams

    def close(self) -> None:
        self._port.close()

    def _read(self) -> list[bytes]:
        datagrams = []
        try:
            for datagram, sender in self._port.receive():
                if not self.connected and (self._hears_anyone or CLIENT_HELLO.match(datagram)):
                    self.connect(sender)
                if self.connected:
                    self.heard_s = self._clock.now_s
                    self.flooded |= not self._rate.admits(self.heard_s)
                    datagrams.append(datagram)
        except ConnectionRefusedError:
            self.refused = True
            datagrams += self._read()  # The kernel reports that first, even before a parting alert.
        return datagrams

    def _account_for_loss(self) -> None:
        """The loss is the bench's fault, unless the stack turns out to be flooding it."""
        for _ in range(1000):
            lost, self._lost = self._port.overflows - self._lost, self._port.overflows
            self.flooded |= not all(self._rate.admits(self._clock.now_s) for _ in range(lost))
            if self.flooded:
                return
            self._port.wait(_END_OF_FLOOD_S)
            if not self._read():
                break
        raise BenchError(f"the rig's socket lost {self._lost} of the {self._side}'s datagrams")
