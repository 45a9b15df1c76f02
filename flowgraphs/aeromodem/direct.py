"""The channel and the receiver, called without their blocks.

They are the code that `Loopback` runs. Here a burst is modulated once, however many receivers it
reaches.
"""

from collections.abc import Sequence
from typing import NamedTuple

from aeromodem import _native
from aeromodem.bursts import Burst, Frame
from aeromodem.fading import Fading
from aeromodem.waveforms import Samples, Waveform

_MARGIN_S = 0.01


class Ray(NamedTuple):
    """A modulated burst as it reaches one receiver. `Arrival` explains the fields."""

    samples: Samples
    start_s: float
    gain_db: float
    carrier_offset_hz: float
    fading_seed: int


class DirectModem:
    def __init__(self, waveform: Waveform, fading: Fading | None) -> None:
        self._modem = waveform.modem
        self._rate_hz, self._symbol_rate_hz = waveform.sample_rate_hz, self._modem.symbol_rate_hz
        self._fading = _native.Fading(fading.delay_s, fading.spread_hz) if fading else None

    def duration_s(self, burst: Burst) -> float:
        return self._modem.symbol_count(burst) / self._symbol_rate_hz

    def modulate(self, burst: Burst) -> Samples:
        modulator = _native.Modulator(self._modem, burst, self._rate_hz)
        return modulator.take(modulator.remaining)

    def receive(
        self, rays: Sequence[Ray], seed: int, snr_db: float, blanked: Sequence[tuple[float, float]]
    ) -> tuple[float, list[Frame]]:
        """Do as `Loopback.carry` does, until the first ray has ended.

        Give the frames, after the time that theirs count from.
        """
        end_s = rays[0].start_s + len(rays[0].samples) / self._rate_hz + _MARGIN_S
        paths = [
            _native.Path(each.start_s, each.gain_db, each.carrier_offset_hz, 0.0, each.fading_seed)
            for each in rays
        ]
        scene = _native.Scene(paths, seed, snr_db, blanked, self._fading)
        receiver = self._modem.make_receiver()
        bursts = [each.samples[: round((end_s - each.start_s) * self._rate_hz)] for each in rays]
        start_s, samples = _native.propagate(self._modem, scene, bursts)
        return start_s, receiver.push(samples) + receiver.finish()
