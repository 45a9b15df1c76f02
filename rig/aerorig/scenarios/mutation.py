"""Plays random scripts against a stack until it crashes or hangs, and makes that script small."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from aerorig.bench.bench import Bench
from aerorig.core.errors import BenchError
from aerorig.core.ids import Side, other
from aerorig.core.seeds import derive_seed
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.protocols.dtls.scripted.mutations import Mutator
from aerorig.protocols.dtls.scripted.script import Script, Terms
from aerorig.scenarios.trial import Trials

LINK = {"rate": 100_000_000, "delay_s": 0.001}
"""Of the packet link that carries the scripts."""
_CONNECTION_ID = bytes.fromhex("c1d0c1d0")
_COOKIE_BYTES = 32


@dataclass(frozen=True)
class Attempt:
    script: Script
    took_place: bool
    """Whether any of its departures reached the stack."""
    finding: str | None
    """How the stack crashed or hung."""


class Mutation:
    def __init__(self, bench: Bench, stack: Side, profile: Profile, seed: int) -> None:
        self._bench, self._stack = bench, stack
        link = bench.file.link.choose("packet", LINK)
        self._configuration = Configuration(link, profile, seed)
        self._trials = Trials(bench, EventLog(), self._configuration)
        self.profile = self._trials.stage.plan.profile
        self._mutators = dict(self._sound_terms())

    def attempts(self) -> Iterator[Attempt]:
        """The same seed gives the same scripts, without end."""
        while True:
            for terms, mutator in self._mutators.items():
                yield self._attempt(self._trials, Script(other(self._stack), terms, mutator.draw()))

    def smallest(self, script: Script) -> Script:
        """Drop each departure that the finding doesn't need."""
        for needless in script.departures:
            rest = replace(
                script, departures=tuple(e for e in script.departures if e is not needless)
            )
            if rest.departures and self.replay(rest, EventLog()):
                script = rest
        return script

    def replay(self, script: Script, log: EventLog) -> str | None:
        """Play it as a test does: after its control, and on a stack that has started afresh."""
        trials = Trials(self._bench, log, self._configuration)
        try:
            if not trials.run(script.control).result.carried_on:
                return None
        except BenchError:  # A stack at an address may not have come back.
            return None
        return self._attempt(trials, script).finding

    def _sound_terms(self) -> Iterator[tuple[Terms, Mutator]]:
        """Give the kinds of handshake that the stack completes. It must complete the plainest."""
        retry = Terms(cookie_bytes=_COOKIE_BYTES) if self._stack == "client" else Terms(shares=())
        for number, terms in enumerate((Terms(), retry, Terms(connection_id=_CONNECTION_ID))):
            session = self._trials.run(Script(other(self._stack), terms))
            result = session.result
            if result.carried_on:
                yield terms, Mutator(session.peer, derive_seed(self._configuration.seed, number))
            elif not number:
                cause = result.crash or " and ".join(result.alerts) or "no alert"
                raise BenchError(f"the {self._stack} carries no data with a sound peer ({cause})")

    def _attempt(self, trials: Trials, script: Script) -> Attempt:
        result = trials.run(script, "mutation").result
        finding = result.crash
        if not finding and trials.may_have_hung:
            finding = trials.stopped_answering(script)
        return Attempt(script, len(result.not_shown) < len(result.departures), finding)
