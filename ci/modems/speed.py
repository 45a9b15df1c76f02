"""Prints the modems' speed, in seconds of signal for each second of CPU time on all threads."""

import argparse
import random
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from rich.progress import track

from aeromodem.build import describe_build
from aeromodem.curve import Conditions, draw_arrival
from aeromodem.decode import decode_file
from aeromodem.fading import PRESETS
from aeromodem.loopback import Loopback
from aeromodem.waveforms import waveform
from ci.modems.recordings import (
    PUBLIC_DECODERS,
    Recording,
    decoded_by_public,
    has_public_decoder,
    record,
)

REPEATS = 5


@dataclass(frozen=True)
class Case:
    waveform: str
    conditions: Conditions
    snr_db: float | None
    required: float | None = None

    def __str__(self) -> str:
        octets, bit_rate = self.conditions.octets, self.conditions.bit_rate
        size = f"{octets} octets" if octets else f"{bit_rate} bit/s"
        noise = "no noise" if self.snr_db is None else f"{self.snr_db} dB"
        return f"{self.waveform}, {size}, {self.conditions.channel}, {noise}"

    def verdict(self, figure: float) -> str:
        if self.required is None:
            return ""
        return f" (required: {self.required:g}, {'met' if figure >= self.required else 'MISSED'})"


VHF = Conditions(1, 1000, 249, carrier_offset_hz=800, clock_offset_ppm=50)
HF = Conditions(1, 100, bit_rate=1800, carrier_offset_hz=40)
LOOPBACKS = [
    Case("vdl2", VHF, 20, required=500),
    Case("vdl2", VHF, 14),
    Case("vdl2", replace(VHF, octets=11), 20),
    Case("vdl2", replace(VHF, octets=1039, bursts=250), 20),
    Case("hfdl", HF, None),
    Case("hfdl", HF, 20),
    Case("hfdl", replace(HF, channel="ccir-poor"), 20),
    Case("hfdl", replace(HF, channel="ccir-poor"), 8),
]
# With no offsets and at 30 dB, the public decoders read nearly every burst too. A strong burst is
# less work for Aerorig than a weak one, so a weak one is measured as well.
VHF_FILE, HF_FILE = Conditions(1, 100, 249), Conditions(1, 10, bit_rate=1800)
FILES = [
    Case("vdl2", VHF_FILE, 30, required=5),
    Case("vdl2", VHF_FILE, 21),
    Case("hfdl", HF_FILE, 30, required=8),
    Case("hfdl", HF_FILE, 11),
]


def measure_loopback(case: Case) -> None:
    """Through `Loopback.carry`, as the rig calls it. Only time on air counts as signal."""
    modem, draw = waveform(case.waveform), random.Random(case.conditions.seed)
    arrivals = [draw_arrival(modem, case.conditions, draw) for _ in range(case.conditions.bursts)]
    on_air_s = sum(modem.duration_s(arrival.burst) for arrival in arrivals)
    fading = PRESETS.get(case.conditions.channel)
    speeds = []
    with Loopback(modem) as loopback:
        loopback.carry(arrivals[:1], seed=0, fading=fading)  # builds the filters' tables
        for _ in range(REPEATS):
            started_s = time.process_time()
            heard = [
                loopback.carry([arrival], seed=seed, snr_db=case.snr_db, fading=fading)
                for seed, arrival in enumerate(arrivals)
            ]
            speeds.append(on_air_s / (time.process_time() - started_s))
    decoded = sum(
        arrival.burst.frames[0] in [frame.data for frame in frames]
        for arrival, frames in zip(arrivals, heard, strict=True)
    )
    speed = statistics.median(speeds)
    print(f"  {case}: {speed:,.0f}{case.verdict(speed)}, {decoded} of {len(arrivals)} bursts")


def decoded_by_us(recording: Recording) -> int:
    modem = recording.waveform
    frames = {
        each.data for each in decode_file(modem, recording.path, sample_rate_hz=modem.file_rate_hz)
    }
    return sum(burst.frames[0] in frames for burst in recording.bursts)


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Decoder:
    """Times a decoder on a short and a long file."""

    def __init__(
        self, name: str, decode: Callable[[Recording], int], cpu_s: Callable[[], float]
    ) -> None:
        self._name, self._decode, self._cpu_s = name, decode, cpu_s
        self._times_s: dict[Path, list[float]] = {}
        self._decoded = 0

    def read(self, recording: Recording) -> None:
        started_s = self._cpu_s()
        self._decoded = self._decode(recording)
        self._times_s.setdefault(recording.path, []).append(self._cpu_s() - started_s)

    def report(self, short: Recording, long: Recording) -> float:
        """From the difference between the two files, so that no decoder is charged for starting."""
        short_s, long_s = (statistics.median(self._times_s[each.path]) for each in (short, long))
        speed = (long.duration_s - short.duration_s) / (long_s - short_s)
        print(
            f"  {self._name}: {speed:,.0f}, {self._decoded} of {len(long.bursts)} bursts; "
            f"ten times the signal takes {long_s / short_s:.1f} times as long"
        )
        return speed


def compare_on_files(folder: Path, case: Case) -> None:
    modem, conditions, snr_db = waveform(case.waveform), case.conditions, case.snr_db
    assert snr_db is not None
    short = record(folder, modem, conditions, snr_db)
    long = record(folder, modem, replace(conditions, bursts=10 * conditions.bursts), snr_db)
    print(f"Decoding {long.duration_s:.0f} s at {modem.file_rate_hz:,} samples/s: {case}")
    public = PUBLIC_DECODERS[modem.name]
    decoders = [Decoder("aerorig", decoded_by_us, time.process_time)]
    if has_public_decoder(modem):
        decoders.append(Decoder(public, decoded_by_public, children_cpu_s))
    for _ in range(REPEATS):  # in turns, so that a change in the machine's load meets both
        for decoder in decoders:
            decoder.read(short)
            decoder.read(long)
    ours, *theirs = (decoder.report(short, long) for decoder in decoders)
    if theirs:
        print(f"  ratio: {ours / theirs[0]:.1f}{case.verdict(ours / theirs[0])}")
    else:
        print(f"  no ratio: {public} is not on the path")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--required", action="store_true", help="only figures with a requirement")
    only_required = parser.parse_args().required
    loopbacks, files = (
        [case for case in cases if case.required or not only_required]
        for cases in (LOOPBACKS, FILES)
    )
    print(f"Seconds of signal for each CPU second, on {describe_build()['modem_instructions']}")
    print("Through transmitter, channel and receiver")
    for case in track(loopbacks, "Loopback", transient=True):
        measure_loopback(case)
    with tempfile.TemporaryDirectory() as folder:
        for case in track(files, "Files", transient=True):
            compare_on_files(Path(folder), case)


if __name__ == "__main__":
    main()
