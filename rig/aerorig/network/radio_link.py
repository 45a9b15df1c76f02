"""A link whose packets cross a link layer, modems and the air."""

from collections import deque
from functools import partial
from typing import Any

from aerorig.air.loopback import LoopbackAir
from aerorig.air.medium import Air, Weakening
from aerorig.bench.link_settings import RadioLink
from aerorig.core.errors import BenchError, LackingError
from aerorig.core.ids import AIRCRAFT, GROUND, STATION_OF
from aerorig.core.scheduler import Procedure, Scheduler, Wait
from aerorig.events import BurstSent, ChannelFaded, LinkAdded
from aerorig.events.records import Add
from aerorig.network.datalink import DataLink, Packet
from aerorig.network.radio_station import RadioStation

BURSTS_REMEMBERED = 1000
"""Far more than can be sent between a burst's start and its reception."""
_DECODED_WITHIN_S = 0.5
"""A packet that won't be resent is lost if it hasn't arrived this long after its last burst."""


class RadioDataLink(DataLink):
    def __init__(
        self,
        added: LinkAdded,
        link: RadioLink,
        air: Air,
        scheduler: Scheduler,
        log: Add,
        seed: int,
        bursts: deque[BurstSent],
    ) -> None:
        """`bursts` holds the run's latest, so that all its links number theirs in one series."""
        super().__init__(added, link, scheduler, log, seed)
        self.air = air
        self._setup_limit_s = link.setup_bound_s(link.tx_lead_s)
        self._connectionless = not link.resends_frames
        self._delay_s = link.delay_s
        self._asked = False
        self._in_transit: dict[str, deque[Packet]] = {AIRCRAFT: deque(), GROUND: deque()}
        self._not_abandoned: dict[str, deque[Packet]] = {AIRCRAFT: deque(), GROUND: deque()}
        self._stations = {
            name: RadioStation(
                name,
                station,
                air,
                scheduler,
                log,
                added.mode,
                bursts,
                self._delivered,
                self._abandoned,
            )
            for name, station in link.stations(seed, link.tx_lead_s).items()
        }
        self._ends = [self._stations[AIRCRAFT], self._stations[GROUND]]

    @property
    def up(self) -> bool:
        return not self._removed and all(station.up for station in self._ends)

    @property
    def idle(self) -> bool:
        return super().idle and all(station.idle for station in self._ends)

    @property
    def failure(self) -> str | None:
        for station in self._ends:
            if station.down_reason:
                return f"{station.name}: {station.down_reason}"
        return super().failure if self._removed else None

    def set_up(self, *, handoff: bool = False) -> Procedure[str | None]:
        for station in () if self._asked else self._stations.values():
            station.connect(handoff=handoff)
        self._asked = True
        limit_s = self._scheduler.now_s + self._setup_limit_s
        yield Wait(lambda: self.up or self.failure is not None, limit_s)
        return None if self.up else self.failure or f"no answer in {self._setup_limit_s:.0f} s"

    def remove(self) -> None:
        super().remove()
        for station in self._stations.values():
            station.stop()

    def change_channel(self, changes: dict[str, Any]) -> None:
        if not isinstance(self.air, LoopbackAir):
            raise LackingError("on radios the channel can't change in mid-session")
        super().change_channel(changes)
        assert isinstance(self.settings, RadioLink)
        self.air.propagation = self.settings.propagation

    def confirm(self) -> None:
        self.air.confirm()

    def fade(self, fault: int, for_s: float, depth_db: float | None) -> None:
        now_s = self._scheduler.now_s
        self._log(ChannelFaded(fault=fault, until_s=now_s + for_s, depth_db=depth_db))
        self.air.fades.append(Weakening(now_s, now_s + for_s, depth_db))

    def _carry(self, packet: Packet) -> None:
        sender = STATION_OF[packet.sender]
        packet.late_s = self._scheduler.now_s - packet.due_s
        self._in_transit[sender].append(packet)
        if self._connectionless:
            self._not_abandoned[sender].append(packet)
        self._stations[sender].send(packet.octets)

    def _delivered(self, station: str, octets: bytes) -> None:
        waiting = self._in_transit[GROUND if station == AIRCRAFT else AIRCRAFT]
        if self._connectionless:
            if not any(each.octets == octets for each in waiting):
                return  # It fails its UDP checksum, or has been counted as lost.
            while waiting[0].octets != octets:
                self._lose(waiting.popleft())
        if not waiting or len(waiting[0].octets) != len(octets):
            raise BenchError(f"the link layer gave the {station} a packet out of turn")
        packet = waiting.popleft()
        packet.due_s = self._scheduler.now_s
        packet.late_s += max(0.0, packet.due_s - self._stations[station].heard_s - self._delay_s)
        self._arrived(packet, octets)

    def _abandoned(self, station: str, burst_end_s: float) -> None:
        give_up = partial(self._give_up, station, self._not_abandoned[station].popleft())
        self._scheduler.call_at(burst_end_s + _DECODED_WITHIN_S, give_up)

    def _give_up(self, station: str, packet: Packet) -> None:
        waiting = self._in_transit[station]
        if waiting and waiting[0] is packet:
            self._lose(waiting.popleft())
