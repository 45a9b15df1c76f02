"""Other users of the channel, who take the share of it that `load` states."""

from collections.abc import Sequence
from math import ceil
from random import Random

from aerorig.links.station import Output
from aerorig.links.vdl2 import airtime
from aerorig.links.vdl2.csma import ChannelAccess, mean_failures
from aerorig.links.vdl2.frames import (
    AIRCRAFT_TYPE,
    GROUND_TYPE,
    OVERHEAD_OCTETS,
    Frame,
    FrameKind,
    StationAddress,
    StationPair,
)
from aerorig.links.vdl2.parameters import Vdl2Parameters

LONGEST_BURST_S = airtime.stream_s(airtime.LONGEST_STREAM_BITS)
_WARM_UP_S = 30.0
"""Long enough for the backlog to settle at a load of 0.9."""


def contending_as_others(parameters: Vdl2Parameters) -> Vdl2Parameters:
    """Give the persistence of as many stations as the load needs, all trying together.

    One station wins the channel as often as the rig's busy one, which limits its share. The count
    is twice what the share needs, so that the backlog stays short.
    """
    window_s = airtime.longest_burst_s([parameters.frame_octets] * parameters.window)
    per_access_s = mean_failures(parameters) * parameters.tm1_s + window_s / 2
    odds = parameters.load / (1 - parameters.load)
    stations = max(1, ceil(2 * odds * per_access_s / LONGEST_BURST_S))
    if stations == 1:
        return parameters
    persistence = 1 - (1 - parameters.persistence) ** stations
    return parameters.model_copy(update={"persistence": persistence})


class OtherTraffic:
    """UI frames arrive at random. Those that are waiting when the channel is won share a burst."""

    idle = True

    def __init__(self, parameters: Vdl2Parameters, random: Random, lead_s: float) -> None:
        self._parameters = parameters
        self._random = random
        self._access = ChannelAccess(contending_as_others(parameters), random, lead_s)
        # Complemented addresses can be neither the rig's own nor the broadcast address.
        self._route = StationPair(
            StationAddress(AIRCRAFT_TYPE, parameters.aircraft_address ^ 0xFFFFFF),
            StationAddress(GROUND_TYPE, parameters.ground_address ^ 0xFFFFFF),
        )
        self._arrival_s: float | None = None
        self._polled_s = 0.0

    def connect(self, now_s: float) -> None:
        if self._arrival_s is None:
            self._arrival_s = self._warm_up(now_s) if self._parameters.steady_load else now_s

    def send(self, packet: bytes, now_s: float) -> None:
        raise TypeError("other traffic makes its own frames")

    def receive(self, frames: Sequence[bytes], start_s: float, now_s: float) -> None:
        """Ignore them: UI frames get no answer."""

    def carrier_changed(self, busy: bool, now_s: float) -> None:
        self._access.carrier_changed(busy, now_s)

    def transmission_ended(self, now_s: float) -> None:
        self._access.transmission_ended(now_s)

    def poll(self, now_s: float) -> list[Output]:
        self._polled_s = now_s
        if self._arrival_s is None or not self._access.contend(self._arrival_s <= now_s, now_s):
            return []
        frames, self._arrival_s = self._fill_burst(self._arrival_s, now_s)
        return [self._access.transmit(frames, ["UI"] * len(frames), now_s)]

    @property
    def deadline_s(self) -> float | None:
        if self._arrival_s is not None and self._arrival_s > self._polled_s:
            return self._arrival_s
        return self._access.deadline_s

    def _warm_up(self, now_s: float) -> float:
        """Play the time before the run, and give the arrival of the first frame left unsent."""
        arrival_s = free_s = now_s - _WARM_UP_S
        while True:
            won_s = max(free_s, arrival_s) + self._access.draw_failures() * self._parameters.tm1_s
            frames, next_s = self._fill_burst(arrival_s, won_s)
            free_s = won_s + airtime.burst_s(frames) + self._parameters.changeover_s
            if free_s > now_s:
                return arrival_s
            arrival_s = next_s

    def _fill_burst(self, arrival_s: float, now_s: float) -> tuple[list[bytes], float]:
        """Give the frames that have arrived and fit, and when the next one arrives."""
        frames: list[bytes] = []
        bits, length_s = airtime.FLAG_BITS, 0.0
        while arrival_s <= now_s:
            info = self._random.randbytes(self._parameters.other_frame_octets - OVERHEAD_OCTETS)
            frame = self._route.encode(Frame(FrameKind.UI, info=info))
            bits += airtime.frame_bits(frame)
            if bits > airtime.LONGEST_STREAM_BITS:
                break
            frames.append(frame)
            # The mean gap follows the air time really added, so the share is exact in the long run.
            added_s = airtime.stream_s(bits) - length_s
            length_s += added_s
            arrival_s += self._random.expovariate(self._parameters.load / added_s)
        return frames, arrival_s
