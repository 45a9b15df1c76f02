"""Finds a channel in a recording that may be wider, and centred elsewhere."""

import math
from dataclasses import replace

from aeromodem.errors import InputError
from aeromodem.files.recording import Recording
from aeromodem.resampler import check_sample_rate
from aeromodem.waveforms import Waveform

_LEAST_FREQUENCY_HZ = 100_000
"""Far below HFDL's band, so a smaller number has lost its unit."""


class OutOfBandError(InputError):
    """The recording does not reach the channel."""


def channel_offset_hz(recording: Recording, name: str, frequency_hz: float) -> float:
    if recording.frequency_hz is None:
        raise InputError(
            f"{name} does not state its centre frequency, as SigMF can; "
            "give the channel's distance from the centre with --offset"
        )
    if frequency_hz < _LEAST_FREQUENCY_HZ < recording.frequency_hz:
        raise InputError(
            f"--frequency is in Hz, and {name} lies far above {frequency_hz:.10g} Hz; "
            f"write {frequency_hz:.10g}M for MHz, or {frequency_hz:.10g}k for kHz"
        )
    return frequency_hz - recording.frequency_hz


def tuned(
    waveform: Waveform, recording: Recording, name: str, rate_hz: float, offset_hz: float
) -> Waveform:
    """Give the waveform with its centre where the channel lies in the recording."""
    if not math.isfinite(offset_hz):
        raise InputError(f"a channel can't lie {offset_hz} Hz from the centre")
    moved = replace(waveform, centre_hz=waveform.centre_hz + offset_hz)
    check_sample_rate(min(waveform, moved, key=lambda each: abs(each.centre_hz)), rate_hz)
    try:
        check_sample_rate(moved, rate_hz)
    except InputError as error:
        raise OutOfBandError(
            f"{name} does not reach a channel {offset_hz:+.10g} Hz from its centre"
            f"{centre_note(recording)}: there, {error}"
        ) from None
    # One channel is enough only for a signal that lies wholly above 0 Hz.
    if recording.real and moved.centre_hz < waveform.half_bandwidth_hz:
        raise InputError(f"{name} is mono; {waveform.name} needs two channels, I and Q")
    return moved


def centre_note(recording: Recording) -> str:
    return f" of {recording.frequency_hz / 1e6:.10g} MHz" if recording.frequency_hz else ""
