"""One aircraft's transactions: each begins at its own time, and ends or is given up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from random import Random

from aerorig.core.ids import Side, other
from aerorig.core.scheduler import Alarm, Scheduler
from aerorig.events import TransactionBegun, TransactionEnded
from aerorig.events.records import Add
from aerorig.network.service import Service
from aerorig.traffic.file import SMALLEST_BYTES, Traffic, TransactionKind


@dataclass(eq=False)
class _Transaction:
    number: int
    kind: TransactionKind
    sender: Side
    begun_s: float
    request: list[bytes] = field(default_factory=list)
    reply: list[bytes] = field(default_factory=list)
    """Each of these two is cut into pieces that fit a datagram."""
    arrived: set[bytes] = field(default_factory=set)
    timed: bool = False
    alarms: list[Alarm] = field(default_factory=list)


class Dialogues:
    def __init__(
        self,
        traffic: Traffic,
        service: Service,
        scheduler: Scheduler,
        log: Add,
        seed: int,
        numbers: Iterator[int],
        scale: float,
    ) -> None:
        """`scale` multiplies every rate. What happens to messages never changes the times drawn."""
        self._traffic, self._service, self._scheduler = traffic, service, scheduler
        self._log, self._numbers, self._scale = log, numbers, scale
        self._times, self._contents = Random(f"times {seed}"), Random(f"contents {seed}")
        self._open: set[_Transaction] = set()
        self._awaited: dict[bytes, _Transaction] = {}
        self._heard_s = 0.0
        self._when_quiet: Callable[[], None] | None = None
        service.on_message = self._take

    def start(self, *, entering: bool) -> None:
        for kind in self._traffic.kinds:
            if kind.on_entry and entering:
                self._begin(kind)
            elif kind.per_hour or kind.every_s:
                self._book(kind, self._times.random() if kind.every_s else 1.0)

    def stop(self, when_quiet: Callable[[], None]) -> None:
        """Begin no more, and call back once those that are open have ended."""
        self._when_quiet = when_quiet
        if not self._open:
            when_quiet()

    def _book(self, kind: TransactionKind, share: float = 1.0) -> None:
        pause_s = kind.every_s or self._times.expovariate((kind.per_hour or 0) / 3600)
        self._later(share * pause_s / self._scale, partial(self._recur, kind))

    def _recur(self, kind: TransactionKind) -> None:
        if not self._when_quiet:
            self._book(kind)
            self._begin(kind)

    def _later(self, delay_s: float, action: Callable[[], None]) -> Alarm:
        alarm = Alarm(self._scheduler, action)
        alarm.set(self._scheduler.now_s + delay_s)
        return alarm

    def _begin(self, kind: TransactionKind) -> None:
        if self._when_quiet:
            return
        sender: Side = "client" if kind.sender == "aircraft" else "server"
        new = _Transaction(next(self._numbers), kind, sender, self._scheduler.now_s)
        new.request = self._write(new, sender, kind.bytes)
        new.reply = self._write(new, other(sender), kind.reply_bytes)
        new.alarms.append(self._later(self._traffic.give_up_s(kind), partial(self._give_up, new)))
        self._open.add(new)
        self._log(TransactionBegun(transaction=new.number, kind=kind.name, budget=kind.budget))
        self._ask(new)

    def _write(self, transaction: _Transaction, side: Side, sizes: tuple[int, ...]) -> list[bytes]:
        size, room, pieces = self._contents.choice(sizes or (0,)), self._service.room(side), []
        for start in range(0, size, room):
            length = max(min(room, size - start), SMALLEST_BYTES)
            while (piece := self._service.write(self._contents, length)) in self._awaited:
                pass
            self._awaited[piece] = transaction
            pieces.append(piece)
        return pieces

    def _ask(self, transaction: _Transaction) -> None:
        if not self._service.holds(transaction.sender, transaction.request[-1]):
            self._service.send(transaction.sender, transaction.request)
        if resend_s := transaction.kind.resend_s:
            transaction.alarms[1:] = [self._later(resend_s, partial(self._ask, transaction))]

    def _take(self, receiver: Side, piece: bytes) -> None:
        if receiver == "client":
            self._heard_s = self._scheduler.now_s
        if (transaction := self._awaited.get(piece)) is None:
            return
        arrived, reply = transaction.arrived, transaction.reply
        calls_for_reply = piece not in arrived or piece == transaction.request[-1]
        arrived.add(piece)
        if not arrived.issuperset(transaction.request):
            return
        if transaction.kind.one_way:
            self._end(transaction, completed=True)
        if arrived.issuperset(reply):
            self._end(transaction, completed=True)
            self._close(transaction)
            for kind in self._traffic.kinds:
                if kind.follows == transaction.kind.name:
                    pause_s = self._contents.uniform(0, 2 * kind.after_s)
                    self._later(pause_s, partial(self._begin, kind))
        elif receiver != transaction.sender and calls_for_reply:
            self._service.send(receiver, reply)

    def _give_up(self, transaction: _Transaction) -> None:
        self._end(transaction, completed=False)
        awaited_reply = transaction.sender == "client" and transaction.reply
        if awaited_reply and self._heard_s < transaction.begun_s:
            self._service.doubt(transaction.begun_s)
        self._close(transaction)

    def _end(self, transaction: _Transaction, *, completed: bool) -> None:
        if not transaction.timed:
            transaction.timed = True
            self._log(TransactionEnded(transaction=transaction.number, completed=completed))

    def _close(self, transaction: _Transaction) -> None:
        for alarm in transaction.alarms:
            alarm.set(None)
        for piece in (*transaction.request, *transaction.reply):
            del self._awaited[piece]
            self._service.withdraw(piece)
        self._open.remove(transaction)
        if self._when_quiet and not self._open:
            self._when_quiet()
