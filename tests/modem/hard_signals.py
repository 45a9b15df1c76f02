"""Streams at a file's sample rate with what a real front end adds. The benchmark uses them too."""

import random
import subprocess
import sys

import numpy as np

from aeromodem.decode import decode_samples

CHANNEL_SPACING_HZ = 25_000
_OFFSET_HZ = {"vdl2": 800, "hfdl": 40}
_GAP_SYMBOLS = 30


def random_bursts(waveform, count, seed=1):
    draw = random.Random(seed)
    return [waveform.random_burst(draw, None, None, None) for _ in range(count)]


def shifted(waveform, samples, frequency_hz):
    turns = frequency_hz / waveform.file_rate_hz * np.arange(len(samples))
    return samples * np.exp(2j * np.pi * turns)


def stream(waveform, bursts, gains_db=(0,)):
    """The bursts one after another, above their nominal frequency, with the gains in turn."""
    rate_hz = waveform.file_rate_hz
    gap = round(_GAP_SYMBOLS * rate_hz / waveform.modem.symbol_rate_hz)
    pieces = [
        np.pad(waveform.samples(burst, rate_hz), (gap, 0)) * 10 ** (gain_db / 20)
        for burst, gain_db in zip(bursts, np.resize(gains_db, len(bursts)), strict=True)
    ]
    centre_hz = waveform.centre_hz + _OFFSET_HZ[waveform.name]
    return shifted(waveform, np.concatenate(pieces), centre_hz)


def with_noise(waveform, samples, snr_db):
    power = 10 ** (-snr_db / 10) * waveform.file_rate_hz / waveform.modem.noise_bandwidth_hz
    noise = np.random.default_rng(2).normal(0, np.sqrt(power / 2), 2 * len(samples))
    return samples + noise.view(complex)


def adjacent_channel(vdl2, length, gain_db):
    """Bursts that never pause, in the next channel up. Both carriers are off toward the other."""
    draw, rate_hz = random.Random(3), vdl2.file_rate_hz
    busy = [vdl2.samples(vdl2.random_burst(draw, 1039, None, None), rate_hz) for _ in range(7)]
    samples = np.resize(np.concatenate(busy), length) * 10 ** (gain_db / 20)
    return shifted(vdl2, samples, CHANNEL_SPACING_HZ - _OFFSET_HZ["vdl2"])


def converted(samples, full_scale):
    """As a 16-bit converter gives them: rounded, and with I and Q clipped."""
    levels = np.round(samples.astype(complex).view(float) * (32767 / full_scale))
    return (levels.clip(-32768, 32767) / 32768).view(complex)


def count_decoded(waveform, samples, bursts, among=None):
    """How many of the bursts sent, or of some `among` them, are heard."""
    pieces = np.array_split(samples.astype(np.complex64), len(samples) // 50_000 + 1)
    heard = [f.data for f in decode_samples(waveform, pieces, waveform.file_rate_hz) if f.intact]
    assert set(heard) <= {burst.frames[0] for burst in bursts}, "a frame was invented"
    return sum(burst.frames[0] in heard for burst in among or bursts)


def frames_in_noise(waveform, minutes):
    """Every frame, intact or not, that the receiver finds in NumPy's Gaussian noise."""
    draw, receiver = np.random.default_rng(4), waveform.modem.make_receiver()
    frames = []
    for _ in range(10 * minutes):
        noise = draw.standard_normal(round(12 * waveform.sample_rate_hz), np.float32)
        frames += receiver.push(noise.view(np.complex64))
    return frames + receiver.finish()


def peak_memory_kib(waveform, path):
    """Of a new process that decodes the file."""
    code = f"""
import pathlib, sys
from aeromodem import decode, waveforms
modem = waveforms.waveform({waveform.name!r})
for _ in decode.decode_file(modem, pathlib.Path(sys.argv[1]), sample_rate_hz=modem.file_rate_hz):
    pass
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""
    return int(subprocess.check_output([sys.executable, "-c", code, path], timeout=300))
