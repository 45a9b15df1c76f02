"""The IPv6 and UDP headers that a link carries in front of each datagram."""

import socket
from dataclasses import dataclass
from typing import Literal

import dpkt

DTLS_PORT = 5914
"""`ipsdtls` in IANA's list of service names."""

HeaderForm = Literal["full", "context", "compressed"]
"""A compressed flow starts with packets that set its context up."""
HEADER_BYTES: dict[HeaderForm, int] = {"full": 48, "context": 51, "compressed": 4}
_CONTEXT_ID = 0xE1
_IR_WITH_DYNAMIC_CHAIN, _UDP_PROFILE = 0xFD, 2
_VERSION_6 = 6 << 28
_HOP_LIMIT = 64
_HOSTS_AND_PORTS, _CHECKSUM = slice(8, 44), slice(46, 48)


@dataclass(frozen=True)
class Route:
    """One direction of a UDP flow. Each end is an IPv6 address and a port."""

    source: tuple[str, int]
    destination: tuple[str, int]

    def ip_packet(self, payload: bytes) -> bytes:
        (source, source_port), (destination, port) = self.source, self.destination
        udp = dpkt.udp.UDP(sport=source_port, dport=port, data=payload)
        udp.ulen = len(udp)
        src, dst = (socket.inet_pton(socket.AF_INET6, each) for each in (source, destination))
        ip = dpkt.ip6.IP6(src=src, dst=dst, nxt=socket.IPPROTO_UDP, hlim=_HOP_LIMIT, plen=udp.ulen)
        ip.data = udp
        whole = bytes(ip)
        # dpkt leaves a checksum of 0 as it is, which RFC 8200, 8.1, forbids.
        return whole if udp.sum else whole[: _CHECKSUM.start] + b"\xff\xff" + payload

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
