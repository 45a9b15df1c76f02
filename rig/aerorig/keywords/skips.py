"""Skips a test that a user's own stack can't be put through, or can't be judged on."""

from typing import NoReturn

from robot.api import SkipExecution

from aerorig.errors import UsageError
from aerorig.evidence.events import DatagramSent, FaultInjected, Side
from aerorig.experiments import foreign_profile
from aerorig.experiments.faults.picks import ALWAYS_IN_CLEAR
from aerorig.experiments.session import Session
from aerorig.experiments.testrun.excuses import lacks
from aerorig.experiments.verdict import endings
from aerorig.keywords.context import Context


def skip(context: Context, reason: str) -> NoReturn:
    context.run.recorder.skipped(f"Skipped: {reason}")
    raise SkipExecution(f"Skipped: {reason}")


def unless_the_bench_has(context: Context, *names: str) -> None:
    for reason in lacks(context.bench, names) if context.bench.file.lacks else ():
        skip(context, reason)


def unless_keys_came_in_time(context: Context, session: Session, fault: str) -> None:
    if session.foreign and session.injector.passed_unread:
        skip(context, f"no key log opened the datagrams in time to {fault}")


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


def unless_faults_found_their_datagrams(context: Context) -> None:
    """The agent may learn another stack's keys only from the very datagram that is to be picked."""
    session = context.session
    if not (session.foreign and session.injector.passed_unread):
        return
    sent, readings = session.record.of(DatagramSent), session.wire().datagrams
    hit = {each.fault for each in session.record.of(FaultInjected)}
    for number, fault in enumerate(session.setup.faults, 1):
        pick = fault.pick
        for index in (each - 1 for each in session.injector.passed_unread):
            sender, reading = sent[index].sender, readings[index]
            hidden = reading.retransmitted_bytes is None and number not in hit
            missed = pick.fits(sender, reading) or (hidden and pick.sender in (None, sender))
            if missed and pick.message not in ALWAYS_IN_CLEAR and pick.after is None:
                skip(context, f"no key log opened the datagrams in time to {fault}")


def count_unreadable(context: Context, side: Side | None = None) -> int:
    """Count the datagrams of a side, or of both, that could hold anything.

    A stack that logs no keys may use some that the agent never had. DTLS 1.2 still shows each
    record's type, so there only an alert stays unknown.
    """
    session, senders = context.session, []
    for sent, reading in zip(
        session.record.of(DatagramSent), session.wire().datagrams, strict=True
    ):
        telling = sent.sender in session.foreign and not (
            reading.unknown_bytes or reading.alert_bytes
        )
        if side in (None, sent.sender) and reading.retransmitted_bytes is None and not telling:
            senders.append(sent.sender)
    if senders and session.setup.faults and all(each in session.foreign for each in senders):
        skip(context, f"the {senders[0]}'s records can't be read without its own key log")
    if senders:
        unless_measured(context, "alerts")
    return len(senders)
