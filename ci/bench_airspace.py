"""Measures the CPU time and the memory of `aerorig airspace`, with its log and its report.

Each run is a process of its own, which uses one core at a time. Its CPU time includes the agents'.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

HOUR_S = 3600
MOST_CPU_S, MOST_MIB = 120, 1024


class Cost(NamedTuple):
    cpu_s: float
    peak_mib: float
    """Of the largest process."""


def measure(aircraft: int, duration_s: int) -> Cost:
    command = [str(Path(sys.executable).with_name("aerorig")), "airspace", "en-route", "--json"]
    command += ["--aircraft", str(aircraft), "--duration", str(duration_s), "--seed", "1"]
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.Popen([*command, "--out", folder], stdout=subprocess.PIPE)
        assert run.stdout
        output = run.stdout.read()
        _, status, usage = os.wait4(run.pid, 0)
        if status:
            sys.exit("the airspace failed")
    result, cost = json.loads(output), Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
    print(
        f"{aircraft} aircraft, {duration_s:,} s: {cost.cpu_s:.1f} s of CPU time, "
        f"{cost.peak_mib:.0f} MiB; {result['channels']['vhf']['bursts']:,} bursts, channel use "
        f"{result['channel_use']:.0%}",
        flush=True,
    )
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("hour", "growth"), help="by default, both")
    parser.add_argument("--growth-aircraft", type=int, default=20)
    asked = parser.parse_args()
    if asked.part != "growth":
        hour = measure(200, HOUR_S)
        print(
            f"That is {HOUR_S / hour.cpu_s:.0f} times real time, {hour.cpu_s / MOST_CPU_S:.0%} of "
            f"the {MOST_CPU_S} s allowed, and {hour.peak_mib / MOST_MIB:.0%} of the memory."
        )
    if asked.part != "hour":
        short, long = (measure(asked.growth_aircraft, hours * HOUR_S) for hours in (1, 10))
        print(
            f"Ten times the duration takes {long.cpu_s / short.cpu_s:.1f} times the CPU time, and "
            f"{long.peak_mib / short.peak_mib:.2f} times the memory."
        )


if __name__ == "__main__":
    main()
