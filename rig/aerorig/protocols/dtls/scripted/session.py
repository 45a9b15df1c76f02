"""A trial: the scripted peer shakes hands with the stack, and then sees whether it takes data."""

from collections.abc import Callable
from dataclasses import dataclass

from aerorig.analysis.trial import TrialResult, has_answered, times_accepted, trial_result
from aerorig.analysis.wiretap import read_events
from aerorig.core.errors import BenchError
from aerorig.core.ids import other
from aerorig.core.scheduler import Procedure
from aerorig.events import (
    DatagramSent,
    HandshakeStarted,
    TrialMeasured,
    TrialStarted,
)
from aerorig.network.datalink import DataLink
from aerorig.network.run import Run
from aerorig.network.session import Session
from aerorig.protocols.dtls.endpoints.base import Wiring
from aerorig.protocols.dtls.endpoints.sides import Sides
from aerorig.protocols.dtls.faults.injector import Injector
from aerorig.protocols.dtls.progress import Progress
from aerorig.protocols.dtls.scripted.departures import Insert, Pause, Replay
from aerorig.protocols.dtls.scripted.endpoint import Purpose, ScriptedEndpoint
from aerorig.protocols.dtls.scripted.messages import line
from aerorig.protocols.dtls.scripted.peer import Peer
from aerorig.protocols.dtls.shortcuts.stages import Stage
from aerorig.wire.session import Wire

_FIRST_TIMER_S = 1.0
_MOST_WAITS = 1000
"""A stack that never stops sending can't hold a trial up for ever."""


@dataclass(frozen=True)
class Waits:
    """How long a stack may be silent, once the link has delivered all that was sent."""

    silence_s: float
    """Before the rig takes that for its answer."""
    answer_s: float
    """For what it does at once, if it does it at all."""
    stuck_s: float
    """With datagrams that it hasn't read, before that is a hang."""


class TrialSession(Session):
    result: TrialResult

    def __init__(
        self, run: Run, link: DataLink, stage: Stage, peer: Peer, waits: Waits, key_seed: int | None
    ) -> None:
        super().__init__(run, run.open_path("dtls", link))
        self.stage, self._waits = stage, waits
        self.injector = Injector(
            self.path,
            self.scheduler,
            stage.configuration,
            events=lambda: self.record.events,
            under_way=lambda: self._progress.under_way,
            restart=lambda _: None,
            timer_s=_FIRST_TIMER_S,
            timers_known=lambda: False,
        )
        self._wiring = wiring = Wiring(self.path, self.scheduler, self.record, self.injector)
        self._progress: Progress = Progress(wiring, stage.configuration.timeout_s)
        self._timer_s = stage.timers_s[peer.side] or _FIRST_TIMER_S
        self._scripted, self.peer = ScriptedEndpoint(peer, wiring, self._timer_s), peer
        self._is_seeded = key_seed is not None
        self._sides = Sides(run, stage, wiring, lambda _: key_seed)
        self._stack = wiring.endpoints[other(peer.side)]
        self._endpoints = wiring.endpoints

    @property
    def wire(self) -> Wire:
        return read_events(self.record.events)

    @property
    def duration_s(self) -> float:
        """From the first datagram to the last."""
        sent = self.record.of(DatagramSent)
        return sent[-1].time_s - sent[0].time_s if sent else 0.0

    def open(self) -> Procedure[str | None]:
        """Play the whole script, and log the result."""
        stage, peer = self.stage, self.peer
        yield from self._stack.prepare()
        echoes = not self._stack.abilities.sends
        self.record.add(TrialStarted(side=peer.side, echoes=echoes, seeded=self._is_seeded))
        if reason := (yield from self.path.link.set_up()):
            raise BenchError(f"the link for the scripted peer could not be set up ({reason})")
        self.record.add(
            HandshakeStarted(
                profile=stage.configuration.profile.model_dump(mode="json"),
                timers_s=stage.timers_s,
                certificate_time=stage.plan.unix_time,
            )
        )
        self._endpoints["client"].start()
        if peer.side == "server":
            yield from self._progress.wait(
                lambda: bool(self.record.of(DatagramSent)) or self._ended
            )
        yield from self._wait(lambda: peer.complete or self._ended, self._waits.silence_s)
        carries_data = yield from self._probe("opening")
        if carries_data and peer.script.after_handshake:
            yield from self._play_the_rest()
            carries_data = yield from self._probe("closing")
        if carries_data and not echoes:
            yield from self._hear_from_the_stack()
        if not carries_data:
            yield from self._look_for_a_hang()
        self._scripted.close()
        self.path.link.confirm()
        self._stack.catch_up()
        self.result = trial_result(self.record)
        self.record.add(TrialMeasured(result=self.result.model_dump(mode="json")))
        return None

    def meet_again(self, peer: Peer) -> Procedure[int]:
        """Close the session, and have a new client meet the same start of a server.

        Give the number of datagrams before that client's.
        """
        for datagram in self._scripted.take_leave():
            self.path.send(peer.side, datagram)
        yield from self._wait(lambda: False, self._waits.answer_s)
        before = len(self.record.of(DatagramSent))
        self._stack.change_port()
        self._scripted, self.peer = ScriptedEndpoint(peer, self._wiring, self._timer_s), peer
        self._scripted.start()
        yield from self._wait(lambda: peer.complete or peer.is_ended, self._waits.silence_s)
        self._scripted.close()
        self._stack.catch_up()
        return before

    def send(self, side: str, message: bytes) -> Procedure[float | None]:
        raise NotImplementedError("a trial's messages are those of its script")

    @property
    def _ended(self) -> bool:
        return self.peer.is_ended or self._stack.state in ("failed", "closed")

    def _play_the_rest(self) -> Procedure[None]:
        for step in self.peer.script.after_handshake:
            if self._ended:
                return
            if isinstance(step, Pause):
                self._scripted.note(step)
                yield from self._progress.wait(lambda: self._ended, step.seconds)
            elif isinstance(step, Insert | Replay):
                self._scripted.do(step)
                yield from self._wait(
                    lambda: self._scripted.waiting or self._ended, self._waits.silence_s
                )
                yield from self._progress.wait(lambda: self._progress.drained)
        yield from self._wait(lambda: self._ended, self._waits.answer_s)

    def _probe(self, purpose: Purpose) -> Procedure[bool]:
        """Data is sent even to a stack that has ended the session, since it may take it still."""
        lines: list[bytes] = []

        def send() -> None:
            lines.append(self._scripted.probe(purpose))

        def accepted() -> bool:
            return any(times_accepted(self.record, each) for each in lines)

        if self.peer.can_send_data:
            yield from self._try(send, accepted)
        else:
            yield from self._wait(lambda: False, self._waits.answer_s)
        return accepted()

    def _hear_from_the_stack(self) -> Procedure[None]:
        def send() -> None:
            if not self._ended:
                self._stack.send(line(self.peer.state))

        yield from self._try(send, lambda: has_answered(self.record))

    def _try(self, send: Callable[[], None], arrived: Callable[[], bool]) -> Procedure[None]:
        """DTLS doesn't resend data, so the rig does, at growing intervals."""
        waited_s, interval_s = 0.0, max(self._timer_s, self._waits.answer_s)
        while self.peer.complete and not self._ended and waited_s < self._waits.silence_s:
            send()
            within_s = min(interval_s, self._waits.silence_s - waited_s)
            yield from self._wait(lambda: arrived() or self._ended, within_s)
            if arrived():
                return
            waited_s, interval_s = waited_s + within_s, 2 * interval_s
        if self._ended or not self.peer.complete:
            send()
            yield from self._wait(arrived, self._waits.answer_s)

    def _look_for_a_hang(self) -> Procedure[None]:
        """A stack that is silent gets one more datagram, which it must at least read."""
        if self._ended:
            return
        self._scripted.nudge()
        yield from self._wait(lambda: self._ended, self._waits.answer_s)
        yield from self._progress.wait(
            lambda: self._ended or not self._stack.is_stuck, self._waits.stuck_s
        )
        if self._stack.is_stuck and not self._ended:
            self._stack.declare_hung()

    def _wait(self, done: Callable[[], bool], silence_s: float) -> Procedure[None]:
        """Wait until `done` holds, or the stack has brought nothing new for that long."""
        progress, peer = self._progress, self.peer
        for _ in range(_MOST_WAITS):
            yield from progress.wait(lambda: done() or progress.drained)
            seen = peer.progress
            yield from progress.wait(lambda: done() or peer.progress != seen, silence_s)  # noqa: B023
            if failure := self.path.link.failure:
                raise BenchError(f"the link went down under the scripted peer ({failure})")
            if done() or peer.progress == seen:
                return
