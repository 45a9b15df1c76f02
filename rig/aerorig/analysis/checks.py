"""Checks on a DTLS session's events, which the Robot keywords and the Python API share."""

from collections import Counter
from typing import Any

from aerorig.analysis.doubts import handshake_datagrams_given_to, last_steps, printed_again
from aerorig.analysis.dtls_record import NO_KEYS, DtlsRecord
from aerorig.analysis.judge import Judge
from aerorig.analysis.picks import HANDSHAKE_OVER, Pick
from aerorig.analysis.refusal import forestalled
from aerorig.analysis.result import NUMERIC_FIELDS, VOID_AFTER_A_FAILURE
from aerorig.core.arguments import checked_methods
from aerorig.core.errors import LackingError, UsageError
from aerorig.core.ids import SIDES, Side, other
from aerorig.core.settings import unknown
from aerorig.events import (
    ChannelChanged,
    DatagramDelivered,
    DatagramSent,
    EndpointChanged,
    FaultInjected,
    FaultPlanned,
    HandshakeStarted,
    KeyUpdateOrdered,
    Measured,
    MessageReceived,
    MessageSent,
    RunEvent,
    SessionMoved,
)
from aerorig.events.plan import Party
from aerorig.wire.names import ALERT_NAMES
from aerorig.wire.suites import why_broken

_UNITS = {"s": "s", "bytes": "bytes", "datagram": "bytes", "db": "dB"}
SIGNS_OF_TROUBLE = (
    *("retransmitted_bytes", "timer_expiries", "early_timer_expiries"),
    *("datagrams_lost", "frames_lost", "frames_resent", "injected_bytes", "tcp_resent_segments"),
)
"""A least value of these shows that something happened, however the handshake ended."""


@checked_methods
class Checks:
    """The checks on a session, as `ScriptedBench.check` gives them.

    One that doesn't hold raises `CheckFailedError`. One that can't be judged on your own stack
    raises `LackingError`.
    """

    def __init__(self, dtls: DtlsRecord, judge: Judge) -> None:
        self._dtls = dtls
        self._judge = judge

    def succeeded(self) -> None:
        """Both sides finished with the algorithms asked for, and data then crossed both ways."""
        result = self._dtls.result
        if result.ok and (unseen := self._dtls.unseen_certificates):
            raise LackingError(unseen)
        account = "; ".join([str(result.error), *(() if result.ok else last_steps(self._dtls))])
        outcome = "a success" if result.ok else f"a failure ({account})"
        self._judge.check("The handshake", outcome, "equal to", "a success", result.ok, of=SIDES)

    def failed(self, reason: str) -> None:
        """The handshake failed, and its error contains `reason`."""
        error = self._dtls.result.error
        holds = error is not None and reason in error
        first = next((change.side for change in self._dtls.endings if change.error), None)
        if error is not None and not holds and first in self._dtls.unreported:
            raise LackingError(f"the {first} gave up first, and only the agent tells its reason")
        self._judge.check("The handshake's error", error, "a text containing", reason, holds)

    def ended_within(self, seconds: int | float) -> None:
        """The handshake succeeded or failed within this time after its first hello."""
        self._refuse_after_a_move()
        taken_s = time_to_its_end_s(self._dtls)
        self._judge.check(
            "The time to its end", taken_s, "at most", seconds, taken_s <= seconds, "s"
        )

    def equal(self, field: str, wanted: Any, name: str | None = None) -> None:
        """A field of the result has this value. A size or a time needs a success behind it."""
        if field in VOID_AFTER_A_FAILURE:
            self.measurement(field)
        self._judge.equal(name or field, self._field(field), wanted)

    def at_most(self, field: str, limit: int | float) -> None:
        """A numeric field of the result is at most `limit`.

        A field without a value fails, and so does any field of a handshake that failed.
        """
        value, unit = self.measurement(field)
        holds = value is not None and value <= limit
        self._judge.check(field, value, "at most", limit, holds, unit, of=parties_of(field))

    def at_least(self, field: str, limit: int | float) -> None:
        """A numeric field of the result is at least `limit`.

        Of a handshake that failed, only what was lost, resent or timed out can be used.
        """
        value, unit = self.measurement(field, after_a_failure=field in SIGNS_OF_TROUBLE)
        holds = value is not None and value >= limit
        self._judge.check(field, value, "at least", limit, holds, unit, of=parties_of(field))

    def measurement(self, field: str, *, after_a_failure: bool = False) -> tuple[Any, str | None]:
        """Give a numeric field of a handshake that succeeded, and its unit."""
        if field not in NUMERIC_FIELDS:
            raise UsageError(unknown("measurement", field, NUMERIC_FIELDS))
        self._refuse_after_a_move()
        result, unit = self._dtls.result, _UNITS.get(field.rpartition("_")[2])
        if not (result.ok or after_a_failure):
            self._judge.equal(
                f"The handshake behind {field}", f"a failure ({result.error})", "a success"
            )
        return self._field(field), f"{unit} (emulated)" if result.is_emulated(field) else unit

    def alert_sent(self, side: Side, *alerts: str) -> None:
        """The datagrams hold one of these alerts from this side."""
        for name in set(alerts).difference(ALERT_NAMES.values()):
            raise UsageError(unknown("alert", name, ALERT_NAMES.values()))
        self._field("alerts")
        seen = [f"{each.sender}: {each.name}" for each in self._dtls.wire.alerts]
        holds = any(f"{side}: {each}" in seen for each in alerts)
        wanted = f"{side}: {' or '.join(alerts)}"
        self._judge.check("The list of alerts", seen, "one with", wanted, holds, of=side)

    def no_alert_sent(self, side: Side | None = None) -> None:
        """Every record of this side, or of both, could be read, and none is an alert."""
        self._readable(side)
        found = (each for each in self._dtls.wire.alerts if side in (None, each.sender))
        self._judge.equal("The list of alerts", [f"{a.sender}: {a.name}" for a in found], [], side)

    def state(self, side: Side, state: str, reason: str | None = None) -> None:
        """This side is now in this state. If it has failed, its error contains `reason`.

        Only the agent gives a reason, so that of your own stack is not checked.
        """
        self._judge.equal(f"The {side}'s state", self._dtls.state(side), state, side)
        if reason and side not in self._dtls.unreported:
            errors = [each.error for each in self._dtls.of(EndpointChanged) if each.side == side]
            error = errors[-1] if errors else None
            holds = reason in (error or "")
            self._judge.check(
                f"The {side}'s error", error, "a text containing", reason, holds, of=side
            )

    def never_completed(self, side: Side) -> None:
        """At no time did this side take the handshake for complete, though its peer tried."""
        self.was_asked(side)
        changes = self._dtls.of(EndpointChanged)
        times = sum((each.side, each.state) == (side, "established") for each in changes)
        ender = other(side) if not times and forestalled(self._dtls, side) else side
        judged = ender if side in self._dtls.own_stacks else side
        self._judge.equal(f"The number of handshakes that the {side} completed", times, 0, judged)

    def no_broken_suite_offered(self) -> None:
        """A hello of the client's could be read, and none offers a suite that protects nothing."""
        wire = self._dtls.wire
        self._judge.some("The number of the client's hellos", len(wire.offers), "rig")
        broken: dict[str, list[str]] = {}
        for name in wire.offered_suites:
            if why := why_broken(name):
                broken.setdefault(why, []).append(name)
        listed = "; ".join(f"with {why}: {', '.join(names)}" for why, names in broken.items())
        finding = f"The client offered cipher suites {listed}" if broken else None
        self._judge.rule_out("The client's offer of cipher suites", finding, "client")

    def arrived(self, pick: Pick) -> None:
        """One or more of the picked datagrams crossed the link."""
        numbers = {sent.datagram for _, sent in self._dtls.picked(pick)}
        count = sum(each.datagram in numbers for each in self._dtls.of(DatagramDelivered))
        self._judge.some(f"The number that arrived, of {pick}", count, pick.sender)

    def not_sent(self, pick: Pick) -> None:
        """Every record could be read, and DTLS sent no such datagram."""
        count = len(self._dtls.picked(pick))
        self._readable(pick.sender)
        if pick.after not in (None, HANDSHAKE_OVER):
            begun = len(self._dtls.picked(Pick(pick.after)))
            self._judge.some(
                f"The number sent with {pick.after}, from which to count", begun, "rig"
            )
        self._judge.equal(f"The number sent, of {pick}", count, 0, pick.sender)

    def silent_since_the_fault(self, side: Side) -> None:
        """This side has sent no datagram since the latest fault began."""
        sent = sum(
            isinstance(each, DatagramSent) and each.sender == side and each.copy_of is None
            for each in self._since_latest_fault()
        )
        self._judge.equal(f"The number of datagrams from the {side} since the fault", sent, 0, side)

    def nothing_accepted_since_the_fault(self) -> None:
        """Neither application has been given any data since the latest fault began."""
        later = self._since_latest_fault()
        size = sum(len(each.data) for each in later if isinstance(each, MessageReceived))
        size += sum(printed_again(self._dtls, side) for side in self._dtls.unreported)
        hit = (each for each in later if isinstance(each, FaultInjected) and each.datagram)
        receivers = sorted({other(each.side) for each in hit})
        if size and self._dtls.own_stacks:
            takers = [s for s in SIDES if s in self._takers(later) or self._took_twice(s)]
            cause = next(each.what for each in reversed(self._dtls.of(FaultPlanned)))
            finding = f'The {takers[0]} accepted application data after the fault "{cause}"'
            self._judge.rule_out("Application data accepted", finding, takers)
        self._judge.equal("Application data accepted", size, 0, receivers, "bytes")

    def accepted_once(self) -> None:
        """Some message was accepted, and none more often than it was sent."""
        self._judge.some("The number of messages accepted", len(self._dtls.of(MessageReceived)))
        for side in SIDES:
            twice = f"The {side} accepted a message twice" if self._took_twice(side) else None
            self._judge.rule_out(f"What the {side} accepted", twice, side)

    def keys_updated(self, side: Side, times: int = 1) -> None:
        """This side's latest message on the wire is `times` epochs past its first."""
        if not self._dtls.of(KeyUpdateOrdered):
            raise UsageError("no key update was ordered; use `Update Keys` first")
        epochs = [
            epoch
            for sent, reading in self._dtls.datagrams
            if sent.sender == side and sent.copy_of is None
            for epoch in reading.data_epochs
        ]
        name = f"The number of key updates before the {side}'s latest message"
        self._judge.equal(name, epochs[-1] - epochs[0] if epochs else None, times, side)

    def no_application_data(self) -> None:
        """A hello reached the server, every record could be read, and none is application data."""
        dtls = self._dtls
        self.was_asked("server")
        on_wire = sum(datagram.application_bytes for datagram in dtls.wire.datagrams)
        if not (on_wire or dtls.of(MessageReceived)):
            if dtls.lacks_keys:
                raise LackingError(NO_KEYS)
            readable = not self._count_unreadable() and bool(dtls.wire.readable or dtls.keyless)
            self._judge.equal("Every record being readable", readable, True, "rig")
        received = sum(len(message.data) for message in dtls.of(MessageReceived))
        self._judge.equal("Application data on the wire", on_wire, 0, unit="bytes")
        self._judge.equal("Application data received", received, 0, unit="bytes")

    def was_asked(self, side: Side) -> None:
        """Part of the handshake reached this side, which otherwise had nothing to refuse."""
        count = handshake_datagrams_given_to(self._dtls, side)
        self._judge.some(f"The number of handshake datagrams that reached the {side}", count, "rig")

    def _refuse_after_a_move(self) -> None:
        if any(
            isinstance(each, SessionMoved | ChannelChanged) for each in self._dtls.record.events
        ):
            raise UsageError(
                "the handshake's figures are of the link and the channel that it was made on; "
                "check them before those change"
            )

    def _field(self, field: str) -> Any:
        result = self._dtls.result
        if field not in type(result).model_fields:
            raise UsageError(unknown("field", field, type(result).model_fields))
        if reason := result.not_measured.get(field):
            raise LackingError(f"{field} is unknown, since {reason}")
        return getattr(result, field)

    def _takers(self, events: list[RunEvent]) -> set[Side]:
        """What comes back from an echo was taken by that echo."""
        sends = {side: each.sends for side, each in self._dtls.planned.endpoints.items()}
        taken = (each.side for each in events if isinstance(each, MessageReceived))
        return {side if sends[other(side)] else other(side) for side in taken}

    def _took_twice(self, side: Side) -> bool:
        dtls = self._dtls
        echoes = not dtls.planned.endpoints[side].sends
        if side in dtls.unreported and not echoes:
            return printed_again(dtls, side) > 0
        witness = other(side) if echoes else side
        sent = Counter(each.data for each in dtls.of(MessageSent))
        taken = Counter(each.data for each in dtls.of(MessageReceived) if each.side == witness)
        blameless = not echoes and not dtls.planned.endpoints[other(side)].sends
        return not blameless and any(taken[message] > times for message, times in sent.items())

    def _readable(self, side: Side | None) -> None:
        self._judge.equal(
            "The number of unreadable datagrams", self._count_unreadable(side), 0, "rig"
        )

    def _count_unreadable(self, side: Side | None = None) -> int:
        """Count the datagrams of a side, or of both, that could hold anything.

        A stack that logs no keys may use some that the agent never had. DTLS 1.2 still shows each
        record's type, so there only an alert stays unknown.
        """
        dtls = self._dtls
        senders = [
            sent.sender
            for sent, reading in dtls.datagrams
            if side in (None, sent.sender) and reading.retransmitted_bytes is None
            if sent.sender not in dtls.keyless or reading.unknown_bytes or reading.alert_bytes
        ]
        disturbed = any(each.kind != "replay" for each in dtls.of(FaultPlanned))
        if senders and disturbed and set(senders) <= set(dtls.keyless):
            raise LackingError(f"the {senders[0]}'s records can't be read without its own key log")
        if senders:
            self._field("alerts")
        return len(senders)

    def _since_latest_fault(self) -> list[RunEvent]:
        injected, events = self._dtls.of(FaultInjected), self._dtls.record.events
        self._judge.some("The number of faults", len(injected), "rig")
        first = next(each for each in injected if each.fault == injected[-1].fault)
        return events[next(place for place, each in enumerate(events) if each is first) :]


def time_to_its_end_s(dtls: DtlsRecord) -> float:
    start_s = next((each.time_s for each in dtls.of(HandshakeStarted)), 0.0)
    return round(dtls.of(Measured)[0].time_s - start_s, 6)


def parties_of(field: str) -> list[Party]:
    if side := next((side for side in SIDES if field.startswith(side)), None):
        return [side]
    of_the_link = field.startswith(("frames", "bursts", "setup"))
    return ["link"] if of_the_link else [*SIDES, "link"] if field.endswith("_s") else [*SIDES]
