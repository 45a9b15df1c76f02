"""A known failure is shown everywhere, and never passes. One test can stand for several."""

import csv
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.evidence.running import HEAD, command

pytestmark = pytest.mark.xdist_group("known-failures")

TICKET = """
    Use Link    packet
    Configure DTLS    ticket=true    timer=600
    Lose Datagram    NewSessionTicket
    Complete Handshake
"""
BREAK = """    Known Defect Should Break    openssl-32878
    ...    Datagram Should Have Arrived    NewSessionTicket
"""
SUITE = f"""{HEAD}
*** Test Cases ***
Known
    [Tags]    id:K    req:FLT-013    usual{TICKET}    Update Keys    client
    Let Every Timer Run Out
{BREAK}
Sound
    [Tags]    id:S    req:FLT-013    usual
    ...    on:packet    on:ldacs    on:1.2    on:1.3    long:ldacs
    ${{result}} =    Complete Handshake
    Should Be Equal    ${{result.link}} ${{result.dtls}}    ${{LINK}} ${{DTLS}}

Gone
    [Tags]    id:G{TICKET}    Let Every Timer Run Out
{BREAK}
Another Cause
    [Tags]    id:A{TICKET}{BREAK}
Fails Later
    [Tags]    id:L{TICKET}    Update Keys    client
{BREAK}    Fail    something else

Swallowed
    [Tags]    id:W{TICKET}    Update Keys    client
    Run Keyword And Ignore Error{BREAK}
Own Report
    [Tags]    id:O    pr:PR-17
    Known Defect Should Break    PR-17    Should Be Equal    1    2

Misspelt
    [Tags]    id:M
    Known Defect Should Break    OpenSSL-32879    Should Be Equal    1    2
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("known")
    (folder / "own.robot").write_text(SUITE)
    return folder


def run(folder, out, *options):
    done = command(folder, "run", "own.robot", "--seed", 1, "--out", out, *options)
    return done, json.loads((folder / out / "results.json").read_text())


def test_it_is_named_everywhere_and_fails_the_run_unless_allowed(folder):
    done, results = run(folder, "strict", "--include", "usual", "--exclude", "long")
    bundle = folder / "strict"
    (known,) = results["tests"][0]["attempts"][0]["known_failures"]
    (requirement,) = (each for each in results["requirements"] if each["tests"])
    junit = ElementTree.parse(bundle / "junit.xml").getroot()
    trace = csv.DictReader((bundle / "trace.csv").read_text("utf-8-sig").splitlines())

    assert (done.returncode, results["verdict"]) == (1, "known failure")
    assert "KNOWN FAILURE: 1 known failure, 2 passed" in done.stdout
    assert known["url"] == "https://github.com/openssl/openssl/issues/32878"
    assert requirement["status"] == "known failure"
    assert [row["verdict"] for row in trace if row["test"] == "K"] == ["known failure"]
    assert junit.get("failures") == "1"
    assert junit.find(".//failure").get("message").startswith("Known failure: OpenSSL-32878")
    assert "Known defect OpenSSL-32878" in (bundle / "report.html").read_text()
    assert [(t["id"], t["verdict"]) for t in results["tests"][1:5]] == [
        ("S-PACKET-1.2", "passed"),
        ("S-PACKET-1.3", "passed"),
        ("S-LDACS-1.2", "not run"),
        ("S-LDACS-1.3", "not run"),
    ]

    done, results = run(folder, "lax", "--include", "usual", "--allow-known-failures")
    assert (done.returncode, results["verdict"]) == (0, "known failure")


def test_nothing_else_hides_behind_it(folder):
    done, results = run(folder, "rest", "--exclude", "usual", "--allow-known-failures")
    found = {t["id"]: (t["verdict"], t["message"]) for t in results["tests"] if t["selected"]}

    assert done.returncode == 2
    assert {name: verdict for name, (verdict, _) in found.items()} == {
        "G": "failed",
        "A": "failed",
        "L": "failed",
        "W": "known failure",
        "O": "known failure",
        "M": "input error",
    }
    assert "seems to be gone" in found["G"][1]
    assert "another cause" in found["A"][1]
    assert "did you mean OpenSSL-32878" in found["M"][1]


def test_plain_robot_makes_the_same_tests_and_fails_it_too(folder):
    robot = [sys.executable, "-m", "robot", "--include", "usual", "-d", "plain", "own.robot"]
    done = subprocess.run(robot, cwd=folder, capture_output=True, text=True)

    assert done.returncode == 1
    assert "5 tests, 4 passed, 1 failed" in done.stdout
    assert "Sound, ldacs, DTLS 1.2" in done.stdout
    assert "Known failure: OpenSSL-32878" in done.stdout
