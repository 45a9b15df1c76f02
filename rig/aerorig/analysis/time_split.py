"""Says where a handshake's link time went."""

from collections.abc import Iterable
from dataclasses import dataclass

from aerorig.analysis.air_time import takes_air_time
from aerorig.events import (
    BurstSent,
    DatagramDelivered,
    DatagramLost,
    DatagramReleased,
    DatagramSent,
    FaultInjected,
)
from aerorig.events.records import SessionRecord


@dataclass(frozen=True)
class TimeSplit:
    """Three parts that add up to the link time."""

    sending_s: float
    """On the air for the first time, with the link's own acknowledgements."""
    resending_s: float
    """On the air again, or idle until a DTLS timer made good a loss."""
    waiting_s: float
    """For the channel or a slot, for the link's timers, and for the signal to travel."""


def split_time(
    record: SessionRecord, from_s: float, until_s: float, resent_share: float
) -> TimeSplit:
    """`resent_share` is the part of the handshake's bytes that DTLS had sent before."""
    bursts = list(filter(takes_air_time, record.of(BurstSent)))
    on_air_s = _covered_s(((b.start_s, b.end_s) for b in bursts), from_s, until_s)
    again_s = sum(
        _covered_s([(b.start_s, b.end_s)], from_s, until_s)
        * min(1, b.resent_frames / len(b.labels))
        for b in bursts
        if b.resent_frames
    )
    sending_s = max(0.0, on_air_s - again_s) * (1 - resent_share)

    ends_s = {arrived.datagram: arrived.time_s for arrived in record.of(DatagramDelivered)}
    ends_s |= {lost.datagram: lost.time_s for lost in record.of(DatagramLost)}
    released_s = {each.datagram: each.time_s for each in record.of(DatagramReleased)}
    spans = [(b.start_s, b.end_s) for b in bursts] + [
        (released_s.get(sent.datagram, sent.time_s), ends_s.get(sent.datagram, until_s))
        for sent in record.of(DatagramSent)
        if not sent.dropped and (not sent.held or sent.datagram in released_s)
    ]
    waiting_s = _covered_s(spans, from_s, until_s) - on_air_s
    disturbed = bool(record.of(DatagramLost)) or bool(record.of(FaultInjected))
    if len(ends_s) == len(record.of(DatagramSent)) and not disturbed:
        # With nothing lost, the link was idle only while a target worked on the clock.
        waiting_s = until_s - from_s - on_air_s
    return TimeSplit(sending_s, max(0.0, until_s - from_s - sending_s - waiting_s), waiting_s)


def _covered_s(spans: Iterable[tuple[float, float]], from_s: float, until_s: float) -> float:
    """Give the time between `from_s` and `until_s` that at least one span covers."""
    total_s, reached_s = 0.0, from_s
    for start_s, end_s in sorted(spans):
        total_s += max(0.0, min(end_s, until_s) - max(start_s, reached_s))
        reached_s = max(reached_s, end_s)
    return total_s
