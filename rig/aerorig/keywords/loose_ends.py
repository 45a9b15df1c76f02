"""What a test has to show whether or not it asks: no crash, its faults, and a real refusal."""

from collections.abc import Iterator
from contextlib import suppress

from robot.api import SkipExecution

from aerorig.analysis import doubts
from aerorig.core.errors import BenchError
from aerorig.events.plan import Party
from aerorig.keywords import skips
from aerorig.keywords.context import Context
from aerorig.keywords.scope import Outcome
from aerorig.network.session import Session
from aerorig.suites.recorder import Witness

_IF_IT_WAS_TO_FAIL = ". If it was to fail, say so with `Handshake Should Have Failed`"


class LooseEnds(Witness):
    def __init__(self, context: Context) -> None:
        self._context = context

    def parties(self) -> list[Party]:
        return self._context.parties()

    def note_check(self, *, by_the_rig: bool) -> None:
        """The rig's checks see only the latest handshake. Another's may sum up all so far.

        That one can account for a failure only if the test has looked at how they ended.
        """
        outcomes = self._context.scope.outcomes
        for each in outcomes[-1:] if by_the_rig else outcomes:
            each.checked |= by_the_rig or each.result.ok or each.ending_read

    def note_ending_read(self) -> None:
        for each in self._context.scope.outcomes:
            each.ending_read = True

    def testify(self, *, ran_to_its_end: bool) -> None:
        context, recorder = self._context, self._context.run.recorder
        if context.link_run and not recorder.proof.runs:
            recorder.relies_on(context.link_run.record)
        if ran_to_its_end:
            for doubt in _unexplained_failures(context.scope.outcomes):
                recorder.failed(f"Not shown: {doubt}")
        try:
            with suppress(SkipExecution):
                leave_handshake(context, prove_faults=ran_to_its_end)
        except BenchError as fault:
            recorder.keyword_faulted(fault)
            context.bench.close()
        if ran_to_its_end:
            give_up_untried_faults(context)
        if ran_to_its_end and recorder.proof.test and recorder.proof.steps.account.checks:
            for each in (each for each in context.scope.outcomes if not each.checked):
                ending = "succeeded" if each.result.ok else f"failed ({each.result.error})"
                advice = "" if each.result.ok else _IF_IT_WAS_TO_FAIL
                recorder.failed(
                    f"Not shown: handshake {each.number} {ending}, and nothing checked it{advice}"
                )


def leave_handshake(context: Context, *, prove_faults: bool = True) -> None:
    """Judge the latest handshake's session, before another takes its place or the test ends."""
    if context.scope.latest is None:
        return
    session, outcome = context.scope.latest[0].session, context.scope.latest[1]
    try:
        session.run.complete(session.look_for_a_late_crash())
    finally:
        note_crashes(context, session)
    if prove_faults:
        drops = () if outcome.excused_drops else outcome.result.drops_not_reached
        missed = [(f"drop datagram {number}", "the handshake had fewer") for number in drops]
        for what, why in session.faults_not_shown(outcome.excused_faults) + missed:
            skips.unless_keys_came_in_time(context, session, what)
            context.run.recorder.failed(f'Not shown: the fault "{what}" never happened ({why})')


def note_crashes(context: Context, session: Session) -> None:
    for crash in doubts.crashes(session.record):
        context.run.recorder.failed(crash)


def give_up_untried_faults(context: Context) -> None:
    for what in context.scope.untried:
        context.run.recorder.failed(
            f'Not shown: the fault "{what}" never happened (no handshake followed its planning)'
        )


def _unexplained_failures(outcomes: list[Outcome]) -> Iterator[str]:
    """A sweep over noise may lose some handshakes whole, so long as it shows the same ones too."""
    heard = [each.profile for each in outcomes if not each.silence]
    for each in outcomes:
        error = each.result.error
        if each.silence and not each.link_failed:
            yield f"{each.silence} in handshake {each.number}, so nothing was refused ({error})"
        elif each.silence and each.profile not in heard and "link" not in (each.cause or ""):
            yield (
                f"{each.silence} in handshake {each.number}, so nothing was refused ({error}). "
                "If the link was to fail, name that in `Handshake Should Have Failed`"
            )
        elif each.no_refusal and not (each.cause or each.silence):
            yield (
                f"{each.no_refusal} handshake {each.number}, so your stack refused nothing "
                f"({error}). If it was to fail so, name that in `Handshake Should Have Failed`"
            )
        elif each.timed and each.cause is None:
            yield (
                f"handshake {each.number} failed ({error}), so its time meets no limit"
                + _IF_IT_WAS_TO_FAIL
            )
