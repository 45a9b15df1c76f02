"""The server loses its sessions, and the aircraft come back in one of several ways."""

from collections.abc import Sequence
from random import Random

from aerorig.core.seeds import derive_seed
from aerorig.events import ServerRestarted
from aerorig.network.run import Run
from aerorig.protocols.dtls.standing.service import DtlsService
from aerorig.scenarios.airspace.settings import RestartSettings

_PACE_EVERY_S = 1.0
_LONGEST_TURN_S = 120.0
"""After this, an aircraft that isn't back no longer holds up the next."""


def restart_server(run: Run, settings: RestartSettings, services: Sequence[DtlsService]) -> None:
    way, scheduler = settings.reconnect, run.scheduler
    run.record.add(ServerRestarted())
    random = Random(derive_seed(run.seed, "restart"))
    for each in services:
        each.wakes_on_demand = way == "on-demand"
        each.lose_server(keeps_tickets=settings.keeps_tickets, announced=way != "unannounced")
        if way in ("at-once", "spread", "on-demand"):
            wait_s = 0.0 if way == "at-once" else random.uniform(0, settings.spread_s)
            scheduler.call_at(scheduler.now_s + wait_s, each.take_turn)
    if way == "paced":
        _Pacer(run, settings.at_a_time, random.sample(services, len(services))).call_next()


class _Pacer:
    """The ground calls a few aircraft in at a time, first those that it has a message for."""

    def __init__(self, run: Run, at_a_time: int, waiting: list[DtlsService]) -> None:
        self._scheduler, self._at_a_time, self._waiting = run.scheduler, at_a_time, waiting
        self._called_s: dict[DtlsService, float] = {}

    def call_next(self) -> None:
        now_s = self._scheduler.now_s
        self._called_s = {
            each: at_s
            for each, at_s in self._called_s.items()
            if each.link and not each.is_connected and now_s < at_s + _LONGEST_TURN_S
        }
        while self._waiting and len(self._called_s) < self._at_a_time:
            called = max(self._waiting, key=lambda each: each.is_waited_for)
            self._waiting.remove(called)
            self._called_s[called] = now_s
            called.take_turn()
        if self._waiting:
            self._scheduler.call_at(now_s + _PACE_EVERY_S, self.call_next)
