"""What counts against a run, what the bench file can excuse, and what the trace credits."""

import hashlib
import shutil
from pathlib import Path

import pytest

from aerorig.core.errors import UsageError
from tests.protocols.dtls.own_stacks import S_SERVER, write_bench
from tests.verdicts.outputs import run

SERVER = {"command": S_SERVER, "dtls": "1.2", "kex": "P-384"}
GOOD = "Good\n  [Tags]  id:GOOD  req:HSK-001\n  Complete Handshake\n"
SKIPS = "Skips\n  [Tags]  id:SKIPS  req:HSK-002\n  Skip  no analyser\n"
KNOWN = "Known\n  [Tags]  pr:PR-1\n  Known Defect Should Break  PR-1  Should Be True  0\n"


def test_skips_leave_it_incomplete_and_an_option_changes_only_the_exit_code(judge):
    strict, lax = judge(GOOD + SKIPS), judge(GOOD + SKIPS, "--allow-skips")

    assert (strict.code, lax.code) == (1, 0)
    assert strict.results["verdict"] == lax.results["verdict"] == "incomplete"
    assert strict.trace == lax.trace
    strict.assert_all_agree()
    assert judge(SKIPS, "--allow-skips").code == 1
    with pytest.raises(UsageError, match="for credit allows no skips"):
        judge(GOOD, "--allow-skips", "--for-credit")


def test_each_option_allows_only_its_own_kind(judge):
    options = ("--allow-skips", "--allow-known-failures")
    codes = [
        judge(GOOD + SKIPS + KNOWN, *some).code for some in (options[:1], options[1:], options)
    ]

    assert codes == [1, 1, 0]


def test_what_the_bench_declares_does_not_count_against_it(judge, tmp_path):
    waivers = {"skips": "No analyser <here>.", "W": "Agreed in PR-9."}
    bench = write_bench(tmp_path, lacks=["hf", "client"], server=SERVER, waivers=waivers)
    tests = {
        "V": "on:1.2  on:1.3  req:HSK-003",
        "L": "hf  req:HSK-004",
        "R": "about:client",
        "A": "about:ML-KEM-768",
        "W": "on:1.2  on:packet",
    }
    text = "".join(f"{n}\n  [Tags]  id:{n}  {t}\n  Complete Handshake\n" for n, t in tests.items())
    ran = judge(text + SKIPS, "--bench", bench)

    assert ran.verdicts == {
        "V-1.2": "passed",
        **dict.fromkeys(("V-1.3", "L", "R", "A"), "not applicable"),
        **dict.fromkeys(("W-PACKET-1.2", "SKIPS"), "waived"),
    }
    assert ran.code == 0
    statuses = [ran.requirements[f"HSK-00{n}"] for n in (2, 3, 4)]
    assert statuses == ["incomplete", "passed", "not applicable"]
    listed = ran.report.partition('id="excused"')[2].partition("</table>")[0]
    assert "No analyser &lt;here&gt;." in listed
    assert "the bench lacks the hf link" in listed
    ran.assert_all_agree()


def test_a_test_that_only_uses_what_the_bench_lacks_is_skipped(judge, tmp_path):
    tests = {"L": "[Tags]  packet  ldacs\n  Use Link  ldacs", "K": "Configure DTLS  kex=X25519"}
    text = "".join(f"{name}\n  {step}\n  Complete Handshake\n" for name, step in tests.items())
    ran = judge(GOOD + text, "--bench", write_bench(tmp_path, lacks=["ldacs", "x25519"]))

    assert list(ran.verdicts.values()) == ["passed", "skipped", "skipped"]


def test_a_run_with_nothing_but_excuses_has_not_passed(judge, tmp_path):
    ran = judge(GOOD, "--bench", write_bench(tmp_path, waivers={"GOOD": "Later."}))

    assert ran.results["verdict"] == "nothing passed"
    ran.assert_all_agree()


@pytest.mark.parametrize(
    ("bench", "tags", "words"),
    [
        ({"waivers": {"GOOD": " "}}, "", "waivers"),
        ({"lacks": ["uhf"]}, "", "did you mean hf"),
        ({}, "about:clinet", "did you mean client"),
        ({"server": SERVER, "item": {"sha256": "0" * 64}}, "", "but the program has"),
    ],
)
def test_a_wrong_declaration_is_refused_before_the_run(judge, tmp_path, bench, tags, words):
    with pytest.raises(UsageError, match=words):
        judge(f"A\n  [Tags]  a  {tags}\n  Fail\n", "--bench", write_bench(tmp_path, **bench))


def test_a_test_of_the_agent_earns_a_users_stack_nothing(judge, tmp_path):
    refusal = "Start Server  issuer=untrusted\n  ${r} =  Attempt Handshake"
    tests = f"""{GOOD}
Alert
  [Tags]  id:ALERT  req:SEC-001
  Complete Handshake
  {refusal}
  Client Should Have Sent Alert  unknown_ca
  No Application Data Should Have Crossed The Link
By The Result
  [Tags]  id:RESULT  req:SEC-002  about:server
  {refusal}
  Should Not Be True  ${{r.ok}}
"""
    item = {"name": "Ground <9>", "part_number": "822-1", "version": "3.1"}
    bench = write_bench(tmp_path, server=SERVER, item=item)
    ran = judge(tests, "--bench", bench, "--operator", "Night shift")

    assert ran.code == 0
    judged = {name: test["judged"] for name, test in ran.tests.items()}
    assert judged == {"GOOD": ["client", "server"], "ALERT": ["client"], "RESULT": ["client"]}
    statuses = [ran.requirements[name] for name in ("HSK-001", "SEC-001", "SEC-002")]
    assert statuses == ["passed", "no test", "no test"]
    credits = {row["test"]: (row["judged"], row["credit"]) for row in ran.trace if row["test"]}
    assert (credits["GOOD"], credits["ALERT"]) == (("client; server", "yes"), ("client", "no"))

    opening = ran.report.partition("<body>")[2].partition('id="verdict"')[0]
    program = hashlib.sha256(Path(shutil.which("openssl")).read_bytes()).hexdigest()
    for words in ("Ground &lt;9&gt;", "822-1", "3.1", program, "Night shift", "1 of "):
        assert words in opening


def test_a_catalogue_maps_shipped_tests_by_id(tmp_path):
    (tmp_path / "needs.csv").write_text(
        "id,text,Shipped tests\n"
        "U-1,Refuses.,SMOKE-04\nU-2,Both.,SMOKE-04; SECU-02\nU-3,Mine.,MINE\n"
        "U-4,Left out.,SMOKE-05\n"
    )
    (tmp_path / "mine.robot").write_text(
        "*** Test Cases ***\nA\n  [Tags]  id:MINE  security\n  Should Be True  1\n"
    )
    options = ("--include", "security", "--requirements", tmp_path / "needs.csv")
    ran = run(tmp_path / "out", "smoke", tmp_path / "mine.robot", *options)

    assert list(ran.requirements.values()) == ["passed", "incomplete", "no test", "incomplete"]
    assert "U-2 also needs SECU-02" in ran.results["cautions"][0]
