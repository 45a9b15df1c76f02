"""Folds an airspace's events into its result. It holds only what is still under way."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from aerorig import events
from aerorig.analysis.airspace.channels import ChannelTally
from aerorig.analysis.airspace.result import AirspaceResult, BudgetFigures, TransactionFigures
from aerorig.analysis.airspace.times import Times

RECOVERED_SHARE = 0.95
"""An airspace has recovered once this share of the aircraft in service have a session again."""
_TIME_TO_FIND_A_LINK_S = 120.0
"""An aircraft that stays for less may just have missed every ground station's GSIF."""


class Tally:
    """It counts what begins in the counted time, however long that takes to end."""

    started: events.AirspaceStarted

    def __init__(self, start: events.RunStarted) -> None:
        self.by_kind: defaultdict[str, Times] = defaultdict(Times)
        self.by_budget: defaultdict[str, Times] = defaultdict(Times)
        self.served: set[str | None] = set()
        self.connected: set[str | None] = set()
        """The aircraft in service, and those that have a session."""
        self._transactions_open: dict[int, events.TransactionBegun] = {}
        self._handshakes_open: dict[int | None, float] = {}
        self._start, self._clock = start, start.clock
        self._from_s = self._until_s = math.inf
        self._counts: Counter[str] = Counter()
        self._late: Counter[str] = Counter()
        self._missed: Counter[str] = Counter()
        self._handshakes, self._first_links = Times(), Times()
        self._unlinked_since_s: dict[str | None, float] = {}
        self._first_error: str | None = None
        self._channels: dict[str, ChannelTally] = {}
        self._restarted_s: float | None = None
        self._recovery_s: float | None = None
        self._takers: dict[type, Callable[[Any], None]] = {
            events.AirspaceStarted: self._begin,
            events.ClockChanged: self._change_clock,
            events.BurstShared: lambda sent: self._channels[sent.channel].sent(sent),
            events.BurstReached: lambda got: self._channels[got.channel].reached(got),
            events.FlightEntered: self._enter,
            events.FlightServed: lambda event: self.served.add(event.node),
            events.FlightLeft: self._leave,
            events.Attached: self._attach,
            events.Detached: lambda event: self._count("failed" if event.failed else "left", event),
            events.KeyUpdateOrdered: lambda event: self._count("key updates", event),
            events.ConnectionBegun: self._begin_handshake,
            events.ConnectionMade: self._connect,
            events.ConnectionEnded: self._disconnect,
            events.ServerRestarted: self._restart,
            events.TransactionBegun: self._begin_transaction,
            events.TransactionEnded: self._end_transaction,
        }

    def take(self, event: events.RunEvent) -> None:
        if taker := self._takers.get(type(event)):
            taker(event)

    @property
    def is_settled(self) -> bool:
        return not (self._transactions_open or self._handshakes_open)

    def result(self) -> AirspaceResult:
        """What is still open counts as never ending."""
        for number in list(self._transactions_open):
            self._end_transaction(events.TransactionEnded(transaction=number, completed=False))
        for node in list(self._unlinked_since_s):
            self._end_without_link(node, self._until_s)
        counts, held = self._counts, Times()
        for each in self.by_budget.values():
            held.counts += each.counts
        handshakes = self._handshakes.with_unfinished(len(self._handshakes_open))
        channels = {name: each.figures() for name, each in self._channels.items()}
        return AirspaceResult(
            **self.started.stated,
            seed=self._start.seed,
            clock=self._clock,
            flights=counts["flights"],
            flights_without_link=self._first_links.counts[math.inf],
            first_link_p95_s=self._first_links.percentile(0.95),
            channel_use=max((each.use for each in channels.values()), default=0.0),
            channels=channels,
            handoffs=counts["handoff"],
            moves=counts["move"],
            link_failures=counts["failed"],
            handshakes=len(handshakes),
            handshakes_resumed=counts["resumed"],
            handshakes_failed=handshakes.counts[math.inf],
            handshake_median_s=handshakes.percentile(0.5),
            handshake_p95_s=handshakes.percentile(0.95),
            first_error=self._first_error,
            key_updates=counts["key updates"],
            recovery_s=self._recovery_s,
            transactions=len(held),
            transactions_late=self._late.total(),
            transactions_missed=self._missed.total(),
            transactions_unfinished=held.counts[math.inf],
            transaction_median_s=held.percentile(0.5),
            transaction_p95_s=held.percentile(0.95),
            transaction_p99_s=held.percentile(0.99),
            budgets={
                name: BudgetFigures(
                    **limits.model_dump(),
                    **_figures(self.by_budget[name]),
                    late=self._late[name],
                    missed=self._missed[name],
                )
                for name, limits in self.started.budgets.items()
            },
            kinds={
                each["name"]: TransactionFigures(**_figures(self.by_kind[each["name"]]))
                for each in self.started.traffic["transaction"]
            },
        )

    def _is_counted(self, event: events.RunEvent) -> bool:
        return self._from_s <= event.time_s < self._until_s

    def _count(self, what: str, event: events.RunEvent) -> None:
        self._counts[what] += self._is_counted(event)

    def _begin(self, started: events.AirspaceStarted) -> None:
        self.started = started
        self._from_s, self._until_s = started.counted_s
        self._channels = {e.channel: ChannelTally(*started.counted_s) for e in started.stations}

    def _change_clock(self, changed: events.ClockChanged) -> None:
        self._clock = changed.clock

    def _enter(self, entered: events.FlightEntered) -> None:
        self._count("flights", entered)
        if entered.time_s < self._until_s:
            self._unlinked_since_s[entered.node] = entered.time_s

    def _attach(self, attached: events.Attached) -> None:
        self._count(attached.change, attached)
        since_s = self._unlinked_since_s.pop(attached.node, None)
        if since_s is not None and attached.time_s >= self._from_s:
            self._first_links.add(attached.time_s - since_s)

    def _end_without_link(self, node: str | None, time_s: float) -> None:
        since_s = self._unlinked_since_s.pop(node, math.inf)
        if time_s >= self._from_s and time_s - since_s > _TIME_TO_FIND_A_LINK_S:
            self._first_links.add(math.inf)

    def _leave(self, left: events.FlightLeft) -> None:
        self._end_without_link(left.node, left.time_s)
        self.served.discard(left.node)
        self._check_recovery(left)

    def _begin_handshake(self, begun: events.ConnectionBegun) -> None:
        if begun.on_air and self._is_counted(begun):
            self._handshakes_open[begun.session] = begun.time_s

    def _connect(self, made: events.ConnectionMade) -> None:
        self.connected.add(made.node)
        if (begun_s := self._handshakes_open.pop(made.session, None)) is not None:
            self._handshakes.add(made.time_s - begun_s)
            self._counts[made.handshake] += 1
        self._check_recovery(made)

    def _disconnect(self, ended: events.ConnectionEnded) -> None:
        self.connected.discard(ended.node)
        if self._handshakes_open.pop(ended.session, None) is not None:
            self._handshakes.add(math.inf)
            self._first_error = self._first_error or ended.reason

    def _restart(self, restarted: events.ServerRestarted) -> None:
        self.connected.clear()
        if self.started.stated["dtls"]:
            self._restarted_s, self._recovery_s = restarted.time_s, math.inf
        else:
            self._recovery_s = 0.0

    def _check_recovery(self, event: events.RunEvent) -> None:
        if self._restarted_s is None or not (self.served and self._is_counted(event)):
            return
        if len(self.served & self.connected) >= RECOVERED_SHARE * len(self.served):
            self._recovery_s = round(event.time_s - self._restarted_s, 3)
            self._restarted_s = None

    def _begin_transaction(self, begun: events.TransactionBegun) -> None:
        if self._is_counted(begun):
            self._transactions_open[begun.transaction] = begun

    def _end_transaction(self, ended: events.TransactionEnded) -> None:
        if (begun := self._transactions_open.pop(ended.transaction, None)) is None:
            return
        time_s = ended.time_s - begun.time_s if ended.completed else math.inf
        self.by_kind[begun.kind].add(time_s)
        if begun.budget:
            limits = self.started.budgets[begun.budget]
            self.by_budget[begun.budget].add(time_s)
            self._late[begun.budget] += time_s > min(limits.nominal_s, limits.expiry_s)
            self._missed[begun.budget] += time_s > limits.expiry_s


def _figures(times: Times) -> dict[str, Any]:
    return {
        "transactions": len(times),
        "unfinished": times.counts[math.inf],
        "median_s": times.percentile(0.5),
        "p95_s": times.percentile(0.95),
        "p99_s": times.percentile(0.99),
    }
