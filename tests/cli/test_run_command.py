import json
from xml.etree import ElementTree

import pytest

HEAD = "*** Settings ***\nLibrary    aerorig.keywords.Aerorig\nLibrary    OperatingSystem\n"


@pytest.fixture
def suite(tmp_path):
    def suite(body, settings=""):
        (tmp_path / "mine.robot").write_text(f"{HEAD}{settings}\n*** Test Cases ***\n{body}")
        return "mine.robot"

    return suite


def logged(folder, kind):
    events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    return [event for event in events if event["event"] == kind]


def test_a_run_leaves_its_logs_and_never_overwrites_them(aerorig, tmp_path):
    done = aerorig("run", "smoke", "--exclude", "hf", "--out", "out", "--json")
    folder = tmp_path / "out"

    assert done.code == 0, done.err
    assert [line["verdict"] for line in done.lines] == ["passed"] * 4
    names = {"log.html", "report.html", "output.xml", "junit.xml", "events.jsonl", "capture.pcapng"}
    assert names <= {file.name for file in folder.iterdir()}
    assert ElementTree.parse(folder / "junit.xml").getroot().get("tests") == "4"
    assert len(logged(folder, "result")) == 3

    before = (folder / "events.jsonl").read_bytes()
    assert aerorig("run", "smoke", "--out", "out").code == 2
    assert (folder / "events.jsonl").read_bytes() == before


def test_a_tests_seed_does_not_depend_on_which_others_run(aerorig, tmp_path):
    aerorig("run", "smoke", "--seed", 5, "--include", "vhf", "--out", "both")
    aerorig("run", "smoke", "--seed", 5, "--include", "security", "--out", "one")
    (_, with_other, _), (alone,) = (logged(tmp_path / name, "result") for name in ("both", "one"))

    assert alone["result"]["transcript_sha256"] == with_other["result"]["transcript_sha256"]


def test_each_check_fails_when_it_should(aerorig, suite):
    wrong_after_success = [
        "Handshake Should Have Failed    verify",
        "Negotiated Algorithms Should Be    kex=P-256",
        "Client Should Have Been Authenticated    ECDSA-P384",
        "Client Should Have Sent Alert    unknown_ca",
        "No Application Data Should Have Crossed The Link",
        "DTLS Should Have Resent",
        "Link Should Have Recovered Lost Frames",
        "Measurement Should Be At Most    link_s    0.1",
        "Send Message    client    size=70    within_s=0.001",
        "Text Should Not Have Been On The Air    never sent",
    ]
    steps = [f"Complete Handshake\n    {check}" for check in wrong_after_success] + [
        "Drop Datagrams    99\n    Complete Handshake\n    Datagrams Should Have Been Dropped",
        "Drop Datagrams    1\n    Complete Handshake\n    DTLS Should Not Have Resent",
        "Start Server    issuer=untrusted\n    Complete Handshake",
        "Use Link    vhf    snr_db=0\n    Attempt Handshake\n    Send Message    client    hello",
        "Use Link    vhf    snr_db=0\n    Attempt Handshake\n"
        "    Measurement Should Be At Most    link_s    1000",
        "Use Profile    hamel2023    send=all\n    Complete Handshake\n"
        "    Total Bytes Should Be Near The Thesis    1",
    ]
    done = aerorig("run", suite("".join(f"T{n}\n    {s}\n" for n, s in enumerate(steps))), "--json")

    assert done.code == 1
    assert [line["verdict"] for line in done.lines] == ["failed"] * len(steps)
    assert all(", but should be " in line["message"] for line in done.lines)


def test_suite_settings_hold_and_test_settings_end(aerorig, suite, tmp_path):
    body = "A\n  Configure DTLS  cert=ML-DSA-44\n  Complete Handshake\nB\n  Complete Handshake\n"
    name = suite(body, "Suite Setup    Configure DTLS    kex=P-256\n")

    assert aerorig("run", name, "--out", "out").code == 0
    seen = [(e["result"]["kex"], e["result"]["cert"]) for e in logged(tmp_path / "out", "result")]
    assert seen == [("P-256", "ML-DSA-44"), ("P-256", "ECDSA-P384")]


def test_a_wrong_setting_cannot_be_swallowed(aerorig, suite):
    done = aerorig(
        "run", suite("A\n    Run Keyword And Ignore Error    Use Link    uhf\n"), "--json"
    )

    assert (done.code, done.lines[0]["verdict"]) == (2, "input error")


def test_a_dry_run_estimates_and_touches_nothing(aerorig, suite, tmp_path):
    body = "Short\n  Complete Handshake\nLong\n  Start Server  ML-DSA-87\n  Complete Handshake\n"
    done = aerorig(
        "run", suite(f"{body}Mine\n    Create File    switched\n"), "--dry-run", "--json"
    )
    short, long, mine = done.lines

    assert 0.8 < short["air_s"] < long["air_s"] < long["link_s"]
    assert "OperatingSystem" in mine["stopped_early"]
    assert [file.name for file in tmp_path.iterdir()] == ["mine.robot"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [("smok", "regression, "), ("smoke --include none", "hf, security"), (".", "no test")],
)
def test_nothing_to_run_is_wrong_usage(aerorig, tmp_path, arguments, words):
    done = aerorig("run", *arguments.split())

    assert (done.code, words in done.err) == (2, True), done.err
    assert not (tmp_path / "results").exists()
