"""One run: a link is set up, and sealed messages cross it with no handshake."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from aerorig.bench.bench import Bench
from aerorig.bench.datalink import addresses
from aerorig.bench.link_settings import Link
from aerorig.errors import UsageError
from aerorig.evidence.air_time import air_time_s
from aerorig.evidence.events import (
    DatagramDelivered,
    MessageReceived,
    MessageSent,
    RunStarted,
    SealedMeasured,
    SealingStarted,
    Side,
    other,
)
from aerorig.evidence.log import EventLog
from aerorig.experiments.partition.datagrams import DEFAULT_MTU, joined
from aerorig.experiments.partition.module import Application, ApplicationError, Module, Opening
from aerorig.experiments.partition.settling import settle
from aerorig.experiments.partition.suites import LONGEST_PLAINTEXT_BYTES
from aerorig.experiments.profile import LARGEST_MTU, LEAST_MTU
from aerorig.schedule.scheduler import Scheduler

_GROUND_PORT = 49_153
"""Not DTLS's, so that Wireshark doesn't take sealed messages for damaged records."""


class SealedResult(BaseModel):
    """Of one message. docs/partition.md explains each field."""

    version: int = 1
    ok: bool
    error: str | None
    seed: int
    mode: str
    notice: str | None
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


@dataclass
class Message:
    """One message, as far as it got."""

    sender: Application
    recipient: Application
    plaintext: bytes
    sender_key: bytes = b""
    arrived: bytes | None = None
    """The sealed message, as the link delivered it."""
    opening: Opening | None = None


def check_sizes(plaintext_bytes: int, mtu: int) -> None:
    if not 0 <= plaintext_bytes <= LONGEST_PLAINTEXT_BYTES:
        raise UsageError(
            f"a sealed message holds 0 to {LONGEST_PLAINTEXT_BYTES} bytes, not {plaintext_bytes}"
        )
    if not LEAST_MTU <= mtu <= LARGEST_MTU:
        raise UsageError(f"the MTU should be {LEAST_MTU} to {LARGEST_MTU} bytes, not {mtu}")


class Exchange:
    def __init__(
        self, bench: Bench, log: EventLog, modules: Mapping[Side, Module], link: Link, seed: int
    ) -> None:
        """Set the link up. If that fails, each message says so."""
        link = bench.fit(link)
        described = bench.describe(with_targets=False)
        described |= {side: module.supervisor.describe() for side, module in modules.items()}
        ends = addresses(seed)
        self._modules = modules
        self.scheduler = scheduler = Scheduler(bench.clock(link))
        start = RunStarted(
            seed=seed,
            mode=bench.mode(link),
            clock=scheduler.clock.name,
            bench=described,
            link={"name": link.name, **link.model_dump(mode="json")},
            addresses=ends | {"server": (ends["server"][0], _GROUND_PORT)},
        )
        self.record = log.start_run(start, lambda: scheduler.now_s)
        self.link = bench.datalink(link, scheduler, self.record, seed)
        reason = self.link.connect() or settle(self.link, scheduler)
        self._failure = reason and f"link set-up failed ({reason})"
        self.record.add(SealingStarted())

    def send(
        self, side: Side, plaintext: bytes, *, pair: int = 1, mtu: int = DEFAULT_MTU
    ) -> tuple[Message, SealedResult]:
        """Have a sender seal it for the other side's receiver of the same number, to open."""
        check_sizes(len(plaintext), mtu)
        sender = self._modules[side].application("sender", pair)
        recipient = self._modules[other(side)].application("receiver", pair)
        message = Message(sender, recipient, plaintext)
        fields = self._conditions(message)
        try:
            error = self._failure or self._carry(message, mtu, fields)
        except ApplicationError as failure:
            error = str(failure)
        result = SealedResult(ok=error is None, error=error, mtu=mtu, **fields)
        self.record.add(SealedMeasured(result=result.model_dump(mode="json")))
        return message, result

    def _carry(self, message: Message, mtu: int, fields: dict[str, Any]) -> str | None:
        """Fill in what is measured on the way, and give the reason for a failure."""
        side, suite = message.sender.module.side, message.sender.module.suite
        message.sender_key = message.sender.key
        sent, seal_cpu_s = message.sender.seal(message.recipient.key, message.plaintext, mtu)
        first_event, sent_s = len(self.record.events), self.scheduler.now_s
        self.record.add(MessageSent(side=side, data=message.plaintext))
        inbox: list[bytes] = []
        self.link.receivers[other(side)] = inbox.append
        for datagram in sent:
            self.link.send(side, datagram)
        stop = settle(self.link, self.scheduler)
        self.link.confirm()

        events, sealed_bytes = self.record.events[first_event:], len(joined(sent))
        fields |= {
            "sealed_bytes": sealed_bytes,
            "overhead_bytes": sealed_bytes - len(message.plaintext),
            "datagrams": len(sent),
            "total_bytes": sum(map(len, sent)),
            "transcript_sha256": hashlib.sha256(b"".join(sent)).hexdigest(),
            "air_s": air_time_s(events),
            "seal_cpu_s": seal_cpu_s,
        }
        if len(inbox) < len(sent):
            return stop or f"the link lost {len(sent) - len(inbox)} of its {len(sent)} datagrams"
        delivered_s = max(each.time_s for each in events if isinstance(each, DatagramDelivered))
        fields["link_s"] = round(delivered_s - sent_s, 6)
        message.arrived = joined(inbox)
        message.opening = opening = message.recipient.open(message.sender_key, inbox)
        fields["open_cpu_s"] = opening.cpu_s
        if opening.plaintext is None:
            return "`open` returned nothing"
        self.record.add(MessageReceived(side=other(side), data=opening.plaintext))
        if opening.plaintext != message.plaintext:
            return "`open` returned another plaintext"
        if fields["overhead_bytes"] != suite.overhead_bytes:
            return f"{suite.name} adds {suite.overhead_bytes} bytes, which this did not"
        return stop

    def _conditions(self, message: Message) -> dict[str, Any]:
        start, module = self.record.start, message.sender.module
        return {
            "seed": start.seed,
            "mode": start.mode,
            "notice": start.bench["radios"].get(start.link["name"], {}).get("notice"),
            "clock": start.clock,
            "link": start.link["name"],
            **self.link.settings.presets,
            "overrides": self.link.settings.overrides,
            "sender": module.side,
            "sender_runs_on": start.bench[module.side]["runs_on"],
            "recipient_runs_on": start.bench[other(module.side)]["runs_on"],
            "suite": module.settings.suite,
            "hpke_mode": module.settings.mode,
            "plaintext_bytes": len(message.plaintext),
        }
