import re
from pathlib import Path

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.errors import UsageError
from aerorig.events import BurstSent, DatagramSent, HandshakeStarted
from tests.boards.benches import shake_hands

POST_QUANTUM = {"kex": "X25519MLKEM768", "cert": "ML-DSA-65"}


def repeatable(result):
    return result.model_dump(
        exclude={name for name in type(result).model_fields if "cpu" in name or "peak" in name}
        | {"total_s", "wait_s"}
    )


def test_the_defaults(handshake):
    result = handshake()

    assert (result.ok, result.error, result.warnings) == (True, None, [])
    assert (result.dtls, result.kex, result.cert) == ("1.3", "X25519MLKEM768", "ECDSA-P384")
    assert (result.mode, result.clock, result.timer) == ("loopback", "simulated", "link")
    assert (result.client_cert, result.retransmitted_bytes, result.frames_lost) == (None, 0, 0)
    assert result.largest_datagram <= 1200
    cpu_s = result.client_cpu_s + result.server_cpu_s
    assert cpu_s > 0
    assert result.total_s == pytest.approx(result.link_s + cpu_s, abs=3e-6)


def test_the_figures_add_up_from_the_datagrams_and_bursts(prepare):
    session = prepare(**POST_QUANTUM)
    result = session.measure()
    *handshake, _, _ = session.record.of(DatagramSent)

    assert result.datagrams == len(handshake)
    assert result.client_bytes == sum(len(d.payload) for d in handshake if d.sender == "client")
    assert result.server_bytes > 1088 + 1952 + 2 * 3309  # ciphertext, public key, two signatures
    assert result.header_bytes == 48 * result.datagrams
    assert 8 * (result.total_bytes + result.header_bytes) / 31_500 < result.air_s < result.link_s
    assert result.setup_s == pytest.approx(session.record.of(HandshakeStarted)[0].time_s, abs=1e-6)
    on_air = b"".join(frame for burst in session.record.of(BurstSent) for frame in burst.frames)
    assert all(datagram.payload[:100] in on_air for datagram in handshake)


@pytest.mark.parametrize(
    ("link", "conditions"),
    [("vhf", {"snr_db": 15, "load": 0.2}), ("hf", {"snr_db": 12, "channel": "ccir-poor"})],
)
def test_a_seed_fixes_the_run_whatever_ran_before(handshake, link, conditions):
    first = handshake(link, conditions, seed=7)
    other = handshake(link, conditions, seed=8, dtls="1.2", kex="P-256", ticket=True)
    again = handshake(link, conditions, seed=7)

    assert first.ok
    assert repeatable(again) == repeatable(first)
    assert other.setup_s != first.setup_s


def test_compressed_headers_save_air_time(handshake):
    full, compressed = (
        handshake("vhf", {"headers": form}, mtu=500) for form in ("full", "compressed")
    )

    assert compressed.header_bytes == 2 * 3 * 51 + 4 * (compressed.datagrams - 2 * 3)
    assert compressed.transcript_sha256 == full.transcript_sha256
    saved_s = 8 * (full.header_bytes - compressed.header_bytes) / 31_500
    assert full.air_s - compressed.air_s == pytest.approx(saved_s, rel=0.3)


def test_each_side_keeps_to_its_own_mtu(prepare):
    session = prepare(client_mtu=1500, server_mtu=300)
    assert session.measure().ok
    sent = session.record.of(DatagramSent)

    assert 1200 < max(len(d.payload) for d in sent if d.sender == "client") <= 1500
    assert 250 < max(len(d.payload) for d in sent if d.sender == "server") <= 300


@pytest.mark.parametrize("dtls", ["1.2", "1.3"])
def test_each_datagram_can_be_lost(handshake, dtls):
    clean = handshake(dtls=dtls, mutual=True)
    for number in range(1, clean.datagrams + 1):
        result = handshake(dtls=dtls, mutual=True, run={"drop": frozenset({number})})

        assert result.dropped == [number]
        assert result.ok, f"datagram {number}: {result.error}"
        assert result.retransmitted_bytes > 0
        assert result.link_s > min(result.client_timer_s, result.server_timer_s)


def test_a_drop_that_is_never_reached_is_reported(handshake):
    result = handshake(run={"drop": frozenset({99})})

    assert (result.dropped, result.drops_not_reached) == ([], [99])
    assert "datagram 99 was never dropped" in result.warnings[0]


def test_losing_everything_ends_with_openssls_reason(handshake):
    result = handshake(run={"drop": frozenset(range(1, 1000))})

    assert not result.ok
    assert result.error.startswith("client: ")
    assert (result.timer_expiries, result.link_s, result.total_s) == (13, None, None)


def test_the_timeout_ends_a_handshake(handshake):
    assert handshake(run={"timeout_s": 0.3}).error == "not done within the limit of 0.3 s"


@pytest.mark.parametrize(("link", "snr_db"), [("vhf", 5), ("hf", -20)])
def test_a_hopeless_channel_fails_at_link_set_up(handshake, link, snr_db):
    result = handshake(link, {"snr_db": snr_db})

    assert result.error.startswith("link set-up failed")
    assert (result.ok, result.setup_s, result.link_s, result.kex) == (False, None, None, None)
    assert result.frames_lost == result.frames > 0


def test_cpu_time_can_be_put_on_the_clock(handshake):
    result = handshake(run={"cpu_on_clock": True})

    assert (result.ok, result.clock, result.total_s) == (True, "simulated+cpu", result.link_s)


def test_the_transmit_lead_delays_every_burst(handshake):
    prompt, led = (handshake("vhf", {"tx_lead_s": s, "persistence": 1}) for s in (0, 0.05))

    assert (led.ok, led.tx_lead_s) == (True, 0.05)
    assert led.link_s - prompt.link_s == pytest.approx(led.bursts * 0.05, abs=1e-5)


def test_costs_are_measured_on_each_side(handshake):
    small, large = handshake(kex="X25519", cert="ECDSA-P256"), handshake(kex="FrodoKEM-976-AES")

    assert 0 < small.client_peak_heap_bytes < large.client_peak_heap_bytes
    assert 0 < small.server_peak_stack_bytes < large.server_peak_stack_bytes
    assert large.client_peak_program_heap_bytes > large.client_peak_heap_bytes + 100_000


def test_a_message_must_fit_one_record(prepare):
    session = prepare(dtls="1.2", mtu=300)
    assert session.measure().ok

    assert session.send("server", bytes(263)) > 8 * 300 / 31_500
    with pytest.raises(UsageError, match="1 to 263 bytes"):
        session.send("client", bytes(264))


def test_the_whole_program_s_heap_is_what_the_kernel_has_given_its_allocator():
    with Bench(load_bench(None)) as fresh:
        counted_bytes = shake_hands(fresh).client_peak_program_heap_bytes
        pid = fresh.target("client").transport._child._process.pid
        mappings = Path(f"/proc/{pid}/smaps").read_text()

    # glibc aligns a thread's heap to 64 MiB. It has gaps too, which the agent doesn't count.
    sizes = re.findall(r"^(\w+)-\w+ rw-p .*\n(?:.*\n)*?Rss: +(\d+)", mappings, re.MULTILINE)
    heap_bytes = max(1024 * int(kib) for start, kib in sizes if int(start, 16) % (64 << 20) == 0)
    assert counted_bytes <= heap_bytes < 1.5 * counted_bytes
