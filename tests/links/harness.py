"""Drives a link layer's stations over an ideal channel, with no modem."""

from dataclasses import dataclass

from aerorig.core.clock import SimulatedClock
from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.core.scheduler import Alarm, Scheduler
from aerorig.links.station import Delivered, LinkDown, LinkUp, Transmit


@dataclass
class Burst:
    sender: str
    transmit: Transmit
    end_s: float


class Harness:
    """Bursts that overlap destroy each other. `survivors(burst)` says which frames get through."""

    def __init__(
        self, layer, duration_s, *, seed=1, lead_s=0.0, delay_s=0.001, sense_s=0.001, survivors=None
    ):
        self.scheduler = Scheduler(SimulatedClock())
        self.stations = layer.stations(seed, lead_s)
        self.bursts = []
        self.outputs = {name: [] for name in self.stations}
        self.survivors = survivors or (lambda burst: burst.transmit.frames)
        self._duration_s = duration_s
        self._lead_s, self._delay_s, self._sense_s = lead_s, delay_s, sense_s
        self._signals = dict.fromkeys(self.stations, 0)
        self._alarms = {
            name: Alarm(self.scheduler, lambda name=name: self._poll(name))
            for name in self.stations
        }
        for name in self.stations:
            self.give(name, "connect")

    @property
    def now_s(self):
        return self.scheduler.now_s

    def give(self, name, method, *arguments):
        getattr(self.stations[name], method)(*arguments, self.now_s)
        self._alarms[name].set(self.now_s)

    def send(self, name, *packets):
        for packet in packets:
            self.give(name, "send", packet)

    def seen(self, name, kind):
        return [output for _, output in self.outputs[name] if isinstance(output, kind)]

    def delivered(self, name):
        return [output.packet for output in self.seen(name, Delivered)]

    def is_up(self):
        return all(self.seen(name, LinkUp) for name in (AIRCRAFT, GROUND))

    def went_down(self):
        return any(self.seen(name, LinkDown) for name in (AIRCRAFT, GROUND))

    def run_until(self, done, within_s):
        return self.scheduler.run_until(done, self.now_s + within_s)

    def _poll(self, name):
        station = self.stations[name]
        for output in station.poll(self.now_s):
            self.outputs[name].append((self.now_s, output))
            if isinstance(output, Transmit):
                self._transmit(name, output)
        assert station.deadline_s is None or station.deadline_s > self.now_s
        self._alarms[name].set(station.deadline_s)

    def _transmit(self, sender, transmit):
        assert transmit.start_s >= self.now_s + self._lead_s - 1e-9
        burst = Burst(sender, transmit, transmit.start_s + self._duration_s(transmit))
        self.bursts.append(burst)
        at, lag_s = self.scheduler.call_at, self._delay_s + self._sense_s
        at(burst.end_s, lambda: self.give(sender, "transmission_ended"))
        at(transmit.start_s + lag_s, lambda: self._sense(sender, +1))
        at(burst.end_s + self._delay_s, lambda: self._arrive(burst))
        at(burst.end_s + lag_s, lambda: self._sense(sender, -1))

    def _sense(self, sender, change):
        for name in self.stations:
            if name != sender:
                was_busy = self._signals[name] > 0
                self._signals[name] += change
                if was_busy != (self._signals[name] > 0):
                    self.give(name, "carrier_changed", not was_busy)

    def _arrive(self, burst):
        start_s = burst.transmit.start_s
        if any(
            other is not burst and other.transmit.start_s < burst.end_s and start_s < other.end_s
            for other in self.bursts[-16:]
        ):
            return
        if frames := self.survivors(burst):
            for name in self.stations:
                if name != burst.sender:
                    self.give(name, "receive", frames, start_s + self._delay_s)
