"""Times `aerorig --help` and a default handshake as whole processes, from start to exit."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from rich.console import Console
from rich.progress import track
from rich.table import Table

AERORIG = Path(sys.executable).with_name("aerorig")
LIBRARIES = "cryptography.x509, dpkt, pydantic.main, pydantic.fields, rich.table, typer"
COMMANDS: dict[str, tuple[list[str | Path], float | None]] = {
    "aerorig --help": ([AERORIG, "--help"], 0.3),
    "aerorig handshake": ([AERORIG, "handshake"], 1.0),
    "importing only its libraries": ([sys.executable, "-c", f"import {LIBRARIES}"], None),
}
"""Each with the seconds that it may take. The last is the share that isn't the rig's own."""


def time_once(command: list[str | Path]) -> tuple[float, float]:
    """Give the wall time, and the CPU time with that of its children."""
    before, began_s = os.times(), time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    wall_s, after = time.perf_counter() - began_s, os.times()
    user_s = after.children_user - before.children_user
    return wall_s, user_s + after.children_system - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15, help="processes for each figure")
    rounds = range(parser.parse_args().runs)
    for command, _ in COMMANDS.values():
        time_once(command)  # Brings the files into memory.
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in COMMANDS}
    for _ in track(rounds, "Starting", transient=True):
        for name, (command, _) in COMMANDS.items():
            times[name].append(time_once(command))

    table = Table("Whole process", "Median, s", "Slowest, s", "Median CPU, s", "Required, s", "Met")
    for name, (_, limit_s) in COMMANDS.items():
        walls_s, cpus_s = zip(*times[name], strict=True)
        figures = statistics.median(walls_s), max(walls_s), statistics.median(cpus_s)
        verdict = (f"{limit_s:g}", "yes" if figures[0] <= limit_s else "no") if limit_s else ()
        table.add_row(name, *(f"{each:.2f}" for each in figures), *verdict)
    Console().print(table)


if __name__ == "__main__":
    main()
