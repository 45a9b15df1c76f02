"""Captures of real DTLS sessions, in the forms that labs save. Wireshark's tools convert them."""

import socket
import subprocess

import dpkt

from aerorig.wire.session import Datagram

ETHERNET, RAW, COOKED, COOKED_2, LOOPBACK = 1, 101, 113, 276, 0
AIRCRAFT, GROUND = ("192.0.2.7", 40_000), ("192.0.2.1", 5914)
AIRCRAFT_6, GROUND_6 = ("2001:db8::7", 40_000), ("2001:db8::1", 5914)


def ip_packets(source, destination, payload, *, fragment_bytes=None, number=1):
    udp = dpkt.udp.UDP(sport=source[1], dport=destination[1], data=payload)
    udp.ulen = len(udp)
    data, family = bytes(udp), socket.AF_INET6 if ":" in source[0] else socket.AF_INET
    hosts = {"src": socket.inet_pton(family, source[0])}
    hosts["dst"] = socket.inet_pton(family, destination[0])
    step = fragment_bytes or len(data)
    for at in range(0, len(data), step):
        piece, more = data[at : at + step], at + step < len(data)
        if family == socket.AF_INET:
            ip = dpkt.ip.IP(**hosts, p=17, id=number, data=piece)
            ip.mf, ip.offset = more, at // 8
            yield bytes(ip)
        else:
            header = b"\x11\0" + (at | more).to_bytes(2) + number.to_bytes(4)
            piece, kind = (header + piece, 44) if at or more else (piece, 17)
            yield bytes(dpkt.ip6.IP6(**hosts, nxt=kind, hlim=64, plen=len(piece))) + piece


def packets(datagrams: list[Datagram], client=AIRCRAFT, server=GROUND, *, at_s=0.0, **options):
    """Give the times and IP packets of a session, 10 ms apart."""
    found = []
    for number, each in enumerate(datagrams):
        ends = (client, server) if each.sender == "client" else (server, client)
        pieces = ip_packets(*ends, each.payload, number=number, **options)
        found += [(at_s + number / 100, piece) for piece in pieces]
    return found


def framed(packet, link_type, vlans=0):
    kind = b"\x81\0\0\7" * vlans + (b"\x86\xdd" if packet[0] >> 4 == 6 else b"\x08\0")
    return {
        RAW: b"",
        LOOPBACK: (30 if packet[0] >> 4 == 6 else 2).to_bytes(4, "little"),
        ETHERNET: b"\2" * 12 + kind,
        COOKED: b"\0\0\0\1\0\6" + b"\2" * 8 + kind,
        COOKED_2: kind[:2] + bytes(6) + b"\0\1\0\6" + b"\2" * 8 + kind[2:],
    }[link_type] + packet


def write(path, timed, link_type=ETHERNET, vlans=0):
    with path.open("wb") as file:
        writer = dpkt.pcap.Writer(file, snaplen=65_535, linktype=link_type)
        for time_s, packet in timed:
            writer.writepkt(framed(packet, link_type, vlans), ts=1_700_000_000 + time_s)
    return path


def tool(*command):
    return subprocess.run([*map(str, command)], check=True, capture_output=True, text=True).stdout


def write_keys(path, *logs):
    path.write_text("".join(f"{line}\n" for log in logs for line in log))
    return path
