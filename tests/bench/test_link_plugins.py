"""A package from outside the tree adds a link, as docs/tasks/extending.md shows."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import pytest

DOC = Path(__file__).parents[2] / "docs/tasks/extending.md"
SUITE = """*** Settings ***
Library    aerorig.keywords.Aerorig

*** Test Cases ***
Far Away
    Use Link    relay    hops=3
    Complete Handshake
    Measurement Should Be At Least    link_s    2.25
"""

pytestmark = pytest.mark.xdist_group("plug-in")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The manual's package, as pip installs it."""
    home = tmp_path_factory.mktemp("relay")
    for name, language in (("relay_link.py", "python"), ("pyproject.toml", "toml")):
        (home / name).write_text(re.search(f"```{language}\n(.*?)```", DOC.read_text(), re.S)[1])
    install = [
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        "site",
        ".",
    ]
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *install], cwd=home, check=True)
    return home / "site"


@pytest.fixture(autouse=True)
def installed(site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site))


def test_a_handshake_crosses_it_and_its_one_new_field_works_everywhere(aerorig, tmp_path):
    (tmp_path / "lab.toml").write_text("[link.relay]\nhops = 3")
    (tmp_path / "mine.robot").write_text(SUITE)
    (tmp_path / "mine.toml").write_text('runs = 1\n[matrix]\nlink = "relay"\nhops = [1, 3]')
    over_it = ("handshake", "--link", "relay", "--seed", 1, "--json")

    (near,) = aerorig(*over_it).lines
    (by_option,) = aerorig(*over_it, "--link-option", "hops=3").lines
    (by_bench,) = aerorig(*over_it, "--bench", "lab.toml").lines

    assert (near["ok"], near["link"], near["mode"]) == (True, "relay", "packet-model")
    assert by_option["overrides"] == by_bench["overrides"] == {"hops": 3, "delay_s": 0.75}
    assert by_option["link_s"] == by_bench["link_s"] > near["link_s"] + 1
    assert aerorig("run", "mine.robot", "--out", "bundle").code == 0
    assert "relay-link" in (tmp_path / "bundle/bom.cdx.json").read_text()
    assert aerorig("campaign", "mine.toml", "--workers", 1, "--out", "campaign").code == 0
    with (tmp_path / "campaign/summary.csv").open(encoding="utf-8-sig") as summary:
        assert [row["overrides"] for row in csv.DictReader(summary)] == ["", "delay_s 0.75, hops 3"]


def test_it_has_the_conditions_that_it_states(aerorig):
    options = ("handshake", "--link", "relay", "--json")
    (result,) = aerorig(*options, "--conditions", "operational").lines

    assert (result["load"], result["loss"], result["overrides"]) == (0.3, 0.01, {})
    assert "hops" in aerorig(*options, "--link-option", "hops=two").err


def test_compare_names_its_field(aerorig, tmp_path):
    for hops in (3, 4):
        (tmp_path / "mine.robot").write_text(SUITE.replace("hops=3", f"hops={hops}"))
        aerorig("run", "mine.robot", "--seed", 1, "--out", hops)

    assert "hops" in aerorig("compare", 3, 4).out


def test_a_broken_one_stops_only_what_asks_for_it(aerorig, tmp_path, monkeypatch):
    (tmp_path / "broken-1.dist-info").mkdir()
    (tmp_path / "broken-1.dist-info/METADATA").write_text("Name: broken\nVersion: 1")
    (tmp_path / "broken-1.dist-info/entry_points.txt").write_text(
        "[aerorig.links]\nlaser = nowhere:Laser\npacket = nowhere:Packet\nquit = quits:Link"
    )
    (tmp_path / "quits.py").write_text("raise SystemExit(0)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    refused = aerorig("handshake", "--link", "laser")

    assert (refused.code, "No module named 'nowhere'" in refused.err) == (2, True)
    assert aerorig("handshake", "--link", "packet", "--json").lines[0]["ok"]
