"""The IPv6 and UDP headers that a link carries in front of each datagram."""

import socket
import struct
from dataclasses import dataclass
from functools import cached_property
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
_IPV6_AND_UDP = struct.Struct(">IHBB36sHH")
_UDP_HEADER_BYTES = 8
_HOSTS_AND_PORTS, _CHECKSUM = slice(8, 44), slice(46, 48)


@dataclass(frozen=True)
class Route:
    """One direction of a UDP flow. Each end is an IPv6 address and a port."""

    source: tuple[str, int]
    destination: tuple[str, int]

    @cached_property
    def _hosts_and_ports(self) -> bytes:
        ends = self.source, self.destination
        hosts = b"".join(socket.inet_pton(socket.AF_INET6, host) for host, _ in ends)
        return hosts + b"".join(port.to_bytes(2) for _, port in ends)

    def ip_packet(self, payload: bytes) -> bytes:
        ends, length = self._hosts_and_ports, _UDP_HEADER_BYTES + len(payload)
        # The ones' complement sum of 16-bit words is their remainder modulo 0xFFFF (RFC 1071).
        # So the checksum is never 0, which RFC 8200, 8.1, forbids.
        words = int.from_bytes(ends + payload + bytes(length % 2))
        checksum = 0xFFFF - (words + 2 * length + socket.IPPROTO_UDP) % 0xFFFF
        fields = _VERSION_6, length, socket.IPPROTO_UDP, _HOP_LIMIT, ends, length, checksum
        return _IPV6_AND_UDP.pack(*fields) + payload

    def packet(self, payload: bytes, form: HeaderForm, number: int) -> bytes:
        """Put the headers in front of the flow's `number`th datagram.

        The other forms have the sizes and fields of ROHC's UDP packets (RFC 3095), with their
        CRCs left at 0: IR, which sets a context up, and UO-0, the smallest.
        """
        whole = self.ip_packet(payload)
        if form == "full":
            return whole
        if form == "compressed":
            return bytes([_CONTEXT_ID, number % 16 << 3]) + whole[_CHECKSUM] + payload
        start = bytes([_CONTEXT_ID, _IR_WITH_DYNAMIC_CHAIN, _UDP_PROFILE, 0])
        static = (_VERSION_6 | socket.IPPROTO_UDP).to_bytes(4) + whole[_HOSTS_AND_PORTS]
        dynamic = bytes([0, _HOP_LIMIT, 0]) + whole[_CHECKSUM] + (number % 2**16).to_bytes(2)
        return start + static + dynamic + payload
