import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.scheduler import Wait
from aerorig.events import ClockChanged, ProgramPrinted
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.handshake import Handshake
from tests.protocols.dtls.own_stacks import write_bench


@pytest.fixture(scope="session")
def waiter(tmp_path_factory):
    """Builds waiter.c with these options, once for each."""
    folder = tmp_path_factory.mktemp("waiter")

    def build(*options):
        program = folder / "".join(["waiter", *options]).replace("/", "")
        if not program.exists():
            source = Path(__file__).with_name("waiter.c")
            subprocess.run(["cc", "-w", *options, source, "-o", program], check=True)
        return str(program)

    return build


@dataclass
class Waited:
    by_its_clocks_s: list[float]
    date_s: float
    by_the_rigs_clock_s: float
    really_s: float
    clock: str
    reason: str
    changed: bool


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """One bench serves every command, so that its agents start once."""
    with Bench(load_bench(write_bench(tmp_path_factory.mktemp("bench")))) as bench:
        yield bench


@pytest.fixture
def run_as_client(rig, tmp_path):
    """Starts a command that never says hello, and waits until it prints as waiter.c does."""

    def run(*command, profile=None, line_at_s=None, afresh=True, **bench):
        client = {"command": [*command, "{port}"], "patience_s": 3600}
        rig.file = load_bench(write_bench(tmp_path, client=client, **bench))
        if afresh:
            rig.clocks = type(rig.clocks)(lambda: rig.file)
        link, settings = rig.file.link.choose("packet", {}), Profile().amended(profile or {})
        scenario = Handshake(rig, EventLog(), Configuration(link, settings, 1))
        record, scheduler = scenario.record, scenario.run.scheduler
        endpoint = scenario.session.endpoints["client"]

        def printed():
            return "".join(each.text for each in record.of(ProgramPrinted))

        def steps():
            yield from endpoint.prepare()
            endpoint.start()
            if line_at_s:
                scheduler.call_at(line_at_s, lambda: endpoint.send(b"go\n"))
            yield Wait(lambda: " from " in printed() and printed().endswith("\n"), 300)

        began_s = time.monotonic()
        scenario.run.complete(steps())
        times, _, date = printed().rpartition("waited ")[2].partition(" from ")
        waited_s, really_s = list(map(float, times.split())), time.monotonic() - began_s
        changed = bool(record.of(ClockChanged))
        return Waited(waited_s, float(date), scheduler.now_s, really_s, *record.clock, changed)

    with ExitStack() as afterwards:
        afterwards.callback(rig.run_parts.close)
        yield run
