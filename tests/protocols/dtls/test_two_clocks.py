"""Programs that we didn't write are measured and judged alike on both clocks."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from aerorig.analysis.audit import differences
from aerorig.analysis.picks import Pick
from aerorig.events import DatagramSent, ProgramCrashed
from aerorig.protocols.dtls.endpoints.own_stack import OwnStackEndpoint
from aerorig.protocols.dtls.faults.kinds import Delay
from tests.protocols.dtls.own_stacks import S_CLIENT, S_SERVER, write_bench

GNUTLS_CLI = "gnutls-cli --udp --port {port} --x509cafile {ca} --verify-hostname {name} {host}"
GNUTLS_SERV = "gnutls-serv --udp --echo --port {port} --x509certfile {cert} --x509keyfile {key}"
ONLY_P384 = "--priority NORMAL:-GROUP-ALL:+GROUP-SECP384R1"


def client(command, **keys):
    return {"client": {"command": command, "dtls": "1.2", **keys}}


def hello_times_s(scenario):
    times_s = [each.time_s for each in scenario.record.of(DatagramSent) if each.dropped]
    return [each - times_s[0] for each in times_s]


def test_openssls_timer_doubles_from_one_second_to_sixty(own_session):
    """RFC 6347, 4.2.4.1. OpenSSL asks the socket for a time limit, which Linux rounds up."""
    scenario = own_session(drop=range(1, 8), **client(S_CLIENT))

    assert scenario.measure().clock == "simulated"
    assert hello_times_s(scenario) == pytest.approx([0, 1, 3, 7, 15, 31, 63], abs=0.08)


def test_gnutls_resends_at_the_same_times_on_both_clocks(own_session):
    found = {}
    for clock in ("simulated", "wall"):
        scenario = own_session(drop=[1, 2, 3], clock=clock, **client(f"{GNUTLS_CLI} {ONLY_P384}"))
        result = scenario.measure()
        assert (result.error, result.clock) == (None, clock)
        found[clock] = hello_times_s(scenario)

    assert 1 <= found["simulated"][1] < found["simulated"][2] < 10
    assert found["wall"] == pytest.approx(found["simulated"], abs=0.2 + 4 * result.late_s)


def test_gnutls_serv(tmp_path):
    server = {"command": f"{GNUTLS_SERV} {ONLY_P384}", "dtls": "1.2", "data": "echo"}
    inside = [
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        'ip link set lo up; exec "$@"',
        "-",
    ]
    command = [Path(sys.executable).with_name("aerorig"), "handshake", "--link", "packet", "--json"]
    command += ["--bench", write_bench(tmp_path, server=server)]
    result = json.loads(subprocess.run([*inside, *command], capture_output=True).stdout)

    assert (result["error"], result["clock"], result["late_s"]) == (None, "simulated", None)


def test_a_programs_cpu_time_is_in_the_total(own_session, tmp_path):
    work = "import time\nwhile time.process_time() < 0.2: pass"
    script = ["sh", "-c", f'{sys.executable} -IS -c "$0"; exec {S_CLIENT}', work]
    scenario = own_session(**client(script))
    result = scenario.measure()

    assert (result.error, result.clock) == (None, "simulated")
    assert 0.18 < result.client_cpu_s < 2
    both_s = result.client_cpu_s + result.server_cpu_s
    assert result.total_s == pytest.approx(result.link_s + both_s, abs=1e-5)
    assert list(differences(scenario.run.record.events)) == []


def test_or_on_the_clock_if_that_is_asked_for(aerorig, tmp_path):
    bench = write_bench(tmp_path, server={"command": S_SERVER, "dtls": "1.2"})
    options = ("handshake", "--link", "packet", "--json", "--seed", 1, "--bench", bench)
    (off,), (on,) = aerorig(*options).lines, aerorig(*options, "--cpu-on-clock").lines

    assert (on["clock"], on["total_s"]) == ("simulated+cpu", on["link_s"])
    assert on["link_s"] - off["link_s"] > (on["server_cpu_s"] + on["client_cpu_s"]) / 2


def test_a_change_of_clock_in_mid_handshake_is_stated(own_session):
    later = ["sh", "-c", f"(sleep 0.5; setsid true) & exec {S_CLIENT}"]
    scenario = own_session(drop=[1], **client(later))
    result = scenario.measure()

    assert (result.error, result.clock) == (None, "simulated")
    assert result.clock_reason.startswith("real time from 0.5 s on, since the client's program")
    assert result.link_s > 1
    assert result.total_s > result.link_s + result.server_cpu_s
    assert list(differences(scenario.run.record.events)) == []


RESPONDER = """
import os, socket, sys
listener = socket.socket(type=socket.SOCK_DGRAM)
listener.bind(("127.0.0.1", int(sys.argv[1])))
_, sender = listener.recvfrom(2000)
"""


def responder(then):
    command = [sys.executable, "-IS", "-c", RESPONDER + then, "{port}", "{cert}"]
    return {"server": {"command": command, "dtls": "1.2"}}


@pytest.mark.parametrize("clock", ["simulated", "wall"])
@pytest.mark.parametrize(
    ("then", "words"),
    [
        ("os.abort()", "crashed, and ended with signal 6"),
        ("sys.exit(3)", "ended with exit code 3, with no alert"),
        ("while True: listener.sendto(b'x', sender)", "sent over the limit"),
    ],
)
def test_a_bad_end_is_judged_alike(own_session, clock, then, words):
    scenario = own_session(clock=clock, **responder(then))

    assert words in scenario.measure().error
    assert len(scenario.record.of(ProgramCrashed)) == 1


def test_an_endless_loop_costs_only_its_own_run_the_simulated_clock(own_session, monkeypatch):
    monkeypatch.setattr("aerorig.targets.lockstep.follower.LONGEST_STEP_CPU_S", 0.5)
    scenario = own_session(profile={"timer": "stock"}, limit_s=1.5, **responder("while True: pass"))
    result = scenario.measure()

    assert "not done within the limit" in result.error
    assert "computed for 0.5 s without waiting" in result.clock_reason
    assert scenario.session.endpoints["server"].is_stuck
    assert scenario.bench.clocks.wall_because is None


def test_a_silence_costs_few_looks_and_no_reading_of_the_wire(own_session, monkeypatch):
    scenario = own_session(**client(S_CLIENT))
    scenario.measure()
    scenario.idle(1)
    looks = []
    monkeypatch.setattr("aerorig.protocols.dtls.endpoints.wire_watch.read_events", None)
    monkeypatch.setattr(OwnStackEndpoint, "_judge_silence", lambda _: looks.append(1))
    scenario.idle(130)

    assert 130 <= len(looks) < 160


def test_a_last_flight_that_takes_longer_than_the_longest_silence_is_no_stall(own_session):
    late = Delay(Pick(message="Finished", sender="server"), 200)
    server = {"command": S_SERVER, "dtls": "1.2"}
    result = own_session(
        profile={"timer": 1000}, faults=(late,), limit_s=900, server=server
    ).measure()

    assert result.error is None
    assert result.link_s > 200
