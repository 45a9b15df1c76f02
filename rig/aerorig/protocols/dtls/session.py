"""A DTLS session: a handshake crosses the link, and then messages can."""

from collections.abc import Callable, Iterator

from aerorig.analysis.doubts import flaws_never_shown
from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.analysis.fault_proof import outcomes
from aerorig.analysis.garbling import garblings
from aerorig.analysis.handshake import handshake_result
from aerorig.analysis.picks import APPLICATION_DATA, Pick
from aerorig.analysis.result import HandshakeResult
from aerorig.core.clock import lateness_s
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES, Side, other
from aerorig.core.scheduler import Procedure, Wait
from aerorig.core.seeds import derive_seed
from aerorig.events import (
    DatagramSent,
    HandshakeStarted,
    KeyUpdateOrdered,
    Measured,
    MessageReceived,
    ProbesEnded,
)
from aerorig.network.datalink import DataLink
from aerorig.network.path import Path
from aerorig.network.run import Run
from aerorig.network.session import Session
from aerorig.protocols.dtls import statements
from aerorig.protocols.dtls.endpoints.base import Wiring
from aerorig.protocols.dtls.endpoints.sides import Sides
from aerorig.protocols.dtls.faults.injector import Injector
from aerorig.protocols.dtls.faults.kinds import LONGEST_S, check_range
from aerorig.protocols.dtls.faults.refusals import check_key_update, check_restart
from aerorig.protocols.dtls.messages import Messages
from aerorig.protocols.dtls.progress import Progress
from aerorig.protocols.dtls.shortcuts.stages import Stage

PROBE_BYTES = 32
RECORD_OVERHEAD_BYTES = 37
"""The most that a record adds to a message: DTLS 1.2's header, nonce and tag."""

_PROBE_TRIES = 100
_STOCK_TIMER_S = 1.0
_ANSWER_S = 1.0
"""How long an endpoint that reports nothing is given to answer."""
_LAST_GASP_S = 0.2
"""A program that dies of its last datagram takes a moment to do so."""


class DtlsSession(Session):
    def __init__(
        self,
        run: Run,
        link: DataLink,
        stage: Stage,
        key_seed: Callable[[Side], int | None],
        first_contact: DtlsRecord | None = None,
    ) -> None:
        """`key_seed` is asked each time that an agent starts."""
        super().__init__(run, self._open_path(run, link))
        self.stage = stage
        self.dtls = DtlsRecord(self.record, first_contact)
        configuration = stage.configuration
        self.injector = Injector(
            self.path,
            self.scheduler,
            configuration,
            events=lambda: self.dtls.events,
            under_way=lambda: self.progress.under_way,
            restart=lambda side: self.sides.restart(side),
            timer_s=max(timer_s or _STOCK_TIMER_S for timer_s in stage.timers_s.values()),
            timers_known=lambda: not self.dtls.unreported,
        )
        wiring = Wiring(self.path, self.scheduler, self.record, self.injector)
        self.progress: Progress = Progress(wiring, configuration.timeout_s)
        self.sides: Sides = self._open_sides(wiring, key_seed)
        self.endpoints = wiring.endpoints
        seed = derive_seed(run.seed_for("session", self.number), "messages")
        self.messages = Messages(self.endpoints, seed)
        if first_contact and configuration.profile.address_change:
            # A new session has never known another address.
            self.path.flows = {"client": 1, "server": 0 if stage.carries_on else 1}

    def _open_path(self, run: Run, link: DataLink) -> Path:
        return run.open_path("dtls", link)

    def _open_sides(self, wiring: Wiring, key_seed: Callable[[Side], int | None]) -> Sides:
        return Sides(self.run, self.stage, wiring, key_seed)

    def _result(self) -> HandshakeResult:
        return handshake_result(self.dtls)

    @property
    def _alert_patience_s(self) -> float:
        """The alert is part of the outcome, so it gets the time that a flight would."""
        return max(timer_s or 60.0 for timer_s in self.stage.timers_s.values())

    def _check_size(self, side: Side, message: bytes) -> None:
        profile = self.stage.configuration.profile
        # With a connection ID, a DTLS 1.2 record also has its type inside.
        id_bytes = profile.connection_id_bytes and profile.connection_id_bytes + 1
        room = min(profile.mtu(side) - RECORD_OVERHEAD_BYTES - id_bytes, 2**14)
        if not 1 <= len(message) <= room:
            raise UsageError(
                f"a message is one DTLS record, so with the {side}'s MTU it holds 1 to {room} "
                f"bytes, not {len(message)}"
            )

    def open(self) -> Procedure[str | None]:
        result = yield from self.measure()
        return result.error

    def measure(self, *, settle_first: bool = False) -> Procedure[HandshakeResult]:
        """Set the link up, shake hands, send a message each way, and log the result.

        With `settle_first`, the handshake is acknowledged in full before any message is sent.
        """
        for endpoint in self.endpoints.values():
            yield from endpoint.prepare()
        self.record.add(statements.planned(self.stage, self.sides, self.dtls.first_contact))
        stop = yield from self._shake_hands(settle_first)
        self.path.link.confirm()
        for endpoint in self.endpoints.values():
            endpoint.catch_up()
            endpoint.log_costs()
        agent, counted = self.run.bench.certificate_agent, self.injector.handshake_datagrams
        ended = statements.ended(agent, self.stage.plan, self.dtls, stop, counted)
        ended.late_s = lateness_s(self.scheduler.clock)
        self.record.add(ended)
        result = self._result()
        self.record.add(Measured(result=result.model_dump(mode="json")))
        return result

    def _shake_hands(self, settle_first: bool) -> Procedure[str | None]:
        """Give the reason for a stop. An endpoint's own failure is in the record already."""
        stage, progress = self.stage, self.progress
        if reason := (yield from self.path.link.set_up()):
            return f"link set-up failed ({reason})"
        self.record.add(
            HandshakeStarted(
                profile=stage.configuration.profile.model_dump(mode="json"),
                timers_s=stage.timers_s,
                certificate_time=stage.plan.unix_time,
            )
        )
        early = self.messages.make(PROBE_BYTES) if stage.sends_early_data else None
        if early:
            self.messages.send("client", early)
        for side in SIDES if stage.carries_on else SIDES[:1]:
            self.endpoints[side].start()
        reason = yield from progress.wait(progress.has_an_outcome)
        if progress.failed:
            yield from progress.wait(lambda: progress.drained, self._alert_patience_s)
            return None
        if not progress.established:
            return reason or progress.describe_stall()
        # A datagram that was delayed must do its harm before the session is put to the proof.
        if self.injector.busy and (reason := (yield from progress.wait(lambda: progress.drained))):
            return reason
        if settle_first:
            yield from self.path.link.settle()  # A link that fails here fails the probes.
        reason = yield from self._probe(early)
        self.injector.handshake_over()
        self.record.add(ProbesEnded())
        if reason or not stage.leads_to:
            return reason
        # A ticket that was lost must still arrive.
        return (yield from progress.wait(lambda: progress.failed or progress.stalled))

    def _probe(self, early: bytes | None) -> Procedure[str | None]:
        """Send a message each way. DTLS doesn't resend data, so on a lossy link the rig does."""
        probes = {side: self.messages.make(PROBE_BYTES) for side in self.messages.senders}
        if early and early not in self.endpoints["server"].received:
            probes["client"] = early
        if self.path.flows["server"] == self.path.flows["client"]:
            return (yield from self._get_across(probes))
        # Only a message from the client can tell the server its new address.
        reason = yield from self._get_across({"client": probes.pop("client")})
        if reason or not self.endpoints["server"].received:
            return reason
        return (yield from self._get_across(probes))

    def _get_across(self, probes: dict[Side, bytes]) -> Procedure[str | None]:
        arrived: dict[Side, Callable[[], bool]] = dict.fromkeys(probes, lambda: False)
        for _ in range(_PROBE_TRIES if self.path.link.settings.loses_datagrams else 1):
            for side, probe in probes.items():
                if not arrived[side]() and not self.progress.failed:
                    arrived[side] = self.messages.send(side, probe)
            if reason := (yield from self.progress.wait(lambda: self._settled(*arrived.values()))):
                return reason
        return None

    def send(self, side: Side, message: bytes) -> Procedure[float | None]:
        """Give its time in transit, if it arrived. A side that only echoes is given it first."""
        self.check_current()
        author = side if side in self.messages.senders else other(side)
        message = self.messages.framed(message)
        self._check_size(side, message)
        if self.endpoints[author].state != "established":
            return None
        sent_s, datagrams_before = self.scheduler.now_s, len(self.record.of(DatagramSent))
        arrived = self.messages.send(author, message)
        yield from self.progress.wait(lambda: arrived() or self._settled(arrived))
        arrived_s = self.scheduler.now_s
        if arrived() and self.dtls.unreported:  # More may follow, in a record of its own.
            yield from self.progress.wait(lambda: self.progress.drained)
        self.path.link.confirm()
        if not arrived() or any(garblings(self.dtls)):
            return None
        if other(author) not in self.messages.senders:
            later = [sent for sent, _ in self.dtls.datagrams if sent.datagram > datagrams_before]
            echoed_s = max(
                each.time_s for each in later if each.sender != author and each.time_s <= arrived_s
            )
            return echoed_s - sent_s if side == author else arrived_s - echoed_s
        return arrived_s - sent_s

    def offer_data(self, side: Side, patience_s: float) -> Procedure[None]:
        """Give a side that should have no session every chance to send a message, or take one."""
        before = len(self.record.of(MessageReceived))
        for sender in self.messages.senders:
            if sender == side or self.endpoints[sender].state == "established":
                self.messages.send(sender, self.messages.make(PROBE_BYTES))
        yield from self.settle()
        if self.endpoints[side].state not in ("failed", "closed"):
            yield from self.progress.wait(
                lambda: len(self.record.of(MessageReceived)) > before, patience_s
            )

    def settle(self) -> Procedure[None]:
        """Let whatever is on its way arrive, and be answered."""
        self.check_current()
        progress = self.progress
        yield from progress.wait(lambda: progress.drained)
        if self.dtls.unreported:
            yield from progress.wait(lambda: False, _ANSWER_S)
            yield from progress.wait(lambda: progress.drained)
        self.path.link.confirm()

    def idle(self, for_s: float) -> Procedure[None]:
        """Time passes even on a link that is down."""
        check_range("the time", for_s, 0, LONGEST_S)
        self.check_current()
        yield Wait(lambda: False, self.scheduler.now_s + for_s)
        self.path.link.confirm()

    def outlast_timers(self) -> Procedure[str | None]:
        """Idle until no DTLS timer runs any more, or give the reason why that time never came."""
        self.check_current()
        reason = yield from self.progress.wait(lambda: self.progress.stalled)
        self.path.link.confirm()
        return reason

    def replay(self, pick: Pick) -> Procedure[None]:
        """Send the picked datagrams again as they were, in their order and from their senders."""
        yield from self.settle()
        originals, injector = self.dtls.picked(pick), self.injector
        fault = injector.plan("replay", f"replay {pick}", pick.numbers)
        for number, sent in originals:
            copy = injector.copy(sent)
            what = f"datagram {sent.datagram} replayed as {copy}"
            injector.note(fault, "replay", number, sent.sender, copy, what)
        yield from self.settle()

    def restart(self, side: Side) -> Procedure[None]:
        check_restart(side, self.run.bench.file)
        yield from self.settle()
        fault = self.injector.plan("restart", f"restart the {side}")
        self.injector.note(fault, "restart", 1, side, None, f"the {side} is restarted")
        self.sides.restart(side)
        yield from self.settle()

    def replay_early_data(self, *, to_the_same_server: bool) -> Procedure[None]:
        """Play the client's first flight to a new connection of the server, or of a second one.

        The second has the ticket keys and the stored sessions, as they were before this handshake.
        """
        if "early data" not in self.dtls.result.shortcuts:
            raise UsageError("this handshake had no early data; see early_data in the profile")
        yield from self.settle()
        saved = self.stage.plan.saved
        before = saved["server"]
        if to_the_same_server:
            saved["server"] = self.run.bench.stepper("server").save("server")
        yield from self.restart("server")
        saved["server"] = before
        yield from self.replay(Pick("ClientHello", "client", frozenset()))
        yield from self.replay(Pick(APPLICATION_DATA, "client"))

    def update_keys(self, side: Side, *, both: bool) -> Procedure[bool]:
        """Have a side send a KeyUpdate, and say whether it was in a state to."""
        if self.stage.configuration.profile.dtls != "1.3":
            raise UsageError("only version 1.3 can update its keys; in 1.2, make a new handshake")
        yield from self.settle()
        check_key_update(side, self.run.bench.file)
        if self.endpoints[side].state != "established":
            return False
        self.record.add(KeyUpdateOrdered(side=side, both=both))
        self.endpoints[side].update_keys("both" if both else "own")
        yield from self.settle()
        return True

    def look_for_a_late_crash(self) -> Procedure[None]:
        if self.dtls.own_stacks and not self.sides.over:
            yield from self.progress.wait(lambda: False, _LAST_GASP_S)
            for endpoint in self.endpoints.values():
                endpoint.catch_up()

    def faults_not_shown(self, excused: int = 0) -> list[tuple[str, str]]:
        """Let what is on its way arrive, and give each that has had no effect, with the reason."""

        def so_far() -> Iterator[tuple[str, str]]:
            if (later := self.stage.leads_to) and later.configuration.faults:
                yield str(later.configuration.faults[0]), "the first contact failed"
            for side, flaw in () if self.dtls.result.ok else flaws_never_shown(self.dtls):
                yield (
                    f"the {side}'s {flaw} certificate",
                    "the handshake ended before it had arrived",
                )
            for each in outcomes(self.record)[excused:]:
                if each.shortfall:
                    yield each.what, each.shortfall

        if any(so_far()) and not self.sides.over:
            self.run.complete(self.settle())
        return list(so_far())

    def check_current(self) -> None:
        if self.sides.over:
            raise UsageError("this session is over: its targets have gone to a later handshake")

    def _settled(self, *arrivals: Callable[[], bool]) -> bool:
        """Say whether the messages have arrived or never will, with nothing else under way."""
        if not self.progress.drained:
            return False
        overdue = all(each.has_had_its_time for each in self.endpoints.values())
        return (overdue and not self.progress.holding_back) or all(each() for each in arrivals)
