"""A link whose packets cross a link layer, modems and the air."""

from collections import deque

from aerorig.air.medium import Air, Fade
from aerorig.bench.datalink import STATION_OF, DataLink
from aerorig.bench.link_settings import RadioLink
from aerorig.bench.radio_station import RadioStation
from aerorig.errors import BenchError
from aerorig.evidence.events import SIDES, BurstSent, ChannelFaded, Side
from aerorig.evidence.log import RunRecord
from aerorig.links.station import AIRCRAFT, GROUND
from aerorig.schedule.scheduler import Scheduler

_BURSTS_REMEMBERED = 1000
"""Far more than can be sent between a burst's start and its reception."""


class RadioDataLink(DataLink):
    def __init__(
        self, link: RadioLink, air: Air, scheduler: Scheduler, record: RunRecord, seed: int
    ) -> None:
        super().__init__(link, record, seed)
        self.air = air
        self._scheduler = scheduler
        self._setup_limit_s = link.setup_bound_s(link.tx_lead_s)
        self._in_transit: dict[Side, deque[tuple[int, bytes]]] = {side: deque() for side in SIDES}
        bursts: deque[BurstSent] = deque(maxlen=_BURSTS_REMEMBERED)
        self._stations = {
            name: RadioStation(name, station, air, scheduler, record, bursts, self._delivered)
            for name, station in link.stations(seed, link.tx_lead_s).items()
        }
        self._ends = [self._stations[AIRCRAFT], self._stations[GROUND]]

    @property
    def up(self) -> bool:
        return all(station.up for station in self._ends)

    @property
    def idle(self) -> bool:
        return super().idle and all(station.idle for station in self._ends)

    @property
    def failure(self) -> str | None:
        for station in self._ends:
            if station.down_reason:
                return f"{station.name}: {station.down_reason}"
        return None

    def connect(self) -> str | None:
        for station in self._stations.values():
            station.connect()
        self._scheduler.run_until(
            lambda: self.up or self.failure is not None,
            self._scheduler.now_s + self._setup_limit_s,
        )
        return None if self.up else self.failure or f"no answer in {self._setup_limit_s:.0f} s"

    def confirm(self) -> None:
        self.air.confirm()

    def fade(self, fault: int, for_s: float, depth_db: float | None) -> None:
        now_s = self._scheduler.now_s
        self._record.add(ChannelFaded(fault=fault, until_s=now_s + for_s, depth_db=depth_db))
        self.air.fades.append(Fade(now_s, now_s + for_s, depth_db))

    def _carry(self, sender: Side, number: int, packet: bytes) -> None:
        self._in_transit[sender].append((number, packet))
        self._stations[STATION_OF[sender]].send(packet)

    def _delivered(self, station: str, packet: bytes) -> None:
        sender: Side = "server" if station == AIRCRAFT else "client"
        waiting = self._in_transit[sender]
        if not waiting or len(waiting[0][1]) != len(packet):
            raise BenchError(f"the link layer gave the {station} a packet out of turn")
        number, sent = waiting.popleft()
        self._arrived(sender, number, packet, intact=packet == sent)
