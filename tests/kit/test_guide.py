"""docs/tasks/porting.md, followed word for word, gives a target that the suites pass."""

import re
from collections import Counter
from pathlib import Path

import pytest

import aerorig as api
from tests.kit import guide
from tests.peers.stacks import installed_version
from tests.peers.test_matrices import run
from tests.protocols.dtls.own_stacks import write_bench
from tests.usrp import benches

pytestmark = pytest.mark.xdist_group("kit")
STACK = f"Mbed TLS {installed_version('mbedtls')}"
SUITES = ["regression", "security", "faults", "policy", "protocol"]


def on_the_kit(folder, port, *sides, **settings):
    tables = {side: {"kind": "kit", "command": port} for side in sides}
    return write_bench(folder, **settings, **tables)


@pytest.mark.parametrize("version", ["2.28", "3.6"])
def test_the_port_and_its_bench_are_under_200_lines(version):
    port = guide.port_for(version)
    lines = (port + guide.BENCH).splitlines()
    assert len(lines) < 200
    assert max(map(len, lines)) <= 120
    assert f"{len(port.splitlines())} lines for version {version}" in guide.PAGE


def test_its_commands_work(port):
    done = [guide.shell(command, Path(port).parent) for command in guide.COMMANDS]
    assert [each.returncode for each in done] == [0, 0, 0], done
    doctor, handshake, smoke = (each.stdout for each in done)
    assert re.search(rf"{STACK}\.\d+ on the PC answers through the kit \(local\)", doctor)
    assert "on the simulated clock" in handshake
    assert "PASSED: 3 not applicable, 2 passed" in smoke


@pytest.mark.parametrize("sides", [["client"], ["server"], ["client", "server"]], ids="+".join)
def test_it_takes_each_tests_settings_and_a_seed_fixes_its_bytes(tmp_path, port, sides):
    settings = {"kex": "X25519", "cert": "ECDSA-P256", "mutual": True, "cookie": True, "mtu": 400}
    settings |= {"chain_length": 3, "send": "all", "check_revocation": True, "drop": [5]}
    with api.open_bench(on_the_kit(tmp_path, port, *sides)) as bench:
        first, again, other = (bench.handshake("packet", seed=n, **settings) for n in (1, 1, 2))
    assert (first.error, first.kex, first.client_cert) == (None, "X25519", "ECDSA-P256")
    assert (first.largest_datagram <= 400, first.timer_expiries > 0) == (True, True)
    assert first.transcript_sha256 == again.transcript_sha256 != other.transcript_sha256
    assert first.total_s > first.link_s
    assert STACK in first.dtls_library
    assert "doesn't report it" in first.not_measured[f"{sides[0]}_peak_heap_bytes"]


def test_it_runs_live_on_the_wall_clock(tmp_path, port):
    with api.open_bench(on_the_kit(tmp_path, port, "client", clock="wall")) as bench:
        result = bench.handshake("packet", drop=[1], timer=1.5)
        bench.restart("server")
        bench.restart("client")
        assert bench.send("server", b"WILCO") is not None
    assert (result.error, result.clock) == (None, "wall")
    assert result.link_s > 1.5
    assert "the way of the client's datagrams over its line" in " ".join(result.warnings)


@pytest.mark.long
@pytest.mark.parametrize("clock", ["wall", "stepped"])
def test_it_runs_on_virtual_radios(tmp_path, port, clock):
    table = benches.virtual(virtual_clock=clock, tx_lead_s=0.3)
    bench = benches.write_bench(tmp_path, table, after=f'[client]\nkind="kit"\ncommand="{port}"')
    (result,) = benches.run(tmp_path, "handshake", "--bench", bench, "--json").lines
    assert (result["error"], result["mode"]) == (None, "virtual-radio")
    assert result["client_program"].startswith(f"port {STACK}")


def test_a_rehearsal_knows_what_it_declares(tmp_path, port, aerorig):
    bench = on_the_kit(tmp_path, port, "client")
    chosen = [f"--include=id:{each}" for each in ("SECU-06-VHF-1.2", "FAULT-12-VHF-1.2")]
    said = aerorig(
        "run", "security", "faults", *chosen, "--dry-run", "--bench", bench, "--json"
    ).out
    assert said.count("Not applicable") == 1
    assert "it is about tickets, which the client's port doesn't declare" in said


@pytest.mark.long
@pytest.mark.parametrize("side", ["client", "server"])
def test_the_suites_give_what_the_guide_says(tmp_path, port, side):
    options = ["--exclude", "hf", "--exclude", "long"]
    tests = run(on_the_kit(tmp_path, port, side), tmp_path / "out", SUITES, options)
    verdicts = Counter(each["verdict"] for each in tests.values())
    failed = {"-".join(id.split("-")[:2]) for id in tests if tests[id]["verdict"] == "failed"}
    assert verdicts.keys() <= {"passed", "not applicable", "failed", "skipped"}
    cells = [
        installed_version("mbedtls"),
        side,
        verdicts["passed"],
        verdicts["skipped"],
        ", ".join(sorted(failed)),
    ]
    assert f"| {' | '.join(map(str, cells))} |" in guide.PAGE
