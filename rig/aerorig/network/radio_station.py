"""Joins a link layer's station to the air and the scheduler, and records what it does."""

from collections import deque
from collections.abc import Callable, Sequence

from aeromodem.bursts import Burst, Frame
from aerorig.air.medium import Air
from aerorig.core.errors import BenchError
from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.core.scheduler import Alarm, Scheduler
from aerorig.events import BurstHeard, BurstSent, LinkChanged, LinkNoted
from aerorig.events.records import Add
from aerorig.links.station import Delivered, LinkDown, LinkUp, Notice, Station, Transmit
from aerorig.links.vdl2.station import AvlcStation

_SAME_BURST_S = 0.1
"""A receiver finds a burst's start this close to when it was sent, path delay included."""


class RadioStation:
    def __init__(
        self,
        name: str,
        station: Station,
        air: Air,
        scheduler: Scheduler,
        log: Add,
        mode: str,
        bursts: deque[BurstSent],
        deliver: Callable[[str, bytes], None],
        abandon: Callable[[str, float], None],
    ) -> None:
        """`bursts` holds the latest that were sent in this run.

        `abandon` is told when the last burst ends of each packet that won't be resent.
        """
        self.name = name
        self.decodes = name in (AIRCRAFT, GROUND)
        self.up = False
        self.down_reason: str | None = None
        self.heard_s = 0.0
        """When the latest burst that it heard ended, at its sender."""
        self._station = station
        self._goes_by_the_clock = getattr(station, "goes_by_the_clock", False)
        """Whether neither the carrier nor the end of its own burst can change what it does."""
        self._air = air
        self._scheduler = scheduler
        self._log = log
        self._mode = mode
        self._stopped = False
        self._bursts = bursts
        self._deliver = deliver
        self._abandon = abandon
        self._alarm = Alarm(scheduler, self._poll)
        air.attach(name, self)

    @property
    def idle(self) -> bool:
        return self._station.idle

    def connect(self, *, handoff: bool) -> None:
        """Only VDL Mode 2 has a frame for a handoff. On HF an aircraft logs on afresh."""
        self.down_reason = None
        if handoff and isinstance(self._station, AvlcStation):
            self._station.hand_off(self._input())
        else:
            self._station.connect(self._input())

    def stop(self) -> None:
        self._stopped = True

    def send(self, packet: bytes) -> None:
        self._station.send(packet, self._input())

    def heard(self, frames: Sequence[Frame]) -> None:
        burst = self._burst_of(frames[0])
        self.heard_s = burst.end_s if burst else self._scheduler.now_s
        self._log(
            BurstHeard(
                burst=burst.burst if burst else None,
                station=self.name,
                intact_frames=sum(frame.intact for frame in frames),
                snr_db=frames[0].snr_db,
            )
        )
        self._station.receive([frame.data for frame in frames], frames[0].time_s, self._input())

    def carrier_changed(self, busy: bool) -> None:
        if not self._goes_by_the_clock:
            self._station.carrier_changed(busy, self._input())

    def transmission_ended(self) -> None:
        if not self._goes_by_the_clock:
            self._station.transmission_ended(self._input())

    def _input(self) -> float:
        """Give the time of an input, and have the station polled after this instant's others."""
        self._alarm.set(now_s := self._scheduler.clock.now_s)
        return now_s

    def _poll(self) -> None:
        if self._stopped:
            return
        outputs = self._station.poll(self._scheduler.clock.now_s)
        self._alarm.set(self._station.deadline_s)
        for output in outputs:
            match output:
                case Transmit():
                    self._transmit(output)
                case Delivered(packet):
                    self._deliver(self.name, packet)
                case LinkUp():
                    self.up = True
                    self._log(LinkChanged(station=self.name, up=True))
                case LinkDown(reason):
                    self.up, self.down_reason = False, reason
                    self._log(LinkChanged(station=self.name, up=False, reason=reason))
                case Notice(what, details):
                    self._log(LinkNoted(station=self.name, what=what, details=dict(details)))
                    if what == "slot missed" and self._mode != "loopback":
                        raise BenchError(f"the {self.name} missed a slot: the host is too busy")

    def _transmit(self, transmit: Transmit) -> None:
        burst = Burst(transmit.frames, transmit.bit_rate, transmit.slots)
        sent = BurstSent(
            burst=self._bursts[-1].burst + 1 if self._bursts else 1,
            station=self.name,
            start_s=transmit.start_s,
            end_s=self._air.transmit(self.name, burst, transmit.start_s),
            frames=transmit.frames,
            labels=transmit.labels,
            resent_frames=transmit.resent_frames,
            bit_rate=transmit.bit_rate,
            slots=transmit.slots,
        )
        self._bursts.append(sent)
        self._log(sent)
        for _ in range(transmit.packets_abandoned):
            self._abandon(self.name, sent.end_s)

    def _burst_of(self, frame: Frame) -> BurstSent | None:
        """Find which burst a frame came from. Only the log uses this, never the link layer."""
        for burst in reversed(self._bursts):
            near = abs(burst.start_s - frame.time_s) < _SAME_BURST_S
            if near and (frame.data in burst.frames or not frame.intact):
                return burst
        return None
