"""One run holds many nodes, links and sessions, on one clock and in one log."""

from dataclasses import replace

import pytest

from aerorig.analysis.audit import differences
from aerorig.core.errors import UsageError
from aerorig.core.scheduler import Wait
from aerorig.events import BurstSent, DatagramLost, DatagramSent, HandshakeStarted, RunStarted
from aerorig.events.log import EventLog, read_log
from aerorig.network.run import FIRST_ENDS, Node, Run
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import load_profile
from aerorig.protocols.dtls.session import DtlsSession
from aerorig.protocols.dtls.shortcuts.stages import plan_stages


class Fleet:
    """Several aircraft in one run, each with a link of its own to the same server."""

    def __init__(self, bench, log, seed, aircraft):
        stages = [
            plan_stages(bench, replace(each, seed=100 * seed + number), log)
            for number, each in enumerate(aircraft)
        ]
        self.run, self.sessions = Run(bench, log, seed, stages[0].configuration.link), []
        for number, stage in enumerate(stages, 1):
            ends = {**FIRST_ENDS, "client": Node(f"aircraft-{number}", "client")}
            link = self.run.add_link(stage.configuration.link, ends)
            self.sessions.append(DtlsSession(self.run, link, stage, stage.configuration.key_seed))

    def measure(self):
        return self.run.scheduler.complete([each.measure() for each in self.sessions])


def aircraft(bench, link, **dtls):
    return Configuration(bench.file.link.choose(link, {}), load_profile(None).amended(dtls), 0)


def test_three_aircraft_shake_hands_at_once(bench, tmp_path):
    log = EventLog(tmp_path / "events.jsonl")
    three = [
        aircraft(bench, "vhf", kex="ML-KEM-768"),
        aircraft(bench, "vhf", kex="P-384", dtls="1.2"),
        replace(aircraft(bench, "satellite", kex="X25519"), drop=frozenset({2})),
    ]
    fleet = Fleet(bench, log, 5, three)
    results = fleet.measure()
    for session in fleet.sessions:
        assert fleet.run.complete(session.send("server", b"CLIMB TO FL350")) > 0
    log.close()
    events = list(read_log(tmp_path / "events.jsonl"))

    assert [(each.error, each.link, each.kex, each.dropped) for each in results] == [
        (None, "vhf", "ML-KEM-768", []),
        (None, "vhf", "P-384", []),
        (None, "satellite", "X25519", [2]),
    ]
    assert sum(isinstance(each, RunStarted) for each in events) == 1
    starts_s = [each.time_s for each in events if isinstance(each, HandshakeStarted)]
    assert max(starts_s) < min(starts_s) + min(each.link_s for each in results)
    senders = {(each.session, each.node) for each in events if isinstance(each, DatagramSent)}
    assert senders == {(n, node) for n in (1, 2, 3) for node in (f"aircraft-{n}", "ground")}
    assert list(differences(events)) == []


def test_a_fleet_is_fixed_by_its_seed_and_no_two_aircraft_share_keys(bench):
    def transcripts(seed):
        fleet = Fleet(bench, EventLog(), seed, [aircraft(bench, "packet")] * 3)
        return [(each.transcript_sha256, each.link_s) for each in fleet.measure()]

    assert transcripts(1) == transcripts(1)
    assert len({sha256 for seed in (1, 2) for sha256, _ in transcripts(seed)}) == 6


def test_a_session_outlives_its_link(prepare, bench):
    handshake = prepare("vhf")
    assert handshake.measure().ok
    run, path = handshake.run, handshake.session.path
    on_vhf_s = handshake.send("client", b"REQUEST CLIMB")

    path.link.remove()
    assert handshake.send("client", b"ARE YOU THERE") is None

    slow = run.add_link(bench.file.link.choose("packet", {"delay_s": 30}))
    path.move_to(slow)
    assert on_vhf_s < 30 < handshake.send("client", b"REQUEST CLIMB") < 31
    assert len(handshake.record.of(DatagramLost)) == 1
    assert handshake.record.of(BurstSent)[-1].link_id == 2


def test_a_link_that_goes_in_the_middle_of_a_handshake_fails_it(prepare):
    handshake = prepare("vhf")

    def take_the_link_away():
        yield Wait(lambda: False, 1.0)
        handshake.session.path.link.remove()

    result, _ = handshake.run.scheduler.complete(
        [handshake.session.measure(), take_the_link_away()]
    )

    assert "it was taken away" in result.error
    assert result.link_s is None


def test_a_session_stays_between_its_own_nodes(prepare, bench):
    handshake = prepare("packet")
    ends = {**FIRST_ENDS, "client": Node("another", "client")}

    with pytest.raises(UsageError, match="same two nodes"):
        handshake.session.path.move_to(handshake.run.add_link(bench.file.link.vhf, ends))
