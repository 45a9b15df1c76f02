"""Builds an airspace from its scenario, and runs it."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import Any

from aerorig.air.coverage import Coverage, HfCoverage
from aerorig.air.tracks import Place
from aerorig.analysis.airspace.result import AirspaceResult
from aerorig.analysis.airspace.tally import Tally
from aerorig.analysis.labels import MODES, least
from aerorig.bench.bench import Bench
from aerorig.bench.file import BenchFile
from aerorig.bench.link_settings import RadioLink
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES
from aerorig.core.seeds import derive_seed
from aerorig.events import AirspaceMeasured, AirspaceStarted, Limits, StationSite
from aerorig.events.log import EventLog
from aerorig.network.radios import ground_radio
from aerorig.network.roaming import Network
from aerorig.network.run import Run
from aerorig.network.shared_radio import Channel, SharedRadio
from aerorig.protocols.dtls.standing.outfit import Outfit, fit_out
from aerorig.protocols.dtls.standing.service import DtlsService
from aerorig.scenarios.airspace.file import Scenario
from aerorig.scenarios.airspace.flight import Flight, SharedByFlights
from aerorig.scenarios.airspace.restart import restart_server
from aerorig.scenarios.airspace.routes import Route, draw_crossing, draw_route
from aerorig.scenarios.airspace.settings import StationSettings

_FIRST_GROUND_ADDRESS = 0x100000
_CLEAN_HF_DB = 40.0
_PROGRESS_EVERY_S = 30.0
_SHORTEST_TAIL_S = 120.0


class Airspace:
    """Aircraft 1 runs on the bench's targets. The others run on agents on this PC."""

    def __init__(self, bench: Bench, log: EventLog, scenario: Scenario, seed: int) -> None:
        """Prepare the run. Whatever is refused is refused here, before anything is sent."""
        if bench.file.radio.by_link:
            raise UsageError("an airspace runs in loopback; give it a bench that names no radios")
        self._bench, self._log, self._scenario, self._seed = bench, log, scenario, seed
        self._modes = [bench.mode(link) for link in scenario.links.values()]
        self._own: Outfit | None = None
        if profile := scenario.profile:
            try:
                self._own = fit_out(bench, profile, scenario.links, seed, log)
            except UsageError as error:
                raise scenario.with_its_line(error) from None
        elif not bench.can_be_copied and bench.file.clock != "wall":
            raise UsageError("with no security there is nothing for the bench's targets to do")
        self._others = self._own
        self._flights: dict[int, Flight] = {}
        self._numbers = itertools.count(2)

    def measure(self, progress: Callable[[float], None] = lambda share: None) -> AirspaceResult:
        """`progress` is given the share of the run that is done, now and then."""
        scenario, bench, file = self._scenario, self._bench, self._scenario.file
        with Bench(BenchFile(name=bench.file.name)) as plain:
            if scenario.profile and not bench.can_be_copied and file.aircraft > 1:
                seed = derive_seed(self._seed, "others")
                self._others = fit_out(plain, scenario.profile, scenario.links, seed, EventLog())
            first_link = scenario.shared(next(iter(scenario.links)))
            self.run = run = Run(bench, self._log, self._seed, first_link)
            tally = Tally(run.record.start)
            run.record.stream_to(tally.take)
            self._begin(run)
            scheduler, end_s = run.scheduler, file.warm_up_s + file.duration_s
            while scheduler.now_s < end_s:
                scheduler.run_until(bool, min(scheduler.now_s + _PROGRESS_EVERY_S, end_s))
                progress(scheduler.now_s / end_s)
            # The traffic goes on until all that began in time has ended, or has expired.
            expiries_s = (each.expiry_s for each in scenario.traffic.budgets.values())
            scheduler.run_until(
                lambda: tally.is_settled, end_s + max(_SHORTEST_TAIL_S, 0, *expiries_s)
            )
            result = tally.result()
            run.record.add(AirspaceMeasured(result=result.as_json))
            bench.run_parts.close()
        return result

    def _begin(self, run: Run) -> None:
        scenario, file, scheduler = self._scenario, self._scenario.file, run.scheduler
        run.record.add(self._started())
        self._shared = SharedByFlights(
            run, scenario, self._network(run), itertools.count(1), self._replace
        )
        for _ in range(file.aircraft - 1):
            self._enter(next(self._numbers), entering=False)
        scheduler.call_at(file.warm_up_s, lambda: self._enter(1, entering=True))
        if file.restart:
            scheduler.call_at(file.warm_up_s + file.restart.at_s, self._restart)

    def _network(self, run: Run) -> Network:
        scenario = self._scenario
        links = {name: scenario.shared(name) for name in scenario.links}
        channels: dict[str, Channel] = {}
        stations: dict[str, dict[int, SharedRadio]] = {}
        for number, each in enumerate(scenario.stations, 1):
            link, name = links[each.link], _channel_name(each)
            assert isinstance(link, RadioLink)
            coverage: Coverage = scenario.file.radio
            if each.frequency_khz:
                snr_db = link.propagation.snr_db
                snr_db = _CLEAN_HF_DB if snr_db is None else snr_db
                coverage = HfCoverage(snr_db, each.frequency_khz * 1e3)
            if name not in channels:
                channels[name] = Channel(name, link, coverage, run)
            address = number if each.frequency_khz else _FIRST_GROUND_ADDRESS + number
            place = Place(each.latitude, each.longitude, each.height_m)
            radio = ground_radio(channels[name], each.name, address, place)
            stations.setdefault(each.link, {})[address] = radio
        return Network(links, stations, scenario.file.handoff)

    def _enter(self, number: int, *, entering: bool) -> None:
        file, random = self._scenario.file, Random(derive_seed(self._seed, "route", number))
        if file.sector:
            route = Route(draw_crossing(file.sector, random, under_way=not entering), file.links)
        elif number == 1:
            route = self._scenario.routes[0]
        else:
            route = draw_route(self._scenario.routes, random, under_way=not entering)
        flown_s = 0.0 if entering else random.uniform(0, route.track.duration_s)
        route = replace(route, track=route.track.starting_at(self.run.scheduler.now_s - flown_s))
        outfit = self._own if number == 1 or file.aircraft == 1 else self._others
        self._flights[number] = Flight(self._shared, number, route, outfit, entering=entering)

    def _replace(self, left: Flight) -> None:
        """Another enters as one leaves, so the number of aircraft stays as it is."""
        del self._flights[left.number]
        self._enter(next(self._numbers), entering=True)

    def _restart(self) -> None:
        assert self._scenario.file.restart
        services = (each.service for each in self._flights.values())
        secured = [each for each in services if isinstance(each, DtlsService)]
        restart_server(self.run, self._scenario.file.restart, secured)

    def _started(self) -> AirspaceStarted:
        scenario, file = self._scenario, self._scenario.file
        return AirspaceStarted(
            stated=self._stated(),
            scenario=scenario.as_logged,
            traffic=scenario.traffic.as_logged,
            counted_s=(file.warm_up_s, file.warm_up_s + file.duration_s),
            stations=[
                StationSite(channel=_channel_name(each), **each.model_dump())
                for each in scenario.stations
            ],
            budgets={
                name: Limits(**each.model_dump()) for name, each in scenario.traffic.budgets.items()
            },
        )

    def _stated(self) -> dict[str, Any]:
        scenario, file, outfit = self._scenario, self._scenario.file, self._others
        plan, profile = outfit and outfit.first.plan, outfit and outfit.profile
        bench = self.run.record.start.bench
        return {
            "scenario": scenario.name,
            "aircraft": file.aircraft,
            "duration_s": file.duration_s,
            "traffic": scenario.traffic.name,
            "links": list(scenario.links),
            "equipment": file.equipment,
            "conditions": file.conditions,
            "overrides": {key: str(value) for key, value in scenario.options.items()},
            "best_case": scenario.best_case,
            "profile": profile.name if profile else "none",
            "dtls": profile and profile.dtls,
            "kex": plan and plan.kex.name,
            "cert": plan.certs["server"].name if plan and plan.certs else None,
            "mutual": profile and profile.mutual,
            "reconnect": profile and profile.reconnect,
            "own_stack": self._own_stack_words(),
            "mode": least(self._modes, MODES),
            **{f"{side}_runs_on": bench[side]["runs_on"] for side in SIDES},
            "warnings": self._own.first.plan.warnings if self._own else [],
        }

    def _own_stack_words(self) -> str | None:
        """A stack's algorithms are the bench's, where the profile leaves them open."""
        described, sides = self.run.record.start.bench, self._bench.file.own_stacks
        if not (sides and self._own):
            return None
        plan = self._own.first.plan
        stacks = " and ".join(f"the {side} is {described[side]['program']}" for side in sides)
        names = dict.fromkeys(each.name for each in plan.algorithms)
        return f"{stacks}, with DTLS {plan.profile.dtls} and {', '.join(names)}"


def _channel_name(station: StationSettings) -> str:
    return f"hf {station.frequency_khz} kHz" if station.frequency_khz else "vhf"
