"""Keywords that plan faults for the next handshake, and prove that they happened."""

from robot.api import logger

from aerorig.analysis import fault_proof as proof
from aerorig.analysis.picks import make_pick
from aerorig.core.errors import UsageError
from aerorig.core.ids import Side
from aerorig.keywords import skips
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.keywords.loose_ends import give_up_untried_faults
from aerorig.protocols.dtls.faults import kinds

Number = int | str


class FaultKeywords(Keywords):
    @rig_keyword
    def lose_datagram(
        self,
        message: str | None = None,
        *,
        sender: Side | None = None,
        number: Number = 1,
        after: str | None = None,
    ) -> None:
        """Keeps the picked datagram from the link. See `Picking datagrams`.

        | `Lose Datagram` | number=3    |
        | `Lose Datagram` | Certificate | sender=server   | number=2-4 |
        | `Lose Datagram` | ACK         | after=KeyUpdate |
        """
        self._plan(kinds.Lose(make_pick(message, sender, number, after)))

    @rig_keyword
    def lose_flight(
        self,
        message: str | None = None,
        *,
        sender: Side | None = None,
        number: Number = 1,
        after: str | None = None,
    ) -> None:
        """Loses the picked datagram, and all that are sent with it. See `Picking datagrams`."""
        self._plan(kinds.LoseFlight(make_pick(message, sender, number, after)))

    @rig_keyword
    def duplicate_datagram(
        self,
        message: str | None = None,
        *,
        sender: Side | None = None,
        number: Number = 1,
        after: str | None = None,
        copies: int = 1,
    ) -> None:
        """Sends ``copies`` of the picked datagram straight after it. See `Picking datagrams`."""
        self._plan(kinds.Duplicate(make_pick(message, sender, number, after), copies))

    @rig_keyword
    def reorder_datagram(
        self,
        message: str | None = None,
        *,
        sender: Side | None = None,
        number: Number = 1,
        after: str | None = None,
    ) -> None:
        """Holds the picked datagram back until its sender's next has gone.

        For the last of a flight, that may be a resend or a message. See `Picking datagrams`.
        """
        self._plan(kinds.Reorder(make_pick(message, sender, number, after)))

    @rig_keyword
    def reverse_flight(
        self,
        message: str | None = None,
        *,
        sender: Side | None = None,
        number: Number = 1,
        after: str | None = None,
    ) -> None:
        """Sends the flight that holds the picked datagram last datagram first.

        A flight of one datagram can't be reversed. See `Picking datagrams`.
        """
        self._plan(kinds.Reverse(make_pick(message, sender, number, after)))

    @rig_keyword
    def delay_datagram(
        self,
        message: str | None = None,
        *,
        sender: Side | None = None,
        number: Number = 1,
        after: str | None = None,
        by_s: float | None = None,
    ) -> None:
        """Holds the picked datagram back, while those after it go on. See `Picking datagrams`.

        Without ``by_s``, the delay is 1.5 times the longer of the two retransmission timers.
        Your own stack's timer is unknown, so there it also lasts until something is resent.
        """
        self._plan(kinds.Delay(make_pick(message, sender, number, after), by_s))

    @rig_keyword
    def corrupt_datagram(
        self,
        message: str | None = None,
        *,
        sender: Side | None = None,
        number: Number = 1,
        after: str | None = None,
        byte: int = -1,
    ) -> None:
        """Flips one bit of the picked datagram as it is on the wire. See `Picking datagrams`.

        ``byte`` counts from 0 within the record that holds ``message``, or else within the
        datagram. A negative one counts from the end. An encrypted record then fails its tag: to
        reach the checks behind that, use `Alter Message`.
        """
        self._plan(kinds.Corrupt(make_pick(message, sender, number, after), byte))

    @rig_keyword
    def alter_message(
        self,
        message: str,
        part: str = "body",
        *,
        sender: Side | None = None,
        number: Number = "all",
        byte: int | None = None,
    ) -> None:
        """Changes a part of a handshake message, in its resends too, and seals its records again.

        | = Part = | = Of = | = Change = |
        | ``body`` | any message | one bit |
        | ``random``, ``cipher suite`` | the hellos | one bit |
        | ``version`` | the hellos | 1.3 becomes 1.2, and 1.2 becomes 1.0 |
        | ``key share`` | DTLS 1.3's hellos, ServerKeyExchange, ClientKeyExchange | one bit |
        | ``signature`` | CertificateVerify, ServerKeyExchange | one bit |
        | ``classical signature``, ``post-quantum signature`` | those, if hybrid | one bit |
        | ``certificates`` | Certificate | the list is emptied |

        ``byte`` counts from 0 within the part, or if negative from its end. It is the last by
        default, and three quarters in for a signature. ``number`` counts messages of that name.

        After a Certificate or a CertificateVerify, the sender's Finished is made to match. So
        nothing but the peer's check of that message can stop the handshake.

        | `Alter Message` | CertificateVerify | signature | sender=server |
        """
        self._plan(kinds.Alter(make_pick(message, sender, number), part, byte))

    @rig_keyword
    def fade_channel(
        self,
        message: str | None = None,
        *,
        depth_db: float,
        for_s: float,
        sender: Side | None = None,
        number: Number = 1,
        after: str | None = None,
    ) -> None:
        """Weakens every burst, both ways, from when the picked datagram is sent.

        The link needs an ``snr_db``, or an ``attenuator_db`` for a physical fade.
        See `Picking datagrams`.

        | `Fade Channel` | Certificate | depth_db=25 | for_s=3 |
        """
        self._plan(kinds.Fade(make_pick(message, sender, number, after), for_s, depth_db))

    @rig_keyword
    def interrupt_channel(
        self,
        message: str | None = None,
        *,
        for_s: float,
        sender: Side | None = None,
        number: Number = 1,
        after: str | None = None,
    ) -> None:
        """Leaves both receivers deaf from when the picked datagram is sent: an outage.

        See `Picking datagrams`.
        """
        self._plan(kinds.Fade(make_pick(message, sender, number, after), for_s))

    @rig_keyword
    def restart_at_datagram(
        self,
        side: Side,
        message: str | None = None,
        *,
        sender: Side | None = None,
        number: Number = 1,
        after: str | None = None,
    ) -> None:
        """Does `Restart` once the picked datagram's flight is sent. See `Picking datagrams`.

        | `Restart At Datagram` | server | ServerHello |
        """
        self._plan(kinds.Restart(make_pick(message, sender, number, after), side))

    @rig_keyword
    def clear_faults(self) -> None:
        """Plans no faults for the handshakes to come. The latest one keeps its own."""
        give_up_untried_faults(self.context)
        self.context.scope.faults, self.context.scope.drop = (), frozenset()

    @rig_keyword
    def faults_should_have_happened(self) -> None:
        """The event log shows that every fault of the latest handshake took effect.

        A lost datagram never arrived. An altered, copied or delayed one did, and a reordered one
        after a later one. A restarted side started again. A burst suffered from a fade.

        The rig demands this of every test at its end. This keyword also puts it among the checks.
        """
        session = self.context.session
        session.run.complete(session.settle())
        if not (found := proof.outcomes(session.record)):
            raise UsageError("no fault was planned for the latest handshake")
        skips.unless_faults_found_their_datagrams(self.context)
        if self.context.run.recorder.on_a_seeded_fault:
            self.context.outcome.excused_faults = len(found)
        for each in found:
            if each.shortfall:
                skips.unless_keys_came_in_time(self.context, session, each.what)
            seen = f"not shown ({each.shortfall})" if each.shortfall else "shown"
            name = f'The effect of "{each.what}"'
            self.context.check(name, seen, "equal to", "shown", each.shortfall is None, of="rig")

    def _plan(self, fault: kinds.Fault) -> None:
        self.context.scope.faults += (fault,)
        self.context.scope.untried.append(str(fault))
        logger.info(f"Planned: {fault}")
