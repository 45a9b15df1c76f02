"""The smallest scenario: two nodes, one link and one session, and perhaps a reconnection."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.analysis.picks import Pick
from aerorig.analysis.result import HandshakeResult
from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import Link, RadioLink
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.events import ChannelFaded
from aerorig.events.log import EventLog
from aerorig.events.records import SessionRecord
from aerorig.network.moves import change_channel, move, next_station
from aerorig.network.run import Run
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.session import PROBE_BYTES, DtlsSession
from aerorig.protocols.dtls.shortcuts.stages import Stage, on_another_link, plan_stages
from aerorig.protocols.tls.settings import WHY_WALL, check_for_tls

_MOVE_TRIES = 100


class Handshake:
    """A reconnection is a run of its own, whose session then takes the first contact's place."""

    def __init__(self, bench: Bench, log: EventLog, configuration: Configuration) -> None:
        """Prepare the run. Whatever is refused is refused here, before anything is sent."""
        self.bench = bench
        self.link = configuration.link
        """The one that the session is on now, as it was asked for."""
        self._log = log
        self._starts: Counter[Side] = Counter()
        self._is_tls = configuration.profile.protocol == "tls"
        self._kind: type[DtlsSession] = DtlsSession
        if self._is_tls:
            from aerorig.protocols.tls.session import TlsSession

            self._kind = TlsSession
            check_for_tls(configuration)
        self._begin(plan_stages(bench, configuration, log, may_be_tls=True))

    @property
    def record(self) -> SessionRecord:
        return self.session.record

    @property
    def configuration(self) -> Configuration:
        return self.session.stage.configuration

    def measure(
        self,
        *,
        settle_first: bool = False,
        after_first_contact: Callable[[DtlsSession], None] | None = None,
    ) -> HandshakeResult:
        """Where the profile has a reconnection, the result is of that, if it ever came to it."""
        first = self.session
        result = self.run.complete(first.measure(settle_first=settle_first))
        if not (result.ok and (stage := first.stage.leads_to)):
            return result
        if after_first_contact:
            after_first_contact(first)
        age_s = math.ceil(self.run.scheduler.now_s) + 1
        if not stage.carries_on:
            saved = {side: self.bench.stepper(side).save(side) for side in SIDES}
            plan = replace(stage.plan, saved=saved, unix_time=stage.plan.unix_time + age_s)
            stage = replace(stage, plan=plan)
        self._begin(replace(stage, age_s=age_s), first.dtls)
        return self.run.complete(self.session.measure(settle_first=settle_first))

    def send(self, side: Side, message: bytes) -> float | None:
        return self.run.complete(self.session.send(side, message))

    def replay(self, pick: Pick) -> None:
        self.run.complete(self.session.replay(pick))

    def restart(self, side: Side) -> None:
        self.run.complete(self.session.restart(side))

    def update_keys(self, side: Side, *, both: bool = False) -> bool:
        return self.run.complete(self.session.update_keys(side, both=both))

    def idle(self, for_s: float) -> None:
        self.run.complete(self.session.idle(for_s))

    def move_to(self, link: Link) -> str | None:
        """Carry the session on over a new link, or give the reason why that didn't come up."""
        return self._carry_on(link, link, handoff=False)

    def hand_off(self, link: Link) -> str | None:
        """The same, through another ground station."""
        return self._carry_on(link, next_station(link, self.session.path.link), handoff=True)

    def change_channel(self, link: Link) -> None:
        self.session.check_current()
        change_channel(self.session.path.link, self.link, link)
        self._take_link(link)

    def _carry_on(self, asked: Link, link: Link, *, handoff: bool) -> str | None:
        self.session.check_current()
        if self._is_tls:
            check_for_tls(replace(self.configuration, link=link))
        if reason := self.run.complete(move(self.run, self.session.path, link, handoff=handoff)):
            return reason
        self._take_link(asked)
        return None if isinstance(link, RadioLink) else self._send_each_way()

    def _send_each_way(self) -> str | None:
        """A packet link is always up, so only a message shows that it works."""
        messages = self.session.messages
        for side in messages.senders:
            tries = (self.send(side, messages.make(PROBE_BYTES)) for _ in range(_MOVE_TRIES))
            if all(transit_s is None for transit_s in tries):
                return f"none of {_MOVE_TRIES} messages from the {side} arrived"
        return None

    def link_named(self, name: str, settings: Mapping[str, Any]) -> Link:
        """Give a link to move to. It keeps the presets that were chosen for the present one."""
        chosen = self.link.model_fields_set
        kept = {key: value for key, value in self.link.presets.items() if key in chosen}
        return self.bench.file.link.choose(name, {**kept, **settings})

    def _take_link(self, link: Link) -> None:
        self.link = link
        self.session.stage = stage = on_another_link(self.bench, self.session.stage, link)
        for side, endpoint in self.session.endpoints.items():
            endpoint.retime(stage.timers_s[side])

    def start_over(self, seed: int) -> None:
        """Prepare a new run with the same certificates. Of the faults, only a fade outlasts one."""
        self.session.check_current()
        stage, now_s = self.session.stage, self.run.scheduler.now_s
        if self.session.dtls.first_contact or stage.leads_to:
            raise UsageError("this profile has a reconnection of its own; attempt a new handshake")
        fades = [fade for fade in self.record.of(ChannelFaded) if fade.until_s > now_s]
        configuration = replace(stage.configuration, seed=seed, drop=frozenset(), faults=())
        plan = replace(stage.plan, unix_time=stage.plan.unix_time + math.ceil(now_s))
        self._begin(replace(stage, configuration=configuration, plan=plan))
        for fade in fades:
            self.session.injector.go_on_fading(fade.until_s - now_s, fade.depth_db)

    def _begin(self, stage: Stage, first_contact: DtlsRecord | None = None) -> None:
        chosen = stage.configuration
        self.run = run = Run(
            self.bench,
            self._log,
            chosen.seed,
            chosen.link,
            cpu_on_clock=chosen.cpu_on_clock,
            needs_wall=WHY_WALL if self._is_tls else None,
        )

        def key_seed(side: Side) -> int | None:
            """Each start of an agent has keys of its own."""
            self._starts[side] += 1
            again = {1: "", 2: " again"}.get(self._starts[side], f" {self._starts[side]}")
            return chosen.key_seed(side + again)

        self.session: DtlsSession = self._kind(
            run, run.add_link(chosen.link), stage, key_seed, first_contact
        )
