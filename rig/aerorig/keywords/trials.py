"""Runs the scripted peer against the stack that a test is about."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NoReturn

from robot.api import SkipExecution, logger

from aerorig.analysis.judge import Judge
from aerorig.analysis.trial_checks import TrialChecks
from aerorig.analysis.trial_defects import known_defect
from aerorig.core.errors import CheckFailedError, LackingError, UsageError
from aerorig.core.ids import SIDES, Side, other
from aerorig.events import Checked
from aerorig.keywords import loose_ends, skips
from aerorig.keywords.context import Context
from aerorig.keywords.scope import Draft
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.scripted.departures import Change
from aerorig.protocols.dtls.scripted.script import Script
from aerorig.protocols.dtls.scripted.session import TrialSession
from aerorig.report.timeline import timeline
from aerorig.scenarios.trial import Patience, Trials


def stack_side(context: Context) -> Side:
    """A test's tags name it. A bench with one own stack needs none."""
    about = context.run.recorder.proof.statement.about
    sides = [side for side in SIDES if side in about] or list(context.file.own_stacks)
    if len(sides) != 1:
        raise UsageError("say whom the scripted peer meets: tag the test on:client or on:server")
    return sides[0]


def not_applicable(context: Context, reason: str) -> NoReturn:
    context.run.recorder.not_applicable(f"Not applicable: {reason}")
    raise SkipExecution(reason)


def prepare_trials(context: Context, kex: str | None = None, seed: int | None = None) -> Trials:
    """Issue the certificates for trials with the test's link and DTLS settings."""
    scope, link = context.scope, context.link
    if scope.faults or scope.drop:
        raise UsageError("the scripted peer takes no planned faults; use its own keywords")
    loose_ends.leave_handshake(context)
    skips.unless_configurable(context)
    skips.unless_the_bench_has(context, link.name)
    context.run.use_link(link)
    configuration = Configuration(
        link,
        (context.profile if context.run.dry else scope.profile).amended({"kex": kex}),
        context.next_seed() if seed is None else seed,
        seeded_keys=not context.run.for_credit,
    )
    trials = Trials(context.bench, context.run.log, configuration)
    plan = trials.stage.plan
    skips.unless_the_bench_has(context, plan.profile.dtls, *(a.name for a in plan.algorithms))
    context.run.use_algorithms(*plan.algorithms)
    return trials


def run_trial(
    context: Context, script: Script, patience: Patience = "full", trials: Trials | None = None
) -> TrialSession:
    """Run one script, and make it the run that later checks are of. A crash fails the test."""
    trials = trials or prepare_trials(context)
    session = trials.run(script, patience)
    context.scope.trials = trials
    note_trial(context, session)
    return session


def note_trial(context: Context, session: TrialSession) -> None:
    context.run.recorder.relies_on(session.record)
    entries = timeline(session.record.events)
    logger.info("\n".join(f"{e.time_s:9.3f} s  {e.who}: {e.what}" for e in entries))
    loose_ends.note_crashes(context, session)


def checks_of(context: Context, session: TrialSession) -> TrialChecks:
    is_agent = session.result.stack not in context.bench.file.own_stacks
    return TrialChecks(
        session.record, session.result, _OfTheAgent(context) if is_agent else context
    )


class _OfTheAgent(Judge):
    """Makes a known failure of a check that fails from a known defect of the agent's."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def hold(self, check: Checked) -> None:
        recorder = self._context.run.recorder
        if not (known := known_defect(str(check.value))):
            self._context.hold(check)
            return
        with recorder.expecting(seeded=False), suppress(CheckFailedError):
            self._context.hold(check)
        recorder.known_failure(known)


def play(context: Context, patience: Patience, check: Callable[[TrialChecks], None]) -> None:
    """Run the control and then the script that the test has drafted, and check what came of it."""
    scope, draft = context.scope, context.scope.draft
    script = Script(other(stack_side(context)), draft.terms, draft.departures)
    scope.draft, scope.untried, scope.played = draft.without_departures(), [], []
    for trials in _controlled(context, script, draft):
        session = trials.session
        if script.departures:
            session = run_trial(context, script, patience, trials)
            if not session.result.crash:
                checks_of(context, session).shown(list(_absent_fields(session)))
        scope.played.append(session)
        check(checks_of(context, session))
        if trials.may_have_hung and (how := trials.stopped_answering(script)):
            context.run.recorder.failed(f"The {session.result.stack}'s own stack failed: {how}")


def _absent_fields(session: TrialSession) -> Iterator[str]:
    for each in session.peer.script.of(Change):
        if (sent := session.peer.writer.built.get(each.message)) and not sent.find(each.path):
            names = dict.fromkeys(field.name for field in sent.walk())
            yield f"its {each.message} has no {each.path}, but only {', '.join(names)}"


def _controlled(context: Context, script: Script, draft: Draft) -> Iterator[Trials]:
    """Give trials for each key exchange, once the stack has carried data with a sound peer."""
    for kex in draft.key_exchanges or (None,):
        trials = prepare_trials(context, kex, draft.seed)
        control = run_trial(context, script.control, "full", trials)
        for need in draft.needs:
            if (lack := need(control)) and context.run.dry and context.file.own_stacks:
                skips.skip(context, f"only in this rehearsal, whose agent {lack}")
            elif lack:
                not_applicable(context, f"the {control.result.stack} {lack}")
        checks_of(context, control).control_held()
        if kex and control.result.group != trials.stage.plan.kex.code_point:
            raise LackingError(f"the {control.result.stack} chose another key exchange than {kex}")
        yield trials
