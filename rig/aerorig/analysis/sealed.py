"""Derives a sealed message's result from its session's events."""

import hashlib
from typing import Any

from pydantic import BaseModel

from aerorig.analysis.air_time import air_time_s
from aerorig.core.ids import Side, other
from aerorig.events import (
    DatagramDelivered,
    DatagramSent,
    MessageReceived,
    MessageSent,
    SealedReported,
    SealOrdered,
)
from aerorig.events.records import SessionRecord

SEALED_HEADER_BYTES = 4
"""In each datagram: the message's number, the datagram's index, and the count."""


class SealedResult(BaseModel):
    """Of one message. docs/design/partition.md explains each field."""

    version: int = 1
    ok: bool
    error: str | None
    seed: int
    mode: str
    notice: str | None
    test_frequency_hz: float | None = None
    clock: str
    link: str
    equipment: str
    conditions: str
    overrides: dict[str, Any]
    sender: Side
    sender_runs_on: str
    recipient_runs_on: str
    suite: str
    hpke_mode: str
    plaintext_bytes: int
    mtu: int
    sealed_bytes: int | None = None
    overhead_bytes: int | None = None
    datagrams: int | None = None
    total_bytes: int | None = None
    transcript_sha256: str | None = None
    air_s: float | None = None
    link_s: float | None = None
    seal_cpu_s: float | None = None
    open_cpu_s: float | None = None


def sealed_result(record: SessionRecord) -> SealedResult:
    """Of the latest message. The record must end where that did."""
    order, report = record.of(SealOrdered)[-1], record.of(SealedReported)[-1]
    start, link = record.start, record.link
    events = record.events[next(n for n, e in enumerate(record.events) if e is order) :]
    sent = [each.payload for each in events if isinstance(each, DatagramSent)]
    arrivals_s = [each.time_s for each in events if isinstance(each, DatagramDelivered)]
    texts = [each for each in events if isinstance(each, MessageSent | MessageReceived)]
    fields: dict[str, Any] = {
        **record.ran_on,
        "sender_runs_on": start.bench[order.sender]["runs_on"],
        "recipient_runs_on": start.bench[other(order.sender)]["runs_on"],
        **link.stated,
        **order.model_dump(include={"sender", "suite", "hpke_mode", "plaintext_bytes", "mtu"}),
        **report.model_dump(include={"seal_cpu_s", "open_cpu_s"}),
    }
    sealed_bytes = sum(len(each) - SEALED_HEADER_BYTES for each in sent)
    if sent:
        fields |= {
            "sealed_bytes": sealed_bytes,
            "overhead_bytes": sealed_bytes - order.plaintext_bytes,
            "datagrams": len(sent),
            "total_bytes": sum(map(len, sent)),
            "transcript_sha256": hashlib.sha256(b"".join(sent)).hexdigest(),
            "air_s": air_time_s(events),
        }
    lost = len(sent) - len(arrivals_s)
    if sent and not lost:
        fields["link_s"] = round(max(arrivals_s) - texts[0].time_s, 6)
    reasons = (
        report.failure,
        lost and (report.stop or f"the link lost {lost} of its {len(sent)} datagrams"),
        len(texts) < 2 and "`open` returned nothing",
        len({each.data for each in texts}) > 1 and "`open` returned another plaintext",
        sealed_bytes - order.plaintext_bytes != order.overhead_bytes
        and f"{order.suite} adds {order.overhead_bytes} bytes, which this did not",
        report.stop,
    )
    error = next((each for each in reasons if isinstance(each, str)), None)
    return SealedResult(ok=error is None, error=error, **fields)
