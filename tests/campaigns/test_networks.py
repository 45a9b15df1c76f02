"""The network sweeps: what they cover, and a slice of them."""

import csv

import pytest

from aerorig.bench.links import Links
from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.matrix import spread

DELAY_S = 0.25


def test_every_kem_of_the_agent_is_there_in_both_protocols(bench):
    cells = spread(*load_campaign("networks"), Links(), {})
    algorithms = bench.certificate_agent.catalogue.algorithms
    kems = {each.name for each in algorithms if each.kind == "kex" and each.level}
    assert "HQC-256" in kems
    slower_twins = {name for name in kems if f"{name}f" in kems}

    for protocol in ("dtls", "tls"):
        swept = {each.profile.kex for each in cells if each.profile.protocol == protocol}
        assert kems - swept == slower_twins


def test_a_certificate_past_the_initial_window_costs_tls_a_round_trip(aerorig, tmp_path):
    only = ["--only", "label=large flights", "--only", "cert=ML-DSA-87"]
    done = aerorig("campaign", "networks", "--runs", 2, "--seed", 1, *only, "--out", "out")

    assert done.code == 0, done.err
    runs = list(csv.DictReader((tmp_path / "out/runs.csv").open(encoding="utf-8-sig")))
    whole = [run for run in runs if run["datagrams_lost"] == "0"]
    seen = {
        (run["protocol"], run["clock"], run["initial_window"], run["round_trips"]) for run in whole
    }
    assert seen == {
        ("dtls", "simulated", "", ""),
        ("tls", "wall", "10", "3.5"),
        ("tls", "wall", "40", "2.5"),
    }
    for run in whole:
        trips = 2 * float(run["round_trips"] or 2)
        assert float(run["link_s"]) // DELAY_S == pytest.approx(trips)
    assert aerorig("verify", "out", "--unsigned").code == 0
