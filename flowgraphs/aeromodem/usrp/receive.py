"""The receive chain: a USRP source, blanking, a resampler, carrier sense and the receiver."""

import math

from gnuradio import gr

from aeromodem import _native
from aeromodem.resampler import Resampler
from aeromodem.usrp.history import History
from aeromodem.waveforms import Waveform

_SENSE_SYMBOLS = 8
_HELD_BACK_SAMPLES = 3  # by GNU Radio's resampler, beyond the length of its filter


class ReceiveChain:
    """Frames, carrier events and progress count their time from the receiver's first sample."""

    def __init__(
        self, flowgraph: gr.top_block, waveform: Waveform, source: gr.sync_block, rate_hz: float
    ) -> None:
        self._modem_rate_hz = waveform.sample_rate_hz
        window = round(_SENSE_SYMBOLS * self._modem_rate_hz / waveform.modem.symbol_rate_hz)
        self.half_duplex = _native.HalfDuplex(rate_hz)
        self.carrier = _native.CarrierSense(self._modem_rate_hz, window)
        self.news = _native.RadioSink()
        self.history = History()
        self._resampler = Resampler(waveform, rate_hz)
        self._lag_s = self._resampler.lag_samples / rate_hz
        receiver = _native.ReceiverBlock(waveform.modem)

        flowgraph.connect(source, self.half_duplex, self._resampler, self.carrier, receiver)
        flowgraph.connect(self.carrier, self.history.sink)
        flowgraph.msg_connect(self.half_duplex, "events", self.news, "events")
        flowgraph.msg_connect(self.carrier, "events", self.news, "events")
        flowgraph.msg_connect(receiver, "frames", self.news, "events")
        flowgraph.msg_connect(receiver, "progress", self.news, "events")

    def device_time_s(self, stream_s: float) -> float:
        origin_s = self.half_duplex.origin_s()
        if origin_s is None:
            return -math.inf
        return origin_s + self._lag_s + stream_s * self._resampler.pace

    def samples_due(self, streamed_s: float) -> int:
        """How many samples are sure to reach the receiver from so long a stream."""
        filtered_s = max(0, streamed_s - 2 * self._lag_s) / self._resampler.pace
        return max(0, math.floor(filtered_s * self._modem_rate_hz) - _HELD_BACK_SAMPLES)
