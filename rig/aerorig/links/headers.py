"""The IPv6 and UDP headers that a link carries in front of each datagram."""

import ipaddress
import struct
from dataclasses import dataclass
from typing import Literal

import dpkt

DTLS_PORT = 5914
"""`ipsdtls` in IANA's list of service names."""

HeaderForm = Literal["full", "compressed"]
HEADER_BYTES: dict[HeaderForm, int] = {"full": 48, "compressed": 4}
_CONTEXT_ID = 0xE1


@dataclass(frozen=True)
class Route:
    """One direction of a UDP flow. Each end is an IPv6 address and a port."""

    source: tuple[str, int]
    destination: tuple[str, int]

    def packet(self, payload: bytes, form: HeaderForm, number: int) -> bytes:
        """Put the headers in front of the flow's `number`th datagram.

        The compressed form has the size and the fields of ROHC's smallest UDP packet (RFC 3095,
        UO-0): a context, a sequence number and the UDP checksum. Setting up that context is not
        charged.
        """
        udp = dpkt.udp.UDP(sport=self.source[1], dport=self.destination[1], data=payload)
        udp.ulen = len(udp)
        full = bytes(
            dpkt.ip6.IP6(
                src=ipaddress.IPv6Address(self.source[0]).packed,
                dst=ipaddress.IPv6Address(self.destination[0]).packed,
                nxt=dpkt.ip.IP_PROTO_UDP,
                hlim=64,
                plen=len(udp),
                data=udp,
            )
        )
        if form == "full":
            return full
        return struct.pack(">BBH", _CONTEXT_ID, number % 16 << 3, udp.sum) + payload
