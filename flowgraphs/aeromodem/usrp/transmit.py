"""The transmit chain: the loopback's transmitter and channel, then a framer, into a USRP sink."""

import math
from dataclasses import dataclass

from gnuradio import blocks, gr

from aeromodem import _native
from aeromodem.bursts import Arrival
from aeromodem.channel import make_scene
from aeromodem.fading import Fading
from aeromodem.waveforms import Waveform

RMS = 0.2
"""Of full scale. Noise and fading peak far above the mean, and must not clip."""
PADDING_S = 0.0002
"""Zeros at both ends of a burst, for the device's filters and switches to settle."""


@dataclass(frozen=True)
class Transmission:
    """A burst, and the channel that it is to cross before it leaves the radio."""

    arrival: Arrival
    seed: int = 0
    snr_db: float | None = None
    fading: Fading | None = None
    reference_error_hz: float = 0.0
    """How far the radios would move it. Signal and noise are moved the other way first."""


class TransmitChain:
    def __init__(
        self, flowgraph: gr.top_block, waveform: Waveform, sink: gr.sync_block, rate_hz: float
    ) -> None:
        self._waveform = waveform
        self._rate_hz = rate_hz
        self._padding = math.ceil(PADDING_S * rate_hz)
        modem_rate_hz = waveform.sample_rate_hz
        self._transmitter = _native.TransmitterBlock(waveform.modem, modem_rate_hz, 1.0)
        self._channel = _native.ChannelBlock(waveform.modem)
        self._framer = _native.BurstFramer(
            modem_rate_hz, rate_hz, waveform.centre_hz, self._padding
        )
        self._correction = blocks.rotator_cc(0)
        flowgraph.connect(self._transmitter, self._channel, self._correction, self._framer, sink)

    def span_s(self, transmission: Transmission) -> tuple[float, float]:
        """When its first and last samples leave, with the pulse's tails, any echo and padding."""
        arrival, fading = transmission.arrival, transmission.fading
        pace = 1 + arrival.clock_offset_ppm * 1e-6
        edge_s = self._waveform.modem.pulse_tail_s + PADDING_S
        end_s = arrival.start_s + self._waveform.duration_s(arrival.burst) / pace
        return arrival.start_s - edge_s, end_s + edge_s + (fading.delay_s if fading else 0)

    def send(
        self, transmission: Transmission, offset_s: float, begins_s: float = -math.inf
    ) -> None:
        """`offset_s` turns the arrival's time into the device's. It is cut before `begins_s`."""
        arrival, snr_db = transmission.arrival, transmission.snr_db
        scene = make_scene(
            self._waveform, [arrival], transmission.seed, snr_db, transmission.fading, ()
        )
        from_s, to_s = self.span_s(transmission)
        # A device starts only on a sample, so the framer takes up the fraction.
        tx_time_s = math.floor((max(from_s, begins_s) + offset_s) * self._rate_hz) / self._rate_hz
        samples = math.ceil((to_s + offset_s - tx_time_s) * self._rate_hz)
        into_scene_s = tx_time_s - offset_s - self._channel.expect(scene)
        self._framer.expect(tx_time_s, into_scene_s, samples, self._gain(snr_db))
        turns = transmission.reference_error_hz / self._waveform.sample_rate_hz
        self._correction.set_phase_inc(-2 * math.pi * turns)
        self._transmitter.send(arrival.burst)

    def _gain(self, snr_db: float | None) -> float:
        """Keeps signal and noise together at one level, whatever the SNR."""
        if snr_db is None:
            return RMS
        modem = self._waveform.modem
        noise_power = 10 ** (-snr_db / 10) * modem.sample_rate_hz / modem.noise_bandwidth_hz
        return RMS / math.sqrt(1 + noise_power)
