"""A station that has one link, and its turns on the channel."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from aerorig.links.station import Notice, Output
from aerorig.links.vdl2.connectionless import packets_ended
from aerorig.links.vdl2.csma import ChannelAccess
from aerorig.links.vdl2.ends import LinkEnd
from aerorig.links.vdl2.parameters import Vdl2Parameters


class AvlcStation:
    def __init__(
        self, parameters: Vdl2Parameters, end: LinkEnd, random: Random, lead_s: float
    ) -> None:
        self._parameters = parameters
        self._end = end
        self._access = ChannelAccess(parameters, random, lead_s)
        self._polled_s = 0.0
        self._congested_s: float | None = None

    def connect(self, now_s: float) -> None:
        self._end.connect(now_s)

    def hand_off(self, now_s: float) -> None:
        """Connect as an aircraft does that still has a link with another ground station."""
        self._end.connect(now_s, handoff=True)

    def send(self, packet: bytes, now_s: float) -> None:
        self._end.send(packet)

    def receive(self, frames: Sequence[bytes], start_s: float, now_s: float) -> None:
        self._end.receive(frames, start_s, now_s)

    def carrier_changed(self, busy: bool, now_s: float) -> None:
        self._access.carrier_changed(busy, now_s)

    def transmission_ended(self, now_s: float) -> None:
        self._access.transmission_ended(now_s)
        self._end.transmission_ended(now_s)

    def poll(self, now_s: float) -> list[Output]:
        self._polled_s = now_s
        self._end.run_timers(now_s, self._access.quiet)
        wanted = self._end.wants_channel(now_s)
        won = self._access.contend(wanted, now_s)
        if won:
            self._transmit(now_s)
        self._watch_congestion(wanted and not won, now_s)
        outputs, self._end.outputs = self._end.outputs, []
        return outputs

    @property
    def deadline_s(self) -> float | None:
        expiry_s = self._end.expiry_s if self._access.quiet else None
        times_s = [self._access.deadline_s, expiry_s, self._congested_s, *self._end.fixed_times_s]
        first_s = None
        for at_s in times_s:
            if at_s is not None and at_s > self._polled_s and (first_s is None or at_s < first_s):
                first_s = at_s
        return first_s

    @property
    def idle(self) -> bool:
        return self._end.idle and not self._access.transmitting

    def _watch_congestion(self, waiting: bool, now_s: float) -> None:
        if not waiting:
            self._congested_s = None
        elif self._congested_s is None or self._congested_s <= now_s:
            if self._congested_s is not None:
                self._end.outputs.append(Notice("TM2 expired: the channel is congested"))
            self._congested_s = now_s + self._parameters.tm2_s

    def _transmit(self, now_s: float) -> None:
        frames, resent = self._end.next_burst()
        octets = [self._end.outward.encode(frame) for frame in frames]
        labels = [frame.label for frame in frames]
        transmit = self._access.transmit(octets, labels, now_s, resent)
        if ended := packets_ended(frames):
            transmit = replace(transmit, packets_abandoned=ended)
        self._end.outputs.append(transmit)
