"""Sound peers pass the suites, and seeded bugs fail them, as docs/results/stacks.md says."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.peers.stacks import PEERS, VERSION_HEADERS, installed_version

DOCS = Path(__file__).parents[2] / "docs"
SUITES = {
    "REG": "regression",
    "SECU": "security",
    "FAULT": "faults",
    "POLI": "policy",
    "PROT": "protocol",
}
RUNS = {
    "VHF and packet": (4, ["--exclude", "hf", "--exclude", "long"]),
    "HF": (29, ["--include", "hf"]),
}
"""The peer's first timer, and the tests, of each run."""
BUGS_IN_CI = {"ignores-dates", "any-cookie", "plaintext-data"}


def table(heading, page="results/stacks.md"):
    """Give the rows of the first table under a heading."""
    text = (DOCS / page).read_text().partition(f"# {heading}\n")[2]
    lines = text[text.index("\n|") :].split("\n\n")[0].strip().splitlines()[2:]
    return [[cell.strip(" `") for cell in line.strip("|").split("|")] for line in lines]


def rows_about(peer, heading):
    """Give a peer's rows without their first cell, which may name one version of its library."""
    names = {peer, f"{peer}-{installed_version(peer)}"} if peer in VERSION_HEADERS else {peer}
    return [cells for name, *cells in table(heading) if name in names]


def case(peer, *values, name, in_ci=False):
    marks = [] if in_ci else [pytest.mark.long]
    if peer == "pion" and not shutil.which("go"):
        marks.append(pytest.mark.skip(reason="pion needs Go on the path"))
    return pytest.param(peer, *values, marks=marks, id=f"{peer}-{name}")


def run(bench, out, suites, options):
    """Give each test's JSON line, by its id."""
    command = [Path(sys.executable).with_name("aerorig"), "run", *suites, *options]
    command += ["--bench", bench, "--out", out, "--seed", "1", "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr[-2000:]
    return {line["id"]: line for line in map(json.loads, done.stdout.splitlines())}


@pytest.mark.parametrize(
    ("peer", "side", "links"),
    [
        case(peer, side, links, name=f"{side}-{links.split()[0]}")
        for peer, side, links in dict.fromkeys(
            (name if name in PEERS else name.rpartition("-")[0], side, links)
            for name, side, links, *_ in table("Sound peers")
        )
    ],
)
def test_a_sound_peer_fails_only_for_its_named_defects(tmp_path, peer, side, links):
    [counts] = [row[2:] for row in rows_about(peer, "Sound peers") if row[:2] == [side, links]]
    timer_s, options = RUNS[links]
    bench = PEERS[peer].bench(tmp_path, side, timer_s=timer_s)
    tests = run(bench, tmp_path / "out", SUITES.values(), options)

    defects = {
        test
        for role, names, *_ in rows_about(peer, "Their defects")
        for test in names.split(", ")
        if role in (side, "both")
    }
    unexplained = {
        id: test["message"]
        for id, test in tests.items()
        if test["verdict"] not in ("passed", "not applicable")
        and "-".join(id.split("-")[:2]) not in defects
    }
    assert unexplained == {}
    verdicts = Counter(test["verdict"] for test in tests.values())
    assert [verdicts[each] for each in ("passed", "failed", "skipped")] == list(map(int, counts))


@pytest.mark.parametrize(
    ("peer", "side", "bug", "test", "words"),
    [
        case(peer, side, bug, test, words, name=f"{side}-{bug}", in_ci=bug in BUGS_IN_CI)
        for bug, peer, side, test, words in table("Seeded bugs")
    ],
)
def test_a_seeded_bug_fails_a_test_that_names_it(tmp_path, peer, side, bug, test, words):
    suites, options = [SUITES[test.partition("-")[0]]], ["--include", f"id:{test}"]
    sound = run(PEERS[peer].bench(tmp_path, side), tmp_path / "sound", suites, options)
    seeded = run(PEERS[peer].bench(tmp_path, side, bug), tmp_path / "seeded", suites, options)

    assert (sound[test]["verdict"], seeded[test]["verdict"]) == ("passed", "failed")
    assert words in seeded[test]["message"]
