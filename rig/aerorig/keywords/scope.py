"""The state of one suite or test: its settings so far, and what it has done with them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from aerorig.analysis.policy.policy import Policy
from aerorig.analysis.result import HandshakeResult
from aerorig.analysis.sealed import SealedResult
from aerorig.bench.link_settings import Link
from aerorig.core.ids import Side
from aerorig.keywords.unused_settings import Unused
from aerorig.protocols.dtls.faults.kinds import Fault
from aerorig.protocols.dtls.profile import Profile
from aerorig.protocols.dtls.scripted.departures import Departure
from aerorig.protocols.dtls.scripted.features import Need
from aerorig.protocols.dtls.scripted.script import Terms
from aerorig.protocols.dtls.scripted.session import TrialSession
from aerorig.protocols.sealed.module import Module, Opening
from aerorig.protocols.sealed.session import SealedMessage
from aerorig.scenarios.handshake import Handshake
from aerorig.scenarios.sealed import Exchange
from aerorig.scenarios.trial import Trials


@dataclass
class Outcome:
    """How a handshake ended, and what the test has made of that."""

    number: int
    """Among the test's own handshakes."""
    result: HandshakeResult
    profile: Profile
    """The test's settings at the time."""
    silence: str | None
    """Why it shows no refusal, if nothing of the rig's crossed the link."""
    link_failed: bool
    no_refusal: str | None = None
    """Why it shows none by an own stack, although that was asked."""
    checked: bool = False
    """Whether a check has looked at it, or may have through the result that the test kept."""
    ending_read: bool = False
    """Whether a step has looked at how it ended, through the result that the test kept."""
    set_up: object = None
    """Its link, settings and faults, if the test asked for it as a handshake from the start."""
    ended_s: float = 0.0
    """From its first hello to its success or failure."""
    limited: frozenset[tuple[str, str]] = frozenset()
    """The figures and relations of the limits that it has been held to."""
    timed: bool = False
    """Whether its time was held to a limit, although it failed."""
    cause: str | None = None
    """The cause of its failure, as a check has confirmed it."""
    excused_faults: int = 0
    """So many of its first faults need not have happened."""
    excused_drops: bool = False


@dataclass(frozen=True)
class Draft:
    """The script that a test has written so far."""

    terms: Terms = field(default_factory=Terms)
    departures: tuple[Departure, ...] = ()
    needs: tuple[Need, ...] = ()
    key_exchanges: tuple[str, ...] = ()
    seed: int | None = None

    def without_departures(self) -> Self:
        return replace(self, departures=())


@dataclass
class Scope:
    name: str = ""
    link: Link | None = None
    profile: Profile = field(default_factory=Profile)
    preferred: frozenset[str] = frozenset()
    """The settings that need not reach an own stack."""
    unused: Unused = field(default_factory=Unused)
    stand_ins: tuple[Side, ...] = ()
    """The sides on which the agent takes an own stack's place."""
    controls: tuple[tuple[object, float], ...] = ()
    """Each set-up that has worked without its flaw, with the time to allow a handshake in it."""
    drop: frozenset[int] = frozenset()
    faults: tuple[Fault, ...] = ()
    untried: list[str] = field(default_factory=list)
    """The faults that this scope has planned since its latest handshake."""
    session_is_to_follow: bool = False
    """Whether it has named a link since its latest handshake."""
    handshakes: int = 0
    latest: tuple[Handshake, Outcome] | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    spoil_answers: bool = False
    radio_figures: Mapping[str, float | None] | None = None
    modules: dict[Side, Module] | None = None
    sealed: tuple[Exchange, SealedMessage, SealedResult] | None = None
    sealed_link: Link | None = None
    opening: Opening | None = None
    opening_change: str | None = None
    draft: Draft = field(default_factory=Draft)
    trials: Trials | None = None
    policy: Policy | None = None
    played: list[TrialSession] = field(default_factory=list)
    """The trials of the latest script, one for each key exchange."""

    def inner(self, name: str) -> Self:
        """An inner scope starts with its parent's settings, and its latest handshake."""
        latest = self.latest and (
            self.latest[0],
            replace(self.latest[1], checked=True, set_up=None),
        )
        outcomes = [latest[1]] if latest else []
        inner = replace(self, name=name, handshakes=0, untried=[], session_is_to_follow=False)
        return replace(inner, latest=latest, outcomes=outcomes)
