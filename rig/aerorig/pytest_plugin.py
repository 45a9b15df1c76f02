"""Gives pytest the `aerorig_bench` fixture. docs/tasks/python.md describes it.

pytest imports this in every session, so the rig itself is imported only for a test that uses it.
"""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from aerorig.core.errors import LackingError, UsageError

if TYPE_CHECKING:
    from aerorig.api.bench import ScriptedBench

_RAN_ON = "aerorig"
"""The name of a test's properties, which also go into a JUnit file."""


def pytest_addoption(parser: pytest.Parser) -> None:
    option = parser.getgroup("aerorig").addoption
    option("--aerorig-bench", metavar="NAME|FILE", help="The bench. By default, loopback.")
    option("--aerorig-seed", type=int, metavar="N", help="Fixes the run. By default one is drawn.")
    option("--aerorig-out", type=Path, metavar="DIR", help="Keep the event log and capture here.")
    option(
        "--aerorig-require-hardware",
        action="store_true",
        help="Make a link without real radios a bench fault.",
    )


@pytest.fixture(scope="session")
def _aerorig_run(pytestconfig: pytest.Config) -> Iterator["ScriptedBench"]:
    from aerorig.api.bench import open_bench

    options = pytestconfig.option
    out = options.aerorig_out and options.aerorig_out / os.environ.get("PYTEST_XDIST_WORKER", "")
    try:
        bench = open_bench(
            options.aerorig_bench,
            seed=options.aerorig_seed,
            out=out,
            require_hardware=options.aerorig_require_hardware,
        )
    except UsageError as error:
        pytest.exit(f"aerorig: {error}", pytest.ExitCode.USAGE_ERROR)
    with bench:
        yield bench


@pytest.fixture
def aerorig_bench(
    _aerorig_run: "ScriptedBench", request: pytest.FixtureRequest
) -> Iterator["ScriptedBench"]:
    """An Aerorig bench: `handshake(link, link_settings, **dtls)`, then `send(side, message)`."""
    scripted, seed = _aerorig_run.part(request.node.nodeid), _aerorig_run.seed
    yield scripted
    scripted.finish()
    for each in scripted.results:
        targets = f"{each.client_runs_on} client, {each.server_runs_on} server"
        ran_on = f"{each.link} in mode {each.mode}, {targets}, --aerorig-seed {seed}"
        request.node.user_properties.append((_RAN_ON, ran_on))
    if scripted.fault:  # Also if the test caught it, or was expected to fail.
        pytest.fail(f"bench fault: {scripted.fault}", pytrace=False)
    if scripted.failures:
        pytest.fail("; ".join(scripted.failures), pytrace=False)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Iterator[None]:
    """Skip a test that asks for what a target lacks."""
    if call.excinfo and isinstance(lack := call.excinfo.value, LackingError):
        try:
            pytest.skip(str(lack))
        except pytest.skip.Exception:
            call.excinfo = pytest.ExceptionInfo.from_current()
    yield


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    """Say what the handshakes ran on, so that a simulation can't pass for hardware."""
    reports = (report for group in terminalreporter.stats.values() for report in group)
    ran_on = Counter(
        value
        for report in reports
        if getattr(report, "when", None) == "teardown"
        for name, value in report.user_properties
        if name == _RAN_ON
    )
    for words, count in sorted(ran_on.items()):
        terminalreporter.write_line(f"aerorig: {count} × {words}")
