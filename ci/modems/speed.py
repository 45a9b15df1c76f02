"""Prints the modems' speed, in seconds of signal for each second of CPU time on all threads."""

import random
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rich.progress import track

from aeromodem.build import describe_build
from aeromodem.bursts import Arrival, Frame
from aeromodem.channel import propagate
from aeromodem.curve import Conditions, draw_arrival
from aeromodem.decode import decode_file
from aeromodem.fading import PRESETS
from aeromodem.loopback import Loopback
from aeromodem.waveforms import Waveform, waveform
from ci.modems.recordings import (
    PUBLIC_DECODERS,
    Recording,
    decoded_by_public,
    has_public_decoder,
    record,
)

VHF = Conditions(1, 1000, 249, carrier_offset_hz=800, clock_offset_ppm=50)
HF = Conditions(1, 100, bit_rate=1800, carrier_offset_hz=40)
LOOPBACKS = [
    ("vdl2", VHF, 20),
    ("vdl2", VHF, 14),
    ("vdl2", replace(VHF, octets=1039, bursts=250), 20),
    ("hfdl", HF, 20),
    ("hfdl", replace(HF, channel="ccir-poor"), 20),
    ("hfdl", replace(HF, channel="ccir-poor"), 8),
]
# With no offsets and at 30 dB, the public decoders read nearly every burst too.
FILES = [("vdl2", Conditions(1, 100, 249)), ("hfdl", Conditions(1, 10, bit_rate=1800))]
STRONG_DB = 30
REPEATS = 5


def loopback_speeds(modem: Waveform, conditions: Conditions, snr_db: float) -> list[float]:
    """In the flowgraph, and with the same code called directly. Only time on air counts."""
    draw = random.Random(conditions.seed)
    arrivals = [draw_arrival(modem, conditions, draw) for _ in range(conditions.bursts)]
    on_air_s = sum(modem.duration_s(arrival.burst) for arrival in arrivals)
    channel = {"snr_db": snr_db, "fading": PRESETS.get(conditions.channel)}
    speeds = []
    with Loopback(modem) as loopback:
        for carry in (loopback.carry, partial(carry_directly, modem)):
            carry(arrivals[:1], seed=0, **channel)  # builds the filters' tables
            started_s = time.process_time()
            for seed, arrival in enumerate(arrivals):
                carry([arrival], seed=seed, **channel)
            speeds.append(on_air_s / (time.process_time() - started_s))
    return speeds


def carry_directly(modem: Waveform, arrivals: list[Arrival], **channel: Any) -> list[Frame]:
    receiver = modem.modem.make_receiver()
    return receiver.push(propagate(modem, arrivals, **channel)[1]) + receiver.finish()


def decoded_by_us(recording: Recording) -> int:
    modem = recording.waveform
    frames = {
        each.data for each in decode_file(modem, recording.path, sample_rate_hz=modem.file_rate_hz)
    }
    return sum(burst.frames[0] in frames for burst in recording.bursts)


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(decode: Callable[[], int], cpu_s: Callable[[], float]) -> tuple[float, int]:
    times_s = []
    for _ in range(REPEATS):
        started_s = cpu_s()
        decoded = decode()
        times_s.append(cpu_s() - started_s)
    return statistics.median(times_s), decoded


def file_speed(
    name: str,
    decode: Callable[[Recording], int],
    cpu_s: Callable[[], float],
    short: Recording,
    long: Recording,
) -> float:
    """From the difference between the two files, so that no decoder is charged for starting."""
    short_s, _ = timed(partial(decode, short), cpu_s)
    long_s, decoded = timed(partial(decode, long), cpu_s)
    speed = (long.duration_s - short.duration_s) / (long_s - short_s)
    print(
        f"  {name}: {speed:,.0f}, {decoded} of {len(long.bursts)} bursts; "
        f"ten times the signal takes {long_s / short_s:.1f} times as long"
    )
    return speed


def compare_on_files(folder: Path, modem: Waveform, conditions: Conditions) -> None:
    short = record(folder, modem, conditions, STRONG_DB)
    long = record(folder, modem, replace(conditions, bursts=10 * conditions.bursts), STRONG_DB)
    print(f"Decoding {long.duration_s:.0f} s of {modem.name} at {modem.file_rate_hz:,} samples/s")
    ours = file_speed("aerorig", decoded_by_us, time.process_time, short, long)
    public = PUBLIC_DECODERS[modem.name]
    if has_public_decoder(modem):
        theirs = file_speed(public, decoded_by_public, children_cpu_s, short, long)
        print(f"  ratio: {ours / theirs:.1f}")
    else:
        print(f"  {public} is not on the path")


def main() -> None:
    print(f"Seconds of signal for each CPU second, on {describe_build()['modem_instructions']}")
    print("Through transmitter, channel and receiver (and without GNU Radio's threads)")
    for name, conditions, snr_db in track(LOOPBACKS, "Loopback", transient=True):
        speed, direct = loopback_speeds(waveform(name), conditions, snr_db)
        size = (
            f"{conditions.octets} octets" if conditions.octets else f"{conditions.bit_rate} bit/s"
        )
        print(f"  {name}, {size}, {conditions.channel}, {snr_db} dB: {speed:,.0f} ({direct:,.0f})")
    with tempfile.TemporaryDirectory() as folder:
        for name, conditions in track(FILES, "Files", transient=True):
            compare_on_files(Path(folder), waveform(name), conditions)


if __name__ == "__main__":
    main()
