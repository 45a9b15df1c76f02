"""Traffic files, and deriving one from a decoder's log."""

import json

import pytest

from aeromodem.bursts import Burst
from aerorig.core.errors import UsageError
from aerorig.events import TransactionBegun
from aerorig.links.fcs import fcs
from aerorig.links.hfdl.lpdu import Lpdu, LpduKind
from aerorig.links.hfdl.mpdu import Downlink
from aerorig.links.vdl2.frames import Frame, FrameKind, StationAddress, StationPair
from aerorig.traffic.derive import derive_traffic
from aerorig.traffic.file import load_traffic
from aerorig.traffic.logs import read_sightings
from tests.modem.dumphfdl import dumphfdl_json, needs_dumphfdl
from tests.modem.judges import dumpvdl2_json, needs_dumpvdl2
from tests.scenarios.airspace.flying import OUT_TO_SEA, fly, written

TRAFFIC = """\
[[transaction]]
name = "random"
sender = "ground"
per_hour = 360
bytes = 20
budget = "rcp-240"

[[transaction]]
name = "answer"
sender = "aircraft"
follows = "random"
after_s = 5
bytes = 10

[[transaction]]
name = "steady"
sender = "aircraft"
every_s = 100
bytes = 10
"""


def test_transactions_come_at_their_rates(bench, tmp_path):
    traffic, scenario = written(tmp_path, TRAFFIC, "t.toml"), written(tmp_path, OUT_TO_SEA)
    options = {"links": "packet", "conditions": "quiet", "profile": "none", "aircraft": 5}
    run = fly(bench, scenario, **options, traffic=str(traffic))
    counts = {name: each.transactions for name, each in run.result.kinds.items()}
    steady_s = [e.time_s for e in run.of(TransactionBegun, "aircraft-1") if e.kind == "steady"]

    assert counts["random"] == pytest.approx(5 * 150, rel=0.1)
    assert counts["answer"] == pytest.approx(counts["random"], abs=10)
    assert steady_s[-1] - steady_s[0] == pytest.approx(100 * (len(steady_s) - 1))
    assert (run.result.transactions, run.result.best_case) == (counts["random"], ["packet"])


@pytest.mark.parametrize(("resend", "most_lost"), [("", 0.6), ("resend_s = 5", 0)])
def test_a_lost_message_is_a_miss_unless_it_is_resent(bench, tmp_path, resend, most_lost):
    text = TRAFFIC.split("\n\n")[0] + f"\nreply_bytes = 20\n{resend}\n"
    traffic, scenario = written(tmp_path, text, "t.toml"), written(tmp_path, OUT_TO_SEA)
    options = {"links": "packet", "profile": "none", "packet.loss": 0.3}
    result = fly(bench, scenario, **options, traffic=str(traffic)).result

    assert 2 / 3 * most_lost <= result.transactions_missed / result.transactions <= most_lost


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("per_hour = 360", "per_hour = -1", "line 4: per_hour = -1"),
        ("per_hour = 360", "", "line 2: a transaction needs one of"),
        ("bytes = 20", "bytes = [20, 0]", "line 5: bytes = 0"),
        ('"rcp-240"', '"rcp-241"', "line 6: unknown budget 'rcp-241'"),
        ('follows = "random"', 'follows = "steady"', "line 11: unknown earlier transaction"),
        ('name = "steady"', 'name = "answer"', "line 16: two transactions are named"),
        ("every_s = 100", "every_s = 100\nresend_s = 5", "line 16: resend_s needs reply_bytes"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, old, new, cause):
    with pytest.raises(UsageError, match=cause):
        load_traffic(written(tmp_path, TRAFFIC.replace(old, new)))


def acars(label, text):
    """A downlink block: characters with odd parity, and CRC-16/KERMIT."""
    plain = f"2.N123AB\x15{label}1\x02M01AXX0001{text}\x03".encode()
    block = bytes(octet | (~octet.bit_count() & 1) << 7 for octet in plain)
    # KERMIT differs from X.25's FCS only in its first and last values.
    crc = bytes(a ^ b for a, b in zip(fcs(block), fcs(bytes(len(block))), strict=True))
    return b"\xff\xff\x01" + block + crc + b"\x7f"


def spread_over(lines, seconds):
    """A decoder stamps frames as it reads a file, so give them the times of a flight."""
    for number, line in enumerate(lines):
        (frame,) = (whole := json.loads(line)).values()
        frame["t"] = {"sec": 1_900_000_000 + seconds * number // (len(lines) - 1), "usec": 0}
        yield json.dumps(whole) + "\n"


def derived(tmp_path, lines):
    log = written(tmp_path, "".join(lines), "log.json")
    text = derive_traffic(read_sightings(log), oceanic=False)
    return {kind.name: kind for kind in load_traffic(written(tmp_path, text)).kinds}, text


@needs_dumpvdl2
def test_traffic_is_derived_from_what_dumpvdl2_writes(tmp_path):
    route = StationPair(StationAddress(1, 0xABCDEF), StationAddress(4, 0x123456))
    texts = [
        ("H1", "A" * 50),
        ("H1", "B" * 150),
        ("_\x7f", ""),
        ("BA", "/OAKODYA.AT1.N123AB608324E503DC50"),
    ]
    frames = [Frame(FrameKind.INFO, ns=n, info=acars(*each)) for n, each in enumerate(texts)]
    bursts = [Burst((route.encode(each),)) for each in (*frames, Frame(FrameKind.RR))]
    lines = list(spread_over(dumpvdl2_json(bursts).splitlines(), 1800))
    kinds, text = derived(tmp_path, [lines[0], "\n", *lines, lines[1][:70]])

    assert {name: (kind.per_hour, kind.bytes) for name, kind in kinds.items()} == {
        "CPDLC downlink": (2, (5,)),
        "airline downlink": (4, (50, 150)),
    }
    assert "no message from the ground" in text


@needs_dumphfdl
def test_traffic_is_derived_from_what_dumphfdl_writes(tmp_path):
    blocks = (Lpdu(LpduKind.DATA, acars("H1", letter * 20)) for letter in "ABCD")
    bursts = [Burst((Downlink(7, 42, 0, 1, (each,)).encode(),), 600, 1) for each in blocks]
    lines = dumphfdl_json(bursts).splitlines()
    kinds, _ = derived(tmp_path, spread_over(lines, 1200))

    assert len(lines) >= 2
    assert kinds["airline downlink"].per_hour == 3 * len(lines)
    assert set(kinds["airline downlink"].bytes) == {20}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[2030-01-01 12:00:00 UTC] [136.975]\n", "line 1: not a frame"), ("\n", "hold 0 messages")],
)
def test_what_is_no_log_is_refused(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        derived(tmp_path, [text])
