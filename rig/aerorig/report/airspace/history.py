"""Reads an airspace's log once, for what its report shows through time and on the map."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from aerorig import events
from aerorig.air.tracks import Place, Track
from aerorig.analysis.airspace.result import AirspaceResult
from aerorig.analysis.airspace.tally import Tally
from aerorig.analysis.airspace.times import Times
from aerorig.core.errors import UsageError
from aerorig.events.log import read_log

STEPS = 60
MOST_ON_THE_MAP = 250


@dataclass
class Transaction:
    kind: str
    budget: str | None
    begun_s: float
    took_s: float | None = None
    """None if the run ended first."""


@dataclass
class Story:
    """One aircraft's."""

    name: str
    track: Track
    entered_s: float
    last_s: float = 0.0
    happenings: list[events.RunEvent] = field(default_factory=list)
    transactions: dict[int, Transaction] = field(default_factory=dict)

    def spells(self) -> list[tuple[float, float, str]]:
        """Give the times on each ground station, or on each link that has none."""
        changes = [e for e in self.happenings if isinstance(e, events.Attached | events.Detached)]
        ends_s = [*(each.time_s for each in changes[1:]), self.last_s]
        return [
            (each.time_s, end_s, each.station or each.link)
            for each, end_s in zip(changes, ends_s, strict=False)
            if isinstance(each, events.Attached)
        ]


_HAPPENINGS = (
    events.FlightEntered,
    events.FlightLeft,
    events.Attached,
    events.Detached,
    events.ConnectionBegun,
    events.ConnectionMade,
    events.ConnectionEnded,
    events.KeyUpdateOrdered,
)


class History:
    """It holds a fixed number of steps and tracks, and hands on each aircraft that has gone."""

    started: events.AirspaceStarted
    tally: Tally
    result: AirspaceResult

    def __init__(self, log: Path, gone: "Callable[[History, Story], None]") -> None:
        self.busy_s: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self.times: defaultdict[int, Times] = defaultdict(Times)
        """Those of the transactions that began in each step, and are held to the first budget."""
        self.with_session: dict[int, float] = {}
        """The lowest share of aircraft in each step."""
        self.restart_s: float | None = None
        self.lines: list[tuple[str, list[Place]]] = []
        self.handoffs: list[Place] = []
        self.misses: list[Place] = []
        self._stories: dict[str | None, Story] = {}
        self._busy_until_s: dict[str, float] = {}
        self._mapped = 0
        self._gone = gone
        self._read(log)

    @property
    def step_s(self) -> float:
        from_s, until_s = self.started.counted_s
        return (until_s - from_s) / STEPS

    def is_missed(self, transaction: Transaction) -> bool:
        if not transaction.budget or transaction.took_s is None:
            return transaction.took_s == math.inf
        return transaction.took_s > self.started.budgets[transaction.budget].expiry_s

    def _step(self, time_s: float) -> int:
        return math.floor((time_s - self.started.counted_s[0]) / self.step_s)

    def _read(self, log: Path) -> None:
        for event in read_log(log):
            if isinstance(event, events.RunStarted):
                self.tally = Tally(event)
            elif isinstance(event, events.AirspaceMeasured):
                self.result = self.tally.result()
                for story in list(self._stories.values()):
                    self._end(story, event.time_s)
                return
            elif isinstance(event, events.RunEvent):
                self.tally.take(event)
                self._take(event)
        raise UsageError(f"{log} ends before its airspace did, so it has no result")

    def _take(self, event: events.RunEvent) -> None:
        if isinstance(event, events.BurstShared):
            self._take_burst(event)
            return
        if isinstance(event, events.AirspaceStarted):
            self.started = event
        elif isinstance(event, events.ServerRestarted):
            self.restart_s = event.time_s
        elif isinstance(event, events.FlightEntered):
            track = Track([each[0] for each in event.track], [Place(*e[1:]) for e in event.track])
            self._stories[event.node] = Story(event.node or "", track, event.time_s)
        if story := self._stories.get(event.node):
            self._follow(story, event)

    def _follow(self, story: Story, event: events.RunEvent) -> None:
        if isinstance(event, _HAPPENINGS):
            story.happenings.append(event)
            if served := self.tally.served:
                step, share = self._step(event.time_s), len(served & self.tally.connected)
                self.with_session[step] = min(share / len(served), self.with_session.get(step, 1))
        elif isinstance(event, events.TransactionBegun):
            begun = Transaction(event.kind, event.budget, event.time_s)
            story.transactions[event.transaction] = begun
        elif isinstance(event, events.TransactionEnded):
            ended = story.transactions[event.transaction]
            ended.took_s = event.time_s - ended.begun_s if event.completed else math.inf
        elif isinstance(event, events.FlightGone):
            self._end(story, event.time_s)

    def _take_burst(self, burst: events.BurstShared) -> None:
        from_s = max(burst.start_s, self._busy_until_s.get(burst.channel, 0))
        for step in range(self._step(from_s), self._step(burst.end_s) + 1):
            step_from_s = self.started.counted_s[0] + step * self.step_s
            span_s = min(burst.end_s, step_from_s + self.step_s) - max(from_s, step_from_s)
            self.busy_s[burst.channel][step] += max(span_s, 0)  # type: ignore[assignment]
        self._busy_until_s[burst.channel] = max(from_s, burst.end_s)

    def _end(self, story: Story, time_s: float) -> None:
        del self._stories[story.name]
        story.last_s = time_s
        from_s, until_s = self.started.counted_s
        if time_s < from_s or story.entered_s >= until_s:
            return
        counted = [each for each in story.transactions.values() if from_s <= each.begun_s < until_s]
        for each in counted:
            if each.budget and each.took_s is None:
                each.took_s = math.inf
            if each.took_s is not None and each.budget == next(iter(self.started.budgets), ""):
                self.times[self._step(each.begun_s)].add(each.took_s)
        if self._mapped < MOST_ON_THE_MAP:
            self._mapped += 1
            self._map(story, [each for each in counted if each.budget and self.is_missed(each)])
        self._gone(self, story)

    def _map(self, story: Story, missed: list[Transaction]) -> None:
        track = story.track
        for from_s, until_s, station in story.spells():
            times_s = [from_s, *(at for at in track.times_s if from_s < at < until_s), until_s]
            self.lines.append((station, list(map(track.at, times_s))))
        changes = (each for each in story.happenings if isinstance(each, events.Attached))
        self.handoffs += (track.at(e.time_s) for e in changes if e.change in ("handoff", "move"))
        self.misses += (track.at(each.begun_s) for each in missed)
