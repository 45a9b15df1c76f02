"""What a script asks for must be on the wire, as the rig's passive reader finds it there."""

from itertools import islice

import pytest

from aerorig.analysis.audit import differences
from aerorig.analysis.conduct import RULES
from aerorig.events import PeerRead, PeerWrote, TrialMeasured
from aerorig.events.log import EventLog, read_log
from aerorig.protocols.dtls.profile import Profile
from aerorig.protocols.dtls.scripted.departures import (
    Change,
    Fragment,
    Ignore,
    Insert,
    Omit,
    Repeat,
)
from aerorig.protocols.dtls.scripted.script import Script
from aerorig.scenarios.mutation import Mutation

SOUND = ["ServerHello", "EncryptedExtensions", "Certificate", "CertificateVerify", "Finished"]


@pytest.mark.parametrize(
    ("departure", "expected"),
    [
        (Omit("certificate verify"), [*SOUND[:3], "Finished"]),
        (Repeat("Certificate"), [*SOUND[:3], *SOUND[2:]]),
        (Insert("KeyUpdate", "Finished"), [*SOUND[:4], "KeyUpdate", "Finished"]),
    ],
)
def test_the_flight_is_as_scripted_and_its_finished_covers_that(trials, departure, expected):
    session = trials().run(Script("server", departures=(departure,)))
    sent = [each.name for each in session.wire.messages if each.sender == "server"]

    assert sent == expected
    assert session.wire.finished["server"]
    assert (session.result.not_shown, session.result.went_on) == ([], None)


def test_a_key_is_changed_inside_its_hybrid(trials):
    change = Change("ClientHello", "coefficients", "ending in 10d0")
    session = trials().run(Script("client", departures=(change,)))
    share = session.wire.offers[0].shares[0x11EC]

    assert (len(share), int.from_bytes(share[1150:1152], "little") >> 4) == (1216, 3329)


def test_fragments_go_out_in_the_order_asked(trials):
    session = trials().run(Script("client", departures=(Fragment("Finished", "reversed", 16),)))
    labels = [label for each in session.wire.datagrams for label in each.labels]

    assert [each for each in labels if each.startswith("Finished ")] == [
        "Finished 3/3",
        "Finished 2/3",
        "Finished 1/3",
    ]


@pytest.mark.parametrize(
    "departure",
    [Omit("CertificateVerify"), Change("Finished", "nothing", "empty"), Ignore("KeyUpdate")],
)
def test_a_departure_that_has_no_place_is_not_shown(trials, departure):
    result = trials().run(Script("client", departures=(departure,))).result

    assert result.not_shown == [f"{departure}: the session had no place for that"]


def test_a_change_that_changes_nothing_is_not_shown(trials):
    same = Change("ClientHello", "compression_methods", "set to 00")

    assert trials().run(Script("client", departures=(same,))).result.not_shown


def test_verify_derives_a_trials_result_again(trials, tmp_path):
    log = EventLog(tmp_path / "events.jsonl")
    trials(log=log).run(Script("client", departures=(Insert("application data"),)))
    log.close()
    events = list(read_log(tmp_path / "events.jsonl"))

    assert list(differences(events)) == []
    next(each for each in events if isinstance(each, TrialMeasured)).result["went_on"] = None
    assert "went_on is logged as None" in next(differences(events))


def _first(record, name):
    return next(each for each in record.of(PeerRead) if name in each.names)


@pytest.mark.parametrize(
    ("rule", "message", "spoilt", "breach"),
    [
        ("each record has a new number", "Finished", {"sequence": 0}, "number 2.0 2 times"),
        ("resends are unchanged", "Finished", {"differs": True}, "resent its Finished with"),
        (
            "ACKs name only handshake records that came",
            "ACK",
            {"acknowledges": [(2, 9)]},
            "acknowledged 2.9",
        ),
        ("ACKs name only handshake records that came", "ACK", {"epoch": 0}, "2 in epoch 0"),
        ("no ChangeCipherSpec is sent", "ACK", {"names": ["ChangeCipherSpec"]}, "sent a Change"),
        ("records have the version of DTLS 1.2", "ServerHello", {"version": "feff"}, "feff"),
    ],
)
def test_a_rule_that_holds_is_broken_by_one_spoilt_record(trials, rule, message, spoilt, breach):
    record = trials().run(Script("client")).record
    assert RULES[rule](record) is None

    vars(_first(record, message)).update(spoilt)
    assert breach in RULES[rule](record)


def test_a_key_update_that_no_ack_names_is_a_breach(trials):
    record = trials().run(Script("client", departures=(Insert("KeyUpdate"),))).record
    rule = RULES["messages after the handshake are acknowledged"]
    assert rule(record) is None

    wrote = next(e for e in record.of(PeerWrote) if e.records[0][0] == "KeyUpdate")
    wrote.records = [("KeyUpdate", 3, 99)]
    assert rule(record) == "never acknowledged the KeyUpdate"


@pytest.mark.parametrize("stack", ["client", "server"])
@pytest.mark.parametrize("dtls", ["1.2", "1.3"])
@pytest.mark.parametrize("count", [25, pytest.param(2000, marks=pytest.mark.long)])
def test_random_scripts_reach_the_agent_and_harm_neither_it_nor_the_rig(bench, stack, dtls, count):
    profile = Profile().amended({"dtls": dtls, "kex": "X25519", "cert": "Ed25519", "mutual": True})
    attempts = list(islice(Mutation(bench, stack, profile, seed=3).attempts(), count))

    assert [each.finding for each in attempts] == [None] * count
    assert sum(each.took_place for each in attempts) > 0.7 * count
