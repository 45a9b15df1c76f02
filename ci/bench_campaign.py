"""Shows where a campaign's CPU time goes, and what a second worker gains."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

from rich.progress import Progress

from aeromodem.loopback import Loopback
from aeromodem.waveforms import Waveform
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.campaigns.base import Workers
from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.runner import Campaign

CAMPAIGN = "hamel2023"


class Stopwatch:
    """Adds up the CPU time that this thread spends in some functions."""

    def __init__(self) -> None:
        self.cpu_s = 0.0

    def around(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **keywords: Any) -> Any:
            self.cpu_s -= time.thread_time()
            result = function(*arguments, **keywords)
            self.cpu_s += time.thread_time()
            return result

        return timed


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_split_s(runs: int, folder: Path) -> dict[str, float]:
    """The modems have threads of their own, and the cryptography is in the agents' processes."""
    file, path = load_campaign(CAMPAIGN)
    file = file.with_presets(equipment="ideal")
    calls = Stopwatch()
    thread_s, process_s, agents_s = time.thread_time(), time.process_time(), children_cpu_s()
    with (
        patch.object(Loopback, "carry", calls.around(Loopback.carry)),
        patch.object(Waveform, "duration_s", calls.around(Waveform.duration_s)),
        Bench(load_bench(None)) as bench,
        Progress(transient=True) as bar,
    ):
        campaign = Campaign(file.model_copy(update={"runs": runs}), path, bench, 1, {})
        task = bar.add_task(CAMPAIGN, total=campaign.total_runs)
        alone = Workers(workers=1)
        campaign.run(folder, None, alone, None, lambda done: bar.update(task, completed=done))
    rig_s = time.thread_time() - thread_s - calls.cpu_s
    return {
        "modems": time.process_time() - process_s - rig_s,
        "agents": children_cpu_s() - agents_s,
        "rig": rig_s,
    }


def wall_time_s(runs: int, workers: int, folder: Path) -> float:
    aerorig = Path(sys.executable).with_name("aerorig")
    options = f"campaign {CAMPAIGN} --runs {runs} --workers {workers} --seed 1"
    options += " --equipment ideal --json --out"
    started_s = time.monotonic()
    subprocess.run([aerorig, *options.split(), folder], stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    runs = parser.parse_args().runs

    with tempfile.TemporaryDirectory() as scratch:
        split_s = cpu_split_s(runs, Path(scratch))
        one_s, two_s = (wall_time_s(runs, count, Path(scratch, str(count))) for count in (1, 2))
    total_s = sum(split_s.values())
    shares = ", ".join(f"{part} {cpu_s / total_s:.1%}" for part, cpu_s in split_s.items())
    print(f"campaign {CAMPAIGN} --runs {runs}: {total_s:.1f} CPU s; {shares}")
    print(f"One worker {one_s:.1f} s, two workers {two_s:.1f} s, ratio {one_s / two_s:.2f}")


if __name__ == "__main__":
    main()
