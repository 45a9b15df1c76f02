"""What the injector does to the bytes, the counts, the timeline and the capture."""

import pytest

from aerorig.analysis.picks import make_pick
from aerorig.analysis.wiretap import latest_view
from aerorig.core.errors import UsageError
from aerorig.events import DatagramDelivered, DatagramSent
from aerorig.evidence.folder import Recording
from aerorig.protocols.dtls.faults import kinds
from aerorig.report.ladder import ladder
from aerorig.report.timeline import timeline
from aerorig.wire.session import read_session
from tests.evidence.test_capture import tshark

VERSIONS = pytest.mark.parametrize("dtls", ["1.2", "1.3"])


def pick(message=None, sender=None, number=1, after=None):
    return make_pick(message, sender, number, after)


@pytest.fixture
def run(prepare):
    def run(*faults, link="packet", on_link=None, **settings):
        scenario = prepare(link, on_link, run={"faults": faults}, **settings)
        return scenario, scenario.measure()

    return run


def arrivals(scenario):
    return [each.datagram for each in scenario.record.of(DatagramDelivered)]


@VERSIONS
def test_a_fault_that_picks_nothing_changes_nothing(run, dtls):
    _, clean = run(dtls=dtls, link="vhf")
    _, result = run(kinds.Lose(pick("KeyUpdate")), dtls=dtls, link="vhf")

    assert (result.transcript_sha256, result.link_s) == (clean.transcript_sha256, clean.link_s)
    assert (result.faults, result.faults_not_shown) == ([], ["lose datagram 1 with KeyUpdate"])


@VERSIONS
def test_losing_by_number_is_what_drop_does(run, handshake, dtls):
    dropped = handshake("packet", dtls=dtls, run={"drop": frozenset({2, 5})})
    _, lost = run(kinds.Lose(pick(number="2, 5")), dtls=dtls)

    assert (lost.transcript_sha256, lost.link_s) == (dropped.transcript_sha256, dropped.link_s)


@VERSIONS
def test_copies_cross_the_link_and_count_apart(run, dtls):
    _, clean = run(dtls=dtls)
    scenario, result = run(kinds.Duplicate(pick("ClientHello"), copies=2), dtls=dtls)
    first, *copies = scenario.record.of(DatagramSent)[:3]

    assert [(each.copy_of, each.payload) for each in copies] == [(1, first.payload)] * 2
    assert arrivals(scenario)[:3] == [1, 2, 3]
    assert result.injected_bytes == 2 * len(first.payload)
    for field in ("total_bytes", "datagrams", "retransmitted_bytes", "transcript_sha256"):
        assert getattr(result, field) == getattr(clean, field)


def test_order_and_delay_are_those_asked_for(run):
    small = {"mtu": 400}
    assert arrivals(run(kinds.Reorder(pick(number=2)), **small)[0])[:4] == [1, 3, 2, 4]
    assert arrivals(run(kinds.Reverse(pick(number=2)), **small)[0])[:4] == [4, 3, 2, 1]

    _, clean = run()
    _, late = run(kinds.Delay(pick("ACK"), by_s=0.5))
    assert late.link_s == pytest.approx(clean.link_s + 0.5)
    assert late.sending_s + late.resending_s + late.waiting_s == pytest.approx(late.link_s)


@pytest.mark.parametrize(
    ("dtls", "signer", "suite"),
    [
        ("1.3", "server", None),
        ("1.3", "client", "TLS_CHACHA20_POLY1305_SHA256"),
        ("1.2", "client", None),
        ("1.2", "client", "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256"),
    ],
)
def test_only_the_signature_gives_an_altered_signature_away(run, dtls, signer, suite):
    """As the checker got them, all records decrypt, and the signer's Finished verifies."""
    fault = kinds.Alter(pick("CertificateVerify", signer), "signature")
    scenario, result = run(fault, dtls=dtls, mutual=True, cert="ML-DSA-44", cipher_suite=suite)
    checker = "client" if signer == "server" else "server"
    view = latest_view(scenario.record.events, checker)
    seen = read_session(view.datagrams, view.keys)

    assert seen.readable
    assert seen.finished[signer] is True
    assert result.error.startswith(f"{checker}: bad signature")
    assert sum(each.altered is not None for each in scenario.record.of(DatagramSent)) in (1, 2)


@pytest.mark.parametrize(
    ("part", "within"),
    [("classical signature", range(4, 4 + 70)), ("post-quantum signature", range(4 + 72, 2500))],
)
def test_one_bit_changes_in_the_half_that_is_named(run, part, within):
    fault = kinds.Alter(pick("ServerKeyExchange"), part)
    scenario, _ = run(fault, dtls="1.2", cert="P256_ML-DSA-44", mtu=16_000)
    sent = scenario.record.of(DatagramSent)[1]
    (place,) = [
        n for n, (a, b) in enumerate(zip(sent.payload, sent.altered, strict=True)) if a != b
    ]
    end = len(sent.payload) - (13 + 12)  # The ServerHelloDone follows.
    start = next(
        n for n in range(end - 2500, end) if int.from_bytes(sent.payload[n - 2 : n]) == end - n
    )

    assert sent.payload[place] ^ sent.altered[place] == 1
    assert place - start in within


@pytest.mark.parametrize(
    ("dtls", "cookie", "message", "byte"),
    [
        ("1.2", False, "ClientHello", 17),
        ("1.2", True, "ServerHello", 18),
        ("1.2", True, "ClientKeyExchange", 18),
        ("1.3", False, "ClientHello", 18),
        ("1.3", False, "ServerHello", 18),
    ],
)
def test_a_message_with_a_damaged_number_gives_way_to_its_resend(run, dtls, cookie, message, byte):
    _, result = run(kinds.Corrupt(pick(message), byte), dtls=dtls, cookie=cookie, kex="X25519")

    assert (result.error, result.faults_not_shown) == (None, [])
    assert result.retransmitted_bytes > 0


@VERSIONS
@pytest.mark.parametrize("sender", ["client", "server"])
def test_an_altered_finished_never_verifies_on_the_wire(run, dtls, sender):
    scenario, result = run(kinds.Alter(pick("Finished", sender)), dtls=dtls)

    assert not result.ok
    assert scenario.session.dtls.wire.finished[sender] is False


def test_a_seed_repeats_a_run_with_faults(run):
    faults = (
        kinds.Fade(pick("ServerHello"), 1.0, 30),
        kinds.Duplicate(pick("Certificate")),
        kinds.Delay(pick("ClientHello")),
        kinds.Restart(pick("application data", after="handshake"), "server"),
    )
    logs, measured = (
        [],
        {"cpu_ns", "peak_heap_bytes", "peak_stack_bytes", "peak_program_heap_bytes"},
    )
    for seed in (5, 5, 6):
        scenario, _ = run(*faults, link="vhf", on_link={"snr_db": 25}, seed=seed)
        scenario.send("client", b"WILCO")
        scenario.restart("client")
        kept = [e for e in scenario.record.events if e.event not in ("run-started", "result")]
        logs.append([each.model_dump_json(exclude=measured) for each in kept])

    assert logs[0] == logs[1] != logs[2]


def test_the_capture_holds_what_went_on_the_link_and_when(run, tmp_path):
    faults = (
        kinds.Reverse(pick("ClientHello")),
        kinds.Duplicate(pick("ServerHello")),
        kinds.Corrupt(pick("Finished", "client")),
    )
    with Recording(tmp_path) as recording:
        scenario, result = run(*faults, log=recording.log)
    sent = scenario.record.of(DatagramSent)
    fields = ("udp.payload", "udp.checksum.status", "frame.time_relative", "frame.comment")
    payloads, checksums, times, comments = zip(*tshark(tmp_path, *fields), strict=True)

    assert result.ok
    assert list(payloads) == [each.on_link.hex() for each in (sent[1], sent[0], *sent[2:])]
    assert set(checksums) == {"1"}
    assert sorted(times, key=float) == list(times)
    assert comments[1].endswith("datagram 1, held back by the rig for 0.000 s")
    assert comments[3].endswith("datagram 4, the rig's copy of datagram 3")
    assert comments[5].endswith("datagram 6, altered by the rig")
    assert payloads[5] != sent[5].payload.hex()


def test_the_timeline_and_the_ladder_show_faults(run):
    faults = kinds.Fade(pick("ServerHello"), 1.0), kinds.Lose(pick("Finished", "client"))
    scenario, _ = run(*faults, link="vhf")
    entries, drawn = timeline(scenario.record.events), ladder(scenario.record.events)
    deeds = [(each.who, each.what) for each in entries if each.is_fault]

    assert deeds[0] == ("server", "FAULT: an outage for 1 s begins")
    assert deeds[1][0] == "client"
    assert deeds[1][1].endswith(" lost")
    assert [each.time_s for each in entries] == sorted(each.time_s for each in entries)
    assert (len(drawn.fades), sum(rung.is_fault for rung in drawn.rungs)) == (1, 2)


def test_a_message_that_waits_for_a_key_update_counts_as_delivered(run):
    scenario, result = run(kinds.Lose(pick("KeyUpdate")))
    scenario.update_keys("server", both=False)

    assert scenario.send("client", b"WILCO") > 0.9 * result.server_timer_s


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: pick("Certficate"), "did you mean Certificate"),
        (lambda: pick(number="0"), "give numbers from 1"),
        (lambda: pick(number="3-2"), "give numbers from 1"),
        (lambda: pick(number="first"), "or give all"),
        (lambda: pick(number="1-999999999"), "10,000"),
        (lambda: kinds.Alter(pick("Finished"), "signatur"), "did you mean signature"),
        (lambda: kinds.Alter(pick("ACK")), "no handshake message"),
        (lambda: kinds.Alter(pick("Finished"), "key share"), "has no key share"),
        (lambda: kinds.Delay(pick(), float("nan")), "by_s should be from"),
        (lambda: kinds.Duplicate(pick(), 0), "copies should be from"),
        (lambda: kinds.Fade(pick(), -1.0), "for_s should be from"),
    ],
)
def test_wrong_input_is_named(make, words):
    with pytest.raises(UsageError, match=words):
        make()


def test_names_are_read_as_people_type_them():
    assert pick("client_hello", number=" 1 , 3-4") == pick("ClientHello", number="1,3,4")
    assert pick("Application Data", number="ALL").numbers == frozenset()


@pytest.mark.parametrize(
    ("fault", "settings", "words"),
    [
        (kinds.Fade(pick(), 1.0), {}, "no channel to fade"),
        (kinds.Fade(pick(), 1.0, 10), {"link": "vhf"}, "give the link an snr_db"),
        (kinds.Alter(pick("CertificateVerify"), "classical signature"), {}, "has no classical"),
        (kinds.Alter(pick("ClientHello"), "key share"), {"dtls": "1.2"}, "has no key share"),
        (kinds.Alter(pick("Finished"), "body", 48), {}, "no byte 48"),
        (kinds.Corrupt(pick("ACK"), 40), {}, "has 40 bytes"),
        (kinds.Lose(pick()), {"client_flaw": "expired"}, "the client has none"),
        (kinds.Lose(pick()), {"server_flaw": "missing"}, "can't start without"),
        (kinds.Lose(pick()), {"server_flaw": "revoked-authority"}, "chain_length of 3"),
    ],
)
def test_a_fault_that_cannot_be_made_is_refused(run, fault, settings, words):
    with pytest.raises(UsageError, match=words):
        run(fault, **settings)


def test_a_users_own_revocation_list_is_heeded(bench, handshake, tmp_path):
    dates = {"not_before": 0, "not_after": 2**33}
    shop = bench.certificate_agent
    root = shop.issue(algorithm="ML-DSA-44", subject="Root", issuer=None, ca=True, **dates)
    issuer = {"certificate": root.certificate, "key": root.key}
    leaf = shop.issue(algorithm="ML-DSA-44", subject="ground.test", issuer=issuer, **dates)
    texts = {
        "trust": root.certificate,
        "server_certificate": leaf.certificate,
        "server_key": leaf.key,
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    files = {name: tmp_path / name for name in (*texts, "revocation_list")}

    errors = []
    for revoked in ([], [leaf.certificate]):
        crl = shop.revoke(issuer=issuer, certificates=revoked, this_update=0, next_update=2**33)
        files["revocation_list"].write_bytes(crl)
        errors.append(handshake("packet", **files).error)

    assert errors == [None, "client: certificate verify failed: certificate revoked"]
    files["revocation_list"].write_text("no list")
    with pytest.raises(UsageError, match="neither a PEM nor a DER CRL"):
        handshake("packet", **files)
