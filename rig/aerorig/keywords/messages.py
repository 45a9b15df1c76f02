"""Keywords that send application data over the latest handshake's session."""

from typing import Literal

from aerorig.analysis.garbling import garblings
from aerorig.core.errors import LackingError, UsageError
from aerorig.core.ids import Side, other
from aerorig.events import BurstSent, DatagramDelivered, DatagramSent, FaultPlanned, MessageReceived
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.keywords.moves import follow_the_named_link

_SHORTEST_TELLING_BYTES = 6
"""A shorter text could turn up in ciphertext by chance."""


class MessageKeywords(Keywords):
    @rig_keyword
    def send_message(
        self,
        sender: Literal["client", "server"],
        text: str | None = None,
        *,
        size: int | None = None,
        within_s: float | None = None,
    ) -> float:
        """Sends ``text``, or ``size`` random bytes, and checks that it arrives unchanged.

        With ``within_s`` it must also arrive in that time. Returns its time in transit, in seconds.
        A stack that only echoes is given the message first, and its echo is what counts.

        | `Send Message` | client | REQUEST CLIMB TO FL350 |
        | `Send Message` | server | size=70 | within_s=8 |
        """
        name, transit_s = self._send(sender, text, size)
        outcome = "not delivered" if transit_s is None else "delivered"
        if transit_s is None and (garbled := next(garblings(self.context.session.dtls), None)):
            outcome += f" ({garbled})"
        self.context.check(name, outcome, "equal to", "delivered", transit_s is not None)
        assert transit_s is not None
        if within_s is not None:
            holds = transit_s <= within_s
            unit = "s (emulated)" if self.context.result.is_emulated("link_s") else "s"
            self.context.check(
                "Its time in transit", round(transit_s, 6), "at most", within_s, holds, unit
            )
        return transit_s

    @rig_keyword
    def message_should_not_get_through(
        self,
        sender: Literal["client", "server"],
        text: str | None = None,
        *,
        size: int | None = None,
    ) -> None:
        """Sends as `Send Message` does. The datagram arrives, but the peer accepts nothing."""
        if self.context.file.target(sender).echoes:
            raise LackingError(f"the {sender} only echoes, and can't be told to send")
        follow_the_named_link(self.context)
        record = self.context.session.record
        before = [len(record.of(kind)) for kind in (DatagramSent, MessageReceived)]
        name, _ = self._send(sender, text, size)
        sent = {
            each.datagram for each in record.of(DatagramSent)[before[0] :] if each.sender == sender
        }
        arrived = sum(each.datagram in sent for each in record.of(DatagramDelivered))
        self.context.check(
            "The number of datagrams that arrived", arrived, "at least", 1, arrived > 0, of="rig"
        )
        accepted = len(record.of(MessageReceived)) > before[1]
        outcome = "accepted" if accepted else "not accepted"
        if accepted and other(sender) in self.context.file.own_stacks:
            faults = " and ".join(f'"{each.what}"' for each in record.of(FaultPlanned))
            finding = f"The {other(sender)} accepted a message in spite of {faults or 'no fault'}"
            self.context.rule_out(name, finding, other(sender))
        self.context.check(
            name, outcome, "equal to", "not accepted", not accepted, of=other(sender)
        )

    def _send(self, sender: Side, text: str | None, size: int | None) -> tuple[str, float | None]:
        """Give the message a name for its check, and its time in transit if it arrived."""
        if (text is None) == (size is None):
            raise UsageError("give a message's text or its size")
        follow_the_named_link(self.context)
        make = self.context.session.messages.make
        message = make(max(size or 0, 0)) if text is None else text.encode()
        transit_s = self.context.handshake.send(sender, message)
        self.context.keep_bursts()
        return f"The {sender}'s message of {len(message)} bytes", transit_s

    @rig_keyword
    def each_message_should_have_been_accepted_once(self) -> None:
        """Messages were accepted in this session, and none more often than it was sent."""
        self.context.checks_at_rest.accepted_once()

    @rig_keyword
    def text_should_not_have_been_on_the_air(self, text: str) -> None:
        """A message holding ``text`` was delivered, and no frame or datagram shows that text."""
        record, clear = self.context.current_run.record, text.encode()
        if len(clear) < _SHORTEST_TELLING_BYTES:
            raise UsageError(f"give a text of {_SHORTEST_TELLING_BYTES} bytes or more")
        messages = sum(clear in message.data for message in record.of(MessageReceived))
        self.context.some("The number of messages with it", messages)
        frames = sum(clear in frame for burst in record.of(BurstSent) for frame in burst.frames)
        self.context.equal("The number of frames that show it", frames, 0)
        whole = sum(clear in sent.payload for sent in record.of(DatagramSent))
        self.context.equal("The number of datagrams that show it", whole, 0)

    @rig_keyword
    def no_application_data_should_have_crossed_the_link(self) -> None:
        """Every record could be read, none is application data, and no message was received.

        A hello must have reached the server, or nothing has been put to the test.
        """
        self.context.checks.no_application_data()
