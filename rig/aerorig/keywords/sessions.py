"""Keywords that disturb the latest handshake's session, and check what became of it."""

import itertools
from typing import Literal

from aerorig.analysis.picks import make_pick
from aerorig.core.ids import Side
from aerorig.events import DatagramSent
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.protocols.dtls.faults.refusals import check_key_update, check_restart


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
        self.context.handshake.replay(make_pick(message, sender, number, after))

    @rig_keyword
    def replay_first_flight(self) -> None:
        """Does `Replay Datagram` with all that the client sent before the server first answered."""
        sent = (each for each in self.context.session.record.of(DatagramSent) if not each.copy_of)
        count = len(list(itertools.takewhile(lambda each: each.sender == "client", sent)))
        self.replay_datagram(sender="client", number=f"1-{max(count, 1)}")

    @rig_keyword
    def restart(self, side: Side) -> None:
        """The ``client`` or the ``server`` loses its session now, without a word to its peer.

        It keeps its certificates, and its link stays up. A client sends a new hello at once.
        Your own stack's command is killed and started again, or its ``reset`` is run.
        """
        check_restart(side, self.context.file)
        self.context.handshake.restart(side)

    @rig_keyword
    def update_keys(self, side: Side, *, both: bool = False) -> None:
        """Has a side send a 1.3 KeyUpdate. With ``both``, it asks its peer for one too."""
        check_key_update(side, self.context.file)
        ordered = self.context.handshake.update_keys(side, both=both)
        state = self.context.session.dtls.state(side) if not ordered else "established"
        self.context.check(
            f"The {side}'s state", state, "equal to", "established", ordered, of=side
        )

    @rig_keyword
    def let_time_pass(self, seconds: float) -> None:
        """Leaves the link and the endpoints to themselves. On the wall clock this takes as long."""
        self.context.handshake.idle(seconds)

    @rig_keyword
    def let_every_timer_run_out(self) -> None:
        """Idles until nothing is in transit and no DTLS timer runs. The link must stay up."""
        session = self.context.session
        session.dtls.require_dtls("this keyword")
        outcome = session.run.complete(session.outlast_timers()) or "at rest"
        self.context.equal("The session", outcome, "at rest")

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
        self.context.checks.state(side, state, reason)

    @rig_keyword
    def handshake_should_never_have_completed_for(self, side: Side) -> None:
        """At no time did this side take the handshake for complete, though its peer tried."""
        self.context.checks.never_completed(side)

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
        self.context.checks.arrived(make_pick(message, sender, number, after))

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
        self.context.checks.not_sent(make_pick(message, sender, number, after))

    @rig_keyword
    def no_alert_should_have_been_sent(self, side: Side | None = None) -> None:
        """Every record of this side, or of both, could be read, and none is an alert."""
        self.context.checks_at_rest.no_alert_sent(side)

    @rig_keyword
    def fault_should_have_met_silence_from(self, side: Side) -> None:
        """This side has sent no datagram since the latest fault began."""
        self.context.checks_at_rest.silent_since_the_fault(side)

    @rig_keyword
    def no_message_should_have_been_accepted_since_the_fault(self) -> None:
        """Neither application has been given any data since the latest fault began."""
        self.context.checks_at_rest.nothing_accepted_since_the_fault()

    @rig_keyword
    def keys_should_have_been_updated(self, side: Side, times: int = 1) -> None:
        """This side's latest message on the wire is ``times`` epochs past its first.

        So send one after `Update Keys`. The rig derives the new keys by itself to read it.
        """
        self.context.checks.keys_updated(side, times)
