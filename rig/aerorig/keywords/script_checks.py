"""Keywords that play a drafted script against the stack, and check what the stack did."""

from collections.abc import Iterator

from aerorig.analysis.conduct import RULES
from aerorig.analysis.trial_checks import TrialChecks
from aerorig.core.errors import UsageError
from aerorig.core.settings import unknown
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.keywords.trials import checks_of, play
from aerorig.protocols.dtls.scripted.departures import message_name
from aerorig.protocols.dtls.scripted.session import TrialSession
from aerorig.wire.names import ALERT_NAMES


class ScriptCheckKeywords(Keywords):
    @rig_keyword
    def stack_should_refuse(self) -> None:
        """Plays the script. After the departure the stack sends no Finished and accepts no data.

        Like each keyword that plays a script, it first runs the control: the same handshake
        without the departures, in which data must cross both ways. Each departure must then take
        place, and the stack must neither crash nor hang. The next script starts without them.
        """
        play(self.context, "refusal", TrialChecks.refused)

    @rig_keyword
    def stack_should_abort(self) -> None:
        """Does `Stack Should Refuse`. The stack also derives no keys, and doesn't go on waiting."""
        play(self.context, "full", TrialChecks.aborted)

    @rig_keyword
    def stack_should_carry_on(self) -> None:
        """Plays the script. The handshake completes, and at the end data crosses both ways."""
        play(self.context, "full", TrialChecks.carried_on)

    @rig_keyword
    def stack_should_carry_on_or_end(self) -> None:
        """Plays the script. The stack carries on, or shows that it has ended the session."""
        play(self.context, "full", TrialChecks.carried_on_or_ended)

    @rig_keyword
    def stack_should_drop_the_data(self) -> None:
        """Does `Stack Should Survive`. The stack takes none of the script's data."""
        self._takes_data(0, 0)

    @rig_keyword
    def stack_should_accept_the_data_once(self, *, may_drop: bool = False) -> None:
        """Does `Stack Should Carry On Or End`. It takes each record of the script's data once."""
        self._takes_data(0 if may_drop else 1, 1)

    @rig_keyword
    def stack_should_survive(self) -> None:
        """Plays the script. The stack neither crashes nor hangs, and any error alert is fatal."""
        play(self.context, "refusal", TrialChecks.survived)

    @rig_keyword
    def stack_should_have_sent(self, message: str, times: int = 1) -> None:
        """In the script just played, the stack sent this message at least so often."""
        for session in self._played():
            checks_of(self.context, session).sent(message_name(message), times)

    @rig_keyword
    def any_alert_should_have_been(self, alert: str) -> None:
        """In the script just played, the stack sent this alert or none. Join several with "or"."""
        for name in (allowed := alert.split(" or ")):
            if name not in ALERT_NAMES.values():
                raise UsageError(unknown("alert", name, ALERT_NAMES.values()))
        for session in self._played():
            checks_of(self.context, session).any_alert_was(allowed)

    @rig_keyword
    def stack_should_have_kept_the_rule(self, rule: str) -> None:
        """In the script just played, the stack kept a rule of docs/reference/conformance.md."""
        if rule not in RULES:
            raise UsageError(unknown("rule", rule, RULES))
        for session in self._played():
            checks_of(self.context, session).kept(rule, RULES[rule](session.record))

    def _takes_data(self, least: int, most: int) -> None:
        def check(checks: TrialChecks) -> None:
            checks.took_data(least, most)
            checks.carried_on_or_ended() if most else checks.survived()

        play(self.context, "full" if most else "refusal", check)

    def _played(self) -> Iterator[TrialSession]:
        if not self.context.scope.played:
            raise UsageError(
                "no script has been played yet; use `Stack Should Carry On` or its like"
            )
        return iter(self.context.scope.played)
