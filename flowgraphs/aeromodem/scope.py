"""Pictures of a received burst, for whoever must find out why it failed. No receiver uses them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from aeromodem.bursts import Burst
from aeromodem.waveforms import Samples, Waveform

_BINS = 128
_FLOOR = 1e-12
_MOST_SYMBOLS = 500
_FILTER_REACH_SYMBOLS = 3
_FREQUENCY_STEPS = 2**15


def spectrum_db(samples: Samples) -> NDArray[np.float64]:
    """Welch's estimate, from minus to plus half the sample rate, against its own peak."""
    padded = np.pad(samples, (0, max(0, _BINS - len(samples))))
    pieces = sliding_window_view(padded, _BINS)[:: _BINS // 2] * np.hanning(_BINS)
    power = np.fft.fftshift(np.mean(np.abs(np.fft.fft(pieces)) ** 2, axis=0)) + _FLOOR
    return np.asarray(10 * np.log10(power / power.max()))


def constellation(waveform: Waveform, burst: Burst, samples: Samples) -> NDArray[np.complex128]:
    """The burst's middle symbols, through the one fixed filter that best gives those sent.

    Timing and carrier are found from the sent symbols too. Each point is left out of the fit that
    places it, so that the filter can't flatter a short burst.
    """
    step = round(waveform.sample_rate_hz / waveform.modem.symbol_rate_hz)
    reach = _FILTER_REACH_SYMBOLS * step
    sent = waveform.symbols(burst).astype(complex)
    sent = sent[max(0, len(sent) - _MOST_SYMBOLS) // 2 :][:_MOST_SYMBOLS]
    air = np.pad(samples.astype(complex), (reach, reach + max(0, len(sent) * step - len(samples))))

    at = reach + _find(air[reach:-reach], sent, step) + step * np.arange(len(sent))
    peak = np.argmax(np.abs(np.fft.fft(air[at] * sent.conj(), _FREQUENCY_STEPS)))
    cycles = np.fft.fftfreq(_FREQUENCY_STEPS, step)[peak]
    steady = air * np.exp(-2j * np.pi * cycles * np.arange(len(air)))

    around = sliding_window_view(steady, 2 * reach + 1)[at - reach]
    fit = around @ np.linalg.pinv(around, rcond=1e-3)
    leverage = np.minimum(fit.diagonal().real, 0.99)
    points = sent - (sent - fit @ sent) / (1 - leverage)
    return np.asarray(points / np.sqrt(np.mean(np.abs(points) ** 2) + _FLOOR))


def _find(air: NDArray[np.complex128], sent: NDArray[np.complex128], step: int) -> int:
    """Match the turns from one symbol to the next, which a carrier offset doesn't hide."""
    turns = air[step:] * air[:-step].conj()
    wanted = np.zeros((len(sent) - 2) * step + 1, complex)
    wanted[::step] = sent[1:] * sent[:-1].conj()
    return int(np.argmax(np.abs(np.correlate(turns, wanted))))
