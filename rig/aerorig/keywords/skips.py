"""Skips a test that a user's own stack can't be put through, or can't be judged on."""

from typing import NoReturn

from robot.api import SkipExecution

from aerorig.errors import UsageError
from aerorig.evidence.events import Side
from aerorig.experiments import foreign_profile
from aerorig.experiments.verdict import endings
from aerorig.keywords.context import Context


def skip(context: Context, reason: str) -> NoReturn:
    context.run.recorder.skipped(f"Skipped: {reason}")
    raise SkipExecution(f"Skipped: {reason}")


def unless_configurable(context: Context) -> None:
    """The test's DTLS settings must be ones that the stacks have, or that the rig can give them."""
    bench, profile = context.bench, context.scope.profile
    if not bench.file.foreign:
        return
    for side, stack in bench.file.foreign.items():
        if not stack.dtls:
            raise UsageError(f'say in the bench which DTLS the {side} speaks, as in dtls = "1.2"')
    for reason in foreign_profile.undeclared(profile, bench):
        skip(context, reason)
    for reason in foreign_profile.unapplied(profile, bench.file):
        skip(context, reason)


def unless_measured(context: Context, field: str) -> None:
    if reason := context.result.not_measured.get(field):
        skip(context, f"{field} is unknown, since {reason}")


def unless_agent_failed_first(context: Context) -> None:
    """Only the agent's words for a failure are known."""
    session = context.session
    failed = [change.side for change in endings(session) if change.error]
    if failed and failed[0] in session.foreign:
        skip(context, f"the {failed[0]} gave up first, and only the agent tells its reason")


def if_only_own_stacks_are_unread(context: Context, senders: list[Side]) -> None:
    """Once a fault has given the sides different keys, the agent's log no longer opens both."""
    session = context.session
    if senders and all(side in session.foreign for side in senders) and session.setup.faults:
        skip(context, f"the {senders[0]}'s records can't be read without its own key log")
    if senders:
        unless_measured(context, "alerts")
