"""The shipped `protocol` suite must fail stacks that are broken, and for the right reason."""

import json
import re
import subprocess
import sys

import pytest

from aerorig.core import shipped
from aerorig.suites.selection import select
from tests.peers.stacks import FILES, PEERS, build
from tests.protocols.dtls.own_stacks import write_bench

REFUSALS = ("Stack Should Refuse", "Stack Should Abort")
OTHER_FLAWS = {f"PROT-{each}" for each in (107, 230, 231, 235, 236, 237)}
"""These need a stack that lacks a suite which the peer has, acts on half a flight, or takes a
version or suite for another."""


def only(*ids):
    return [word for each in ids for word in ("--include", f"variant-of:PROT-{each}")]


def failures(lines):
    return {each["id"]: each["message"] for each in lines if each["verdict"] == "failed"}


def test_each_case_is_traced_and_the_manual_counts_them():
    cases = {each.variant_of: each for each in select(["protocol"], (), ()).cases}
    manual = (shipped.SUITES.parents[1] / "docs/reference/conformance.md").read_text()

    for case in cases.values():
        assert re.match(r"(RFC \d+|FIPS 203|draft-ietf-tls-[a-z-]+), [\dA-E]", case.purpose), (
            case.id
        )
    assert sum(map(int, re.findall(r"^\| `[a-z-]+` \| (\d+) \|", manual, re.M))) == len(cases)


def test_the_agent_passes_a_case_of_each_part(aerorig):
    ids = only("007", "102", "201", "320", "401", "516", "608", "715", "806", "903")
    done = aerorig("run", "protocol", *ids, "--seed", 1, "--json")

    assert {each["verdict"] for each in done.lines} == {"passed"}
    assert len(done.lines) > 25


@pytest.mark.parametrize(
    ("bug", "case", "finding"),
    [
        ("finished-unchecked", "402", "verify_data, flipped at -1, the server accepted"),
        ("signature-unchecked", "410", "signature, flipped at 10, the server accepted"),
        ("plaintext-data", "502", "epoch=0, the server accepted that data"),
        ("no-replay-window", "516", "the server accepted that data 2 times"),
        ("fragment-overflow", "614", "crashed, and ended with signal 6"),
        ("empty-fragment-blocks", "613", "hung"),
    ],
)
@pytest.mark.long
def test_a_seeded_bug_fails_the_case_that_names_it(aerorig, tmp_path, bug, case, finding):
    def run(bug):
        return aerorig("run", "protocol", *only(case), "--json", "--bench", bench(bug))

    def bench(bug):
        return PEERS["mbedtls"].bench(tmp_path, "server", bug)

    assert run(None).code == 0
    [message] = failures(run(bug).lines).values()
    assert finding in message


@pytest.mark.long
def test_a_stack_that_checks_nothing_fails_the_refusals(tmp_path):
    """A script that is broken would be refused by any stack, and so pass for nothing."""
    command = [sys.executable, "-m", "tests.protocols.dtls.scripted.gullible", "run", "protocol"]
    parts = ["--include", "orderORhellosORauthentication"]
    options = [*parts, "--json", "--seed", "1", "--out", tmp_path / "out"]
    done = subprocess.run([*command, *options], capture_output=True, text=True, check=False)
    lines = {each["id"]: each for each in map(json.loads, done.stdout.splitlines())}
    cases = select(["protocol"], parts[1:], ()).cases
    refusals = [each for each in cases if each.selected and each.criteria[-1] in REFUSALS]

    def is_caught(case):
        return re.search("accepted|completed|answered with|derived", lines[case.id]["message"])

    applicable = {e.variant_of for e in refusals if lines[e.id]["verdict"] != "not applicable"}
    assert applicable - {e.variant_of for e in refusals if is_caught(e)} == OTHER_FLAWS


@pytest.mark.long
@pytest.mark.parametrize(("side", "case"), [("server", "012"), ("client", "238")])
def test_a_stack_with_both_versions_is_held_to_the_downgrade_mark(aerorig, tmp_path, side, case):
    options = f"{FILES} --dtls both --groups P-384"
    command = f"{build('wolfssl')} {side} {{host}} {{port}} {options}"
    stack = {"command": command, "dtls": ["1.3", "1.2"], "kex": "P-384", "mutual": True}
    bench = write_bench(tmp_path, **{side: stack})
    [line] = aerorig("run", "protocol", *only(case), "--json", "--bench", bench).lines

    assert (line["verdict"], line["message"]) == ("passed", "")
