"""One half-duplex station on a radio: what it sends and hears, and the faults that it meets."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from aeromodem.bursts import Heard
from aeromodem.errors import LateError, RadioError
from aeromodem.usrp.radio import LONGEST_DELAY_S, Radio
from aeromodem.usrp.transmit import Transmission
from aeromodem.waveforms import Samples

_REMEMBERED_INTERVALS = 64
_SLICE_S = 0.25  # of a wait, so that Python can handle Ctrl-C

_STARVED = "ran dry in a burst (underflow): the host is too busy, or its link to the radio too slow"
_DROPPED = "lost transmit packets on its link to the host: check the USB or network cable"
_LATENESS = {
    "time_error": "was given a burst too late: raise tx_lead_s, or lighten the host's load",
    "underflow": _STARVED,
    "underflow_in_packet": _STARVED,
}
_FAULTS = {
    **_LATENESS,
    "seq_error": _DROPPED,
    "seq_error_in_burst": _DROPPED,
    "overflow": "lost received samples (overflow): the host is too busy, or its link too slow",
    "clipping": "is overloaded, and clips: lower rx_gain_db or tx_gain_db, or add attenuation",
}


class Transceiver:
    """Times in and out are the pace's. Use it from one thread; faults raise RadioError there."""

    def __init__(self, name: str, radio: Radio) -> None:
        self.name = name
        self.radio = radio
        self.receive = radio.receivers[name]
        self.bursts_left = 0
        """How many of the radio's bursts the device has acknowledged."""
        self.busy = False
        self._samples = 0
        self._heard = Heard()
        self._deaf_s: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED_INTERVALS)
        self._sensed_s: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED_INTERVALS)
        self._busy_since_s = 0.0

    @property
    def queued(self) -> tuple[str, int]:
        return self.radio.device.settings.arguments, self.radio.bursts_sent

    def fileno(self) -> int:
        """Can be read whenever `poll` has something new."""
        return self.receive.news.descriptor()

    def send(self, transmission: Transmission) -> tuple[float, float]:
        """Queues a burst, and gives the times of its first and last samples."""
        from_s, to_s = self.radio.send(transmission)
        self.blank(from_s, to_s + (LONGEST_DELAY_S if self.radio.delay_s is None else 0))
        return from_s, to_s

    def blank(self, from_s: float, to_s: float) -> None:
        """Makes the receiver deaf for a time that is still to come."""
        offset_s = self.radio.time.offset_s
        self.receive.half_duplex.blank(from_s + offset_s, to_s + offset_s)
        self._deaf_s.append((from_s, to_s))

    def poll(self) -> Heard:
        self._collect()
        heard, self._heard = self._heard, Heard()
        return heard

    def catch_up(self) -> None:
        """Waits until the receiver has dealt with everything up to now, and the device has
        acknowledged every burst that has ended. So no fault up to now is left unreported."""
        samples, bursts = self._due(ago_s=0)
        patience_s = self.radio.pace.patience_s
        self._collect()
        while self._samples < samples or self.bursts_left < bursts:
            if not self.receive.news.wait(samples, bursts, _SLICE_S):
                patience_s -= _SLICE_S
            self._collect()
            if patience_s <= 0:
                raise self._silence(streams=self._samples >= samples)

    def check_alive(self) -> None:
        """Raises if the device has fallen silent. Unlike `catch_up`, it never waits."""
        samples, bursts = self._due(ago_s=self.radio.pace.patience_s)
        self._collect()
        if self._samples < samples or self.bursts_left < bursts:
            raise self._silence(streams=self._samples >= samples)

    @property
    def heard_until_s(self) -> float:
        return self._host_time_s(self._samples / self.radio.waveform.sample_rate_hz)

    def was_deaf(self, from_s: float, to_s: float) -> bool:
        """Whether it was blanked in any part of a recent interval."""
        return _any_overlaps(self._deaf_s, from_s, to_s)

    def was_quiet(self, from_s: float, to_s: float) -> bool:
        """Whether it sensed no carrier in a recent interval."""
        ongoing = [(self._busy_since_s, math.inf)] if self.busy else []
        return not _any_overlaps([*self._sensed_s, *ongoing], from_s, to_s)

    def excerpt(self, from_s: float, to_s: float) -> tuple[float, Samples] | None:
        """The samples that the receiver was given in a recent interval, after the first's time."""
        zero_s = self._host_time_s(0)
        if math.isinf(zero_s):
            return None
        rate_hz = self.radio.waveform.sample_rate_hz / (self._host_time_s(1) - zero_s)
        first = round((from_s - zero_s) * rate_hz)
        self.receive.history.await_samples(self._samples)
        samples = self.receive.history.read(first, round((to_s - from_s) * rate_hz))
        return None if samples is None else (zero_s + first / rate_hz, samples)

    def _due(self, ago_s: float) -> tuple[int, int]:
        """How many samples had been received by then, and how many bursts had ended."""
        samples = self.receive.samples_due(self.radio.streamed_s() - ago_s)
        return samples, self.radio.bursts_ended(ago_s)

    def _silence(self, streams: bool) -> RadioError:
        what = "never acknowledged a burst" if streams else "sends no samples"
        name = self.radio.device.name
        return RadioError(f"the {name} radio {what}: check its power and its link to the host")

    def _host_time_s(self, stream_s: float) -> float:
        return self.receive.device_time_s(stream_s) - self.radio.time.offset_s

    def _collect(self) -> None:
        self.receive.history.limit()
        frames, events, self._samples, self.bursts_left = self.receive.news.take()
        for event, stream_s in events:
            if event in _FAULTS:
                kind = LateError if event in _LATENESS else RadioError
                raise kind(f"the {self.radio.device.name} radio {_FAULTS[event]}")
            self._sense(event == "busy", self._host_time_s(stream_s))
        self._heard.frames += [
            replace(frame, time_s=self._host_time_s(frame.time_s)) for frame in frames
        ]

    def _sense(self, busy: bool, time_s: float) -> None:
        self.busy = busy
        self._heard.carrier.append(busy)
        if busy:
            self._busy_since_s = time_s
        else:
            self._sensed_s.append((self._busy_since_s, time_s))


def _any_overlaps(intervals: Iterable[tuple[float, float]], from_s: float, to_s: float) -> bool:
    return any(start_s < to_s and from_s < end_s for start_s, end_s in intervals)
