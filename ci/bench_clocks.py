"""Shows that a user's program takes the same time on both clocks, and what each clock costs."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import tomli_w
from rich.console import Console
from rich.progress import track
from rich.table import Table

import aerorig

STACKS = {
    "openssl s_server": (
        "server",
        "openssl s_server -dtls1_2 -quiet -accept {address} -cert {cert} -key {key}",
    ),
    "openssl s_client": (
        "client",
        "openssl s_client -dtls1_2 -quiet -connect {address} -CAfile {ca} -verify_return_error",
    ),
    "gnutls-cli": (
        "client",
        "gnutls-cli --udp --port {port} --x509cafile {ca} --verify-hostname {name} "
        "--priority NORMAL:-GROUP-ALL:+GROUP-SECP384R1 {host}",
    ),
}
LOSSES = {"client": [1, 2], "server": [4, 5, 6, 7, 8]}
"""Datagrams of the program's own, so that its timer is what mends the handshake."""


def measure(
    folder: Path, stack: str, clock: str, drop: list[int], runs: int
) -> tuple[float, float]:
    """Give the median `total_s`, and the real time that the runs took."""
    side, command = STACKS[stack]
    file = folder / "bench.toml"
    file.write_text(tomli_w.dumps({"clock": clock, side: {"command": command, "dtls": "1.2"}}))
    with aerorig.open_bench(str(file)) as bench:
        bench.handshake("vhf", seed=0)  # Starts the agents and the modems.
        began_s = time.monotonic()
        results = [bench.handshake("vhf", seed=seed + 1, drop=drop) for seed in range(runs)]
        took_s = time.monotonic() - began_s
    for each in results:
        if not each.ok or each.clock != clock:
            sys.exit(f"{stack}, on the {each.clock} clock: {each.error or each.clock_reason}")
    return statistics.median(each.total_s for each in results), took_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="seeds for each figure")
    runs = parser.parse_args().runs
    cases = [(name, drop) for name, (side, _) in STACKS.items() for drop in ([], LOSSES[side])]
    table = Table("Program", "Lost", "Simulated, s", "Wall, s", "Apart, ms", "Faster by")
    with tempfile.TemporaryDirectory() as folder:
        for stack, drop in track(cases, "Handshakes on VHF", transient=True):
            simulated_s, quick_s = measure(Path(folder), stack, "simulated", drop, runs)
            wall_s, slow_s = measure(Path(folder), stack, "wall", drop, runs)
            times = f"{simulated_s:.3f}", f"{wall_s:.3f}", f"{1e3 * (wall_s - simulated_s):.0f}"
            table.add_row(stack, str(len(drop)), *times, f"{slow_s / quick_s:.0f}")
    Console().print(table)


if __name__ == "__main__":
    main()
