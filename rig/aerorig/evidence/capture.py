"""Derives a pcapng capture from the event log."""

import struct
from collections.abc import Iterator
from pathlib import Path

from dpkt import pcapng

from aerorig.captures.files import SECRETS_BLOCK, TLS_KEY_LOG
from aerorig.core.ids import other
from aerorig.events import (
    Addresses,
    DatagramReleased,
    DatagramSent,
    KeyLogged,
    LogStarted,
    RunStarted,
    SessionOpened,
    TunnelOpened,
    flow_address,
)
from aerorig.events.log import read_only
from aerorig.links.headers import Route

CAPTURE_NAME = "capture.pcapng"

_CAPTURED = (LogStarted, RunStarted, SessionOpened, DatagramSent, DatagramReleased)
_LINKTYPE_IPV6, _LINKTYPE_RAW = 229, 101


def write_capture(log_path: Path, capture_path: Path) -> None:
    """Write each datagram as it went on the link, after the session keys that decrypt them."""
    key_log, released, tunnels = bytearray(), set(), set()
    for event in read_only(log_path, KeyLogged, DatagramReleased, TunnelOpened):
        if isinstance(event, KeyLogged):
            key_log += f"{event.line}\n".encode()
        elif isinstance(event, DatagramReleased):
            released.add(_identity(event))
        elif isinstance(event, TunnelOpened):
            tunnels.add((event.run, event.session))
    with capture_path.open("wb") as file:
        link_type = _LINKTYPE_RAW if tunnels else _LINKTYPE_IPV6
        writer = pcapng.Writer(file, snaplen=0, linktype=link_type)
        if key_log:
            file.write(_secrets_block(bytes(key_log)))
        for event in read_only(log_path, *_CAPTURED):
            if isinstance(event, LogStarted):
                epoch_s = event.unix_time_s
            elif isinstance(event, RunStarted):
                run, held = event, {}
                ends: dict[int | None, Addresses] = {None: event.addresses}
            elif isinstance(event, SessionOpened):
                ends[event.session] = event.addresses
            elif isinstance(event, DatagramSent) and _identity(event) in released:
                held[_identity(event)] = event
            elif isinstance(event, DatagramSent | DatagramReleased):
                sent = event if isinstance(event, DatagramSent) else held.pop(_identity(event))
                remarks = _remarks(sent, event.time_s - sent.time_s, kept=sent is event)
                whole = (sent.run, sent.session) in tunnels
                packet = sent.on_link if whole else _in_udp(ends[sent.session], sent)
                at_s = sent.happened_s if sent is event else event.time_s
                block = _packet_block(run, packet, sent, remarks)
                writer.writepkt(block, epoch_s + run.origin_s + at_s)


def _identity(event: DatagramSent | DatagramReleased) -> tuple[int, int | None, int]:
    return event.run, event.session, event.datagram


def _remarks(sent: DatagramSent, late_s: float, kept: bool) -> Iterator[str]:
    if sent.copy_of:
        yield f"the rig's copy of datagram {sent.copy_of}"
    if sent.altered:
        yield "altered by the rig"
    if sent.dropped:
        yield "dropped by the rig"
    if sent.held:
        yield "held back by the rig " + ("for good" if kept else f"for {late_s:.3f} s")


def _in_udp(ends: Addresses, sent: DatagramSent) -> bytes:
    route = Route(*(flow_address(ends, s, sent.flow) for s in (sent.sender, other(sent.sender))))
    return route.ip_packet(sent.on_link)


def _packet_block(
    run: RunStarted, packet: bytes, sent: DatagramSent, remarks: Iterator[str]
) -> pcapng.EnhancedPacketBlock:
    comment = ", ".join([f"run {sent.run} ({run.mode}), datagram {sent.datagram}", *remarks])
    options = [
        pcapng.PcapngOptionLE(code=pcapng.PCAPNG_OPT_COMMENT, text=comment),
        pcapng.PcapngOptionLE(code=pcapng.PCAPNG_OPT_ENDOFOPT),
    ]
    return pcapng.EnhancedPacketBlockLE(pkt_data=packet, opts=options)


def _secrets_block(key_log: bytes) -> bytes:
    """Pack the one kind of block that dpkt lacks."""
    padded = key_log + bytes(-len(key_log) % 4)
    size = 20 + len(padded)
    head = struct.pack("<4I", SECRETS_BLOCK, size, TLS_KEY_LOG, len(key_log))
    return head + padded + struct.pack("<I", size)
