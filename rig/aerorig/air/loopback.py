"""The air without radios: bursts become samples, cross the channel model and are received."""

import itertools
from collections import OrderedDict
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from aeromodem.bursts import Arrival, Burst
from aeromodem.fading import Fading
from aerorig.air.medium import Excerpt, Listener, Weakenings
from aerorig.core.scheduler import Scheduler
from aerorig.core.seeds import derive_seed

if TYPE_CHECKING:
    from aeromodem.loopback import Loopback

SENSE_S = 0.001
"""How long a receiver takes to notice that a signal has come or gone."""
BURSTS_KEPT = 4096
"""How many of the latest bursts `excerpt` can render again. The largest handshakes have fewer."""


@dataclass(frozen=True)
class Propagation:
    """What happens to a burst between any two stations."""

    delay_s: float
    snr_db: float | None = None
    fading: Fading | None = None
    carrier_offset_hz: float = 0.0
    clock_offset_ppm: float = 0.0
    foresight_s: float = 0.0
    """How early simulated other traffic and the rig's stations sense each other's bursts."""


class _Signal(NamedTuple):
    station: str
    burst: Burst
    start_s: float
    end_s: float


class LoopbackAir:
    """Bursts that overlap are received together, once the last of them has ended.

    Carrier sense is the one thing taken from the bursts' times rather than from their samples.
    """

    def __init__(
        self, modem: "Loopback", propagation: Propagation, scheduler: Scheduler, seed: int
    ) -> None:
        self.fades = Weakenings()
        self._modem = modem
        self.propagation = propagation
        self._scheduler = scheduler
        self._seed = seed
        self._fading_seed = cache(partial(derive_seed, seed, "fading"))
        self._listeners: dict[str, Listener] = {}
        self._signals_sensed: dict[str, int] = {}
        self._unreceived: list[_Signal] = []
        self._receptions = itertools.count()
        self._scenes: OrderedDict[tuple[str, float, float], dict[str, Any]] = OrderedDict()

    def attach(self, station: str, listener: Listener) -> None:
        self._listeners[station] = listener
        self._signals_sensed[station] = 0

    def transmit(self, station: str, burst: Burst, start_s: float) -> float:
        end_s = start_s + self._modem.waveform.duration_s(burst)
        self._unreceived.append(_Signal(station, burst, start_s, end_s))
        at, delay_s = self._scheduler.call_at, self.propagation.delay_s
        at(end_s, self._listeners[station].transmission_ended)
        at(end_s + delay_s, partial(self._signal_ended, end_s))
        for other, listener in self._listeners.items():
            if other != station:
                both_real = listener.decodes and self._listeners[station].decodes
                early_s = 0.0 if both_real else self.propagation.foresight_s
                at(start_s + delay_s + SENSE_S - early_s, partial(self._sense, other, +1))
                at(end_s + delay_s + SENSE_S - early_s, partial(self._sense, other, -1))
        return end_s

    def confirm(self) -> None:
        """Loopback has no faults that come late."""

    def excerpt(self, receiver: str, start_s: float, end_s: float) -> Excerpt | None:
        """Render the scene again from its seed, which gives the very same samples."""
        from aeromodem.channel import propagate

        scene = self._scenes.get((receiver, start_s, end_s))
        return Excerpt(*propagate(self._modem.waveform, **scene)) if scene else None

    def _sense(self, station: str, change: int) -> None:
        was_busy = self._signals_sensed[station] > 0
        self._signals_sensed[station] += change
        if was_busy != (self._signals_sensed[station] > 0):
            self._listeners[station].carrier_changed(not was_busy)

    def _signal_ended(self, end_s: float) -> None:
        now_s = self._scheduler.now_s
        begun = [signal for signal in self._unreceived if signal.start_s < now_s]
        if any(signal.end_s > end_s for signal in begun):
            return
        self._unreceived = [signal for signal in self._unreceived if signal.start_s >= now_s]
        for station, listener in self._listeners.items():
            if listener.decodes:
                self._receive(station, begun)

    def _receive(self, station: str, signals: list[_Signal]) -> None:
        arrivals = [self._arrival(s, station) for s in signals if s.station != station]
        if not arrivals:
            return
        blanked = [(s.start_s, s.end_s) for s in signals if s.station == station]
        for each in signals if self.fades else ():
            blanked += self.fades.outages(*self._on_arrival(each))
        scene: dict[str, Any] = {
            "arrivals": arrivals,
            "seed": derive_seed(self._seed, "noise", next(self._receptions)),
            "snr_db": self.propagation.snr_db,
            "fading": self.propagation.fading,
            "blanked": blanked,
        }
        for each in signals:
            if each.station != station and self._listeners[each.station].decodes:
                self._scenes[station, each.start_s, each.end_s] = scene
        while len(self._scenes) > BURSTS_KEPT:
            self._scenes.popitem(last=False)
        frames = self._modem.carry(**scene)
        for _, of_one_burst in itertools.groupby(frames, lambda frame: frame.time_s):
            self._listeners[station].heard(list(of_one_burst))

    def _on_arrival(self, signal: _Signal) -> tuple[float, float]:
        return signal.start_s + self.propagation.delay_s, signal.end_s + self.propagation.delay_s

    def _arrival(self, signal: _Signal, receiver: str) -> Arrival:
        # Two stations see each other's oscillators off in opposite senses, through one ionosphere.
        sense = 1 if signal.station < receiver else -1
        return Arrival(
            signal.burst,
            signal.start_s + self.propagation.delay_s,
            gain_db=self.fades.gain_db(*self._on_arrival(signal)) if self.fades else 0.0,
            carrier_offset_hz=sense * self.propagation.carrier_offset_hz,
            clock_offset_ppm=sense * self.propagation.clock_offset_ppm,
            fading_seed=self._fading_seed(*sorted((signal.station, receiver))),
        )
