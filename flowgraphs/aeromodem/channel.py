"""The seeded channel: checks what is asked of it, and runs it outside a flowgraph."""

import math
from collections.abc import Sequence

from aeromodem import _native
from aeromodem.bursts import Arrival
from aeromodem.errors import InputError
from aeromodem.fading import Fading
from aeromodem.waveforms import Samples, Waveform

_LONGEST_SCENE_S = 600.0  # a scene's samples are all in memory at once
_LARGEST_RATIO_DB = 200.0
_LARGEST_CLOCK_OFFSET_PPM = 10_000.0
_LONGEST_ECHO_S = 1.0
_WIDEST_SPREAD_HZ = 100.0


def make_scene(
    waveform: Waveform,
    arrivals: Sequence[Arrival],
    seed: int,
    snr_db: float | None,
    fading: Fading | None,
    blanked: Sequence[tuple[float, float]],
) -> _native.Scene:
    """Refuses anything that would stop a block in mid-scene, where no caller may see it."""
    if not arrivals:
        raise InputError("the channel needs at least one burst")
    _check_within("the SNR", snr_db or 0, _LARGEST_RATIO_DB, "dB")
    for arrival in arrivals:
        waveform.check(arrival.burst)
        _check_within("a gain", arrival.gain_db, _LARGEST_RATIO_DB, "dB")
        _check_within(
            "a carrier offset", arrival.carrier_offset_hz, waveform.sample_rate_hz / 4, "Hz"
        )
        _check_within("a clock offset", arrival.clock_offset_ppm, _LARGEST_CLOCK_OFFSET_PPM, "ppm")
        apart_s = arrival.start_s - arrivals[0].start_s
        _check_within("the time between bursts", apart_s, _LONGEST_SCENE_S, "s")
    if any(math.isnan(time_s) for interval in blanked for time_s in interval):
        raise InputError("a blanked interval needs two times")
    paths = [
        _native.Path(
            each.start_s,
            each.gain_db,
            each.carrier_offset_hz,
            each.clock_offset_ppm,
            each.fading_seed % 2**64,
        )
        for each in arrivals
    ]
    return _native.Scene(paths, seed % 2**64, snr_db, blanked, _checked(waveform, fading))


def propagate(
    waveform: Waveform,
    arrivals: Sequence[Arrival],
    *,
    seed: int,
    snr_db: float | None = None,
    fading: Fading | None = None,
    blanked: Sequence[tuple[float, float]] = (),
) -> tuple[float, Samples]:
    """The samples that `Loopback.carry` would give its receiver, after the time of the first."""
    scene = make_scene(waveform, arrivals, seed, snr_db, fading, blanked)
    bursts = [waveform.samples(arrival.burst) for arrival in arrivals]
    return _native.propagate(waveform.modem, scene, bursts)


def _checked(waveform: Waveform, fading: Fading | None) -> _native.Fading | None:
    if fading is None:
        return None
    if not waveform.fades:
        raise InputError(f"the {waveform.name} channel does not fade")
    if not (0 <= fading.delay_s <= _LONGEST_ECHO_S and 0 <= fading.spread_hz <= _WIDEST_SPREAD_HZ):
        raise InputError(
            f"fading needs a delay from 0 to {_LONGEST_ECHO_S:g} s and a spread from 0 to "
            f"{_WIDEST_SPREAD_HZ:g} Hz, not {fading.delay_s:g} s and {fading.spread_hz:g} Hz"
        )
    return _native.Fading(fading.delay_s, fading.spread_hz)


def _check_within(what: str, value: float, limit: float, unit: str) -> None:
    if not abs(value) <= limit:
        raise InputError(f"{what} must be within ±{limit:g} {unit}, not {value:g}")
