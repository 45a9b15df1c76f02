"""Restarts of a user's program, and the hooks for a device at an address."""

import re

import pytest

from aerorig.bench.file import load_bench
from aerorig.core.errors import BenchError, LackingError, StartError, UsageError
from aerorig.core.redaction import settings_without_secrets
from aerorig.events import ProgramCrashed
from aerorig.protocols.dtls.endpoints.program import free_address
from aerorig.targets.local_host import LocalHost
from tests.protocols.dtls.own_stacks import S_CLIENT, S_SERVER, write_bench

LOOP = "rm -f loop; mkfifo loop"
ECHO = "<> loop > loop"
BOUND = "until grep -qi :$(printf %04x {port}) /proc/net/udp; do sleep 0.02; done"


@pytest.fixture
def address(tmp_path):
    return str(free_address(LocalHost(tmp_path)))


def states(scenario):
    return [scenario.session.dtls.state(side) for side in ("client", "server")]


def assert_only_a_new_handshake_mends_it(scenario, side):
    other = "client" if side == "server" else "server"
    assert scenario.measure().error is None
    scenario.restart(side)
    scenario.idle(0.3)
    assert scenario.session.dtls.state(side) == "handshaking"
    assert scenario.session.dtls.wire.alerts == []

    scenario.restart(other)
    scenario.run.scheduler.run_until(lambda: states(scenario) == ["established"] * 2, 120)
    assert states(scenario) == ["established"] * 2
    assert scenario.send("server" if side == "client" else "client", b"WILCO") > 0
    assert scenario.record.of(ProgramCrashed) == []


@pytest.mark.parametrize("clock", ["simulated", "wall"])
@pytest.mark.parametrize(("side", "command"), [("server", S_SERVER), ("client", S_CLIENT)])
def test_a_program_is_restarted(own_session, tmp_path, side, command, clock):
    wrapped = ["sh", "-c", f"echo started >> starts; {command}; echo ended >> starts"]
    scenario = own_session(clock=clock, **{side: {"command": wrapped, "dtls": "1.2"}})

    assert_only_a_new_handshake_mends_it(scenario, side)
    assert (tmp_path / "starts").read_text().split() == ["started"] * 2


def test_one_that_does_not_come_back_is_a_bench_error(own_session):
    once = ["sh", "-c", f"mkdir ran || exit 7; exec {S_SERVER}"]
    scenario = own_session(server={"command": once, "dtls": "1.2"})
    scenario.measure()

    with pytest.raises(StartError, match="exit code 7"):
        scenario.restart("server")


def test_a_server_is_reset_with_the_handshakes_own_certificate(own_session, address):
    reset = ["sh", "-c", f"{LOOP}; {S_SERVER} {ECHO} & {BOUND}"]
    scenario = own_session(server={"address": address, "reset": reset, "dtls": "1.2"})

    assert_only_a_new_handshake_mends_it(scenario, "server")
    assert scenario.session.dtls.result.clock_reason == "the server is at an address"


def test_a_client_is_reset_and_then_triggered(own_session, address, tmp_path):
    hooks = {
        "reset": ["sh", "-c", f"{LOOP}; echo reset >> hooks"],
        "trigger": ["sh", "-c", f"echo trigger >> hooks; exec {S_CLIENT} {ECHO}"],
    }
    scenario = own_session(client={"address": address, "dtls": "1.2", **hooks})

    assert_only_a_new_handshake_mends_it(scenario, "client")
    assert (tmp_path / "hooks").read_text().split() == ["reset", "trigger"] * 2


def test_a_device_without_a_reset_cannot_be_restarted(own_session, address):
    trigger = ["sh", "-c", f"{LOOP}; exec {S_CLIENT} {ECHO}"]
    scenario = own_session(client={"address": address, "dtls": "1.2", "trigger": trigger})
    assert scenario.measure().error is None

    with pytest.raises(LackingError, match="reset"):
        scenario.restart("client")


@pytest.mark.parametrize(
    ("hooks", "words"),
    [
        ({"reset": "./absent"}, "the client's reset: can't start ./absent"),
        ({"reset": "sh -c 'echo no relay; exit 4'"}, "(?s)reset sh .* exit code 4.*no relay"),
        ({"reset": "sleep 600", "reset_limit_s": 0.1}, "not end within `reset_limit_s`, 0.1 s"),
        ({"trigger": "sh -c 'echo no route; exit 5'"}, "(?s)trigger sh .* exit code 5.*no route"),
        ({"trigger": "true", "patience_s": 0.2}, "sent no hello in 0.2 s after its trigger"),
    ],
)
def test_a_hook_that_fails_is_a_bench_error(own_session, address, hooks, words):
    with pytest.raises(BenchError, match=words):
        own_session(client={"address": address, "dtls": "1.2", **hooks}).measure()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"server": {"address": 5914, "trigger": "go"}}, "goes in [client]"),
        ({"server": {"command": "serve {port}", "reset": "go"}}, "for a device at an address"),
        ({"server": {"reset": "go"}}, "reset goes with command or address"),
        ({"server": {"address": 5914, "reset": "go {hots}"}}, "did you mean host"),
        ({"server": {"address": 5914, "reset_limit_s": 5}}, "goes with reset"),
    ],
)
def test_a_wrong_hook_names_the_cause(tmp_path, settings, words):
    with pytest.raises(UsageError, match=re.escape(words)):
        load_bench(write_bench(tmp_path, **settings))


def test_a_bundle_keeps_no_hook():
    kept = settings_without_secrets(
        {"client": {"reset": "pdu hunter2", "trigger": ["x", "hunter2"]}}
    )

    assert "hunter2" not in str(kept)
