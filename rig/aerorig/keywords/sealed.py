"""Keywords that send sealed messages, and try them on the receiver again with something wrong."""

import hashlib
from random import Random
from typing import Any, Literal

from robot.api import logger
from robot.utils import DotDict

from aerorig.analysis.sealed import SealedResult
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.core.settings import unknown
from aerorig.events import OpenedAgain
from aerorig.keywords import loose_ends, skips
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.protocols.sealed.datagrams import DEFAULT_MTU, as_datagram
from aerorig.protocols.sealed.module import Application, Opening
from aerorig.protocols.sealed.session import SealedMessage, check_sizes
from aerorig.scenarios.sealed import Exchange


class SealedKeywords(Keywords):
    @rig_keyword
    def send_sealed_message(
        self,
        sender: Side,
        text: str | None = None,
        *,
        size: int | None = None,
        pair: int = 1,
        mtu: int = DEFAULT_MTU,
    ) -> dict[str, Any]:
        """Sets the link up, and has ``text`` or ``size`` random bytes sealed, carried and opened.

        Passes whether or not it opens. Returns the fields of ``aerorig partition send --json``.

        | `Start Applications`                |
        | `Load Partition`                    | X25519MLKEM768MLDSA |
        | `Send Sealed Message`               | client | REQUEST CLIMB TO FL350 |
        | `Sealed Message Should Have Opened` |
        """
        if (text is None) == (size is None):
            raise UsageError("give a message's text or its size")
        context, scope = self.context, self.context.scope
        scope.sealed = scope.opening = None
        if scope.faults or scope.drop:
            raise UsageError("planned faults are for handshakes alone; use `Clear Faults` first")
        check_sizes(size or 0, mtu)
        seed, link = context.next_seed(), context.link
        loose_ends.leave_handshake(context)
        skips.unless_the_bench_has(context, link.name)
        plaintext = Random(seed).randbytes(size or 0) if text is None else text.encode()
        context.run.use_link(link)
        modules = {side: context.module(side) for side in SIDES}
        exchange = Exchange(context.bench, context.run.log, modules, link, seed)
        message, result = exchange.send(sender, plaintext, pair=pair, mtu=mtu)
        scope.sealed, scope.opening = (exchange, message, result), message.opening
        scope.sealed_link, scope.opening_change = link, None
        context.rely_on_sealed(exchange)
        context.keep_bursts()
        logger.info(result.model_dump_json(indent=2))
        fields: dict[str, Any] = DotDict(result.model_dump(mode="json"))
        return fields

    @rig_keyword
    def sealed_message_should_have_opened(self) -> None:
        """The latest message crossed the link with its suite's size, and opened to its
        plaintext."""
        _, message, result = self._sealed
        opening = self.context.scope.opening
        outcome = result.error or _words(opening, message)
        holds = result.ok and opening is not None and opening.plaintext == message.plaintext
        self.context.check(
            self._name("The sealed message"), outcome, "equal to", "its plaintext", holds
        )

    @rig_keyword
    def sealed_message_should_have_failed(self, reason: str) -> None:
        """The latest message did not arrive or did not open, and its error contains ``reason``."""
        error = self._sealed[2].error
        holds = error is not None and reason in error
        self.context.check("The sealed message's error", error, "a text containing", reason, holds)

    @rig_keyword
    def open_should_have_returned_nothing(self) -> None:
        """The latest ``open`` was answered by the partition, and with nothing.

        A message that never got there, a refusal or a crash is not that, and fails the check.
        """
        opening = self.context.scope.opening
        holds = opening is not None and opening.plaintext is None
        outcome = _words(opening, self._sealed[1])
        self.context.check(
            self._name("What `open` returned"), outcome, "equal to", "nothing", holds
        )

    @rig_keyword
    def open_again(self) -> None:
        """Gives the receiver the latest message once more, as it arrived.

        This and the other ``Open …`` keywords change one thing each, and don't use the link.
        """
        self._open("it is given a second time")

    @rig_keyword
    def open_with_a_flipped_bit(self, field: str, bit: int = 0) -> None:
        """Flips a bit of ``ct1``, ``ct2``, ``sig_ct``, ``ciphertext`` or ``tag``.

        Bits count from the lowest of the field's first byte, and -1 is the highest of its last.
        """
        message, sealed = self._sealed[1], bytearray(self._arrived)
        fields = message.recipient.module.suite.fields(len(message.plaintext))
        if field not in fields:
            raise UsageError(unknown("field of this message", field, fields))
        bits = 8 * len(fields[field])
        if not -bits <= bit < bits:
            raise UsageError(f"{field} has {bits} bits, and no bit {bit}")
        sealed[fields[field][bit // 8]] ^= 1 << bit % 8
        self._open(f"bit {bit % bits} of {field} is flipped", sealed=bytes(sealed))

    @rig_keyword
    def open_truncated(self, length: int) -> None:
        """Keeps the first ``length`` bytes or, if that is negative, takes so many off the end."""
        whole = self._arrived
        if not -len(whole) <= length < len(whole):
            raise UsageError(f"the message has {len(whole)} bytes, and can't be cut to {length}")
        self._open(f"{len(whole[:length])} of {len(whole)} bytes are left", sealed=whole[:length])

    @rig_keyword
    def open_at_another_receiver(self, pair: int) -> None:
        """Gives it to that receiver of the same side, which expects the true sender."""
        addressed = self._sealed[1].recipient
        recipient = _another(addressed, pair)
        self._open(f"it was sealed for {addressed}", recipient=recipient)

    @rig_keyword
    def open_expecting_another_sender(self, pair: int) -> None:
        """The receiver expects the key of the sending side's sender of that number."""
        expected = _another(self._sealed[1].sender, pair)
        self._open(f"{expected} is expected", sender_key=self._key(expected))

    @rig_keyword
    def open_expecting_a_key_that_the_sender_half_holds(
        self, held: Literal["classical", "post-quantum"], pair: int
    ) -> None:
        """The expected key has the sender's ``held`` half, and the other half of sender ``pair``.

        So the message is from someone who has the secret of that half alone, and has made up the
        rest. No secret key has to leave the partition for this.
        """
        message = self._sealed[1]
        own, others = message.sender_key, self._key(_another(message.sender, pair))
        split = message.sender.module.suite.classical_bytes
        if len(own) == split:
            raise UsageError("a classical suite's key has no halves")
        first, second = (own, others) if held == "classical" else (others, own)
        change = f"the sender holds only the {held} half of the expected key"
        self._open(change, sender_key=first[:split] + second[split:])

    @property
    def _sealed(self) -> tuple[Exchange, SealedMessage, SealedResult]:
        if self.context.scope.sealed is None:
            raise UsageError("there has been no sealed message; use `Send Sealed Message` first")
        self.context.rely_on_sealed(self.context.scope.sealed[0])
        return self.context.scope.sealed

    @property
    def _arrived(self) -> bytes:
        _, message, result = self._sealed
        if message.arrived is None:
            self.context.check("The sealed message", result.error, "equal to", "delivered", False)
        assert message.arrived is not None
        return message.arrived

    def _name(self, subject: str) -> str:
        change = self.context.scope.opening_change
        return f"{subject} ({change})" if change else subject

    def _key(self, application: Application) -> bytes:
        with self.context.answered("setup"):
            return application.key

    def _open(
        self,
        change: str,
        *,
        sealed: bytes | None = None,
        sender_key: bytes | None = None,
        recipient: Application | None = None,
    ) -> None:
        exchange, message, _ = self._sealed
        sealed = self._arrived if sealed is None else sealed
        sender_key, recipient = sender_key or message.sender_key, recipient or message.recipient
        self.context.scope.opening = None
        with self.context.answered("open"):
            opening = recipient.open(sender_key, [as_datagram(sealed)])
        self.context.scope.opening, self.context.scope.opening_change = opening, change
        exchange.record.add(
            OpenedAgain(
                change=change,
                recipient=str(recipient),
                sender_key_sha256=hashlib.sha256(sender_key).hexdigest(),
                sealed=sealed,
                plaintext=opening.plaintext,
            )
        )
        logger.info(f"`open` returned {_words(opening, message)} ({change})")


def _another(application: Application, pair: int) -> Application:
    found = application.module.application(application.role, pair)
    if found is application:
        raise UsageError(f"{application} is the message's own {application.role}; choose another")
    return found


def _words(opening: Opening | None, message: SealedMessage) -> str:
    if opening is None:
        return "no answer"
    if opening.plaintext is None:
        return "nothing"
    return "its plaintext" if opening.plaintext == message.plaintext else "another plaintext"
