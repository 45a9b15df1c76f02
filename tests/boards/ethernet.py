"""A live handshake with a board that has a network of its own, joined to the rig's by a veth pair.

It is a program, so that it can start in an empty network namespace and leave the PC's alone.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from tests.boards.benches import open_bench, shake_hands
from tests.boards.console import Console
from tests.boards.machine import AS_ROOT, Machine

RIG_IP, BOARD_IP = "192.0.2.1", "192.0.2.7"


def shake_hands_over_ethernet(folder):
    """Gives the result, and the count of bytes that came from the board by the cable."""
    printed = subprocess.check_output(
        ["unshare", *AS_ROOT, "--net", sys.executable, "-m", __name__, folder],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PATH": os.environ["PATH"] + ":/usr/sbin"},
    )
    return json.loads(printed)


def _plug_in(pid):
    while Path(f"/proc/{pid}/ns/net").readlink() == Path("/proc/self/ns/net").readlink():
        time.sleep(0.01)
    there = f"nsenter --target {pid} --net"
    for command in (
        "ip link set lo up",
        f"ip link add rig type veth peer name eth0 netns {pid}",
        f"ip address add {RIG_IP}/24 dev rig",
        "ip link set rig up",
        f"{there} ip address add {BOARD_IP}/24 dev eth0",
        f"{there} ip link set eth0 up",
    ):
        subprocess.run(command.split(), check=True)


def _main(folder):
    machine = Machine(folder, own_network=True)
    machine.preinstall()
    with closing(Console(machine)) as console:
        _plug_in(console.pid)
        with open_bench(console, clock="wall", ip=BOARD_IP) as bench:
            result = shake_hands(bench, timer=60, cert="ML-DSA-65", mutual=True)
        (cable,) = json.loads(subprocess.check_output(["ip", "-json", "-s", "link", "show", "rig"]))
    print(json.dumps([result.model_dump(mode="json"), cable["stats64"]["rx"]["bytes"]]))


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
