"""The scripted peer as one side of a session: it logs what the peer does, and runs its timer."""

from typing import Literal

from aerorig.core.scheduler import Alarm
from aerorig.events import Abilities, FaultInjected, MessageSent, PeerWrote
from aerorig.protocols.dtls.endpoints.base import Endpoint, Wiring
from aerorig.protocols.dtls.scripted.departures import Departure, Insert, Move, Replay
from aerorig.protocols.dtls.scripted.peer import Peer

Purpose = Literal["opening", "scripted", "closing"]
_LONGEST_TIMER_S = 60.0


class ScriptedEndpoint(Endpoint):
    abilities = Abilities(reports=False, obeys=False, binary=False)

    def __init__(self, peer: Peer, wiring: Wiring, timer_s: float) -> None:
        super().__init__(peer.side, wiring)
        self.peer = peer
        self._first_timer_s = self._timer_s = timer_s
        self._timed: object = None
        self._alarm = Alarm(wiring.scheduler, self._resend)
        departures = peer.script.departures
        self._faults = {each: wiring.injector.plan("depart", str(each)) for each in departures}
        self._latest = b""
        self._shown: set[Departure] = set()

    @property
    def busy(self) -> bool:
        return False

    @property
    def waiting(self) -> bool:
        return self.peer.is_ended or not self.peer.writer.unanswered

    def start(self) -> None:
        self.peer.start()
        self._pass_on()

    def send(self, message: bytes) -> None:
        self.do(Insert("application data", body=message.hex()))

    def probe(self, purpose: Purpose) -> bytes:
        """Send a line that is like no other, and give it."""
        line = self.peer.send_data()
        self._pass_on(purpose, line)
        return line

    def nudge(self) -> None:
        """Send the latest datagram again, as a network might."""
        if self._latest:
            self._wiring.path.send(self.side, self._latest)

    def do(self, step: Insert | Replay) -> None:
        if isinstance(step, Replay):
            self.peer.writer.replay(step)
        else:
            self.peer.send_later(step)
        self._pass_on()

    def note(self, departure: Departure, datagram: int | None = None) -> None:
        """Log the first time that a departure takes place."""
        if departure in self._faults and departure not in self._shown:
            self._shown.add(departure)
            self._wiring.record.add(
                FaultInjected(
                    fault=self._faults[departure],
                    kind="depart",
                    pick=1,
                    side=self.side,
                    datagram=datagram,
                    what=str(departure),
                )
            )

    def take_leave(self) -> list[bytes]:
        return [] if self.peer.is_ended else self.peer.farewell()

    def close(self) -> None:
        self._alarm.set(None)

    def _deliver(self, datagram: bytes) -> None:
        self.peer.receive(datagram)
        self._pass_on()

    def _resend(self) -> None:
        self.peer.resend()
        self._timer_s = min(2 * self._timer_s, max(_LONGEST_TIMER_S, self._first_timer_s))
        self._alarm.set(self._wiring.scheduler.now_s + self._timer_s)
        self._pass_on()

    def _pass_on(self, purpose: Purpose = "scripted", probe: bytes | None = None) -> None:
        peer, add = self.peer, self._wiring.record.add
        events, peer.events = peer.events, []
        for event in events:
            add(event)
        while peer.ignored:
            self.note(peer.ignored.pop())
        datagrams, peer.writer.datagrams = peer.writer.datagrams, []
        for each in datagrams:
            moves = any(isinstance(departure, Move) for departure in each.shows)
            has_moved = moves and self._peer.change_port()
            number = self._wiring.path.send(self.side, each.payload)
            self._latest = each.payload or self._latest
            for departure in each.shows:
                if has_moved or not isinstance(departure, Move):
                    self.note(departure, number)
            records = [(name, *record) for name, record in each.records]
            wrote = PeerWrote(side=self.side, datagram=number, records=records)
            if each.data:
                wrote.data, wrote.purpose = each.data, purpose if each.data == probe else "scripted"
                add(MessageSent(side=self.side, data=each.data))
            add(wrote)
        self._set_timer()
        if peer.complete:
            self._become("established")

    def _set_timer(self) -> None:
        flight = None if self.waiting else self.peer.writer.unanswered
        if flight is not self._timed:
            self._timed, self._timer_s = flight, self._first_timer_s
            self._alarm.set(self._wiring.scheduler.now_s + self._timer_s if flight else None)
