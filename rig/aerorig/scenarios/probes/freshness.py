"""Finds a random or a key share that a stack uses twice.

The peer says the very same each time, so that no value of the stack's differs only because of it.
"""

from aerorig.analysis.policy.freshness import Freshness
from aerorig.core.ids import other
from aerorig.protocols.dtls.scripted.script import Script
from aerorig.scenarios.probes.probing import Probing, datagrams_of
from aerorig.wire.readings import Terms
from aerorig.wire.session import read_session

HANDSHAKES = 3


def across_starts(probing: Probing) -> None:
    freshness = Freshness(probing.policy)
    for number in range(1, HANDSHAKES + 1):
        _compare(probing, freshness, probing.ask(patience="full", unseeded=True).wire, number)
    if not probing.starts_afresh:
        probing.doubts.append("nothing restarts it; give it a `reset` in the bench file")


def within_a_start(probing: Probing) -> None:
    """A server may draw one key when it starts, and use it for every client."""
    freshness, session = Freshness(probing.policy), probing.ask(patience="full", unseeded=True)
    _compare(probing, freshness, session.wire, 1)
    for number in range(2, HANDSHAKES + 1):
        peer = probing.trials.constant_peer(Script(other(probing.side)))
        first = session.run.complete(session.meet_again(peer))
        probing.note(session)
        _compare(probing, freshness, read_session(datagrams_of(session)[first:], []), number)


def _compare(probing: Probing, freshness: Freshness, terms: Terms, number: int) -> None:
    if not terms.shares[probing.side]:
        probing.doubts.append(f"it didn't get as far as its key share in handshake {number}")
    probing.found += freshness.repeats(terms, f"handshake {number}")
