import csv

import pytest

CAMPAIGN = """
runs = 2
seed = 1
[matrix]
kex = "X25519"
[[case]]
snr_db = 20
implementation_loss_db = [0, 12]
[[case]]
label = "clean"
"""
SUITE = """
*** Settings ***
Library    aerorig.keywords.Aerorig

*** Test Cases ***
A Weaker Receiver
    Use Link    vhf    snr_db=25    implementation_loss_db=2.5
    Complete Handshake
"""


@pytest.mark.parametrize(("link", "snr_db"), [("vhf", 13.5), ("hf", 3)])
def test_it_costs_exactly_as_much_as_a_lower_snr(handshake, link, snr_db):
    lossy = handshake(link, {"snr_db": snr_db + 4, "implementation_loss_db": 4}, seed=3)
    lower = handshake(link, {"snr_db": snr_db}, seed=3)
    lossless = handshake(link, {"snr_db": snr_db + 4}, seed=3)

    assert (lossy.link_s, lossy.frames_lost) == (lower.link_s, lower.frames_lost)
    assert lossy.frames_lost > lossless.frames_lost
    assert (lossy.snr_db, lossy.implementation_loss_db) == (snr_db + 4, 4)
    assert lossless.implementation_loss_db == 0


def test_without_noise_the_result_says_that_it_was_not_applied(handshake):
    result = handshake("vhf", {"implementation_loss_db": 3})

    assert result.implementation_loss_db is None
    assert "implementation loss was not applied" in result.warnings[0]


def test_the_command_states_it(aerorig):
    done = aerorig("handshake", "--snr", 20, "--implementation-loss", 15, "--seed", 1)

    assert done.code == 1
    assert "SNR 20 dB, implementation loss 15 dB" in done.out


@pytest.mark.parametrize("given", ["-1", "nan", "31"])
def test_a_gain_or_nonsense_is_refused(aerorig, given):
    done = aerorig("handshake", "--snr", 20, f"--implementation-loss={given}")

    assert done.code == 2
    assert "implementation_loss_db" in done.err


def test_a_campaign_varies_it_and_states_it(aerorig, tmp_path):
    (tmp_path / "mine.toml").write_text(CAMPAIGN)
    assert aerorig("campaign", "mine.toml", "--out", "out", "--workers", 1).code == 0

    with (tmp_path / "out" / "summary.csv").open(encoding="utf-8-sig") as file:
        found = [(row["implementation_loss_db"], row["completed"]) for row in csv.DictReader(file)]
    assert found == [("0.0", "2"), ("12.0", "0"), ("", "2")]
    page = (tmp_path / "out" / "report.html").read_text().replace("\xa0", " ")
    assert "SNR 20 dB, implementation loss 0 dB" in page
    assert "on noisy channels: <b>0 dB, 12 dB</b>" in page


def test_a_suite_s_report_states_it(aerorig, tmp_path):
    (tmp_path / "mine.robot").write_text(SUITE)
    assert aerorig("run", "mine.robot", "--out", "out", "--seed", 1).code == 0

    page = (tmp_path / "out" / "report.html").read_text().replace("\xa0", " ")
    assert "25 dB, implementation loss 2.5 dB" in page
