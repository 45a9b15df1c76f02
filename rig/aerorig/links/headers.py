"""The IPv6 and UDP headers that a link carries in front of each datagram."""

import socket
import struct
from dataclasses import dataclass
from typing import Literal

DTLS_PORT = 5914
"""`ipsdtls` in IANA's list of service names."""

HeaderForm = Literal["full", "context", "compressed"]
"""A compressed flow starts with packets that set its context up."""
HEADER_BYTES: dict[HeaderForm, int] = {"full": 48, "context": 51, "compressed": 4}
_CONTEXT_ID = 0xE1
_IR_WITH_DYNAMIC_CHAIN, _UDP_PROFILE = 0xFD, 2
_VERSION_6 = 6 << 28
_HOP_LIMIT = 64
_UDP_HEADER_BYTES = 8


@dataclass(frozen=True)
class Route:
    """One direction of a UDP flow. Each end is an IPv6 address and a port."""

    source: tuple[str, int]
    destination: tuple[str, int]

    def packet(self, payload: bytes, form: HeaderForm, number: int) -> bytes:
        """Put the headers in front of the flow's `number`th datagram.

        The other forms have the sizes and fields of ROHC's UDP packets (RFC 3095), with their
        CRCs left at 0: IR, which sets a context up, and UO-0, the smallest.
        """
        (source, source_port), (destination, port) = self.source, self.destination
        hosts = b"".join(socket.inet_pton(socket.AF_INET6, each) for each in (source, destination))
        length = _UDP_HEADER_BYTES + len(payload)
        udp = struct.pack(">3H", source_port, port, length)
        checksum = _checksum(hosts + struct.pack(">2H", length, socket.IPPROTO_UDP) + udp + payload)
        if form == "compressed":
            return struct.pack(">BB", _CONTEXT_ID, number % 16 << 3) + checksum + payload
        if form == "context":
            start = bytes([_CONTEXT_ID, _IR_WITH_DYNAMIC_CHAIN, _UDP_PROFILE, 0])
            static = struct.pack(">I", _VERSION_6 | socket.IPPROTO_UDP) + hosts + udp[:4]
            dynamic = bytes([0, _HOP_LIMIT, 0]) + checksum + (number % 2**16).to_bytes(2)
            return start + static + dynamic + payload
        ip = struct.pack(">IHBB", _VERSION_6, length, socket.IPPROTO_UDP, _HOP_LIMIT)
        return ip + hosts + udp + checksum + payload


def _checksum(data: bytes) -> bytes:
    """A ones' complement sum of 16-bit words is the whole number's remainder by 0xFFFF."""
    return (0xFFFF - int.from_bytes(data + bytes(len(data) % 2)) % 0xFFFF).to_bytes(2)
