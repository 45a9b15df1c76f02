"""Counts what crossed the link, from a run's events."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from aerorig.analysis.air_time import air_time_s
from aerorig.core.ids import AIRCRAFT, GROUND, Side
from aerorig.events import BurstHeard, BurstSent, DatagramLost, DatagramSent
from aerorig.events.records import SessionRecord
from aerorig.wire.session import Wire


@dataclass(frozen=True)
class DatagramCounts:
    """Of the handshake's datagrams: those that hold anything but application data.

    They are as DTLS sent them. The rig's copies count as `injected_bytes` alone.
    """

    client_bytes: int
    server_bytes: int
    total_bytes: int
    datagrams: int
    largest_datagram: int
    retransmitted_bytes: int | None
    partial_acks: int | None
    message_overhead_bytes: int | None
    """What the client's record added to its last message."""
    injected_bytes: int
    header_bytes: int
    datagrams_lost: int
    transcript_sha256: str


def count_datagrams(record: SessionRecord, wire: Wire) -> DatagramCounts:
    handshake = [
        (sent, reading)
        for sent, reading in zip(record.of(DatagramSent), wire.datagrams, strict=True)
        if reading.application_bytes < len(sent.payload) and sent.copy_of is None
    ]
    sizes: Counter[Side] = Counter()
    for sent, reading in handshake:
        sizes[sent.sender] += len(sent.payload) - reading.application_bytes
    resent = [reading.retransmitted_bytes for _, reading in handshake]
    lost = {event.datagram for event in record.of(DatagramLost)}
    return DatagramCounts(
        client_bytes=sizes["client"],
        server_bytes=sizes["server"],
        total_bytes=sizes.total(),
        datagrams=len(handshake),
        largest_datagram=max((len(sent.payload) for sent, _ in handshake), default=0),
        retransmitted_bytes=None if None in resent else sum(filter(None, resent)),
        partial_acks=None if None in resent else sum(each.partial_acks for _, each in handshake),
        message_overhead_bytes=_message_overhead(record, wire),
        injected_bytes=sum(len(e.payload) for e in record.of(DatagramSent) if e.copy_of),
        header_bytes=sum(sent.header_bytes for sent, _ in handshake),
        datagrams_lost=sum(sent.datagram in lost for sent, _ in handshake),
        transcript_sha256=transcript_sha256(sent for sent, _ in handshake),
    )


def transcript_sha256(datagrams: Iterable[DatagramSent]) -> str:
    framed = (e.sender[0].encode() + len(e.payload).to_bytes(4) + e.payload for e in datagrams)
    return hashlib.sha256(b"".join(framed)).hexdigest()


def _message_overhead(record: SessionRecord, wire: Wire) -> int | None:
    with_data = [
        reading
        for sent, reading in zip(record.of(DatagramSent), wire.datagrams, strict=True)
        if sent.sender == "client" and sent.copy_of is None and reading.data_epochs
    ]
    messages = wire.application_data["client"]
    if not (with_data and messages and len(with_data[-1].data_epochs) == 1):
        return None
    return with_data[-1].application_bytes - len(messages[-1])


@dataclass(frozen=True)
class BurstCounts:
    """Of the aircraft's and the ground station's bursts, not those of other traffic."""

    bursts: int
    frames: int
    frames_lost: int
    frames_resent: int
    air_s: float


def count_bursts(record: SessionRecord, from_s: float, until_s: float) -> BurstCounts:
    """Count the bursts that began after `from_s`, and had reached the peer by `until_s`."""
    delay_s = record.link.settings["delay_s"]
    bursts = [
        burst
        for burst in record.of(BurstSent)
        if burst.station in (AIRCRAFT, GROUND)
        and from_s <= burst.start_s
        and burst.end_s + delay_s <= until_s
    ]
    heard: Counter[int | None] = Counter()
    for reception in record.of(BurstHeard):
        heard[reception.burst] += reception.intact_frames
    return BurstCounts(
        bursts=len(bursts),
        frames=sum(len(burst.frames) for burst in bursts),
        frames_lost=sum(max(0, len(burst.frames) - heard[burst.burst]) for burst in bursts),
        frames_resent=sum(burst.resent_frames for burst in bursts),
        air_s=air_time_s(bursts),
    )
