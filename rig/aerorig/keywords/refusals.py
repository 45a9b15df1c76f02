"""Keywords that judge a refusal by what a side did, and not by its words."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from aerorig.analysis import refusal
from aerorig.analysis.refusal import Provocation
from aerorig.core.errors import LackingError, UsageError
from aerorig.core.ids import SIDES, Side, other
from aerorig.events import HandshakeStarted
from aerorig.keywords import skips
from aerorig.keywords.context import rig_keyword
from aerorig.keywords.faults import FaultKeywords
from aerorig.keywords.handshakes import HandshakeKeywords
from aerorig.protocols.dtls.configuration import DEFAULT_TIMEOUT_S
from aerorig.protocols.dtls.faults.provocations import provocation
from aerorig.protocols.dtls.profile import Profile

_TIMES_THE_CONTROL = 2
_LEAST_PATIENCE_S = 30.0


class RefusalKeywords(HandshakeKeywords, FaultKeywords):
    @rig_keyword
    def handshake_should_be_refused_by(
        self, side: Side, agents_alert: str | None = None, agents_reason: str | None = None
    ) -> None:
        """Runs a handshake with the flaw that the test has set up, which this side must refuse.

        Once the flaw has reached it, the side must send no Finished, and neither take nor send
        data. It may stay silent, or send any alert that the RFCs allow. Its peer must not have
        ended the handshake first. The planned faults are then cleared.

        Your own stack must first complete the same handshake without the flaw. The agent is held
        to ``agents_alert`` and ``agents_reason`` instead, which name the cause.

        | `Start Server`                   | flaw=expired |
        | `Handshake Should Be Refused By` | client       |
        """
        context = self.context
        with self._provoked(side) as asked:
            dtls, name = context.session.dtls, f"The {side}'s answer to {asked.what}"
            self._tempt(side)
            how = refusal.acceptance(dtls, side)
            context.rule_out(name, how and f"The {side} accepted {asked.what}: it {how}", side)
            self._prove_the_flaw(side)
            alert = refusal.forestalled(dtls, side)
            went_on = f"The {side} went on after {asked.what}, until the {other(side)} sent {alert}"
            context.rule_out(f"The end of the handshake by the {side}", alert and went_on, side)
            wrong = refusal.forbidden_alert(dtls, side, asked)
            with_it = wrong and f"The {side} refused {asked.what} with the alert {wrong}"
            context.rule_out(f"The {side}'s alert", with_it, side)
            if side in context.file.own_stacks:
                refusal.require_readable_answer(dtls, side)
                if side not in dtls.unreported:
                    context.checks.never_completed(side)
                return
            if agents_alert:
                context.checks.alert_sent(side, *agents_alert.split(" or "))
            context.checks.state(side, "failed", agents_reason)
            context.checks.never_completed(side)
            context.checks.no_application_data()

    @rig_keyword
    def handshake_should_give_no_session(self) -> None:
        """Does `Handshake Should Be Refused By` for a flaw that either side may be first to notice.

        No agent completes, and no side takes or sends data. Use it where the flaw leaves the sides
        with different keys, or where a side must not have offered what its peer needs.
        """
        context = self.context
        with self._provoked(*SIDES) as asked:
            dtls = context.session.dtls
            for side in SIDES:
                self._tempt(side)
            shown = refusal.session_shown(dtls)
            who = " and the ".join(context.file.own_stacks or SIDES)
            finding = shown and f"The {who} accepted {asked.what}: {shown}"
            context.rule_out(f"The outcome of {asked.what}", finding, SIDES)
            self._prove_the_flaw("server")
            if not context.file.own_stacks:
                context.checks.no_application_data()

    @rig_keyword
    def attempt_doomed_handshake(self) -> dict[str, Any]:
        """Does `Attempt Handshake` with faults that may keep it from ever ending.

        Your own stack need never give up. So it first completes the handshake without the faults,
        and is then given twice the time that this took, and its ``patience_s``.
        """
        skips.unless_configurable(self.context)
        sound = self.context.scope.profile.without_faults()
        return self._attempt(self._control(sound, "the faults", *SIDES))

    @contextmanager
    def _provoked(self, *sides: Side) -> Iterator[Provocation]:
        """Run the control, and the handshake with the flaw. An acceptance needs no control."""
        context, scope = self.context, self.context.scope
        skips.unless_configurable(context)
        sound = scope.profile.without_faults()
        asked = provocation(scope.profile, scope.faults, context.profile.dtls)
        if asked is None:
            kept = context.profile.model_dump(include={"protocol", "dtls"})
            sound = Profile().amended(kept)
            settings = [f"{k} = {v}" for k, v in scope.profile.departures.items() if k not in kept]
            if not settings:
                raise UsageError("there is nothing to refuse; set a flaw up, or alter a message")
            asked = Provocation(f"a handshake with {', '.join(settings)}")
        timeout_s, no_control = DEFAULT_TIMEOUT_S, None
        try:
            timeout_s = self._control(sound, asked.what, *sides)
        except LackingError as reason:
            no_control = reason
        self._attempt(timeout_s)
        context.handshake.run.complete(context.session.settle())
        yield asked
        if no_control:
            raise no_control
        context.outcome.cause = context.result.error
        self.clear_faults()

    def _control(self, sound: Profile, flaw: str, *sides: Side) -> float:
        """Show that an own stack doesn't refuse everything. Give the time to allow a handshake."""
        context, scope = self.context, self.context.scope
        stacks = {side: stack for side, stack in context.file.own_stacks.items() if side in sides}
        if not stacks:
            return DEFAULT_TIMEOUT_S
        set_up = dict(context.link), dict(sound)
        for earlier, timeout_s in scope.controls:
            if earlier == set_up:
                return timeout_s
        flawed = scope.profile, scope.faults, scope.drop, scope.untried
        scope.profile, scope.faults, scope.drop = sound, (), frozenset()
        try:
            self._attempt(DEFAULT_TIMEOUT_S)
            error, dtls = context.result.error, context.session.dtls
            hollow = f"The handshake fails even without {flaw}, so nothing is shown ({error})"
            context.rule_out(f"The handshake without {flaw}", error and hollow, list(stacks))
        finally:
            scope.profile, scope.faults, scope.drop, scope.untried = flawed
        taken_s = dtls.ended.time_s - dtls.of(HandshakeStarted)[0].time_s
        patience_s = max(_LEAST_PATIENCE_S, *(stack.patience_s for stack in stacks.values()))
        timeout_s = _TIMES_THE_CONTROL * taken_s + patience_s
        scope.controls = (*scope.controls, (set_up, timeout_s))
        return timeout_s

    def _tempt(self, side: Side) -> None:
        """An own stack may hold a session that neither it nor the wire shows yet."""
        session, stack = self.context.session, self.context.file.own_stacks.get(side)
        if stack and side in session.dtls.own_stacks and not self.context.result.ok:
            session.run.complete(session.offer_data(side, stack.patience_s))

    def _prove_the_flaw(self, side: Side) -> None:
        context = self.context
        context.checks.was_asked(side)
        if context.scope.faults:
            self.faults_should_have_happened()
        for what, why in context.session.faults_not_shown():
            context.rule_out(f"The arrival of {what}", f"Not shown: {what}, since {why}", "rig")
