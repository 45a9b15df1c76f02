"""Prints how the receivers stand a strong neighbour, DC, leaps of level, clipping and noise."""

import tempfile
from pathlib import Path

import numpy as np
from rich.progress import track

from aeromodem.files import formats
from aeromodem.waveforms import WAVEFORMS, Waveform
from tests.modem import hard_signals as hard

NOISE_HOURS = 10
NEIGHBOUR_DB = 40
SNRS_DB = {"vdl2": 16, "hfdl": 5}
BURSTS = 100


def adjacent_channel() -> str:
    vdl2, snrs_db = WAVEFORMS["vdl2"], (13.5, 14, 14.5, 15)
    bursts = hard.random_bursts(vdl2, 500)
    wanted = hard.stream(vdl2, bursts)
    thresholds_db = []
    for neighbour in (0, hard.adjacent_channel(vdl2, len(wanted), NEIGHBOUR_DB)):
        signals = (hard.with_noise(vdl2, wanted, snr_db) + neighbour for snr_db in snrs_db)
        counts = [hard.count_decoded(vdl2, hard.converted(each, 200), bursts) for each in signals]
        thresholds_db.append(np.interp(0.9 * len(bursts), counts, snrs_db, np.nan, np.nan))
    alone_db, crowded_db = thresholds_db
    return (
        f"vdl2, 90% at {alone_db:.2f} dB alone and at {crowded_db:.2f} dB beside a channel "
        f"{NEIGHBOUR_DB} dB stronger"
    )


def front_end(waveform: Waveform) -> str:
    bursts, snr_db = hard.random_bursts(waveform, BURSTS), SNRS_DB[waveform.name]

    def decoded(gain_db: float, full_scale: float, offset: float = 0) -> int:
        signal = hard.with_noise(waveform, hard.stream(waveform, bursts, (gain_db, 0)), snr_db)
        samples = hard.converted(signal + offset, full_scale)
        return hard.count_decoded(waveform, samples, bursts, among=bursts[1::2])

    return (
        f"{waveform.name} at {snr_db} dB, of {BURSTS // 2} bursts: {decoded(0, 10)} as they are, "
        f"{decoded(0, 50, 10 ** (30 / 20))} with DC 30 dB stronger, {decoded(60, 2000)} after one "
        f"60 dB stronger, {decoded(50, 10)} after one that clips"
    )


def noise(waveform: Waveform) -> str:
    frames = hard.frames_in_noise(waveform, 60 * NOISE_HOURS)
    return f"{waveform.name}: {len(frames)} frames in {NOISE_HOURS} hours of noise"


def memory(waveform: Waveform) -> str:
    signal = hard.stream(waveform, hard.random_bursts(waveform, BURSTS))
    samples = (0.1 * hard.with_noise(waveform, signal, 20)).astype(np.complex64)
    peaks_mib = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bursts.cs16")
        for times in (1, 10):
            formats.write(path, [samples] * times, waveform.file_rate_hz)
            peaks_mib.append(hard.peak_memory_kib(waveform, path) / 1024)
    return (
        f"{waveform.name}: {peaks_mib[0]:.1f} MiB at most for {BURSTS} bursts, "
        f"and {peaks_mib[1]:.1f} MiB for ten times as many"
    )


def main() -> None:
    print(adjacent_channel())
    checks = [(check, each) for check in (front_end, noise, memory) for each in WAVEFORMS.values()]
    for check, waveform in track(checks, "Robustness", transient=True):
        print(check(waveform), flush=True)


if __name__ == "__main__":
    main()
