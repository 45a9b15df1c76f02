"""Lays what a radio received beside what the other was given to send.

The modelled noise and fading are part of what was sent, so they don't blur what this finds: the
cable's own delay, frequency error and gain. No frame has to decode.
"""

import math
from dataclasses import dataclass

import numpy as np

from aeromodem.channel import propagate
from aeromodem.usrp.transceiver import Transceiver
from aeromodem.usrp.transmit import Transmission
from aeromodem.waveforms import Samples, Waveform

_LONGEST_S = 0.5
"""Short enough for a drift not to blur it. From a burst's end: HFDL's begins with plain carrier."""
_LEAST_LIKENESS = 100.0
"""The squared correlation times the number of samples. Noise alone reaches about 30."""
_PADDING = 4


@dataclass(frozen=True)
class Comparison:
    time_s: float
    """The middle of what was compared."""
    offset_hz: float
    """By how much the radios moved it."""
    left_hz: float
    """What its correction left of that."""
    gain_db: float


def compare_burst(
    waveform: Waveform,
    sent: Transmission,
    receiver: Transceiver,
    within_s: float,
    late_s: float = 0.0,
) -> Comparison | None:
    """Give None if the receiver's samples don't hold it, within so much of being so late."""
    rate_hz = waveform.sample_rate_hz
    first_s, scene = propagate(
        waveform, [sent.arrival], seed=sent.seed, snr_db=sent.snr_db, fading=sent.fading
    )
    end = round(
        (sent.arrival.start_s + waveform.duration_s(sent.arrival.burst) - first_s) * rate_hz
    )
    first = max(
        round((sent.arrival.start_s - first_s) * rate_hz), end - round(_LONGEST_S * rate_hz)
    )
    from_s, to_s = first_s + first / rate_hz, first_s + end / rate_hz
    excerpt = receiver.excerpt(from_s + late_s - within_s, to_s + late_s + within_s)
    symbol = round(rate_hz / waveform.modem.symbol_rate_hz)
    found = excerpt and compare(scene[first:end], excerpt[1], symbol)
    if not found:
        return None
    left_hz, gain_db = found[0] * rate_hz, found[1]
    return Comparison((from_s + to_s) / 2, sent.reference_error_hz + left_hz, left_hz, gain_db)


def compare(sent: Samples, received: Samples, symbol: int) -> tuple[float, float] | None:
    """Find `sent` inside `received`. Give its turns per sample, and its gain in decibels."""
    if len(received) < len(sent):
        return None
    lag = _lag(_changes(sent, symbol), _changes(received, symbol))
    heard = received[lag : lag + len(sent)]
    size = _PADDING << len(sent).bit_length()
    spectrum = np.abs(np.fft.fft(heard * sent.conj(), size))
    peak = int(spectrum.argmax())
    sent_energy, heard_energy = np.vdot(sent, sent).real, np.vdot(heard, heard).real
    if spectrum[peak] ** 2 * len(sent) <= _LEAST_LIKENESS * sent_energy * heard_energy:
        return None
    below, at, above = np.log(spectrum.take([peak - 1, peak, peak + 1], mode="wrap"))
    between = (above - below) / (2 * (2 * at - above - below))
    turns = ((peak + between) / size + 0.5) % 1 - 0.5
    return float(turns), 20 * math.log10(spectrum[peak] / sent_energy)


def _changes(samples: Samples, symbol: int) -> Samples:
    """From one symbol to the next. A frequency error only turns them all alike."""
    changes: Samples = samples[symbol:] * samples[:-symbol].conj()
    return changes


def _lag(sent: Samples, received: Samples) -> int:
    size = 1 << len(received).bit_length()
    product = np.fft.fft(received, size) * np.fft.fft(sent - sent.mean(), size).conj()
    return int(np.abs(np.fft.ifft(product)[: len(received) - len(sent) + 1]).argmax())
