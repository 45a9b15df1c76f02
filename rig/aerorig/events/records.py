"""A run's events in memory: all of them, and those that concern each session."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from aerorig.core.ids import STATION_OF
from aerorig.events.of_runs import ClockChanged, LinkAdded, RunEvent, RunStarted
from aerorig.events.of_sessions import SessionOpened, SessionRouted

Kind = TypeVar("Kind", bound=RunEvent)
Add = Callable[[RunEvent], None]


class Record:
    def __init__(self, start: RunStarted) -> None:
        self.start = start
        self.events: list[RunEvent] = []
        self._by_kind: defaultdict[type, list[Any]] = defaultdict(list)

    @property
    def number(self) -> int:
        return self.start.run

    def of(self, kind: type[Kind]) -> list[Kind]:
        return self._by_kind[kind].copy()

    def keep(self, event: RunEvent) -> None:
        self.events.append(event)
        self._by_kind[type(event)].append(event)

    def forget(self) -> None:
        """Keep only the latest event in memory, for a run that has no end. The log has them all."""
        del self.events[:-1]
        self._by_kind = defaultdict(list, {type(last): [last] for last in self.events})


class SessionRecord(Record):
    """A session's own events, among those of each link while the session was on it."""

    link: LinkAdded
    """The one that it is on now."""

    def __init__(self, run: "RunRecord", opened: SessionOpened) -> None:
        super().__init__(run.start)
        self.opened = opened
        self.listeners: list[Add] = []
        """Each is told of every event that the session adds."""
        self._run = run
        self.keep(run.start)

    @property
    def clock(self) -> tuple[str, str | None]:
        """Its name, and the reason for it."""
        changes = ((each.clock, each.reason) for each in self.of(ClockChanged))
        return next(changes, (self.start.clock, self.start.clock_reason))

    @property
    def ran_on(self) -> dict[str, Any]:
        """The fields with which any result says what it ran on."""
        start, link = self.start, self.link
        radios = start.bench["radios"].get(link.settings["name"], {})
        stated = {key: radios.get(key) for key in ("notice", "test_frequency_hz")}
        return {"seed": start.seed, "mode": link.mode, **stated, "clock": self.clock[0]}

    def add(self, event: RunEvent) -> None:
        fields = vars(event)
        side = fields.get("side") or fields.get("sender")
        fields.update(session=self.opened.session, node=self.opened.nodes.get(side))  # type: ignore[arg-type]
        self._run.add(event)
        for listener in self.listeners:
            listener(event)


class RunRecord(Record):
    """It sorts events into sessions in the same way whether they happen now or are read back."""

    def __init__(
        self, start: RunStarted, write: Add = lambda _: None, now_s: Callable[[], float] = float
    ) -> None:
        super().__init__(start)
        self.sessions: dict[int, SessionRecord] = {}
        self._links: dict[int, LinkAdded] = {}
        self._on_link: defaultdict[int, list[SessionRecord]] = defaultdict(list)
        self._write = write
        self._now_s = now_s
        self._stream: Add | None = None

    def stream_to(self, take: Add) -> None:
        """Hand each later event on, and hold none, so that a long run needs no more memory.

        A session that is put in `sessions` still holds its own.
        """
        self._stream = take

    def open_session(self, opened: SessionOpened) -> SessionRecord:
        self.add(opened)
        return self.sessions.get(opened.session or 0) or SessionRecord(self, opened)

    def add(self, event: RunEvent) -> None:
        vars(event).update(run=self.start.run, time_s=self._now_s())  # Faster than the model's way.
        self.keep(event)
        self._write(event)

    def for_link(self, added: LinkAdded) -> Add:
        """Log a new link, and give what logs its events."""
        self.add(added)
        nodes = {STATION_OF[side]: node for side, node in added.nodes.items()}

        def add(event: RunEvent) -> None:
            fields = vars(event)
            fields.update(link_id=added.link_id, node=nodes.get(fields.get("station", "")))
            self.add(event)

        return add

    def keep(self, event: RunEvent) -> None:
        if self._stream:
            self._stream(event)
            self.events[-1] = event
            if event.session in self.sessions:
                self.sessions[event.session].keep(event)
            return
        super().keep(event)
        if event.session:
            if type(event) is SessionOpened:  # A model's `isinstance` is slow.
                self.sessions[event.session] = SessionRecord(self, event)
            session = self.sessions[event.session]
            session.keep(event)
            if type(event) is SessionRouted and event.link_id:
                for sessions in self._on_link.values():
                    sessions[:] = [each for each in sessions if each is not session]
                session.link = self._links[event.link_id]
                self._on_link[event.link_id].append(session)
        elif event.link_id:
            if type(event) is LinkAdded:
                self._links[event.link_id] = event
            for session in self._on_link[event.link_id]:
                session.keep(event)

    def forget(self) -> None:
        super().forget()
        for session in self.sessions.values():
            session.forget()
