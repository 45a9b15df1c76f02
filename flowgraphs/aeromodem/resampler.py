"""From a file's or a radio's sample rate to the receiver's."""

import math
from fractions import Fraction

import numpy as np
from gnuradio import blocks, filter as filters, gr

from aeromodem import _native
from aeromodem.errors import InputError
from aeromodem.waveforms import Waveform

_HIGHEST_RATE_HZ = 64e6
_ROOM_FOR_FILTER = 1.05
# Kaiser's design rules for 80 dB: the window's shape, and its length times the transition's width.
_KAISER_BETA = 7.86
_KAISER_LENGTH = 5.02
_MOST_TAPS = 1_000_000
_PHASES_AN_OUTPUT = 2048  # rounding times to these leaves an error 70 dB under the signal


def check_sample_rate(waveform: Waveform, sample_rate_hz: float) -> None:
    """Refuses a rate at which the waveform's signal does not fit."""
    edge_hz = abs(waveform.centre_hz) + waveform.half_bandwidth_hz + waveform.largest_offset_hz
    lowest_hz = 100 * math.ceil(2 * edge_hz * _ROOM_FOR_FILTER / 100)
    if not lowest_hz <= sample_rate_hz <= _HIGHEST_RATE_HZ:
        raise InputError(
            f"{waveform.name} needs a sample rate from {lowest_hz} to {_HIGHEST_RATE_HZ:.0f} Hz, "
            f"not {sample_rate_hz:.10g}"
        )


def _design_filter(waveform: Waveform, sample_rate_hz: float) -> tuple[float, int]:
    """The low-pass filter's two-sided width as a share of the rate, and its reach in samples."""
    check_sample_rate(waveform, sample_rate_hz)
    pass_hz = waveform.half_bandwidth_hz + waveform.largest_offset_hz
    first_alias_hz = min(sample_rate_hz, waveform.sample_rate_hz) - pass_hz
    stop_hz = min(waveform.neighbour_hz, first_alias_hz)
    reach = math.ceil(_KAISER_LENGTH * sample_rate_hz / (stop_hz - pass_hz) / 2)
    return (pass_hz + stop_hz) / sample_rate_hz, reach


def downconverter(waveform: Waveform, sample_rate_hz: float) -> _native.Downconverter:
    """Does what a Resampler does, outside a flowgraph and several times as fast."""
    width, reach = _design_filter(waveform, sample_rate_hz)
    step = Fraction(sample_rate_hz) / Fraction(waveform.sample_rate_hz)
    phases = min(step.denominator, math.ceil(_PHASES_AN_OUTPUT / step))
    centre = waveform.centre_hz / sample_rate_hz
    return _native.Downconverter(
        centre, width / 2, _KAISER_BETA, reach + reach % 2, phases, float(step)
    )


class Resampler(gr.hier_block2):  # type: ignore[misc]
    """Moves the waveform's signal to 0 Hz, filters off its neighbours, and changes the rate.

    The first output belongs to input number `lag_samples`, and the last needs as many and one
    more after it. `pace` turns times in the output into true ones. It is 1 unless the ratio of the
    rates is so awkward that it had to be rounded, by some parts in a million.
    """

    def __init__(self, waveform: Waveform, sample_rate_hz: float) -> None:
        width, reach = _design_filter(waveform, sample_rate_hz)
        stream = gr.io_signature(1, 1, gr.sizeof_gr_complex)
        super().__init__("aeromodem_resampler", stream, stream)

        exact = Fraction(sample_rate_hz) / Fraction(waveform.sample_rate_hz)
        ratio = exact.limit_denominator(max(1, _MOST_TAPS // (2 * reach)))
        self.lag_samples = reach - 1
        self.pace = float(ratio / exact)

        # A whole number of taps for each phase, so that GNU Radio adds none to move the centre.
        phases = ratio.denominator
        times = np.arange(-reach * phases, reach * phases) / phases
        taps = width * np.sinc(width * times) * np.kaiser(len(times) + 1, _KAISER_BETA)[:-1]

        shift = blocks.rotator_cc(-2 * math.pi * waveform.centre_hz / sample_rate_hz)
        # The resampler does not tell the scheduler how many inputs one output needs.
        shift.set_min_output_buffer(0, max(8 * reach, 1 << 16))
        resample = filters.rational_resampler_ccf(phases, ratio.numerator, taps.tolist())
        self.connect(self, shift, resample, self)
