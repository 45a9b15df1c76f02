"""One half-duplex radio: a modem on a USRP, in one running flowgraph."""

import math
import weakref
from collections import deque
from dataclasses import dataclass, field, replace

from gnuradio import gr

from aeromodem.bursts import Frame
from aeromodem.errors import RadioError
from aeromodem.usrp.device import Device
from aeromodem.usrp.receive import ReceiveChain
from aeromodem.usrp.timing import DeviceTime, Pace
from aeromodem.usrp.transmit import Transmission, TransmitChain
from aeromodem.waveforms import Samples, Waveform

_LONGEST_DELAY_S = 0.01
"""Covers a radio's own burst while its fixed delay is still unknown."""
_REMEMBERED_INTERVALS = 64
_SLICE_S = 0.25  # of a wait, so that Python can handle Ctrl-C

_STARVED = "ran dry in a burst (underflow): the host is too busy, or its link to the radio too slow"
_DROPPED = "lost transmit packets on its link to the host: check the USB or network cable"
_FAULTS = {
    "time_error": "was given a burst too late: raise tx_lead_s, or lighten the host's load",
    "underflow": _STARVED,
    "underflow_in_packet": _STARVED,
    "seq_error": _DROPPED,
    "seq_error_in_burst": _DROPPED,
    "overflow": "lost received samples (overflow): the host is too busy, or its link too slow",
    "clipping": "is overloaded, and clips: lower rx_gain_db or tx_gain_db, or add attenuation",
}


@dataclass
class Heard:
    frames: list[Frame] = field(default_factory=list)
    carrier: list[bool] = field(default_factory=list)
    """Each change, in order: True where a signal came, False where it went."""


class Transceiver:
    """Times in and out are the pace's. Use it from one thread; faults raise RadioError there."""

    def __init__(self, waveform: Waveform, device: Device, pace: Pace, time: DeviceTime) -> None:
        self.name = device.name
        self.time = time
        self.delay_s: float | None = None
        """From this radio's host to another's, once measured. Bursts are sent so much early."""
        self.bursts_sent = 0
        self.bursts_left = 0
        """How many of them the device has acknowledged."""
        self.busy = False
        self._waveform = waveform
        self._device = device
        self._pace = pace
        self._samples = 0
        self._heard = Heard()
        self._unacknowledged_ends_s: deque[float] = deque()
        self._occupied_s: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED_INTERVALS)
        self._busy_since_s = 0.0

        flowgraph = gr.top_block(f"{device.name} radio")
        self._transmit = TransmitChain(flowgraph, waveform, device.sink, device.tx_rate_hz)
        self.receive = ReceiveChain(flowgraph, waveform, device.source, device.rx_rate_hz)
        flowgraph.msg_connect(device.sink, "async_msgs", self.receive.news, "events")
        self._stop = weakref.finalize(self, _stop, flowgraph)
        flowgraph.start()
        self._started_device_s = device.time_s()

    def close(self) -> None:
        """Stops transmitting, and frees the device."""
        self._stop()
        self._device.close()

    def fileno(self) -> int:
        """Can be read whenever `poll` has something new."""
        return self.receive.news.descriptor()

    def send(self, transmission: Transmission) -> tuple[float, float]:
        """Queues a burst, and gives the times of its first and last samples."""
        from_s, to_s = self._transmit.span_s(transmission)
        delay_s = self.delay_s or 0.0
        if (late_s := self._pace.now_s - (from_s - delay_s)) > 0:
            raise RadioError(
                f"a burst for the {self.name} radio was {late_s * 1e3:.1f} ms late: "
                "raise tx_lead_s, or lighten the host's load"
            )
        self._transmit.send(transmission, self.time.offset_s - delay_s)
        self.blank(from_s, to_s + (_LONGEST_DELAY_S if self.delay_s is None else 0))
        self.bursts_sent += 1
        self._unacknowledged_ends_s.append(to_s + _LONGEST_DELAY_S)
        return from_s, to_s

    def blank(self, from_s: float, to_s: float) -> None:
        """Makes the receiver deaf for a time that is still to come."""
        self.receive.half_duplex.blank(from_s + self.time.offset_s, to_s + self.time.offset_s)
        self._occupied_s.append((from_s, to_s))

    def poll(self) -> Heard:
        self._collect()
        heard, self._heard = self._heard, Heard()
        return heard

    def catch_up(self) -> None:
        """Waits until the receiver has dealt with everything up to now, and the device has
        acknowledged every burst that has ended. So no fault up to now is left unreported."""
        samples, bursts = self._due(ago_s=0)
        patience_s = self._pace.patience_s
        self._collect()
        while self._samples < samples or self.bursts_left < bursts:
            if not self.receive.news.wait(samples, bursts, _SLICE_S):
                patience_s -= _SLICE_S
            self._collect()
            if patience_s <= 0:
                raise self._silence(streams=self._samples >= samples)

    def check_alive(self) -> None:
        """Raises if the device has fallen silent. Unlike `catch_up`, it never waits."""
        samples, bursts = self._due(ago_s=self._pace.patience_s)
        self._collect()
        if self._samples < samples or self.bursts_left < bursts:
            raise self._silence(streams=self._samples >= samples)

    @property
    def heard_until_s(self) -> float:
        return self._host_time_s(self._samples / self._waveform.sample_rate_hz)

    def was_quiet(self, from_s: float, to_s: float) -> bool:
        """Whether it listened all through a recent interval, and sensed no carrier."""
        intervals = [*self._occupied_s, *([(self._busy_since_s, math.inf)] if self.busy else [])]
        return not any(start_s < to_s and from_s < end_s for start_s, end_s in intervals)

    def excerpt(self, from_s: float, to_s: float) -> tuple[float, Samples] | None:
        """The samples that the receiver was given in a recent interval, after the first's time."""
        zero_s = self._host_time_s(0)
        if math.isinf(zero_s):
            return None
        rate_hz = self._waveform.sample_rate_hz / (self._host_time_s(1) - zero_s)
        first = round((from_s - zero_s) * rate_hz)
        samples = self.receive.history.read(first, round((to_s - from_s) * rate_hz))
        return None if samples is None else (zero_s + first / rate_hz, samples)

    def _due(self, ago_s: float) -> tuple[int, int]:
        """How many samples had been received by then, and how many bursts had ended."""
        streamed_s = self._device.time_s() - ago_s - self._started_device_s
        ended = sum(end_s <= self._pace.now_s - ago_s for end_s in self._unacknowledged_ends_s)
        return self.receive.samples_due(streamed_s), self.bursts_left + ended

    def _silence(self, streams: bool) -> RadioError:
        what = "never acknowledged a burst" if streams else "sends no samples"
        return RadioError(f"the {self.name} radio {what}: check its power and its link to the host")

    def _host_time_s(self, stream_s: float) -> float:
        return self.receive.device_time_s(stream_s) - self.time.offset_s

    def _collect(self) -> None:
        self.receive.history.limit()
        frames, events, self._samples, self.bursts_left = self.receive.news.take()
        while len(self._unacknowledged_ends_s) > max(0, self.bursts_sent - self.bursts_left):
            self._unacknowledged_ends_s.popleft()
        for event, stream_s in events:
            if event in _FAULTS:
                raise RadioError(f"the {self.name} radio {_FAULTS[event]}")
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
            self._occupied_s.append((self._busy_since_s, time_s))


def _stop(flowgraph: gr.top_block) -> None:
    flowgraph.stop()
    flowgraph.wait()
    flowgraph.disconnect_all()
