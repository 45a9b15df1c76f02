"""Benches with a stand-in board as the client, and the boards that are emulated."""

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import load_profile
from aerorig.scenarios.handshake import Handshake
from tests.protocols.dtls.own_stacks import write_bench

BOARDS = ["p2020", *(pytest.param(name, marks=pytest.mark.long) for name in ("pi2", "pi4"))]


def bench_file(access, side="client", *, clock=None, **changes):
    settings = {"board": "pc", **access.settings(), **changes}
    table = {key: value for key, value in settings.items() if value}
    return write_bench(access.machine.folder, **{side: table}, **{"clock": clock} if clock else {})


def open_bench(access, side="client", **changes):
    bench = Bench(load_bench(bench_file(access, side, **changes)))
    bench.targets.keep_logs_in(access.machine.folder)
    return bench


def console_log(access, side="client"):
    return (access.machine.folder / f"console-{side}.log").read_text()


def shake_hands(bench, seed=1, **dtls):
    setup = Configuration(bench.file.link.choose("vhf", {}), load_profile(None).amended(dtls), seed)
    return Handshake(bench, EventLog(), setup).measure()


def launcher(machine, script):
    """Gives a launcher that stands between the rig and the agent, which is "$@"."""
    path = machine.folder / "launcher"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def crashing_launcher(machine, pattern):
    """Dies of an illegal instruction at the first request that matches the shell's pattern."""
    crashed = machine.folder / "crashed"
    return launcher(
        machine,
        "exec 3<&0; while read -r l <&3; do\n"
        f"case $l in {pattern}) mkdir {crashed} 2>/dev/null && kill -ILL $$ && exit;; esac\n"
        'printf "%s\\n" "$l"; done | "$@" & wait',
    )


def wrong_answers_launcher(machine):
    return launcher(machine, '"$@" | /usr/bin/sed -u s/\\"passed\\":true/\\"passed\\":false/g')
