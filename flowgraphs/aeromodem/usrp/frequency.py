"""The error between two radios' references: measured, followed, and taken off what they send."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from aeromodem.errors import RadioError
from aeromodem.usrp.comparison import Comparison
from aeromodem.usrp.transmit import Transmission
from aeromodem.waveforms import Waveform

LARGEST_PPM = 5.0
_MEASURING_PPM = 0.05
_KEPT = 8
_KEPT_S = 100.0
_SHORTEST_TREND_S = 2.0
_FORESEEN_S = 40.0  # HFDL's squitters come every 32 s


class FrequencyError:
    """Each radio makes both its carriers from one reference, so one figure serves both ways.

    `senses` holds 1 for the station whose bursts show that figure, and -1 for the other radio's.
    """

    def __init__(self, waveform: Waveform, frequency_hz: float, senses: dict[str, int]) -> None:
        self._hz_per_ppm = frequency_hz * 1e-6
        self._receiver_range_hz = waveform.largest_offset_hz
        self._senses = senses
        self._measured: deque[tuple[float, float]] = deque(maxlen=_KEPT)
        self._trend = 0.0, 0.0

    @property
    def measured_at_s(self) -> float:
        return self._measured[-1][0] if self._measured else -math.inf

    def ppm(self, time_s: float) -> float:
        slope, latest_hz = self._trend
        ahead_s = min(time_s - self.measured_at_s, _FORESEEN_S)
        return (latest_hz + slope * ahead_s) / self._hz_per_ppm

    def corrected(self, sender: str, transmission: Transmission) -> Transmission:
        """Give what to send, so that it arrives as asked."""
        arrival = transmission.arrival
        ppm = self._senses[sender] * self.ppm(arrival.start_s)
        arrival = replace(arrival, clock_offset_ppm=arrival.clock_offset_ppm - ppm)
        return replace(transmission, arrival=arrival, reference_error_hz=ppm * self._hz_per_ppm)

    def take(self, sender: str, found: Comparison) -> None:
        by_ppm_hz = (LARGEST_PPM + _MEASURING_PPM) * self._hz_per_ppm
        largest_hz = max(by_ppm_hz, 2 * self._receiver_range_hz)
        if abs(found.offset_hz) > largest_hz:
            raise RadioError(
                f"the radios' references are {abs(found.offset_hz) / self._hz_per_ppm:.1f} ppm "
                f"apart ({abs(found.offset_hz):.0f} Hz), and the rig corrects {largest_hz:.0f} Hz: "
                'feed both one 10 MHz reference, and set clock_source = "external"'
            )
        self._measured.append((found.time_s, self._senses[sender] * found.offset_hz))
        recent = [each for each in self._measured if each[0] >= found.time_s - _KEPT_S]
        times_s, errors_hz = np.array(recent).T
        if np.ptp(times_s) < _SHORTEST_TREND_S:
            self._trend = 0.0, float(errors_hz.mean())
        else:
            slope, latest_hz = np.polyfit(times_s - found.time_s, errors_hz, 1)
            self._trend = float(slope), float(latest_hz)

    def check_followed(self, found: Comparison) -> None:
        """What was left of the error must not pass for a loss on the channel."""
        if (left_hz := abs(found.left_hz)) > self._receiver_range_hz / 2:
            raise RadioError(
                f"the radios' references moved {left_hz:.0f} Hz between two bursts, faster than "
                "the rig can follow: let them warm up, or feed both one 10 MHz reference"
            )
