"""Predicts a captured handshake's time, by sending its flights across a link."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from aerorig.analysis.captured import Flight
from aerorig.analysis.captured_result import Prediction, Spread
from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import Link
from aerorig.core.ids import SIDES, Side, other
from aerorig.core.scheduler import Alarm, Procedure, Wait
from aerorig.events.log import EventLog
from aerorig.network.datalink import LONGEST_WAIT_S
from aerorig.network.run import Run
from aerorig.protocols.dtls.timers import MARGIN, fitting_timers

_STOCK_FIRST_S, _STOCK_LONGEST_S = 1.0, 60.0
"""RFC 6347, section 4.2.4.1, and RFC 9147, section 5.8.2."""
_GREATEST_GROWTH = 4
"""Of a timer that starts near that limit or above it, as in the agent."""
_MOST_RESENDS = 12
"""OpenSSL's limit. The RFCs set none."""
_HELLO_VERIFY_REQUEST = re.compile(rb"\x16.{12}\x03", re.DOTALL)
_ASSUMPTIONS = (
    "the stacks send the same datagrams as in the capture, and answer at once: add their CPU time",
    "a stack has stock timers, which start at 1 s, until somebody fits them to the link",
    "a timer resends a whole flight, and gives up after 12 resends",
)


@dataclass(frozen=True)
class _Timers:
    first_s: dict[Side, float]
    answer_resends: bool
    """Whether a flight that comes again is answered at once. RFC 6347 says so; OpenSSL waits."""

    def wait_s(self, side: Side, expiries: int) -> float:
        first_s = self.first_s[side]
        return min(first_s * 2.0**expiries, max(_GREATEST_GROWTH * first_s, _STOCK_LONGEST_S))


@dataclass(frozen=True)
class _Trip:
    setup_s: float | None = None
    link_s: float | None = None
    error: str | None = None


def predict(
    bench: Bench, link: Link, flights: Sequence[Flight], seed: int, runs: int
) -> tuple[Prediction, float | None]:
    """Also give the median time that the link took to set up. Seeds count up, as in `handshake`."""
    sizes = [(sender, [len(each) for each in datagrams]) for sender, datagrams in flights]
    fitting = _Timers(fitting_timers(sizes, link, MARGIN), answer_resends=False)
    stock = [_Timers(dict.fromkeys(SIDES, _STOCK_FIRST_S), each) for each in (False, True)]

    def cross(timers: _Timers, run: int) -> _Trip:
        return _Crossing(bench, link, flights, timers, seed + run).measure()

    trips = {
        "link": [cross(fitting, run) for run in range(runs)],
        "stock": [
            max((cross(each, run) for each in stock), key=lambda trip: trip.link_s or math.inf)
            for run in range(runs)
        ],
    }
    best_case = ["this link is a best case; see --conditions operational"] * link.is_best_case
    prediction = Prediction(
        runs=runs,
        seed=seed,
        is_best_case=link.is_best_case,
        flights=sizes,
        link_timer=_spread(trips["link"]),
        stock_timer=_spread(trips["stock"]),
        assumptions=[*_ASSUMPTIONS, *best_case, *link.warnings],
    )
    return prediction, _ranked([each.setup_s for each in trips["link"]])[runs // 2]


def _ranked(times_s: list[float | None]) -> list[float | None]:
    return sorted(times_s, key=lambda each: math.inf if each is None else each)


def _spread(trips: list[_Trip]) -> Spread:
    """Of two runs in the middle, the longer is the median."""
    times_s = _ranked([each.link_s for each in trips])
    return Spread(
        completed=len(trips) - times_s.count(None),
        shortest_s=times_s[0],
        median_s=times_s[len(trips) // 2],
        longest_s=times_s[-1],
        error=next((each.error for each in trips if each.error), None),
    )


class _Crossing:
    """One run. Each side sends a flight once it has all of the one before (RFC 6347, 4.2.4)."""

    def __init__(
        self,
        bench: Bench,
        link: Link,
        flights: Sequence[Flight],
        timers: _Timers,
        seed: int,
    ) -> None:
        described = bench.describe(with_targets=False)
        self._run = run = Run(bench, EventLog(), seed, link, described=described)
        self._path = run.open_path("dtls", run.add_link(link))
        self._path.on_arrival = self._arrived
        self._flights, self._timers = flights, timers
        self._places: dict[int, tuple[int, int]] = {}
        """For each datagram by its number: its flight, and its place in that."""
        self._current, self._missing = -1, set[int]()
        self._alarms = {side: Alarm(run.scheduler, partial(self._expired, side)) for side in SIDES}
        self._latest: dict[Side, int] = {}
        self._expiries = dict.fromkeys(SIDES, 0)
        self._gave_up: Side | None = None

    def measure(self) -> _Trip:
        return self._run.complete(self._cross())

    def _cross(self) -> Procedure[_Trip]:
        scheduler, link = self._run.scheduler, self._path.link
        if reason := (yield from link.set_up()):
            return _Trip(error=f"link set-up failed ({reason})")
        start_s = scheduler.now_s
        self._advance()
        yield Wait(
            lambda: bool(self._is_done or self._gave_up or link.failure), start_s + LONGEST_WAIT_S
        )
        if self._is_done:
            return _Trip(round(start_s, 6), round(scheduler.now_s - start_s, 6))
        error = f"not done within {LONGEST_WAIT_S:g} s"
        if link.failure:
            error = f"the link went down ({link.failure})"
        elif self._gave_up:
            error = f"the {self._gave_up} gave up after {_MOST_RESENDS} resends"
        return _Trip(round(start_s, 6), error=error)

    @property
    def _is_done(self) -> bool:
        return self._current == len(self._flights)

    def _advance(self) -> None:
        self._current += 1
        if not self._is_done:
            sender, datagrams = self._flights[self._current]
            self._missing = set(range(len(datagrams)))
            self._latest[sender], self._expiries[sender] = self._current, 0
            self._send(sender)

    def _send(self, sender: Side) -> None:
        flight = self._latest[sender]
        for place, payload in enumerate(self._flights[flight][1]):
            self._places[self._path.send(sender, payload)] = flight, place
        due_s = self._run.scheduler.now_s + self._timers.wait_s(sender, self._expiries[sender])
        self._alarms[sender].set(due_s if self._has_timer(flight) else None)

    def _has_timer(self, flight: int) -> bool:
        """The last flight has no answer, and a server keeps nothing of a HelloVerifyRequest."""
        is_hello_verify = _HELLO_VERIFY_REQUEST.match(self._flights[flight][1][0])
        return flight < len(self._flights) - 1 and not is_hello_verify

    def _expired(self, side: Side) -> None:
        self._expiries[side] += 1
        if self._expiries[side] > _MOST_RESENDS:
            self._gave_up = side
        elif not self._is_done:
            self._send(side)

    def _arrived(self, sender: Side, number: int, payload: bytes | None) -> None:
        if payload is None or self._is_done:
            return
        flight, place = self._places[number]
        receiver = other(sender)
        if flight == self._current:
            self._missing.discard(place)
            if not self._missing:
                self._advance()
        elif self._latest.get(receiver) == flight + 1:
            # A flight that comes again suggests that the answer to it was lost.
            is_last = place == len(self._flights[flight][1]) - 1
            if is_last and (self._timers.answer_resends or not self._has_timer(flight + 1)):
                self._send(receiver)
