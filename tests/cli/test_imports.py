"""A command imports what it uses and no more, since imports are most of the time that it takes.

Each runs in a new Python, so these tests also meet any cycle among imports.
"""

import json
import subprocess
import sys

import pytest

from aerorig.cli.commands import COMMANDS
from tests.evidence.running import HEAD

PROGRAM = """
import atexit, json, pathlib, sys
atexit.register(lambda: pathlib.Path("modules.json").write_text(json.dumps(list(sys.modules))))
from aerorig.cli.main import main
main()
"""
PLOTS = {"matplotlib", "scipy"}
SUITES = {"robot", "jinja2", "cyclonedx"}
RARE = {"bs4", "distributed", "elftools", "lxml", "pandas", "reqif", "soundfile"}
OTHER_BENCHES = {
    "aeromodem.usrp.process",
    "aerorig.protocols.dtls.endpoints.own_stack",
    "aerorig.protocols.tls.session",
    "aerorig.targets.board.remote",
    "aerorig.targets.kit.agent",
    "aerorig.targets.lockstep",
    "aerorig.targets.namespaces.pair",
    "serial",
}
OTHER_LINKS = {"aerorig.air.shared", "aerorig.links.hfdl.aircraft"}


@pytest.fixture
def imported_by(tmp_path):
    def imported_by(*arguments):
        command = [sys.executable, "-c", PROGRAM, *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        modules = set(json.loads((tmp_path / "modules.json").read_text()))
        assert "aerorig.cli.main" in modules
        return modules

    return imported_by


def test_the_list_of_commands_imports_none_of_them(imported_by):
    modules = imported_by("--help")

    assert not modules & {"pydantic", "rich", "numpy", "gnuradio", "importlib.metadata"}
    assert {each for each in modules if each.startswith("aerorig.")} == {
        *("aerorig.cli", "aerorig.cli.commands", "aerorig.cli.main", "aerorig.cli.pipes"),
        *("aerorig.core", "aerorig.core.errors"),
    }


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_s_help_imports_no_large_library(imported_by, name):
    assert not imported_by(name, "--help") & {"numpy", "gnuradio", *PLOTS, *SUITES, *RARE}


def test_a_default_handshake_imports_only_its_own_link_and_bench(imported_by):
    modules = imported_by("handshake", "--seed", "1")

    assert {"aeromodem.loopback", "aerorig.links.vdl2.station"} <= modules
    assert not modules & {*PLOTS, *SUITES, *RARE, *OTHER_BENCHES, *OTHER_LINKS}
    assert not modules & {"numpy", "gnuradio.gr", "securesystemslib", "rich.progress"}


def test_a_bundle_is_made_without_plots_and_checked_without_a_bench(imported_by, tmp_path):
    test = "*** Test Cases ***\nOne\n    Use Link    packet\n    Complete Handshake\n"
    (tmp_path / "one.robot").write_text(HEAD + test)
    unused = {*PLOTS, *RARE, "gnuradio", "aeromodem.loopback", "aerorig.bench.bench", *SUITES}

    assert not imported_by("run", "one.robot", "--out", "out") & {*PLOTS, *RARE}
    assert not imported_by("verify", "out") & {*unused, "numpy", "rich"}
    assert not imported_by("compare", "out", "out") & {*unused - {"scipy"}, "scipy.stats"}


REAL_TIME = """
import contextlib, json, sys
from aerorig.core import models
from aerorig.core.errors import TooLateError
from aerorig.events.log import EventLog
from aerorig.cli.main import app

def note(_, event):
    kinds = list(models._descendants(models.Model))
    seen[event.event] = [len(sys.modules), sum(each.__pydantic_complete__ for each in kinds)]

seen, EventLog.write = {}, note
with contextlib.suppress(TooLateError):  # A busy PC spoils only the times.
    app(["handshake", "--json", *sys.argv[1:]], standalone_mode=False)
print(json.dumps(seen))
"""


@pytest.mark.parametrize(
    "options",
    [
        "--clock wall --link vhf --equipment ideal",
        "--protocol tls --link packet --link-option delay_s=0.05",
    ],
)
def test_nothing_is_imported_or_built_while_a_handshake_is_timed(options):
    printed = subprocess.check_output([sys.executable, "-c", REAL_TIME, *options.split()])
    seen = json.loads(printed.splitlines()[-1])

    assert seen["handshake-started"] == seen["datagram-delivered"]
