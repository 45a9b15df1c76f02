"""Runs the suites against a test peer."""

import json
import subprocess
import sys
from pathlib import Path

from tests.peers.stacks import PEERS

SUITES = {"REG": "regression", "SECU": "security", "FAULT": "faults"}
SUITES |= {"POLI": "policy", "PROT": "protocol"}


def run_suites(folder, peer, side, *options, bug=None, suites=None):
    """Give each test's JSON line, by its id."""
    command = [Path(sys.executable).with_name("aerorig"), "run", *(suites or SUITES.values())]
    command += ["--bench", PEERS[peer].bench(folder, side, bug), "--out", folder / (bug or "sound")]
    done = subprocess.run(
        [*command, "--seed", "1", "--json", *options], capture_output=True, text=True
    )
    assert done.returncode in (0, 1), done.stderr
    return {line["id"]: line for line in map(json.loads, done.stdout.splitlines())}


def run_test(folder, peer, side, test, bug=None):
    suite = SUITES[test.partition("-")[0]]
    return run_suites(folder, peer, side, "--include", f"id:{test}", bug=bug, suites=[suite])[test]
