"""What a summary says of a configuration's runs, and what its report makes of that."""

import csv

import pytest

from aerorig.bench.links import Links
from aerorig.campaigns import workers
from aerorig.campaigns.base import Workers
from aerorig.campaigns.budgets import best_case, budget_for
from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.runner import Campaign
from aerorig.campaigns.summary import summarise
from aerorig.evidence.keyring import signing_key

IN_SERVICE = {"conditions": "operational"}
UNTIMED = dict.fromkeys(("link_s", "total_s", "wait_s", "total_bytes", "sending_s", "waiting_s"))


@pytest.fixture
def row(handshake):
    return handshake("packet", kex="ML-KEM-768", cert="ML-DSA-44").model_dump(mode="json")


def on_vhf(rows, **settings):
    return summarise(rows, budget_for("vhf", {}), best_case(Links().choose("vhf", settings)))


@pytest.mark.parametrize("place", [0, 50, 99])
def test_one_simulated_run_among_real_ones_labels_them_all(row, place):
    real = {"mode": "radio", "clock": "wall", "client_runs_on": "board", "server_runs_on": "board"}
    least = {"mode": "loopback", "clock": "simulated", "client_runs_on": "emulated"}
    weak = {"security_tier": "post-quantum keys", "security_weakness": ["HQC-128"]}
    rows = [row | real] * 99
    rows.insert(place, row | least | weak | {"emulated_times": ["total_s"]})

    summary = on_vhf(rows)

    assert {name: summary[name] for name in real} == least | {"server_runs_on": "local"}
    assert summary["emulated_times"] == ["total_s"]
    assert (summary["security_tier"], summary["security_weakness"]) == (
        "post-quantum keys",
        "HQC-128",
    )


@pytest.mark.parametrize(
    ("settings", "kinder"),
    [
        (IN_SERVICE, ""),
        (IN_SERVICE | {"frame_octets": 1039, "poll": True}, ""),
        ({}, "a quiet channel"),
        (IN_SERVICE | {"equipment": "ideal"}, "ideal equipment"),
        (IN_SERVICE | {"load": 0}, "eased settings"),
        (IN_SERVICE | {"snr_db": 60}, "eased settings"),
    ],
)
def test_a_best_case_can_prove_a_miss_and_nothing_more(row, settings, kinder):
    fast, slow = (on_vhf([row | {"wait_s": wait_s}] * 300, **settings) for wait_s in (1, 30))

    assert fast["budget_best_case"] == kinder
    assert {fast["budget_nominal"], fast["budget_expiry"]} == {"undecided" if kinder else "met"}
    assert {slow["budget_nominal"], slow["budget_expiry"]} == {"missed"}


def test_a_budget_covers_the_logon_the_handshake_and_cpu_time(handshake):
    result = handshake("hf", kex="X25519")
    cpu_s = result.client_cpu_s + result.server_cpu_s
    assert result.setup_s > 10
    assert result.wait_s == pytest.approx(result.setup_s + result.link_s + cpu_s, abs=1e-5)

    budget = budget_for("hf", {}).model_copy(update={"nominal_s": result.total_s + 1})
    assert summarise([result.model_dump()] * 59, budget, "")["budget_nominal"] == "missed"


@pytest.mark.parametrize(
    ("untimed", "wait_s", "finding"),
    [(100, 1, "undecided"), (10, 1, "undecided"), (1, 1, "met"), (10, 30, "missed")],
)
def test_runs_of_unknown_length_help_no_finding(row, untimed, wait_s, finding):
    rows = [row | UNTIMED] * untimed + [row | {"wait_s": wait_s}] * (100 - untimed)

    summary = on_vhf(rows, **IN_SERVICE)

    assert (summary["completed"], summary["untimed"]) == (100, untimed)
    assert (summary["link_median_s"], summary["budget_nominal"]) == (None, finding)


def test_a_campaign_without_times_still_has_its_tables_and_report(
    bench, row, monkeypatch, tmp_path
):
    """Two stacks of the user's own with no key log give such runs."""
    (tmp_path / "mine.toml").write_text("runs = 5\n[matrix]\nlink = 'packet'\nloss = [0, 0.1]")
    (out := tmp_path / "out").mkdir()
    monkeypatch.setattr(workers, "_run", lambda bench, job: row | UNTIMED)
    campaign = Campaign(*load_campaign(str(tmp_path / "mine.toml")), bench, 1, {})

    campaign.run(out, None, Workers(workers=1), signing_key(None), lambda done: None)

    with (out / "summary.csv").open(encoding="utf-8-sig") as file:
        assert [each["untimed"] for each in csv.DictReader(file)] == ["5", "5"]
    assert "not timed" in (out / "report.html").read_text()
