"""Sets the agent's vector and portable code beside liboqs's own `speed_kem`, built twice.

One build is for this very CPU, and the other has no code for any extension. Each runs at the same
time as the agent and on the same core, so that whatever slows the machine slows both alike.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rich.console import Console
from rich.progress import track
from rich.table import Table

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.scenarios.studies.farooq2023 import portable_agent
from aerorig.targets.agent import Agent

ALGORITHMS = {"BIKE-L1": "KEM_bike_l1", "Classic-McEliece-348864": "KEM_classic_mceliece_348864"}
CPUS = {"vector": "auto", "portable": "generic"}
OPERATIONS = ("keygen", "encaps", "decaps")
SECONDS = 1
"""The least that `speed_kem` accepts."""
LARGEST_FACTOR = 1.5
"""Either way. The wrong kind of code would be out by at least 2."""


def build_speed_kem(cpu: str, folder: Path) -> Path:
    manifest = Path(__file__).parents[1] / "target-agents/Cargo.toml"
    listing = ["cargo", "metadata", "--format-version=1", "--locked", f"--manifest-path={manifest}"]
    packages = json.loads(subprocess.check_output(listing))["packages"]
    (crate,) = (Path(each["manifest_path"]) for each in packages if each["name"] == "oqs-sys")
    options = [
        *("-GNinja", "-DCMAKE_BUILD_TYPE=Release", "-DOQS_USE_OPENSSL=OFF", "-DOQS_DIST_BUILD=OFF"),
        *(f"-DOQS_OPT_TARGET={cpu}", f"-DOQS_MINIMAL_BUILD={';'.join(ALGORITHMS.values())}"),
    ]
    for command in (
        ["cmake", *options, "-S", crate.with_name("liboqs"), "-B", folder],
        ["ninja", "-C", folder, "speed_kem"],
    ):
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return folder / "tests/speed_kem"


def ratios(agent: Agent, speed_kem: Path, algorithm: str) -> list[float]:
    """Give the agent's mean time over liboqs's, for each operation."""
    with ThreadPoolExecutor(1) as pool:
        ours = pool.submit(agent.speed, algorithm, SECONDS, clocks="wall")
        table = subprocess.check_output([speed_kem, "-d", str(SECONDS), algorithm], text=True)
    # Its columns are the operation, the iterations, the total time and the mean.
    theirs_us = dict(re.findall(r"^(\w+) +\|[ \d]+\|[ \d.]+\| *([\d.]+)", table, re.MULTILINE))
    return [each.mean_us / float(theirs_us[each.operation]) for each in ours.result().operations]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = range(parser.parse_args().rounds)
    table = Table("Code", "Algorithm", *OPERATIONS, title="The agent's time ÷ liboqs's")
    medians: list[float] = []
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with (
        tempfile.TemporaryDirectory() as folder,
        Bench(load_bench(None)) as bench,
        portable_agent() as portable,
    ):
        agents = {"vector": bench.certificate_agent, "portable": portable}
        for code, agent in track(agents.items(), "Building and timing", transient=True):
            speed_kem = build_speed_kem(CPUS[code], Path(folder) / code)
            for algorithm in ALGORITHMS:
                by_round = [ratios(agent, speed_kem, algorithm) for _ in rounds]
                medians += map(statistics.median, zip(*by_round, strict=True))
                table.add_row(code, algorithm, *(f"{each:.2f}" for each in medians[-3:]))
    Console().print(table)
    if not all(1 / LARGEST_FACTOR <= each <= LARGEST_FACTOR for each in medians):
        sys.exit(f"a ratio is out by more than a factor of {LARGEST_FACTOR}")


if __name__ == "__main__":
    main()
