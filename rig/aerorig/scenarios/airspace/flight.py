"""One aircraft, from its entry until it has left and its last transaction has ended."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from aerorig.core.ids import GROUND
from aerorig.core.scheduler import Alarm
from aerorig.core.seeds import derive_seed
from aerorig.events import FlightEntered, FlightGone, FlightLeft, FlightServed, RunEvent
from aerorig.network.datalink import DataLink
from aerorig.network.roaming import Change, Network, Roaming
from aerorig.network.run import Ends, Node, Run
from aerorig.network.service import PlainService, Service
from aerorig.protocols.dtls.standing.outfit import Outfit
from aerorig.protocols.dtls.standing.service import DtlsService, PastRestart
from aerorig.scenarios.airspace.file import Scenario
from aerorig.scenarios.airspace.routes import Route
from aerorig.traffic.dialogues import Dialogues

_FIRST_ADDRESS, _ADDRESSES = 0x400000, 0xBF0000
_PREPARED_S = 1.0
_LINKING_SHARE = 0.6
"""Aircraft that are there from the start ask for their links over this share of the warm-up."""


@dataclass(frozen=True)
class SharedByFlights:
    run: Run
    scenario: Scenario
    network: Network
    transaction_numbers: Iterator[int]
    left: "Callable[[Flight], None]"


class Flight:
    def __init__(
        self,
        shared: SharedByFlights,
        number: int,
        route: Route,
        outfit: Outfit | None,
        *,
        entering: bool,
    ) -> None:
        """One that isn't `entering` is under way when the run begins."""
        self.number, self.name = number, f"aircraft-{number}"
        self._shared, self._entering = shared, entering
        run, file, track = shared.run, shared.scenario.file, route.track
        self._scheduler, now_s = run.scheduler, run.scheduler.now_s
        seed = derive_seed(run.seed, self.name)
        points = [(at_s, *place) for at_s, place in zip(track.times_s, track.places, strict=True)]
        self._log(FlightEntered(track=points))
        ends: Ends = {"client": Node(self.name, "client"), "server": Node(GROUND, "server")}
        self.service: Service = PlainService(run, ends)
        if outfit:
            self.service = DtlsService(run, ends, outfit, file.sessions, route.links[0], seed)
            restart = file.restart
            if restart and (ago_s := now_s - file.warm_up_s - restart.at_s) >= 0:
                self.service.past_restart = PastRestart(ago_s, restart.keeps_tickets)
        self.service.prepare(entering=entering)
        self._dialogues = Dialogues(
            shared.scenario.traffic,
            self.service,
            run.scheduler,
            self._log,
            seed,
            shared.transaction_numbers,
            file.traffic_scale,
        )
        address = _FIRST_ADDRESS + number % _ADDRESSES
        self._roaming = Roaming(
            run, shared.network, ends, address, track, route.links, self._use, self.service.flush
        )
        self._served = False
        linking_s = 0.0 if entering else Random(seed).uniform(0, _LINKING_SHARE * file.warm_up_s)
        self._start, self._serving = (
            Alarm(run.scheduler, action) for action in (self._roaming.start, self._serve)
        )
        self._start.set(now_s + _PREPARED_S + linking_s)
        self._serving.set(now_s + (file.join_s if entering else file.warm_up_s))
        run.scheduler.call_at(max(track.times_s[-1], now_s + 2 * _PREPARED_S), self._leave)

    def _log(self, event: RunEvent) -> None:
        vars(event)["node"] = self.name
        self._shared.run.record.add(event)

    def _use(self, link: DataLink, change: Change) -> None:
        changes = {"never": (), "on-move": ("move",), "on-handoff": ("move", "handoff")}
        new_address = change in changes[self._shared.scenario.file.sessions.new_address]
        self.service.use(link, moved=change == "move", new_address=new_address)
        self._serve()

    def _serve(self) -> None:
        if not self._served:
            self._served = True
            self._log(FlightServed())
            self._dialogues.start(entering=self._entering)

    def _leave(self) -> None:
        self._served = True
        self._log(FlightLeft())
        self._shared.left(self)
        self._dialogues.stop(lambda: Alarm(self._scheduler, self._go).set(self._scheduler.now_s))

    def _go(self) -> None:
        self._start.set(None)
        self._serving.set(None)
        self.service.close()
        self._roaming.close()
        self._log(FlightGone())
