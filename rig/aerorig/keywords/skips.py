"""Skips a test that a user's own stack can't be put through, or can't be judged on."""

from typing import NoReturn

from robot.api import SkipExecution

from aerorig.analysis.picks import ALWAYS_IN_CLEAR
from aerorig.core.errors import UsageError
from aerorig.events import DatagramSent, FaultInjected
from aerorig.keywords.context import Context
from aerorig.protocols.dtls import own_stack
from aerorig.protocols.dtls.session import DtlsSession
from aerorig.suites.excuses import lacks


def skip(context: Context, reason: str) -> NoReturn:
    context.run.recorder.skipped(f"Skipped: {reason}")
    raise SkipExecution(f"Skipped: {reason}")


def unless_the_bench_has(context: Context, *names: str) -> None:
    for reason in lacks(context.bench, names) if context.bench.file.lacks else ():
        skip(context, reason)


def unless_keys_came_in_time(context: Context, session: DtlsSession, fault: str) -> None:
    if session.dtls.unreported and session.injector.passed_unread:
        skip(context, f"no key log opened the datagrams in time to {fault}")


def unless_configurable(context: Context) -> None:
    """The test's DTLS settings must be ones that the stacks have, or that the rig can give them."""
    file, scope = context.file, context.scope
    if not file.own_stacks:
        return
    for side, stack in file.own_stacks.items():
        if not stack.dtls:
            key = scope.profile.protocol
            raise UsageError(
                f'say in the bench which {key.upper()} the {side} speaks, as in {key} = "1.2"'
            )
    for reason in own_stack.other_protocol(scope.profile, file):
        skip(context, reason)
    for reason in own_stack.undeclared(scope.profile, file, context.bench.certificate_agent):
        skip(context, reason)
    for reason in own_stack.unapplied(scope.profile, file, scope.preferred):
        skip(context, reason)


def unless_faults_found_their_datagrams(context: Context) -> None:
    """The agent may learn another stack's keys only from the very datagram that is to be picked."""
    session = context.session
    if not (session.dtls.unreported and session.injector.passed_unread):
        return
    sent, readings = session.record.of(DatagramSent), session.dtls.wire.datagrams
    hit = {each.fault for each in session.record.of(FaultInjected)}
    for number, fault in enumerate(session.stage.configuration.faults, 1):
        pick = fault.pick
        for index in (each - 1 for each in session.injector.passed_unread):
            sender, reading = sent[index].sender, readings[index]
            hidden = reading.retransmitted_bytes is None and number not in hit
            missed = pick.fits(sender, reading) or (hidden and pick.sender in (None, sender))
            if missed and pick.message not in ALWAYS_IN_CLEAR and pick.after is None:
                skip(context, f"no key log opened the datagrams in time to {fault}")
