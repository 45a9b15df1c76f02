"""Derives a pcapng capture from the event log."""

import ipaddress
import struct
from collections.abc import Iterator
from pathlib import Path

import dpkt
from dpkt import pcapng

from aerorig.evidence.events import (
    DatagramReleased,
    DatagramSent,
    KeyLogged,
    LogStarted,
    RunStarted,
    other,
)
from aerorig.evidence.log import read_log

CAPTURE_NAME = "capture.pcapng"

_LINKTYPE_IPV6 = 229
_DECRYPTION_SECRETS_BLOCK = 0x0A
_TLS_KEY_LOG = 0x544C534B


def write_capture(log_path: Path, capture_path: Path) -> None:
    """Write each datagram as it went on the link, after the session keys that decrypt them."""
    ahead = [e for e in read_log(log_path) if isinstance(e, KeyLogged | DatagramReleased)]
    keys = "".join(f"{e.line}\n" for e in ahead if isinstance(e, KeyLogged))
    released = {(e.run, e.datagram) for e in ahead if isinstance(e, DatagramReleased)}
    with capture_path.open("wb") as file:
        writer = pcapng.Writer(file, snaplen=0, linktype=_LINKTYPE_IPV6)
        if keys:
            file.write(_secrets_block(keys.encode()))
        for event in read_log(log_path):
            if isinstance(event, LogStarted):
                epoch_s = event.unix_time_s
            elif isinstance(event, RunStarted):
                run, held = event, {}
            elif isinstance(event, DatagramSent) and (event.run, event.datagram) in released:
                held[event.datagram] = event
            elif isinstance(event, DatagramSent | DatagramReleased):
                sent = event if isinstance(event, DatagramSent) else held.pop(event.datagram)
                block = _packet_block(
                    run, sent, late_s=event.time_s - sent.time_s, kept=sent is event
                )
                writer.writepkt(block, epoch_s + run.origin_s + event.time_s)


def _remarks(sent: DatagramSent, late_s: float, kept: bool) -> Iterator[str]:
    if sent.copy_of:
        yield f"the rig's copy of datagram {sent.copy_of}"
    if sent.altered:
        yield "altered by the rig"
    if sent.dropped:
        yield "dropped by the rig"
    if sent.held:
        yield "held back by the rig " + ("for good" if kept else f"for {late_s:.3f} s")


def _packet_block(
    run: RunStarted, sent: DatagramSent, late_s: float, kept: bool
) -> pcapng.EnhancedPacketBlock:
    source, source_port = run.address(sent.sender, sent.flow)
    destination, destination_port = run.address(other(sent.sender), sent.flow)
    udp = dpkt.udp.UDP(sport=source_port, dport=destination_port, data=sent.on_link)
    udp.ulen = len(udp)
    packet = dpkt.ip6.IP6(
        src=ipaddress.IPv6Address(source).packed,
        dst=ipaddress.IPv6Address(destination).packed,
        nxt=dpkt.ip.IP_PROTO_UDP,
        hlim=64,
        plen=len(udp),
        data=udp,
    )
    comment = f"run {sent.run} ({run.mode}), datagram {sent.datagram}"
    comment = ", ".join([comment, *_remarks(sent, late_s, kept)])
    options = [
        pcapng.PcapngOptionLE(code=pcapng.PCAPNG_OPT_COMMENT, text=comment),
        pcapng.PcapngOptionLE(code=pcapng.PCAPNG_OPT_ENDOFOPT),
    ]
    return pcapng.EnhancedPacketBlockLE(pkt_data=bytes(packet), opts=options)


def _secrets_block(key_log: bytes) -> bytes:
    """Pack the one kind of block that dpkt lacks."""
    padded = key_log + bytes(-len(key_log) % 4)
    size = 20 + len(padded)
    head = struct.pack("<4I", _DECRYPTION_SECRETS_BLOCK, size, _TLS_KEY_LOG, len(key_log))
    return head + padded + struct.pack("<I", size)
