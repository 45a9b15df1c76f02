"""Compares VHF handshakes through gr-uhd, in real time, with loopback's at the same lead.

Both run the same seeds. It fails if the medians differ by more than 15 %, or if any run fails.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from rich.progress import track

LARGEST_DIFFERENCE = 0.15


def link_times_s(bench: str, mode: str, clock: str, runs: int, lead_s: float) -> list[float]:
    unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
    loopback_only = ["sh", "-c", 'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"', "sh"]
    aerorig = str(Path(sys.executable).with_name("aerorig"))
    options = f"--bench {bench} --link vhf --tx-lead {lead_s} --runs {runs} --seed 1 --json"
    options += " --equipment ideal"  # Deployed equipment's own waits would hide the radios'.
    command = [*unshare, *loopback_only, aerorig, "handshake", *options.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        assert run.stdout
        results = [json.loads(line) for line in track(run.stdout, bench, total=runs)]
    if run.returncode or {(each["mode"], each["clock"]) for each in results} != {(mode, clock)}:
        sys.exit(f"{bench} did not complete {runs} handshakes as {mode} on the {clock} clock")
    return [each["link_s"] for each in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--lead", type=float, default=0.05, metavar="SECONDS")
    given = parser.parse_args()

    radio_s, loopback_s = (
        statistics.median(link_times_s(*ran_on, given.runs, given.lead))
        for ran_on in [
            ("virtual-usrp", "virtual-radio", "wall"),
            ("loopback", "loopback", "simulated"),
        ]
    )
    ratio = radio_s / loopback_s
    print(
        f"Median of {given.runs} VHF handshakes, lead {given.lead:g} s: virtual USRPs "
        f"{radio_s:.3f} s, loopback {loopback_s:.3f} s, ratio {ratio:.3f}"
    )
    if abs(ratio - 1) > LARGEST_DIFFERENCE:
        sys.exit(f"They differ by more than {LARGEST_DIFFERENCE:.0%}.")


if __name__ == "__main__":
    main()
