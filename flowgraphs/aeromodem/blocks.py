"""The modems as blocks for other flowgraphs and GNU Radio Companion, at any sample rate.

On both, 0 Hz is the channel's nominal frequency, so an HFDL signal is centred on +1440 Hz.
"""

import math

from gnuradio import blocks, gr

from aeromodem import _native, waveforms
from aeromodem.resampler import Resampler, check_sample_rate

_NO_STREAM = gr.io_signature(0, 0, 0)
_ONE_STREAM = gr.io_signature(1, 1, gr.sizeof_gr_complex)


class Transmitter(gr.hier_block2):  # type: ignore[misc]
    """In: a PDU for each burst, on `bursts`. Out: its samples, tagged with `packet_len`."""

    def __init__(self, waveform: str, sample_rate_hz: float, rms: float = 0.5) -> None:
        chosen = waveforms.waveform(waveform)
        check_sample_rate(chosen, sample_rate_hz)
        super().__init__("aeromodem_transmitter", _NO_STREAM, _ONE_STREAM)
        self.modulator = _native.TransmitterBlock(chosen.modem, sample_rate_hz, rms)
        shift = blocks.rotator_cc(2 * math.pi * chosen.centre_hz / sample_rate_hz)
        self.message_port_register_hier_in("bursts")
        self.msg_connect(self, "bursts", self.modulator, "bursts")
        self.connect(self.modulator, shift, self)


class Receiver(gr.hier_block2):  # type: ignore[misc]
    """In: samples. Out: a PDU for each frame, on `frames`."""

    def __init__(self, waveform: str, sample_rate_hz: float) -> None:
        chosen = waveforms.waveform(waveform)
        resampler = Resampler(chosen, sample_rate_hz)
        super().__init__("aeromodem_receiver", _ONE_STREAM, _NO_STREAM)
        lag_s = resampler.lag_samples / sample_rate_hz
        receiver = _native.ReceiverBlock(chosen.modem, lag_s, resampler.pace)
        self.message_port_register_hier_out("frames")
        self.connect(self, resampler, receiver)
        self.msg_connect(receiver, "frames", self, "frames")
