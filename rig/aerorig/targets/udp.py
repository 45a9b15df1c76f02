"""The rig's UDP sockets, and addresses as users type them."""

import ipaddress
import select
import socket
import struct
from collections.abc import Iterator
from typing import NamedTuple, Self
from urllib.parse import urlsplit

_LARGEST_DATAGRAM_BYTES = 1 << 16
_BUFFER_BYTES = 8 << 20
"""Holds a flight while the modems keep the rig busy. Linux caps it at net.core.rmem_max."""
_MOST_AT_ONCE = 256
"""Keeps a flood from starving the link's timers."""
_SO_MEMINFO = 55
_MEMINFO = struct.Struct("8II")
"""Linux's counters of a socket. The last is SK_MEMINFO_DROPS."""


class Address(NamedTuple):
    host: str
    """An IPv4 or IPv6 address."""
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def family(self) -> socket.AddressFamily:
        return socket.AF_INET6 if ":" in self.host else socket.AF_INET

    @property
    def is_any(self) -> bool:
        return ipaddress.ip_address(self.host).is_unspecified

    @property
    def is_loopback(self) -> bool:
        return ipaddress.ip_address(self.host).is_loopback

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read HOST:PORT. A port alone is on the loopback address. Raises ValueError."""
        text = text.strip()
        try:
            parts = urlsplit(f"//:{text}" if text.isdecimal() else f"//{text}")
            host, port = parts.hostname or "127.0.0.1", parts.port
            if port is None or parts.path or parts.username:
                raise ValueError
        except ValueError:
            raise ValueError("should be PORT, HOST:PORT or [IPV6]:PORT, up to 65535") from None
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError):
            raise ValueError(f"the host {host!r} is not known") from None
        # A name with both kinds of address, such as localhost, stands for its IPv4 one.
        return cls(str(min(found)[4][0]), port)


class UdpPort:
    def __init__(self, address: Address) -> None:
        self._socket = socket.socket(address.family, socket.SOCK_DGRAM)
        try:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
            self._socket.bind(address)
        except OSError:
            self._socket.close()
            raise
        self.address = Address(*self._socket.getsockname()[:2])

    @classmethod
    def facing(cls, host: str) -> Self:
        """Open a free port on the one address of this machine that leads to `host`."""
        anywhere = Address(host, 9)
        with socket.socket(anywhere.family, socket.SOCK_DGRAM) as finder:
            finder.connect(anywhere)  # It only looks the route up.
            return cls(Address(finder.getsockname()[0], 0))

    def fileno(self) -> int:
        return self._socket.fileno()

    def connect(self, peer: Address) -> None:
        """Hear `peer` alone. If nothing listens there, calls raise ConnectionRefusedError."""
        self._socket.connect(peer)

    def send(self, datagram: bytes, to: Address | None = None) -> None:
        if to is None:
            self._socket.send(datagram)
        else:
            self._socket.sendto(datagram, to)

    def wait(self, timeout_s: float) -> None:
        select.select([self], [], [], timeout_s)

    def receive(self) -> Iterator[tuple[bytes, Address]]:
        """Give the datagrams that have come, each with its sender."""
        for _ in range(_MOST_AT_ONCE):
            try:
                data, sender = self._socket.recvfrom(_LARGEST_DATAGRAM_BYTES, socket.MSG_DONTWAIT)
            except BlockingIOError:
                return
            yield data, Address(*sender[:2])

    @property
    def overflows(self) -> int:
        """How many datagrams the kernel dropped because they weren't read in time."""
        counters = self._socket.getsockopt(socket.SOL_SOCKET, _SO_MEMINFO, _MEMINFO.size)
        return int(_MEMINFO.unpack(counters)[-1])

    def close(self) -> None:
        self._socket.close()


def second_address(facing: str) -> Address | None:
    """Give a further address from which this machine can reach a host: only loopback has one."""
    if not facing.startswith("127."):
        return None
    return Address("127.0.0.3" if facing == "127.0.0.2" else "127.0.0.2", 0)
