"""`aerorig partition`, the campaign, and the evidence of a run with sealed messages."""

import csv
import json
import math

import pytest
from hypothesis import given, strategies as st

from aerorig.events import BurstSent, DatagramSent
from aerorig.events.log import read_log
from aerorig.protocols.sealed.suites import SUITES
from aerorig.scenarios.break_even import break_even
from tests.protocols.sealed.ports import Ports

SUITE = """\
*** Settings ***
Library    aerorig.keywords.Aerorig

*** Test Cases ***
Both Kinds
    Start Applications
    Load Partition    x25519-mlkem768
    Send Sealed Message    client    <b>WILCO</b>
    Sealed Message Should Have Opened
    Complete Handshake
"""


def test_a_seed_fixes_an_exchange_whose_figures_are_the_log_s(aerorig, tmp_path):
    def send(*options):
        done = aerorig("partition", "send", "WILCO", "ÜNABLE", "--link", "hf", "--json", *options)
        assert done.code == 0, done.err
        return [{k: v for k, v in row.items() if "cpu" not in k} for row in done.lines]

    first, second = rows = send("--suite", "X25519MLKEM768", "--seed", 5, "--out", "out")
    events = list(read_log(tmp_path / "out" / "events.jsonl"))
    bursts = [each for each in events if isinstance(each, BurstSent)]
    carrying = [each for each in bursts if each.station == "aircraft"][1:]

    assert send("--suite", "X25519MLKEM768", "--seed", 5) == rows
    assert (first["mode"], first["sender_runs_on"]) == ("loopback", "local")
    assert (first["sealed_bytes"], second["sealed_bytes"]) == (5 + 1136, 7 + 1136)
    sizes = [len(each.payload) for each in events if isinstance(each, DatagramSent)]
    assert sizes == [first["total_bytes"], second["total_bytes"]]
    air_s = first["air_s"] + second["air_s"]
    assert sum(b.end_s - b.start_s for b in carrying) <= air_s + 1e-5
    assert air_s < sum(b.end_s - b.start_s for b in bursts) - 2, "squitters are not counted"
    assert first["air_s"] > 8 * first["total_bytes"] / 1800


def test_a_lost_datagram_loses_the_message(aerorig):
    lossy = ("--link", "packet", "--link-option", "loss=0.9", "--seed", 1)
    done = aerorig("partition", "send", "WILCO", *lossy)

    assert done.code == 1
    assert "Not opened: the link lost" in done.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["send", "x", "--suite", "X25519MLKEM"], "did you mean X25519MLKEM768"),
        (["send", "x" * 4097], "0 to 4096 bytes"),
        (["measure", "--mode", "psk"], "'base' or 'auth'"),
    ],
)
def test_wrong_input_is_named(aerorig, arguments, words):
    done = aerorig("partition", *arguments)

    assert done.code == 2
    assert words in done.err


def test_the_least_heap_and_stack_are_the_least_that_work(aerorig, supervisor):
    name = "X25519MLKEM768MLDSA"
    done = aerorig("partition", "measure", name, "--mode=auth", "--rounds=20", "--seed=1", "--json")
    baseline, row = done.lines
    least = {limit: row[f"least_{limit}"] for limit in ("heap_bytes", "stack_bytes")}

    def ending(**limits):
        Ports(supervisor, name, **limits)
        supervisor.exercise(4096, 1)
        return supervisor.unload().ending

    assert ending(**least) == "closed"
    assert ending(heap_bytes=least["heap_bytes"] - 1024) == "out of memory"
    assert ending(stack_bytes=least["stack_bytes"] - 1024) == "out of stack"
    assert (baseline["suite"], baseline["seal_ratio"]) == ("X25519", 1)
    ratio = row["open_mean_us"] / baseline["open_mean_us"]
    assert row["open_ratio"] == pytest.approx(ratio, rel=0.01)
    assert (row["published_seal_ratio"], row["runs_on"]) == (1.9, "local")
    assert (row["overhead_bytes"], row["public_key_bytes"]) == (4445, 32 + 1184 + 1952)
    assert row["overhead_bytes"] == SUITES[name].overhead_bytes


@given(*(st.integers(0, most) for most in (5000, 50, 50)))
def test_the_count_is_the_first_at_which_the_session_has_cost_less(handshake, dtls, sealed):
    cheaper = (n for n in range(1, 5002) if handshake + n * dtls < n * sealed)

    assert break_even(handshake / 1000, dtls / 1000, sealed / 1000) == next(cheaper, math.inf)


def test_a_slice_of_the_campaign_finds_each_link_s_count(aerorig, tmp_path):
    only = ("--only", "raw_keys=true", "--only", "cert=ECDSA-P256", "--conditions", "quiet")
    done = aerorig("campaign", "sealed", "--runs=1", "--workers=1", *only, "--out=out", "--json")
    rows = {(row["link"], row["sealed_suite"]): row for row in done.lines}
    with (tmp_path / "out" / "runs.csv").open(encoding="utf-8-sig") as file:
        runs = list(csv.DictReader(file))
    classical, hybrid = rows["vhf", "X25519"], rows["vhf", "X25519MLKEM768"]

    assert done.code == 0, done.err
    assert [row["break_even_runs"] for row in rows.values()] == [1] * 4
    # On HF either kind of message takes one slot, so the handshake is never paid back.
    assert rows["hf", "X25519"]["break_even_messages"] == "inf"
    assert 1 < rows["hf", "X25519MLKEM768"]["break_even_messages"] <= 8
    assert 1 < hybrid["break_even_messages"] <= 8 < classical["break_even_messages"]
    assert classical["break_even_extrapolated"]
    assert not hybrid["break_even_extrapolated"]
    # A record adds 22 bytes, and sealing 1136 and two headers. Coding and framing add under 20 %.
    extra_s = hybrid["mean_sealed_message_air_s"] - hybrid["mean_dtls_message_air_s"]
    assert 1 < extra_s / (8 * (1136 + 2 * 4 + 48 - 22) / 31_500) < 1.2
    for run in runs:
        assert float(run["dtls_handshake_air_s"]) >= 8 * int(run["total_bytes"]) / int(run["rate"])
    assert "never" in (tmp_path / "out" / "report.html").read_text()
    assert "client_partition" in json.loads((tmp_path / "out/campaign.json").read_text())["build"]
    assert aerorig("verify", "out").code == 0


def test_a_run_that_loses_a_message_is_left_out_of_the_count(aerorig, tmp_path):
    matrix = 'link = "packet"\nloss = 0.2\nsealed_suite = "X448MLKEM1024MLDSA"\nmessages = 30'
    (tmp_path / "mine.toml").write_text(f"runs = 2\nseed = 1\n[matrix]\n{matrix}\n")
    (row,) = aerorig("campaign", "mine.toml", "--workers=1", "--json").lines

    assert (row["break_even_runs"], row["break_even_messages"]) == (0, None)
    assert "did not arrive" in row["break_even_error"]


def test_a_campaign_s_message_must_fit_a_record(aerorig, tmp_path):
    (tmp_path / "mine.toml").write_text('[matrix]\nsealed_suite = "X25519"\nmessage_bytes = 2000\n')
    done = aerorig("campaign", "mine.toml")

    assert done.code == 2
    assert "at most 1163" in done.err


def test_a_bundle_tells_sealed_messages_from_handshakes_and_replays(aerorig, tmp_path):
    (tmp_path / "mine.robot").write_text(SUITE)
    done = aerorig("run", "mine.robot", "--seed", 1, "--out", "out")
    out = tmp_path / "out"
    (attempt,) = json.loads((out / "results.json").read_text())["tests"][0]["attempts"]
    sealed, handshake = attempt["handshakes"]
    parts = {each["name"] for each in json.loads((out / "bom.cdx.json").read_text())["components"]}
    page = (out / "report.html").read_text()

    assert done.code == 0, done.out
    assert (sealed["result"], sealed["sealed"][0]["overhead_bytes"]) == (None, 1136)
    assert (handshake["result"]["ok"], handshake["sealed"]) == (True, [])
    assert [check["run"] for check in attempt["checks"]] == [1, 2]
    assert {"aerorig-partition", "aerorig-sender", "HPKE X25519MLKEM768"} <= parts
    assert "Sealed message 1" in page
    assert "cut short" not in page
    assert aerorig("replay", "out").code == 0


def test_a_planned_fault_is_not_silently_left_out(aerorig, tmp_path):
    text = SUITE.replace("    Send Sealed", "    Drop Datagrams    1\n    Send Sealed")
    (tmp_path / "mine.robot").write_text(text)
    (test,) = aerorig("run", "mine.robot", "--json").lines

    assert test["verdict"] == "input error"
    assert "Clear Faults" in test["message"]
