"""One USRP in a running flowgraph: a transmit chain, and a receive chain for each station."""

import math
import weakref
from collections import deque
from collections.abc import Iterable

from gnuradio import gr

from aeromodem.errors import LateError, RadioError
from aeromodem.usrp.device import Device
from aeromodem.usrp.receive import ReceiveChain
from aeromodem.usrp.timing import DeviceTime, Pace
from aeromodem.usrp.transmit import PADDING_S, Transmission, TransmitChain
from aeromodem.waveforms import Waveform

LONGEST_DELAY_S = 0.01
"""Covers a radio's own burst while its fixed delay is still unknown."""
SETTLING_S = 0.05
"""The first samples of a stream are not listened to. They may hold a calibration's tone."""
_GAP_S = 0.0001  # between two bursts of one transmitter


class Radio:
    """Times in and out are the pace's."""

    def __init__(
        self,
        waveform: Waveform,
        device: Device,
        pace: Pace,
        time: DeviceTime,
        stations: Iterable[str],
    ) -> None:
        self.waveform, self.device, self.pace, self.time = waveform, device, pace, time
        self.delay_s: float | None = None
        """From this radio's host to another's, once measured. Bursts are sent so much early."""
        self.bursts_sent = 0
        self._recent_s: deque[tuple[float, float]] = deque()
        self._streams_from_s = math.inf

        flowgraph = gr.top_block(f"{device.name} radio")
        self._transmit = TransmitChain(flowgraph, waveform, device.sink, device.tx_rate_hz)
        self.receivers = {
            name: ReceiveChain(flowgraph, waveform, device.source, device.rx_rate_hz)
            for name in stations
        }
        for each in self.receivers.values():
            flowgraph.msg_connect(device.sink, "async_msgs", each.news, "events")
        self._stop = weakref.finalize(self, _stop, flowgraph)
        flowgraph.start()

    def listen(self) -> None:
        """Starts the samples. A B2xx calibrates its transmitter as its flowgraph starts, so call
        this once every radio on the cable has been made."""
        for each in self.receivers.values():
            each.half_duplex.blank(-math.inf, self.device.time_s() + SETTLING_S)
        self.device.start_streaming()
        self._streams_from_s = self.device.time_s()

    def close(self) -> None:
        """Stops transmitting, and frees the device."""
        self._stop()
        self.device.close()

    def send(self, transmission: Transmission) -> tuple[float, float]:
        """Queues a burst, and gives the times of its first and last samples.

        Two stations on one radio may send at once. Both are then deaf, so nobody could hear the
        overlap, and it is left out of the later burst.
        """
        from_s, to_s = self._transmit.span_s(transmission)
        delay_s = self.delay_s or 0.0
        if (late_s := self.pace.now_s - (from_s - delay_s)) > 0:
            raise LateError(
                f"a burst for the {self.device.name} radio was {late_s * 1e3:.1f} ms late: "
                "raise tx_lead_s, or lighten the host's load"
            )
        begins_s = from_s
        if self._recent_s and len(self.receivers) > 1:
            if to_s < self._recent_s[-1][0]:
                raise RadioError("one radio can't send a burst ahead of one that it already holds")
            begins_s = max(from_s, self._recent_s[-1][1] + _GAP_S)
        if begins_s + 2 * PADDING_S < to_s:
            self._transmit.send(transmission, self.time.offset_s - delay_s, begins_s)
            self.bursts_sent += 1
            self._recent_s.append((from_s, to_s))
        return from_s, to_s

    def bursts_ended(self, ago_s: float) -> int:
        """How many of the bursts sent had surely left by then."""
        while self._recent_s and self._recent_s[0][1] < self.pace.now_s - 2 * self.pace.patience_s:
            self._recent_s.popleft()
        by_s = self.pace.now_s - ago_s - LONGEST_DELAY_S
        return self.bursts_sent - sum(to_s > by_s for _, to_s in self._recent_s)

    def streamed_s(self) -> float:
        return self.device.time_s() - self._streams_from_s


def _stop(flowgraph: gr.top_block) -> None:
    flowgraph.stop()
    flowgraph.wait()
    flowgraph.disconnect_all()
