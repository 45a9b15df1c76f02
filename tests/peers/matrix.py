"""Runs the suites against a test peer."""

import json
import subprocess
import sys
from pathlib import Path

from tests.peers.stacks import PEERS

SUITES = ("regression", "security", "faults", "policy", "protocol")


def run_suites(folder, peer, side, *, bug=None, suites=SUITES, tests=()):
    """Give each test's JSON line. `tests` are ids without their variants; none means all."""
    command = [Path(sys.executable).with_name("aerorig"), "run", *suites, "--seed", "1", "--json"]
    command += ["--bench", PEERS[peer].bench(folder, side, bug), "--out", folder / "bundle"]
    for test in tests:
        command += ["--include", f"id:{test}*"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return [line for line in map(json.loads, done.stdout.splitlines()) if "verdict" in line]
