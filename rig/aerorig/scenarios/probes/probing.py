"""A series of trials of one stack, and what they have shown so far."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from aerorig.analysis.policy.breaches import Breach, breaches
from aerorig.analysis.policy.policy import Policy, Rule
from aerorig.core.ids import Side, other
from aerorig.events import DatagramSent
from aerorig.protocols.dtls.certificates.credentials import Credentials
from aerorig.protocols.dtls.scripted.departures import Departure, Probe
from aerorig.protocols.dtls.scripted.script import Script, Terms
from aerorig.protocols.dtls.scripted.session import TrialSession
from aerorig.scenarios.trial import Patience, Trials
from aerorig.wire.session import Datagram

SOUND = Terms()


class NotApplicableError(Exception):
    """The rule asks nothing of this stack. The message says why."""


@dataclass
class Probing:
    policy: Policy
    side: Side
    """The stack's."""
    trials: Trials
    flawed_server: Callable[[str], Credentials]
    control: TrialSession
    """A trial with the bench's own terms, in which the stack carried data."""
    note: Callable[[TrialSession], None]
    """Is given each trial when it ends."""
    post_quantum_groups: list[int]
    """Those that the bench lists for the stack."""
    can_change_host: bool
    """Whether a peer that moves gets another IP address, and not only another port."""
    starts_afresh: bool
    """Whether each trial meets a new start of the stack."""
    found: list[Breach] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Why a probe proves nothing. With one of these, finding no breach is no pass."""
    count: int = 0

    def __post_init__(self) -> None:
        self.found += breaches(self.policy, self.control.wire)

    @property
    def version(self) -> int:
        """The one that the bench gives the stack."""
        assert self.control.wire.hello
        return self.control.wire.hello.version

    def ask(
        self,
        terms: Terms = SOUND,
        *departures: Departure,
        patience: Patience = "refusal",
        unseeded: bool = False,
    ) -> TrialSession:
        script = Script(other(self.side), terms, (*[Probe()] * (terms != SOUND), *departures))
        session = self.trials.run(script, patience, unseeded=unseeded)
        self.count += 1
        self.note(session)
        self.found += breaches(self.policy, session.wire)
        return session

    def present(self, credentials: Credentials) -> None:
        """Give the peer other certificates from now on, and the stack what goes with them."""
        stage = self.trials.stage
        held = stage.plan.credentials | {other(self.side): credentials}
        self.trials.stage = replace(stage, plan=replace(stage.plan, credentials=held))

    def accuse(self, rule: Rule, what: str, *names: str) -> None:
        self.found.append(Breach(rule, self.side, what, names))

    def of_the_stack(self, rule: Rule) -> list[Breach]:
        return [b for b in dict.fromkeys(self.found) if (b.rule, b.side) == (rule, self.side)]


def datagrams_of(session: TrialSession) -> list[Datagram]:
    return [Datagram(each.sender, each.payload) for each in session.record.of(DatagramSent)]
