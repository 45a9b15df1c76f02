"""Stations of a shared channel. Each has one transmitter for its links with all its peers."""

import heapq
import math
from collections.abc import Callable, Sequence
from random import Random

from aerorig.links.hub import Addressed, Called, HubOutput, Sighted
from aerorig.links.station import LinkDown
from aerorig.links.vdl2 import xid
from aerorig.links.vdl2.csma import ChannelAccess
from aerorig.links.vdl2.ends import AircraftEnd, CallingGroundEnd, LinkEnd
from aerorig.links.vdl2.frames import (
    AIRCRAFT_TYPE,
    EVERY_AIRCRAFT,
    GROUND_TYPE,
    Frame,
    FrameKind,
    StationAddress,
    StationPair,
    source_of,
)
from aerorig.links.vdl2.parameters import Vdl2Parameters

GSIF_EVERY_S = (101.0, 113.0)
"""The range of the intervals in logs of real ground stations."""


class Vdl2Hub:
    """Links take the channel in the order in which they came to want it."""

    def __init__(
        self,
        parameters: Vdl2Parameters,
        address: StationAddress,
        random: Random,
        load: Callable[[], float],
    ) -> None:
        """`load` gives the share of time for which this station has lately sensed a carrier."""
        self._parameters = parameters
        self._address = address
        self._random = random
        self._load = load
        self._access = ChannelAccess(parameters, random, 0.0)
        self._ends: dict[int, LinkEnd] = {}
        self._outputs: list[HubOutput] = []
        self._touched: dict[int, None] = {}
        self._wanting: dict[int, None] = {}
        self._overdue: dict[int, None] = {}
        """Those whose timer has expired during a burst, and waits for its end."""
        self._on_air: list[int] = []
        self._timers: list[tuple[float, int]] = []
        self._booked_s: dict[int, float] = {}
        self._broadcast: Frame | None = None

    @property
    def contending(self) -> bool:
        return self._access.contending

    def forget(self, peer: int) -> None:
        for each in (self._ends, self._touched, self._wanting, self._overdue, self._booked_s):
            each.pop(peer, None)

    def send(self, peer: int, packet: bytes, now_s: float) -> None:
        if end := self._ends.get(peer):
            end.send(packet)
            self._touched[peer] = None

    def carrier_changed(self, busy: bool, now_s: float) -> None:
        self._access.carrier_changed(busy, now_s)

    def transmission_ended(self, now_s: float) -> None:
        self._access.transmission_ended(now_s)
        for peer in self._on_air:
            if end := self._ends.get(peer):
                end.transmission_ended(now_s)
                self._touched[peer] = None

    def poll(self, now_s: float) -> list[HubOutput]:
        timers, quiet = self._timers, self._access.quiet
        while timers and timers[0][0] <= now_s:
            due_s, peer = heapq.heappop(timers)
            if self._booked_s.get(peer) == due_s:
                del self._booked_s[peer]
                self._touched[peer] = None
        if quiet and self._overdue:
            self._touched |= self._overdue
            self._overdue.clear()
        if self._touched:
            for peer in self._touched:
                self._review(peer, now_s, quiet)
            self._touched.clear()
        if self._access.contend(bool(self._wanting or self._broadcast), now_s):
            self._transmit(now_s)
        outputs, self._outputs = self._outputs, []
        return outputs

    def deadline_s(self, quiet_from_s: float) -> float | None:
        due_s = self._timers[0][0] if self._timers else math.inf
        if not self._access.transmitting:
            won_s = quiet_from_s if self._overdue else self._access.next_look_s(quiet_from_s)
            due_s = min(due_s, won_s)
        return None if due_s == math.inf else due_s

    def _give(self, peer: int, frame: bytes, start_s: float, now_s: float) -> None:
        self._ends[peer].receive([frame], start_s, now_s)
        self._touched[peer] = None

    def _review(self, peer: int, now_s: float, quiet: bool) -> None:
        end = self._ends[peer]
        end.run_timers(now_s, quiet)
        if end.outputs:
            self._outputs += ((peer, output) for output in end.outputs)
            end.outputs.clear()
        if end.wants_channel(now_s):
            self._wanting[peer] = None
        else:
            self._wanting.pop(peer, None)
        if (expiry_s := end.expiry_s) is not None and expiry_s <= now_s:
            self._overdue[peer] = None
        due_s = booked_s = self._booked_s.get(peer, math.inf)
        for at_s in (expiry_s, *end.fixed_times_s):
            if at_s is not None and now_s < at_s < due_s:
                due_s = at_s
        if due_s < booked_s:
            self._booked_s[peer] = due_s
            heapq.heappush(self._timers, (due_s, peer))
        elif isinstance(end, CallingGroundEnd) and end.is_spent:
            del self._ends[peer]
            self._booked_s.pop(peer, None)
            self._overdue.pop(peer, None)

    def _transmit(self, now_s: float) -> None:
        """Further links join a burst for as long as it has fewer than `frames_per_burst`."""
        self._on_air = []
        if frame := self._broadcast:
            self._broadcast = None
            octets = [StationPair(self._address, EVERY_AIRCRAFT).encode(frame)]
            self._outputs.append(Addressed(self._access.transmit(octets, ["GSIF"], now_s), None))
            return
        octets, resent = [], 0
        labels: list[str] = []
        while self._wanting and len(octets) < self._parameters.frames_per_burst:
            del self._wanting[peer := next(iter(self._wanting))]
            frames, again = self._ends[peer].next_burst()
            octets += map(self._ends[peer].outward.encode, frames)
            labels += (frame.label for frame in frames)
            resent += again
            self._on_air.append(peer)
        transmit = self._access.transmit(octets, labels, now_s, resent)
        self._outputs.append(Addressed(transmit, tuple(self._on_air)))


class AircraftHub(Vdl2Hub):
    """It has two links during a handoff."""

    def __init__(
        self, parameters: Vdl2Parameters, address: int, random: Random, load: Callable[[], float]
    ) -> None:
        super().__init__(parameters, StationAddress(AIRCRAFT_TYPE, address), random, load)
        self._attempts: dict[int, int] = {}
        self._waiting_since_s: float | None = None

    def connect(self, peer: int, now_s: float, *, handoff: bool) -> None:
        route = StationPair(self._address, StationAddress(GROUND_TYPE, peer))
        self._ends[peer] = end = AircraftEnd(self._parameters, route, self._random, 0.0, self._load)
        end.attempts = self._attempts[peer] = self._attempts.get(peer, -1) + 1
        end.connect(now_s, handoff=handoff)
        self._touched[peer] = None

    def receive(self, frames: Sequence[bytes], start_s: float, now_s: float) -> None:
        for octets in frames:
            source = source_of(octets)
            if source.type != GROUND_TYPE:
                continue
            self._outputs.append((source.number, Sighted()))
            if source.number not in self._ends:
                continue
            self._give(source.number, octets, start_s, now_s)
            if octets[xid.CONTROL_AT] == FrameKind.XID:
                frame = StationPair(source, self._address).decode(octets)
                if frame and xid.is_handoff(frame):
                    self._outputs.append((source.number, Called()))

    def poll(self, now_s: float) -> list[HubOutput]:
        """When TM2 expires, the links that waited in vain are given up."""
        outputs = super().poll(now_s)
        if not self._wanting:
            self._waiting_since_s = None
        elif self._waiting_since_s is None:
            self._waiting_since_s = now_s
        elif now_s - self._waiting_since_s >= self._parameters.tm2_s:
            self._waiting_since_s = None
            for peer in list(self._wanting):
                self.forget(peer)
                outputs.append((peer, LinkDown("TM2 expired: the channel is congested")))
        return outputs


class GroundHub(Vdl2Hub):
    """It announces itself in GSIFs, and answers every aircraft that asks for a link."""

    def __init__(
        self,
        parameters: Vdl2Parameters,
        address: int,
        random: Random,
        load: Callable[[], float],
        place: tuple[float, float],
    ) -> None:
        """`place` is its latitude and longitude."""
        super().__init__(parameters, StationAddress(GROUND_TYPE, address), random, load)
        self._gsif = xid.gsif(*place)
        self._gsif_s = random.uniform(0, GSIF_EVERY_S[0])

    def connect(self, peer: int, now_s: float, *, handoff: bool) -> None:
        raise NotImplementedError("only an aircraft asks for a link")

    def receive(self, frames: Sequence[bytes], start_s: float, now_s: float) -> None:
        for octets in frames:
            source = source_of(octets)
            if source.type != AIRCRAFT_TYPE:
                continue
            if source.number not in self._ends:
                if not StationPair(source, self._address).decode(octets):
                    continue
                route = StationPair(self._address, source)
                end = CallingGroundEnd(self._parameters, route, self._random, 0.0, self._load)
                end.connect(now_s)
                self._ends[source.number] = end
            self._give(source.number, octets, start_s, now_s)

    def poll(self, now_s: float) -> list[HubOutput]:
        if self._gsif_s <= now_s:
            self._broadcast = self._gsif
            self._gsif_s = now_s + self._random.uniform(*GSIF_EVERY_S)
        return super().poll(now_s)

    def deadline_s(self, quiet_from_s: float) -> float | None:
        return min(self._gsif_s, super().deadline_s(quiet_from_s) or math.inf)
