"""Stands between the endpoints and the link, and does to their datagrams what was planned."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

from aerorig.analysis.picks import ALWAYS_IN_CLEAR, Pick, PickCounter
from aerorig.analysis.wiretap import read_events
from aerorig.core.ids import SIDES, Side
from aerorig.core.scheduler import Scheduler
from aerorig.events import DatagramSent, FaultInjected, FaultKind, FaultPlanned, RunEvent
from aerorig.network.path import UNTOUCHED, Handling, Path
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.faults import kinds
from aerorig.protocols.dtls.faults.alterations import Alterations
from aerorig.protocols.dtls.faults.flights import Gatherer, HeldFlight

_PAST_THE_TIMER = 1.5
_LONGEST_UNKNOWN_TIMER_S = 1200.0


@dataclass(frozen=True)
class _Hit:
    """A planned fault, by its number, and which of its picks this is."""

    number: int
    fault: kinds.Fault
    pick: int
    words: str = ""


@dataclass
class _Outgoing:
    payload: bytes
    on_link: bytes
    dropped: bool
    unread: bool = False
    is_message: bool = False
    hits: list[_Hit] = field(default_factory=list)

    def hit_by(self, *kind: FaultKind) -> list[_Hit]:
        return [each for each in self.hits if each.fault.kind in kind]


class Injector:
    def __init__(
        self,
        path: Path,
        scheduler: Scheduler,
        configuration: Configuration,
        *,
        events: Callable[[], list[RunEvent]],
        under_way: Callable[[], bool],
        restart: Callable[[Side], None],
        timer_s: float,
        timers_known: Callable[[], bool] = lambda: True,
    ) -> None:
        """`under_way` says whether an endpoint is at work, or a datagram is on the link.

        `timer_s` is the longer of the two sides' first timeouts, as far as those are known.
        """
        self.handshake_datagrams = 0
        """As the endpoints tell them from messages, so that a drop needs none to be read."""
        self.passed_unread: list[int] = []
        """The datagrams that a fault may have missed, since no key log opened them in time."""
        self._path, self._record, self._scheduler = path, path.record, scheduler
        self._restart, self._timer_s, self._drop = restart, timer_s, configuration.drop
        self._events, self._timers_known = events, timers_known
        self._faults = [
            (self.plan(f.kind, str(f), f.pick.numbers), f) for f in configuration.faults
        ]
        self._counters = {number: PickCounter(fault.pick) for number, fault in self._faults}
        self._gatherer = Gatherer(self, scheduler, events, under_way)
        self._overtaken: dict[Side, list[int]] = {side: [] for side in SIDES}
        self._appointments = 0

    @property
    def busy(self) -> bool:
        """Whether it has something that it will do by itself."""
        return self._appointments > 0 or self._gatherer.busy

    @property
    def needs_keys(self) -> bool:
        return any(
            fault.pick.message not in ALWAYS_IN_CLEAR
            if isinstance(fault, kinds.Alter)
            else self._counters[number].needs_keys
            for number, fault in self._faults
        )

    def plan(self, kind: FaultKind, what: str, picks: Collection[int] = ()) -> int:
        record = self._record
        number = len(record.of(FaultPlanned)) + 1
        record.add(FaultPlanned(fault=number, kind=kind, what=what, picks=sorted(picks)))
        return number

    def go_on_fading(self, for_s: float, depth_db: float | None) -> None:
        """Take over the rest of a fade that began in the run before."""
        fade = kinds.Fade(Pick(), max(round(for_s, 3), 0.001), depth_db)
        number = self.plan("fade", f"{fade.name}, left from the run before")
        self._carry_out(_Hit(number, fade, 1), "client", 0)

    def handshake_over(self) -> None:
        for counter in self._counters.values():
            counter.handshake_over()

    def offer(self, side: Side, datagram: bytes, *, is_message: bool) -> None:
        if self._faults:
            self._gatherer.add(side, datagram, is_message)
        else:
            handling = Handling(drop=True) if self._drops_next(is_message) else UNTOUCHED
            self._path.send(side, datagram, handling)

    def end_flight(self, side: Side) -> None:
        """For an endpoint that knows where its flights end, and logs its keys first."""
        self._gatherer.flush(side)

    def take(self, flight: HeldFlight) -> None:
        side, outgoing = flight.view.side, self._prepare(flight)
        reversals = [hit for each in outgoing for hit in each.hit_by("reverse")]
        reversed_numbers = []
        for each in outgoing:
            each.hits = [hit for hit in each.hits if hit not in reversals]
            if each is not outgoing[-1]:
                each.hits += reversals
            number = self._send(side, each)
            if each.dropped or each.hit_by("delay"):
                continue
            if each.hit_by("reverse"):
                reversed_numbers.append(number)
            elif each.hit_by("reorder"):
                self._overtaken[side].append(number)
            else:
                self._release_all(self._overtaken[side])
        self._release_all(reversed_numbers)

    def _prepare(self, flight: HeldFlight) -> list[_Outgoing]:
        side, alterations = flight.view.side, Alterations(flight)
        needed_keys = self.needs_keys
        hits: list[list[_Hit]] = [[] for _ in flight.payloads]
        for number, fault in self._faults:
            if isinstance(fault, kinds.Alter):
                for place, pick, words in alterations.alter(fault):
                    hits[place].append(_Hit(number, fault, pick, words))
                continue
            for place, reading in enumerate(flight.readings):
                if picked := self._counters[number].take(side, reading):
                    for struck in hits if isinstance(fault, kinds.LoseFlight) else [hits[place]]:
                        struck.append(_Hit(number, fault, picked))
        outgoing = []
        for place, payload in enumerate(flight.payloads):
            each = _Outgoing(
                payload, alterations.payload(place), self._drops_next(flight.are_messages[place])
            )
            each.is_message = flight.are_messages[place]
            each.unread = needed_keys and flight.readings[place].retransmitted_bytes is None
            for hit in hits[place]:
                words = hit.words
                if isinstance(hit.fault, kinds.Corrupt):
                    each.on_link, words = alterations.corrupt(hit.fault, place, each.on_link)
                each.dropped |= isinstance(hit.fault, kinds.Lose)
                each.hits.append(_Hit(hit.number, hit.fault, hit.pick, words))
            outgoing.append(each)
        return outgoing

    def _send(self, side: Side, each: _Outgoing) -> int:
        handling = Handling(
            drop=each.dropped,
            hold=bool(each.hit_by("delay", "reorder", "reverse")) and not each.dropped,
            altered=None if each.on_link == each.payload else each.on_link,
        )
        number = self._path.send(side, each.payload, handling)
        if each.unread:
            self.passed_unread.append(number)
        delays = [hit.fault for hit in each.hits if isinstance(hit.fault, kinds.Delay)]
        if delays and handling.hold:
            by_s = max(each.by_s or _PAST_THE_TIMER * self._timer_s for each in delays)
            sure = self._timers_known() or all(fault.by_s for fault in delays) or each.is_message
            until_s = self._scheduler.now_s + (0 if sure else _LONGEST_UNKNOWN_TIMER_S)
            self._later(by_s, partial(self._release_after_a_resend, number, until_s))
        for hit in each.hits:
            self._carry_out(hit, side, number)
        return number

    def _carry_out(self, hit: _Hit, side: Side, number: int) -> None:
        fault = hit.fault
        note = partial(self.note, hit.number, fault.kind, hit.pick)
        match fault:
            case kinds.Duplicate():
                for _ in range(fault.copies):
                    copy = self.copy(self._record.of(DatagramSent)[number - 1])
                    note(side, copy, f"datagram {number} duplicated as {copy}")
            case kinds.Restart():
                note(fault.side, None, f"the {fault.side} is restarted at datagram {number}")
                self._later(0, partial(self._restart, fault.side))
            case kinds.Fade():
                note(side, None, f"{fault.name} begins")
                self._path.link.fade(hit.number, fault.for_s, fault.depth_db)
            case kinds.Alter():
                note(side, number, f"in datagram {number}, {hit.words}")
            case _:
                done = {"lose": "lost", "delay": "delayed"}.get(fault.kind, "held back")
                note(side, number, f"datagram {number} {hit.words or done}")

    def note(
        self, fault: int, kind: FaultKind, pick: int, side: Side, datagram: int | None, what: str
    ) -> None:
        self._record.add(
            FaultInjected(
                fault=fault, kind=kind, pick=pick, side=side, datagram=datagram, what=what
            )
        )

    def copy(self, sent: DatagramSent) -> int:
        """Send a datagram again as it went on the link, and give the copy's number."""
        return self._path.send(sent.sender, sent.on_link, Handling(copy_of=sent.datagram))

    def _release_after_a_resend(self, number: int, latest_s: float) -> None:
        """Only a resend shows that an own stack's timer has expired."""
        if self._scheduler.now_s >= latest_s or any(
            each.retransmitted_bytes for each in read_events(self._events()).datagrams
        ):
            self._path.release(number)
        else:
            self._later(self._timer_s / 2, partial(self._release_after_a_resend, number, latest_s))

    def _release_all(self, numbers: list[int]) -> None:
        while numbers:
            self._path.release(numbers.pop())

    def _later(self, delay_s: float, action: Callable[[], None]) -> None:
        def keep() -> None:
            self._appointments -= 1
            action()

        self._appointments += 1
        self._scheduler.call_at(self._scheduler.now_s + delay_s, keep)

    def _drops_next(self, is_message: bool) -> bool:
        self.handshake_datagrams += not is_message
        return not is_message and self.handshake_datagrams in self._drop
