"""Makes files of noisy bursts, and has the public decoders read them."""

import random
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

from aeromodem.bursts import Arrival, Burst
from aeromodem.channel import propagate
from aeromodem.curve import Conditions, draw_arrival
from aeromodem.fading import PRESETS
from aeromodem.files import formats
from aeromodem.waveforms import Samples, Waveform
from tests.modem.dumphfdl import dumphfdl_file
from tests.modem.judges import dumpvdl2_file

PUBLIC_DECODERS = {"vdl2": "dumpvdl2", "hfdl": "dumphfdl"}
_GAP_SYMBOLS = {"vdl2": 100, "hfdl": 1000}  # dumphfdl overlooks bursts that follow closely
_RMS = 0.15  # of signal and noise together, so that 16 bits do not clip


@dataclass(frozen=True)
class Recording:
    waveform: Waveform
    path: Path
    bursts: list[Burst]

    @property
    def duration_s(self) -> float:
        return self.path.stat().st_size / 4 / self.waveform.file_rate_hz


def record(folder: Path, waveform: Waveform, conditions: Conditions, snr_db: float) -> Recording:
    draw = random.Random(conditions.seed)
    arrivals = [draw_arrival(waveform, conditions, draw) for _ in range(conditions.bursts)]
    path = folder / f"{waveform.name}-{conditions.bursts}.cs16"
    formats.write(path, _pieces(waveform, arrivals, conditions, snr_db), waveform.file_rate_hz)
    return Recording(waveform, path, [arrival.burst for arrival in arrivals])


def has_public_decoder(waveform: Waveform) -> bool:
    return shutil.which(PUBLIC_DECODERS[waveform.name]) is not None


def decoded_by_public(recording: Recording) -> int:
    if recording.waveform.name == "vdl2":
        frames = {verdict.data for verdict in dumpvdl2_file(recording.path)}
        return sum(burst.frames[0] in frames for burst in recording.bursts)
    heard = [verdict.padded for verdict in dumphfdl_file(recording.path)]
    return sum(any(pdu.startswith(each.frames[0]) for pdu in heard) for each in recording.bursts)


def _pieces(
    waveform: Waveform, arrivals: list[Arrival], conditions: Conditions, snr_db: float
) -> Iterator[Samples]:
    modem, rate_hz = waveform.modem, waveform.file_rate_hz
    ratio = Fraction(rate_hz) / Fraction(modem.sample_rate_hz)
    gap = round(_GAP_SYMBOLS[waveform.name] * rate_hz / modem.symbol_rate_hz / 2)
    noise_power = 10 ** (-snr_db / 10) * rate_hz / modem.noise_bandwidth_hz
    draw = np.random.default_rng(conditions.seed)
    for seed, arrival in enumerate(arrivals):
        _, air = propagate(waveform, [arrival], seed=seed, fading=PRESETS.get(conditions.channel))
        signal = np.pad(resample_poly(air, ratio.numerator, ratio.denominator), gap)
        signal *= np.exp(2j * np.pi * waveform.centre_hz / rate_hz * np.arange(len(signal)))
        signal += draw.normal(0, np.sqrt(noise_power / 2), 2 * len(signal)).view(complex)
        yield (signal * (_RMS / np.sqrt(1 + noise_power))).astype(np.complex64)
