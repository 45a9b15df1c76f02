"""What a TLS handshake's result has from TCP. docs/reference/fields.md defines each figure."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from aerorig.analysis.counts import DatagramCounts, transcript_sha256
from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.analysis.tcp import Arrival, Crossing, arrival, crossings
from aerorig.analysis.timing_error import timing_error
from aerorig.core.ids import SIDES, Side, other
from aerorig.events import DatagramLost, DatagramSent, EndpointChanged, MessageSent, TunnelOpened
from aerorig.wire.readings import DatagramReading, OverTcp
from aerorig.wire.tcp import Segment

_Packet = tuple[DatagramSent, Segment, DatagramReading]


def never_arrived(tls: DtlsRecord) -> Iterator[str]:
    """A Finished on the wire may have been lost, or have stood behind a gap."""
    if flaw := _tcp(tls).flaw:
        yield flaw
    for side, arrived in _finished(tls).items():
        if arrived is None:
            yield f"the {side}'s Finished never reached the {other(side)}"


def span_s(tls: DtlsRecord) -> tuple[float, float]:
    """Of a handshake that succeeded: from the first SYN until both sides were done."""
    return _crossed(tls)[0].sent_s, max(_done_s(tls).values())


def count_packets(tls: DtlsRecord) -> DatagramCounts:
    """Sizes are of TCP's payload, resends included, without application data."""
    packets = _of_the_handshake(tls)
    sizes: Counter[Side] = Counter()
    for sent, segment, reading in packets:
        sizes[sent.sender] += segment.size - reading.application_bytes
    lost = {each.datagram for each in tls.of(DatagramLost)}
    return DatagramCounts(
        client_bytes=sizes["client"],
        server_bytes=sizes["server"],
        total_bytes=sizes.total(),
        datagrams=len(packets),
        largest_datagram=max((segment.size for _, segment, _ in packets), default=0),
        retransmitted_bytes=sum(
            min(segment.resent_bytes, segment.size - reading.application_bytes)
            for _, segment, reading in packets
        ),
        partial_acks=None,
        message_overhead_bytes=None,
        injected_bytes=0,
        header_bytes=sum(len(sent.payload) - segment.size for sent, segment, _ in packets),
        datagrams_lost=sum(sent.datagram in lost for sent, _, _ in packets),
        transcript_sha256=transcript_sha256(sent for sent, _, _ in packets),
    )


def result_fields(tls: DtlsRecord, *, ok: bool) -> dict[str, Any]:
    """A failed handshake has no time, so none can enter an average."""
    (stack,) = tls.of(TunnelOpened)
    fields: dict[str, Any] = {
        "kernel": stack.kernel,
        "ip_mtu": stack.mtu,
        "initial_window": stack.initial_window,
        "congestion_control": stack.congestion_control,
        "tcp_resent_segments": sum(segment.is_resend for _, segment, _ in _of_the_handshake(tls)),
    }
    if not ok:
        return fields
    start_s, end_s = span_s(tls)
    connected_s = min(
        each.arrived_s
        for each in _crossed(tls)
        if each.segment.sender == "server" and "SYN" in each.segment.flags and each.arrived_s
    )
    return fields | {
        "round_trips": max(each.trips for each in _finished(tls).values() if each) / 2,
        "tcp_connect_s": round(connected_s - start_s, 6),
        "client_done_s": round(_done_s(tls)["client"] - start_s, 6),
        "timing_error_s": round(timing_error(tls.record, end_s).error_s, 6),
    }


def warnings(tls: DtlsRecord) -> Iterator[str]:
    if strays := _tcp(tls).segments.count(None):
        yield f"{strays} packets that were not of this TCP connection also took the link's time"


def _tcp(tls: DtlsRecord) -> OverTcp:
    if (tcp := tls.wire.tcp) is None:
        raise ValueError("this session has no tunnel")
    return tcp


def _crossed(tls: DtlsRecord) -> list[Crossing]:
    return crossings(tls.record.events, _tcp(tls))


def _finished(tls: DtlsRecord) -> dict[Side, Arrival | None]:
    """Say when each side's had arrived. With no keys, its first encrypted record stands for it."""
    tcp, crossed = _tcp(tls), _crossed(tls)
    ends = tcp.hidden_ends if tls.lacks_keys else tcp.finished_ends
    return {side: arrival(crossed, side, ends[side]) for side in SIDES}


def _done_s(tls: DtlsRecord) -> dict[Side, float]:
    """No side is done before its peer's Finished has reached it, whatever it says."""
    done_s = {other(side): each.time_s for side, each in _finished(tls).items() if each}
    for change in tls.of(EndpointChanged):
        if change.state == "established":
            done_s[change.side] = max(done_s[change.side], change.happened_s)
    return done_s


def _of_the_handshake(tls: DtlsRecord) -> list[_Packet]:
    """Give all until the rig's first message, and later ones with a part of the handshake."""
    over_s = next((each.time_s for each in tls.of(MessageSent)), math.inf)
    packets = zip(tls.of(DatagramSent), _tcp(tls).segments, tls.wire.datagrams, strict=True)
    return [
        (sent, segment, reading)
        for sent, segment, reading in packets
        if segment
        if reading.application_bytes < segment.size
        or (not segment.size and sent.happened_s < over_s)
    ]
