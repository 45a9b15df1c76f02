"""A session of sealed messages, which cross the link with no handshake."""

from collections.abc import Mapping
from dataclasses import dataclass

from aerorig.analysis.sealed import SealedResult, sealed_result
from aerorig.core.errors import UsageError
from aerorig.core.ids import Side, other
from aerorig.core.scheduler import Procedure
from aerorig.events import (
    MessageReceived,
    MessageSent,
    SealedMeasured,
    SealedReported,
    SealingStarted,
    SealOrdered,
)
from aerorig.network.datalink import DataLink
from aerorig.network.run import Run
from aerorig.network.session import Session
from aerorig.protocols.dtls.profile import LARGEST_MTU, LEAST_MTU
from aerorig.protocols.sealed.datagrams import DEFAULT_MTU, joined
from aerorig.protocols.sealed.module import Application, ApplicationError, Module, Opening
from aerorig.protocols.sealed.suites import LONGEST_PLAINTEXT_BYTES

_GROUND_PORT = 49_153
"""Not DTLS's, so that Wireshark doesn't take sealed messages for damaged records."""


@dataclass
class SealedMessage:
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


class SealedSession(Session):
    def __init__(self, run: Run, link: DataLink, modules: Mapping[Side, Module]) -> None:
        super().__init__(run, run.open_path("sealed", link, _GROUND_PORT))
        self._modules = modules
        self._failure: str | None = None

    def open(self) -> Procedure[str | None]:
        """If the link's set-up fails, each message says so."""
        link = self.path.link
        reason = (yield from link.set_up()) or (yield from link.settle())
        self._failure = reason and f"link set-up failed ({reason})"
        self.record.add(SealingStarted())
        return self._failure

    def send(self, side: Side, message: bytes) -> Procedure[float | None]:
        _, result = yield from self.exchange(side, message)
        return result.link_s if result.ok else None

    def exchange(
        self, side: Side, plaintext: bytes, *, pair: int = 1, mtu: int = DEFAULT_MTU
    ) -> Procedure[tuple[SealedMessage, SealedResult]]:
        """Have a sender seal it for the other side's receiver of the same number, to open."""
        check_sizes(len(plaintext), mtu)
        module = self._modules[side]
        recipient = self._modules[other(side)].application("receiver", pair)
        message = SealedMessage(module.application("sender", pair), recipient, plaintext)
        order = SealOrdered(
            sender=side,
            suite=module.settings.suite,
            hpke_mode=module.settings.mode,
            overhead_bytes=module.suite.overhead_bytes,
            plaintext_bytes=len(plaintext),
            mtu=mtu,
        )
        self.record.add(order)
        report = SealedReported(failure=self._failure)
        try:
            if not self._failure:
                yield from self._carry(message, mtu, report)
        except ApplicationError as failure:
            report.failure = str(failure)
        self.record.add(report)
        result = sealed_result(self.record)
        self.record.add(SealedMeasured(result=result.model_dump(mode="json")))
        return message, result

    def _carry(self, message: SealedMessage, mtu: int, report: SealedReported) -> Procedure[None]:
        side, text = message.sender.module.side, message.plaintext
        message.sender_key = message.sender.key
        sent, report.seal_cpu_s = message.sender.seal(message.recipient.key, text, mtu)
        self.record.add(MessageSent(side=side, data=text))
        inbox: list[bytes] = []
        self.path.receivers[other(side)] = inbox.append
        for datagram in sent:
            self.path.send(side, datagram)
        report.stop = yield from self.path.link.settle()
        self.path.link.confirm()
        if len(inbox) == len(sent):
            message.arrived = joined(inbox)
            message.opening = opening = message.recipient.open(message.sender_key, inbox)
            report.open_cpu_s = opening.cpu_s
            if opening.plaintext is not None:
                self.record.add(MessageReceived(side=other(side), data=opening.plaintext))
