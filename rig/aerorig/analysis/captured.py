"""Says how a captured handshake ended, and which datagrams it took, from those datagrams alone."""

import itertools
from dataclasses import dataclass
from functools import cached_property

from aerorig.analysis.completion import MAY_BE_FINISHED
from aerorig.captures.sessions import CapturedSession
from aerorig.core.ids import SIDES, Side
from aerorig.wire.names import Extension
from aerorig.wire.records import FullRecord, Record, UnifiedRecord, split_records
from aerorig.wire.secrets import FIRST_APPLICATION_EPOCH, HANDSHAKE_EPOCH
from aerorig.wire.session import Wire

Flight = tuple[Side, list[bytes]]
"""Who sends it, and its datagrams."""
UNFINISHED = "the capture lacks the end of the handshake"


@dataclass
class CapturedHandshake:
    session: CapturedSession
    wire: Wire

    @cached_property
    def outcome(self) -> tuple[bool | None, str | None]:
        """Whether it succeeded, or None if the capture doesn't show that; and otherwise why."""
        wire = self.wire
        for side in SIDES:
            if any(each.finished[side] is False for each in (wire, *wire.renegotiations)):
                return False, f"the {side}'s Finished does not verify against the datagrams"
        for alert in wire.alerts:
            if alert.fatal and not self._sends_data(alert.sender, range(alert.datagram)):
                return False, f"the {alert.sender} sent the alert {alert.name}"
        if self.gap:
            return None, self.gap
        if self.end is None:
            return None, wire.obstacle or UNFINISHED
        if self.is_verified:
            return True, None
        if not self.why_hidden:
            return None, "the capture lacks a message that a Finished covers"
        # Without keys, only data shows that the last Finished was accepted.
        last_to_hear: Side = "client" if self._senders[self.end] == "server" else "server"
        if self._sends_data(last_to_hear, range(self.end, len(self._senders))):
            return True, None
        return None, self.why_hidden

    @property
    def is_verified(self) -> bool:
        return all(self.wire.finished.values())

    @property
    def why_hidden(self) -> str | None:
        """Say why there are records that could not be opened."""
        hidden = any("encrypted" in str(each.labels) for each in self.wire.datagrams)
        return self.wire.obstacle or (self.wire.why_unreadable if hidden else None)

    @cached_property
    def gap(self) -> str | None:
        """Say what the capture is seen to lack of the handshake."""
        wire = self.wire
        cut = [each.packet for _, each in self.session.captured if not each.is_whole]
        if cut and not self.is_verified:  # It may be only data that is cut.
            return f"packet {cut[0]} is cut short, by the snap length or a missing IP fragment"
        if not self.has_first_hello:
            return "the capture lacks the client's first hello"
        if wire.hello is None or wire.hello.is_retry:
            return "the capture holds no ServerHello"
        for side in SIDES:
            # A server's first answer may be a HelloVerifyRequest of any number.
            own = (m for m in wire.messages if m.sender == side and m.name != "HelloVerifyRequest")
            numbers = {each.sequence for each in own if not each.handshake}
            if len(numbers) <= max(numbers) - min(numbers):
                return f"the capture lacks one of the {side}'s handshake messages"
        if any(label.endswith("/?") for each in wire.datagrams for label in each.labels):
            return "the capture lacks part of a handshake message"
        if any("differs" in label for each in wire.datagrams for label in each.labels):
            return "two copies of a handshake message differ"
        return self._missing_message

    @property
    def has_first_hello(self) -> bool:
        first = (
            each for each in self.wire.messages if (each.name, each.sequence) == ("ClientHello", 0)
        )
        return bool(self.wire.offers) and any(not each.handshake for each in first)

    @cached_property
    def end(self) -> int | None:
        """The index of the datagram that completes the handshake."""
        if self.wire.dtls == "1.3":
            return self._end_of_dtls_13
        ends = []
        for side in SIDES:
            labels = [(i, label) for i, each in self._own(side) for label in each]
            after = itertools.dropwhile(lambda each: each[1] != "ChangeCipherSpec", labels)
            ends.append(next((i for i, label in after if label.startswith(MAY_BE_FINISHED)), None))
        return None if None in ends else max(each or 0 for each in ends)

    @property
    def hides_a_renegotiation(self) -> bool:
        records = (each for index in range(len(self._senders)) for each in self._records(index))
        latest = max((each.epoch for each in records if isinstance(each, FullRecord)), default=0)
        shown = sum(each.hello is not None for each in self.wire.renegotiations)
        return self.wire.dtls != "1.3" and latest > shown + 1

    @property
    def counted(self) -> list[int]:
        """The indices of the handshake's datagrams, with its resends and tickets."""
        later = (m.datagram for m in self.wire.messages if m.handshake or m.name == "KeyUpdate")
        stop = min(later, default=len(self._senders))
        if self.hides_a_renegotiation and self.end is not None:
            stop = self.end + 1
        return [index for index in range(stop) if self.wire.datagrams[index].handshake_bytes]

    @property
    def flights(self) -> list[Flight]:
        """What had to cross, without the resends that can be told from first copies."""
        readings, pieces = self.wire.datagrams, []
        has_resends = any(each.retransmitted_bytes for each in readings)
        for index in range(0 if self.end is None else self.end + 1):
            sender, captured = self.session.captured[index]
            reading = readings[index]
            size = (
                reading.handshake_bytes + reading.unknown_bytes - (reading.retransmitted_bytes or 0)
            )
            asks_for_a_resend = has_resends and reading.message_names == ["ACK"]
            if size and (index == self.end or not (asks_for_a_resend or self._is_late_data(index))):
                pieces.append((sender, captured.payload[:size]))
        return [
            (sender, [payload for _, payload in run])
            for sender, run in itertools.groupby(pieces, key=lambda each: each[0])
        ]

    @cached_property
    def _senders(self) -> list[Side]:
        return [sender for sender, _ in self.session.captured]

    @property
    def _missing_message(self) -> str | None:
        """Some messages can be missing with no gap in the numbers."""
        wire = self.wire
        if wire.hello is None or self.end is None:
            return None
        seen = {each.name for each in wire.messages}
        if wire.dtls == "1.3":
            lacks_retry = len(wire.offers) > 1 and "HelloRetryRequest" not in seen
            return "the capture lacks the HelloRetryRequest" if lacks_retry else None
        due = ["HelloVerifyRequest"] if wire.offers[-1].cookie else []
        due += ["NewSessionTicket"] if Extension.SESSION_TICKET in wire.hello.extensions else []
        if wire.shortcuts.identity is None:
            due += ["ServerHelloDone", "ClientKeyExchange"]
            due += ["CertificateVerify"] if wire.certificates["client"] else []
        return next((f"the capture lacks the {name}" for name in due if name not in seen), None)

    @property
    def _end_of_dtls_13(self) -> int | None:
        """It is the server's ACK. Without keys, that is its first record of the next epoch."""
        finished = [
            m.datagram for m in self.wire.messages if (m.sender, m.name) == ("client", "Finished")
        ]
        if self.wire.readable:
            acks = (index for index, labels in self._own("server") if "ACK" in labels)
            return next((index for index in acks if finished and index > finished[0]), None)
        answered = False
        for index, sender in enumerate(self._senders):
            epochs = self._epoch_bits(index)
            if sender == "server" and answered and FIRST_APPLICATION_EPOCH in epochs:
                return index
            answered |= sender == "client" and HANDSHAKE_EPOCH in epochs
        return None

    def _is_late_data(self, index: int) -> bool:
        """A DTLS 1.3 client need not wait for the ACK before it sends data."""
        is_hidden = self.wire.datagrams[index].unknown_bytes > 0
        return is_hidden and self._epoch_bits(index) == {FIRST_APPLICATION_EPOCH}

    def _own(self, side: Side) -> list[tuple[int, list[str]]]:
        readings = enumerate(self.wire.datagrams)
        return [(index, each.labels) for index, each in readings if self._senders[index] == side]

    def _sends_data(self, side: Side, among: range) -> bool:
        readings = self.wire.datagrams
        return any(self._senders[i] == side and readings[i].application_bytes for i in among)

    def _epoch_bits(self, index: int) -> set[int]:
        return {each.epoch_bits for each in self._records(index) if isinstance(each, UnifiedRecord)}

    def _records(self, index: int) -> list[Record]:
        sender, captured = self.session.captured[index]
        return split_records(captured.payload, self.wire.connection_ids[sender])[0]
