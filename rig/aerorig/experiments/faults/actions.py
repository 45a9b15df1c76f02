"""What a test can do to a session once its handshake has ended, well or badly."""

from aerorig.errors import LackingError, UsageError
from aerorig.evidence.events import DatagramSent, KeyUpdateOrdered, Side
from aerorig.experiments.endpoints.base import AgentEndpoint
from aerorig.experiments.faults.kinds import LONGEST_S, check_range
from aerorig.experiments.faults.picks import Counter, Pick
from aerorig.experiments.session import Session
from aerorig.experiments.unmeasured import NO_KEYS
from aerorig.experiments.verdict import lacks_keys

_ANSWER_S = 1.0
"""How long a user's own stack is given to answer, since it doesn't say when it is done."""


def settle(session: Session) -> None:
    """Let whatever is on its way arrive, and be answered."""
    session.check_current()
    progress = session.progress
    progress.wait(lambda: progress.drained)
    if session.foreign:
        progress.wait(lambda: False, _ANSWER_S)
        progress.wait(lambda: progress.drained)
    session.link.confirm()


def idle(session: Session, for_s: float) -> None:
    """Time passes even on a link that is down."""
    check_range("the time", for_s, 0, LONGEST_S)
    session.check_current()
    session.scheduler.run_until(lambda: False, session.scheduler.now_s + for_s)
    session.link.confirm()


def outlast_timers(session: Session) -> str | None:
    """Idle until no DTLS timer runs any more, or give the reason why that time never came."""
    session.check_current()
    reason = session.progress.wait(lambda: session.progress.stalled)
    session.link.confirm()
    return reason


def picked(session: Session, pick: Pick) -> list[tuple[int, DatagramSent]]:
    """Apply a pick to the datagrams that DTLS has sent so far. Each comes with its number."""
    settle(session)
    wire, counter, found = session.wire(), Counter(pick), []
    if counter.needs_keys and lacks_keys(session, wire):
        raise LackingError(NO_KEYS)
    for sent, reading in zip(session.record.of(DatagramSent), wire.datagrams, strict=True):
        if sent.copy_of is None and (number := counter.take(sent.sender, reading)):
            found.append((number, sent))
        if sent.datagram == session.injector.datagrams_until_over:
            counter.handshake_over()
    return found


def replay(session: Session, pick: Pick) -> None:
    """Send the picked datagrams again as they were, in their order and from their senders."""
    originals = picked(session, pick)
    fault = session.injector.plan("replay", f"replay {pick}", pick.numbers)
    for number, sent in originals:
        copy = session.injector.copy(sent)
        what = f"datagram {sent.datagram} replayed as {copy}"
        session.injector.note(fault, "replay", number, sent.sender, copy, what)
    settle(session)


def restart(session: Session, side: Side) -> None:
    _agent(session, side, "restart")
    settle(session)
    fault = session.injector.plan("restart", f"restart the {side}")
    session.injector.note(fault, "restart", 1, side, None, f"the {side} is restarted")
    session.sides.restart(side)
    settle(session)


def update_keys(session: Session, side: Side, *, both: bool) -> bool:
    """Have a side send a KeyUpdate, and say whether it was in a state to."""
    if session.setup.profile.dtls != "1.3":
        raise UsageError("only DTLS 1.3 can update its keys; in 1.2, make a new handshake")
    settle(session)
    endpoint = _agent(session, side, "order a key update from")
    if endpoint.state != "established":
        return False
    session.record.add(KeyUpdateOrdered(side=side, both=both))
    endpoint.update_keys("both" if both else "own")
    settle(session)
    return True


def _agent(session: Session, side: Side, wish: str) -> AgentEndpoint:
    endpoint = session.endpoints[side]
    if not isinstance(endpoint, AgentEndpoint):
        raise LackingError(f"the rig can't {wish} the {side}'s own stack")
    return endpoint
