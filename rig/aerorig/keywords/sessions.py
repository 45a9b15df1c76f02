"""Keywords that disturb the latest handshake's session, and check what became of it."""

from typing import Literal

from aerorig.errors import UsageError
from aerorig.evidence.events import (
    DatagramDelivered,
    DatagramSent,
    EndpointChanged,
    FaultInjected,
    KeyUpdateOrdered,
    MessageReceived,
    RunEvent,
    Side,
    other,
)
from aerorig.experiments.faults import actions
from aerorig.experiments.faults.picks import HANDSHAKE_OVER, Pick, make_pick
from aerorig.keywords import skips
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.keywords.messages import check_it_was_asked


class SessionKeywords(Keywords):
    @rig_keyword
    def replay_datagram(
        self,
        message: str | None = None,
        *,
        sender: Side | None = None,
        number: int | str = 1,
        after: str | None = None,
    ) -> None:
        """Sends a datagram of the latest handshake's session again now, and waits for any answer.

        See `Picking datagrams`. Follow it with `Faults Should Have Happened`.

        | `Replay Datagram` | ClientHello      | number=all    |
        | `Replay Datagram` | application data | sender=client |
        """
        actions.replay(self.context.session, make_pick(message, sender, number, after))

    @rig_keyword
    def restart(self, side: Side) -> None:
        """The ``client`` or the ``server`` loses its session now, without a word to its peer.

        It keeps its certificates, and its link stays up. A client sends a new hello at once.
        """
        actions.restart(self.context.session, side)

    @rig_keyword
    def update_keys(self, side: Side, *, both: bool = False) -> None:
        """Has a side send a DTLS 1.3 KeyUpdate. With ``both``, it asks its peer for one too."""
        session = self.context.session
        ordered = actions.update_keys(session, side, both=both)
        state = session.endpoints[side].state if not ordered else "established"
        self.context.check(
            f"The {side}'s state", state, "equal to", "established", ordered, of=side
        )

    @rig_keyword
    def let_time_pass(self, seconds: float) -> None:
        """Leaves the link and the endpoints to themselves. On the wall clock this takes as long."""
        actions.idle(self.context.session, seconds)

    @rig_keyword
    def let_every_timer_run_out(self) -> None:
        """Idles until nothing is in transit and no DTLS timer runs. The link must stay up."""
        outcome = actions.outlast_timers(self.context.session) or "at rest"
        self.context.check("The session", outcome, "equal to", "at rest", outcome == "at rest")

    @rig_keyword
    def state_should_be(
        self,
        side: Side,
        state: Literal["handshaking", "established", "failed", "closed"],
        reason: str | None = None,
    ) -> None:
        """A side is now in this state. If it has failed, its error contains ``reason``.

        Only the agent gives a reason, so that of your own stack is not checked.
        """
        session = self.context.session
        seen = session.endpoints[side].state
        self.context.check(f"The {side}'s state", seen, "equal to", state, seen == state, of=side)
        if reason and side not in session.foreign:
            changes = [each for each in session.record.of(EndpointChanged) if each.side == side]
            error = changes[-1].error if changes else None
            holds = reason in (error or "")
            self.context.check(
                f"The {side}'s error", error, "a text containing", reason, holds, of=side
            )

    @rig_keyword
    def handshake_should_never_have_completed_for(self, side: Side) -> None:
        """At no time did this side take the handshake for complete, though its peer tried."""
        check_it_was_asked(self.context, side)
        changes = self.context.session.record.of(EndpointChanged)
        times = sum((each.side, each.state) == (side, "established") for each in changes)
        name = f"The number of handshakes that the {side} completed"
        self.context.check(name, times, "equal to", 0, times == 0, of=side)

    @rig_keyword
    def datagram_should_have_arrived(
        self,
        message: str | None = None,
        *,
        sender: Side | None = None,
        number: int | str = "all",
        after: str | None = None,
    ) -> None:
        """One or more of the picked datagrams crossed the link. See `Picking datagrams`."""
        session, pick = self.context.session, make_pick(message, sender, number, after)
        numbers = {sent.datagram for _, sent in actions.picked(session, pick)}
        count = sum(each.datagram in numbers for each in session.record.of(DatagramDelivered))
        self.context.check(
            f"The number that arrived, of {pick}", count, "at least", 1, count >= 1, of=sender
        )

    @rig_keyword
    def datagram_should_not_have_been_sent(
        self,
        message: str | None = None,
        *,
        sender: Side | None = None,
        number: int | str = "all",
        after: str | None = None,
    ) -> None:
        """Every record could be read, and DTLS sent no such datagram. See `Picking datagrams`."""
        pick = make_pick(message, sender, number, after)
        count = len(actions.picked(self.context.session, pick))
        self._check_readable(sender)
        if pick.after not in (None, HANDSHAKE_OVER):
            begun = len(actions.picked(self.context.session, Pick(pick.after)))
            name = f"The number sent with {pick.after}, from which to count"
            self.context.check(name, begun, "at least", 1, begun >= 1, of="rig")
        self.context.check(
            f"The number sent, of {pick}", count, "equal to", 0, count == 0, of=sender
        )

    @rig_keyword
    def no_alert_should_have_been_sent(self, side: Side | None = None) -> None:
        """Every record of this side, or of both, could be read, and none is an alert."""
        actions.settle(self.context.session)
        self._check_readable(side)
        found = self.context.session.wire().alerts
        alerts = [f"{each.sender}: {each.name}" for each in found if side in (None, each.sender)]
        self.context.check("The list of alerts", alerts, "equal to", [], not alerts, of=side)

    @rig_keyword
    def fault_should_have_met_silence_from(self, side: Side) -> None:
        """This side has sent no datagram since the latest fault began."""
        sent = sum(
            isinstance(each, DatagramSent) and each.sender == side and each.copy_of is None
            for each in self._since_latest_fault()
        )
        name = f"The number of datagrams from the {side} since the fault"
        self.context.check(name, sent, "equal to", 0, sent == 0, of=side)

    @rig_keyword
    def no_message_should_have_been_accepted_since_the_fault(self) -> None:
        """Neither application has been given any data since the latest fault began."""
        session = self.context.session
        later = self._since_latest_fault()
        size = sum(len(each.data) for each in later if isinstance(each, MessageReceived))
        size += sum(stack.repeats for stack in session.foreign.values())
        hit = (each for each in later if isinstance(each, FaultInjected) and each.datagram)
        receivers = sorted({other(each.side) for each in hit})
        self.context.check(
            "Application data accepted", size, "equal to", 0, size == 0, "bytes", of=receivers
        )

    @rig_keyword
    def keys_should_have_been_updated(self, side: Side, times: int = 1) -> None:
        """This side's latest message on the wire is ``times`` epochs past its first.

        So send one after `Update Keys`. The rig derives the new keys by itself to read it.
        """
        session = self.context.session
        if not session.record.of(KeyUpdateOrdered):
            raise UsageError("no key update was ordered; use `Update Keys` first")
        sent = zip(session.record.of(DatagramSent), session.wire().datagrams, strict=True)
        epochs = [
            epoch
            for each, reading in sent
            if each.sender == side and each.copy_of is None
            for epoch in reading.data_epochs
        ]
        updates = epochs[-1] - epochs[0] if epochs else None
        name = f"The number of key updates before the {side}'s latest message"
        self.context.check(name, updates, "equal to", times, updates == times, of=side)

    def _check_readable(self, side: Side | None) -> None:
        count = skips.count_unreadable(self.context, side)
        self.context.check(
            "The number of unreadable datagrams", count, "equal to", 0, count == 0, of="rig"
        )

    def _since_latest_fault(self) -> list[RunEvent]:
        session = self.context.session
        actions.settle(session)
        injected = session.record.of(FaultInjected)
        self.context.check(
            "The number of faults", len(injected), "at least", 1, bool(injected), of="rig"
        )
        first = next(each for each in injected if each.fault == injected[-1].fault)
        events = session.record.events
        return events[next(place for place, each in enumerate(events) if each is first) :]
