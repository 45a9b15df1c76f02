"""The Python API, as docs/tasks/python.md shows it."""

import asyncio
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from aerorig import Alter, CheckFailedError, Lose, Restart, UsageError, open_bench, pick
from aerorig.evidence.audit import audit

DOC = Path(__file__).parents[2] / "docs/tasks/python.md"


@pytest.fixture
def lab():
    with open_bench(seed=1) as lab:
        yield lab


def test_the_manuals_examples_run(tmp_path):
    program = "\n".join(re.findall(r"```python\n(.*?)```", DOC.read_text(), re.DOTALL))
    (tmp_path / "mine.toml").write_text('[matrix]\nlink = "packet"\nkex = ["X25519", "P-256"]')
    (tmp_path / "example.py").write_text(program)
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True)

    assert done.returncode == 0, done.stderr.decode()
    assert b"P-256" in done.stdout


def test_it_gives_what_the_command_does(lab, aerorig):
    (printed,) = aerorig("handshake", "--snr", 20, "--seed", 7, "--json").lines
    result = lab.handshake("vhf", {"snr_db": 20}, seed=7)

    assert (result.transcript_sha256, result.link_s) == (
        printed["transcript_sha256"],
        printed["link_s"],
    )


def test_it_works_inside_an_event_loop_as_a_notebooks_cells_do(tmp_path):
    async def cell():
        lab = open_bench(out=tmp_path / "kept")
        result = lab.handshake("packet")
        lab.close()
        return result

    assert asyncio.run(cell()).ok
    assert audit(tmp_path / "kept") == []
    assert (tmp_path / "kept/capture.pcapng").stat().st_size > 3000


def test_text_is_sent_as_its_bytes(lab):
    lab.handshake("packet", drop=range(1, 2))

    assert lab.send("client", "CAFE") > 0
    assert [each.data for each in lab.events if each.event == "message-received"][-1] == b"CAFE"


def test_a_failed_handshake_meets_no_limit(lab):
    assert lab.handshake("packet", server_issuer="untrusted").total_bytes is None

    lab.check.alert_sent("client", "unknown_ca")
    for check in (
        lambda: lab.check.succeeded(),
        lambda: lab.check.at_most("total_bytes", 10**6),
        lambda: lab.check.equal("retransmitted_bytes", 0),
        lambda: lab.check.no_alert_sent(),
    ):
        with pytest.raises(CheckFailedError):
            check()


@pytest.mark.parametrize(
    "asked", [{"faults": [Lose(pick("KeyUpdate"))]}, {"drop": [99]}], ids=["fault", "drop"]
)
def test_a_fault_that_never_happened_is_raised_when_the_bench_closes(asked):
    with pytest.raises(CheckFailedError, match="never"), open_bench() as lab:
        assert lab.handshake("packet", **asked).ok


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        (lambda lab: lab.check, "no handshake yet"),
        (lambda lab: lab.handshake("uhf"), "link"),
        (lambda lab: lab.handshake(seed=-1), "a seed"),
        (lambda lab: lab.handshake(faults=["lose"]), "faults is 'lose'"),
        (lambda lab: lab.handshake(faults=[Lose("Certificate")]), "is no fault"),
        (lambda lab: pick(sender="ground"), "sender is 'ground'"),
        (lambda lab: Restart(pick(), "aircraft"), "side"),
        (lambda lab: Alter(pick("Certificate"), "name"), "part"),
        (lambda lab: lab.handshake("packet") and lab.check.no_alert_sent("ground"), "side"),
        (lambda lab: lab.handshake("packet") and lab.check.at_most("link", 1), "measurement"),
        (lambda lab: lab.handshake(drop=3), "drop is 3"),
        (lambda lab: lab.handshake("packet", "rate=9600"), "link_settings is"),
        (lambda lab: lab.handshake("packet") and lab.check.not_sent("Certificate"), "pick is"),
        (lambda lab: lab.move_to(1.5), "link is 1.5"),
        (lambda lab: lab.hand_off(), "no handshake yet"),
    ],
)
def test_a_mistake_is_named(lab, mistake, named):
    with pytest.raises(UsageError, match=named):
        mistake(lab)


def test_every_name_is_there_and_is_in_the_manuals():
    package = import_module("aerorig")
    reference = (DOC.parents[1] / "reference/api.md").read_text()

    assert all(callable(getattr(package, name)) for name in package.__all__)
    assert [name for name in package.__all__ if name not in reference] == []


def test_importing_the_package_loads_none_of_the_rig():
    program = "import aerorig, sys; print(*(name for name in sys.modules if 'aero' in name))"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert [name for name in loaded if name.startswith("aero")] == ["aerorig"]
