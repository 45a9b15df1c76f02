"""`aerorig compare` on campaigns, and on what the first release stored."""

import pytest

CAMPAIGN = """
runs = 60
seed = 1
[matrix]
link = "ldacs"
conditions = "operational"
kex = "X25519"
"""


@pytest.fixture
def campaign(aerorig, tmp_path):
    def campaign(out, more="", *options):
        (tmp_path / "mine.toml").write_text(CAMPAIGN + more)
        done = aerorig("campaign", "mine.toml", "--out", out, "--workers", 1, *options, "--json")
        assert done.code == 0, done.err
        return done.lines

    return campaign


def test_a_budget_that_was_met_and_is_missed(aerorig, campaign):
    (fast,), (slow,) = campaign("fast"), campaign("slow", "delay_s = 6")
    assert (fast["budget_nominal"], slow["budget_nominal"]) == ("met", "missed")

    same = aerorig("compare", "fast", "fast")
    assert (same.code, same.out) == (0, "No regression was found.\n")
    done = aerorig("compare", "fast", "slow", "--json")
    worse = " ".join(line["text"] for line in done.lines if line["regression"])
    assert done.code == 1
    assert "the budget of 16.0 s: met → missed" in worse
    assert "): link_s" in worse


def test_configurations_are_paired_by_their_settings_and_not_their_order(aerorig, campaign):
    campaign("old", "mtu = [300, 1200]", "--runs", 1)
    campaign("more", "mtu = [1200, 500, 300]", "--runs", 1)

    assert aerorig("compare", "old", "more").code == 0
    done = aerorig("compare", "more", "old")
    assert (done.code, done.out.splitlines()[-1]) == (1, "Inconclusive: 1.")
    assert "server_mtu 500): no longer measured" in done.out


def test_the_first_release_s_campaign_is_a_baseline_for_ideal_equipment(aerorig, stored):
    for equipment in ("ideal", "deployed"):
        options = ("--equipment", equipment, "--workers", 1, "--out", equipment)
        assert aerorig("campaign", stored / "matrix.toml", *options).code == 0

    ideal, deployed = (aerorig("compare", stored / "campaign", n) for n in ("ideal", "deployed"))
    assert ideal.code == 0, ideal.out
    assert (deployed.code, "link.equipment ideal → deployed" in deployed.out) == (1, True)


def test_the_first_release_s_bundle_is_one_too(aerorig, stored, tmp_path):
    (tmp_path / "ideal.toml").write_text('name = "loopback"\n[link.vhf]\nequipment = "ideal"')
    options = ("--include", "security", "--seed", 1, "--bench", "ideal.toml", "--out", "new")
    released = stored / "unsigned/inputs/shipped"
    options += ("--requirements", released / "fixtures/requirements/aerorig.toml")
    assert aerorig("run", released / "suites/smoke.robot", *options).code == 0

    for old, new in ((stored / "unsigned", "new"), (stored / "signed", stored / "signed")):
        done = aerorig("compare", old, new)
        assert done.code == 0, done.out


def test_a_changed_campaign_and_one_beside_a_bundle_are_refused(aerorig, stored):
    mixed = aerorig("compare", stored / "campaign", stored / "signed")
    assert (mixed.code, "two of a kind" in mixed.err) == (2, True)

    (stored / "campaign/runs.csv").write_text("")
    changed = aerorig("compare", stored / "campaign", stored / "campaign")
    assert (changed.code, "changed: runs.csv" in changed.err) == (2, True)
