"""Live agents on the wall clock. Nothing here depends on how fast the machine is."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.errors import BenchError, UsageError
from aerorig.events import DatagramDelivered, DatagramSent, HandshakeStarted
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.endpoints import live
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.handshake import Handshake
from aerorig.targets.udp import UdpPort

SMALL = {"kex": "X25519", "cert": "ECDSA-P256", "timer": 120}


@pytest.fixture
def live_session():
    with Bench(load_bench(None, clock="wall")) as bench:

        def prepare(link="vhf", run=None, **dtls):
            profile = Profile().amended(SMALL | dtls)
            setup = Configuration(bench.file.link.choose(link, {}), profile, 1, **(run or {}))
            return Handshake(bench, EventLog(), setup)

        yield prepare


@pytest.mark.parametrize("dtls", ["1.2", "1.3"])
def test_a_live_handshake_has_the_bytes_of_the_stepped_one(live_session, handshake, dtls):
    stepped = handshake(dtls=dtls, **SMALL)
    session = live_session(dtls=dtls)
    result = session.measure()

    assert (result.error, result.clock) == (None, "wall")
    assert result.transcript_sha256 == stepped.transcript_sha256
    assert result.total_s == result.link_s
    assert min(result.client_cpu_s, result.server_cpu_s) > 0
    assert session.send("server", b"CLIMB TO FL350") > 0
    # The time is never shorter than the last handshake datagram took to arrive.
    last = session.record.of(DatagramDelivered)[result.datagrams - 1]
    assert result.link_s >= last.time_s - session.record.of(HandshakeStarted)[0].time_s


def test_the_agents_own_timer_recovers_a_lost_hello(live_session):
    session = live_session(run={"drop": frozenset({1})}, timer=1)
    result = session.measure()

    assert (result.error, result.dropped) == (None, [1])
    assert result.retransmitted_bytes >= len(session.record.of(DatagramSent)[0].payload)
    assert result.timer_expiries > result.early_timer_expiries


def test_a_rejection_ends_with_its_alert(live_session):
    result = live_session(server_issuer="untrusted").measure()

    assert result.error.startswith("client: certificate verify failed")
    assert (result.alerts, result.link_s) == (["client: unknown_ca"], None)


def test_an_agent_that_dies_is_a_bench_fault(live_session):
    session = live_session()
    session.bench.target("server").transport._child._process.kill()

    with pytest.raises(BenchError, match=r"the server.*SIGKILL"):
        session.measure()


def test_a_datagram_lost_off_the_link_is_a_bench_fault(live_session, monkeypatch):
    monkeypatch.setattr(UdpPort, "send", lambda *_: None)
    monkeypatch.setattr(live, "_RECOUNTS", 3)

    with pytest.raises(BenchError, match="lost between the rig and the server"):
        live_session().measure()


def test_without_a_loopback_interface_the_agents_are_stepped():
    unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
    command = [Path(sys.executable).with_name("aerorig"), "handshake", "--link", "packet"]
    done = subprocess.run([*unshare, *command, "--clock", "wall", "--json"], capture_output=True)
    result = json.loads(done.stdout)

    assert (result["ok"], result["clock"]) == (True, "wall")
    assert "the client at 127.0.0.1" in result["warnings"][0]


def test_cpu_time_cannot_be_added_to_the_wall_clock(live_session):
    with pytest.raises(UsageError, match="simulated clock"):
        live_session(run={"cpu_on_clock": True})


@pytest.mark.long
def test_a_live_handshake_on_hf(live_session):
    result = live_session("hf", timer="link").measure()

    assert (result.error, result.retransmitted_bytes, result.frames_lost) == (None, 0, 0)
