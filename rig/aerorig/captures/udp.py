"""Takes the UDP datagrams out of packets, and joins those that IP has cut into fragments."""

import ipaddress
import struct
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import dpkt
from dpkt.ethernet import Ethernet
from dpkt.ip import IP, IP_PROTO_FRAGMENT, IP_PROTO_GRE, IP_PROTO_IP6, IP_PROTO_IPIP, IP_PROTO_UDP
from dpkt.ip6 import IP6

from aerorig.captures.files import Packet

_ETHERNET, _LINUX_COOKED, _LINUX_COOKED_2 = 1, 113, 276
_BYTES_BEFORE_IP = {0: 4, 108: 4, 12: 0, 14: 0, 101: 0, 228: 0, 229: 0}
"""By link type: the two loopbacks, and the five kinds of raw IP."""
_TUNNELS = (IP_PROTO_IPIP, IP_PROTO_IP6, IP_PROTO_GRE)
_UDP_HEADER = struct.Struct(">HHH2x")
_FRAGMENTS_LAST_S = 60.0
"""RFC 8200, section 4.5. After that, the same number is another datagram's."""


class End(NamedTuple):
    host: bytes
    port: int

    def __str__(self) -> str:
        host = ipaddress.ip_address(self.host)
        return f"[{host}]:{self.port}" if host.version == 6 else f"{host}:{self.port}"


@dataclass(frozen=True)
class UdpDatagram:
    packet: int
    time_s: float
    source: End
    destination: End
    payload: bytes
    is_whole: bool
    comment: str = ""


@dataclass
class _Fragments:
    first: Packet
    pieces: dict[int, bytes] = field(default_factory=dict)
    size: int | None = None

    @property
    def start(self) -> bytes:
        """All up to the first gap."""
        data = b""
        for offset, piece in sorted(self.pieces.items()):
            if offset <= len(data):
                data += piece[len(data) - offset :]
        return data


class UdpReader:
    def __init__(self) -> None:
        self.unknown_link_types: Counter[int] = Counter()
        self._waiting: dict[tuple[bytes, bytes, int], _Fragments] = {}
        self._joined_s: dict[tuple[bytes, bytes, int], float] = {}

    def take(self, packet: Packet) -> list[UdpDatagram]:
        try:
            ip = self._innermost_ip(packet)
        except (dpkt.UnpackError, struct.error, LookupError, AttributeError, RecursionError):
            return []  # dpkt meets damaged packets in all these ways.
        if ip is None or getattr(ip, "p", None) != IP_PROTO_UDP:
            return []
        if isinstance(ip, IP):
            number, offset, more = ip.id, ip.offset * 8, ip.mf
        elif header := ip.extension_hdrs.get(IP_PROTO_FRAGMENT):
            number, offset, more = header.id, header.frag_off * 8, header.m_flag
        else:
            number, offset, more = 0, 0, 0
        if not (offset or more):
            return _datagram(packet, ip.src, ip.dst, bytes(ip.data))
        return self._join((ip.src, ip.dst, number), packet, offset, bytes(ip.data), bool(more))

    def unfinished(self) -> list[UdpDatagram]:
        """Give the starts of those that lack a fragment."""
        found = (_datagram(each.first, *key[:2], each.start) for key, each in self._waiting.items())
        return [each for datagrams in found for each in datagrams]

    def _join(
        self, key: tuple[bytes, bytes, int], packet: Packet, offset: int, data: bytes, more: bool
    ) -> list[UdpDatagram]:
        stale = []
        if (old := self._waiting.get(key)) and packet.time_s - old.first.time_s > _FRAGMENTS_LAST_S:
            stale = _datagram(old.first, *key[:2], self._waiting.pop(key).start)
        if key in self._joined_s and abs(packet.time_s - self._joined_s[key]) < 1:
            return stale  # It was captured twice.
        fragments = self._waiting.setdefault(key, _Fragments(packet))
        fragments.pieces.setdefault(offset, data)
        fragments.size = fragments.size if more else offset + len(data)
        if fragments.size is None or len(whole := fragments.start) < fragments.size:
            return stale
        del self._waiting[key]
        self._joined_s[key] = packet.time_s
        return stale + _datagram(packet, *key[:2], whole)

    def _innermost_ip(self, packet: Packet) -> IP | IP6 | None:
        layer, found = self._outermost(packet), None
        while isinstance(layer, dpkt.Packet):
            if isinstance(layer, IP | IP6):
                found = layer
                if getattr(layer, "p", None) not in _TUNNELS:
                    break  # An ICMP error quotes a datagram, which is not that datagram.
            layer = layer.data
        return found

    def _outermost(self, packet: Packet) -> dpkt.Packet | None:
        """A Linux cooked header holds an EtherType, after which it is Ethernet, with any VLANs."""
        frame, no_addresses = packet.frame, bytes(12)
        if packet.link_type == _ETHERNET:
            return Ethernet(frame)
        if packet.link_type == _LINUX_COOKED:
            return Ethernet(no_addresses + frame[14:])
        if packet.link_type == _LINUX_COOKED_2:
            return Ethernet(no_addresses + frame[:2] + frame[20:])
        if packet.link_type in _BYTES_BEFORE_IP:
            frame = frame[_BYTES_BEFORE_IP[packet.link_type] :]
            return IP6(frame) if frame[0] >> 4 == 6 else IP(frame)
        self.unknown_link_types[packet.link_type] += 1
        return None


def _datagram(packet: Packet, source: bytes, destination: bytes, udp: bytes) -> list[UdpDatagram]:
    if len(udp) < _UDP_HEADER.size:
        return []
    from_port, to_port, size = _UDP_HEADER.unpack_from(udp)
    ends = End(source, from_port), End(destination, to_port)
    payload, is_whole = udp[_UDP_HEADER.size : size or None], len(udp) >= size
    return [UdpDatagram(packet.number, packet.time_s, *ends, payload, is_whole, packet.comment)]
