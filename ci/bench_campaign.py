"""Gives the time that the thesis's matrix takes with two workers, and where its CPU time goes."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from aeromodem.loopback import Loopback
from aeromodem.waveforms import Waveform
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.campaigns.base import Workers
from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.progress import show_progress
from aerorig.campaigns.runner import Campaign
from aerorig.targets.agent import Agent
from aerorig.targets.local import LocalTransport

CAMPAIGN, EQUIPMENT, WORKERS = "hamel2023", "deployed", 2
FULL_RUNS = 1000
FEW_RUNS = 2
"""These show the start-up, of which each worker's first meeting with each algorithm is part."""


@dataclass(frozen=True)
class Timed:
    """One whole `aerorig campaign`, with its workers and their agents."""

    handshakes: int
    wall_s: float
    cpu_s: float
    crypto_s: float
    """The mean of the CPU time that a handshake's result reports, for both sides."""


class Stopwatch:
    """Adds up the CPU time that this process spends in some functions."""

    def __init__(self) -> None:
        self.cpu_s = 0.0

    def around(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **keywords: Any) -> Any:
            self.cpu_s -= time.process_time()
            result = function(*arguments, **keywords)
            self.cpu_s += time.process_time()
            return result

        return timed


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def agent_cpu_s(agent: Agent) -> float:
    assert isinstance(agent.transport, LocalTransport)
    fields = Path(f"/proc/{agent.transport.pid}/stat").read_text().rpartition(")")[2].split()
    user_ticks, system_ticks = fields[11:13]
    return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


def time_campaign(runs: int, folder: Path) -> Timed:
    aerorig = Path(sys.executable).with_name("aerorig")
    options = f"campaign {CAMPAIGN} --equipment {EQUIPMENT} --runs {runs} --workers {WORKERS}"
    command = [str(aerorig), *options.split(), "--seed", "1", "--json", "--out", str(folder)]
    wall_s, cpu_s = time.monotonic(), children_cpu_s()
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    wall_s, cpu_s = time.monotonic() - wall_s, children_cpu_s() - cpu_s
    summary = [json.loads(line) for line in printed.splitlines()]
    if failed := sum(row["runs"] - row["completed"] for row in summary):
        sys.exit(f"{failed} handshakes failed, so the time is not that of the matrix")
    crypto_s = fmean(row["mean_client_cpu_s"] + row["mean_server_cpu_s"] for row in summary)
    return Timed(runs * len(summary), wall_s, cpu_s, crypto_s)


def cpu_split_s(folder: Path) -> dict[str, float]:
    """Do each configuration twice in this process, and give a handshake's mean the second time."""
    file, path = load_campaign(CAMPAIGN)
    file = file.with_presets(equipment=EQUIPMENT).model_copy(update={"runs": 2})
    modems, readings = Stopwatch(), []
    with (
        patch.object(Loopback, "carry", modems.around(Loopback.carry)),
        patch.object(Waveform, "duration_s", modems.around(Waveform.duration_s)),
        Bench(load_bench(None)) as bench,
    ):
        campaign = Campaign(file, path, bench, 1, {})
        count = len(campaign.configurations)
        with show_progress(campaign.total_runs) as advance:

            def read(done: int) -> None:
                advance(done)
                if done in (count, 2 * count):
                    readings.append(cpu_so_far_s(bench, modems))

            folder.mkdir()
            campaign.run(folder, None, Workers(workers=1), None, read)
    before, after = readings
    return {part: (after[part] - before[part]) / count for part in after}


def cpu_so_far_s(bench: Bench, modems: Stopwatch) -> dict[str, float]:
    return {
        "client and server": sum(agent_cpu_s(bench.target(side)) for side in ("client", "server")),
        "certificates and rehearsals": agent_cpu_s(bench.certificate_agent),
        "modems": modems.cpu_s,
        "the rest of the rig": time.process_time() - modems.cpu_s,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=int, default=10, help=f"of each configuration; {FULL_RUNS} is the whole"
    )
    runs = parser.parse_args().runs
    if not FEW_RUNS < runs <= FULL_RUNS:
        parser.error(f"--runs should be from {FEW_RUNS + 1} to {FULL_RUNS}")

    with tempfile.TemporaryDirectory() as scratch:
        few, many = (time_campaign(n, Path(scratch, str(n))) for n in (FEW_RUNS, runs))
        split_s = cpu_split_s(Path(scratch, "split"))

    more = many.handshakes - few.handshakes
    wall_s, cpu_s = (many.wall_s - few.wall_s) / more, (many.cpu_s - few.cpu_s) / more
    handshakes = many.handshakes // runs * FULL_RUNS
    full_s = many.wall_s + wall_s * (handshakes - many.handshakes)
    method = f"extrapolated from {few.wall_s:.1f} s for {FEW_RUNS} runs"
    method = "measured" if runs == FULL_RUNS else f"{method} and {many.wall_s:.1f} s for {runs}"
    print(f"{CAMPAIGN} on {EQUIPMENT} equipment, {FULL_RUNS:,} runs, {WORKERS} workers:")
    print(f"  {handshakes:,} handshakes in {full_s / 60:.1f} min, {method}")
    print(f"  a handshake takes {cpu_s * 1000:.0f} ms of CPU time; {cpu_s / wall_s:.2f} cores busy")
    floor_min = many.crypto_s * handshakes / WORKERS / 60
    print(f"  of that, {many.crypto_s * 1000:.0f} ms is the measured DTLS: {floor_min:.1f} min")
    total_s = sum(split_s.values())
    print(f"With one worker, a handshake takes {total_s * 1000:.0f} ms of CPU time:")
    for part, part_s in split_s.items():
        print(f"  {part}: {part_s * 1000:.0f} ms, {part_s / total_s:.0%}")


if __name__ == "__main__":
    main()
