"""A slip in a suite never makes a test easier than it reads."""

import pytest

from aerorig.core.errors import UsageError
from tests.verdicts.test_a_test import SHAKE, assert_rows, plain

SEND = f"{SHAKE} | Send Message  client"
AT_MOST = "Measurement Should Be At Most"
EXPIRED = "Start Server  flaw=expired | ${r} =  Attempt Handshake"


def test_a_limit_that_is_lost_or_means_nothing_is_an_input_error(judge):
    rows = plain(
        (f"{SEND}  CLIMB TO FL350 within_s=0.001", "input error", "the argument within_s"),
        (f"{SEND}  within=0.001", "input error", "the argument within_s"),
        (f"{SEND}  WILCO  within=0.001", "input error", "expected 1 to 2"),
        (f"{SEND}  WILCO  within_s=inf", "input error", "finite"),
        (f"{SEND}  ALT=350 next=KOK site=EGLL  within_s=1e1", "passed", ""),
        (f"{SHAKE} | {AT_MOST}  link_s  inf", "input error", "finite"),
        (f"{SHAKE} | {AT_MOST}  link_s  1 6", "input error", "'1 6'"),
        (f"{SHAKE} | {AT_MOST}  link_s  3,5", "input error", "'3,5'"),
        (f"{SHAKE} | {AT_MOST}  link_s 16", "input error", "expected 2"),
        (f"{SHAKE} | {AT_MOST}  link_s  ${{16}} | {AT_MOST}  link_s  15.5", "passed", ""),
        (f"{SHAKE} | {AT_MOST}  link_s  ${{0.001}}", "failed", "at most 0.001"),
    )
    assert_rows(judge, rows)


def test_no_step_discards_a_setting_that_was_never_used(judge):
    slow, atn = "Use Link  packet  delay_s=0.4", "Use Profile  atn-ips"
    rows = plain(
        (f"Configure DTLS  kex=ML-KEM-768 | {atn} | {SHAKE}", "input error", "discard kex"),
        (f"Configure DTLS  kex=X25519MLKEM768 | {atn} | {SHAKE}", "input error", "discard kex"),
        (f"Configure DTLS  mtu=300 | {atn} | {SHAKE}", "input error", "discard mtu"),
        (f"Start Server  flaw=expired | {atn} | {SHAKE}", "input error", "discard server_flaw"),
        (f"{slow} | Use Link  packet  loss=0 | {SHAKE}", "input error", "discard delay_s"),
        (f"{slow} | Use Link  packet  delay_s=0.1 | {SHAKE}", "passed", ""),
        (f"{slow} | {SHAKE} | Use Link  packet | {SHAKE}", "passed", ""),
        (f"{slow} | Use Link  ldacs | {SHAKE}", "passed", ""),
        (f"Configure DTLS  kex=X25519 | {atn}  kex=P-384 | {SHAKE}", "passed", ""),
        (f"Configure DTLS  kex=X25519 | {SHAKE} | {atn} | {SHAKE}", "passed", ""),
    )
    assert_rows(judge, rows)
    inherited = plain((f"Use Link  packet | {SHAKE}", "input error", "discard delay_s"))
    assert_rows(judge, inherited, settings=f"Suite Setup  {slow}")


def test_a_name_is_held_to_what_it_says_of_the_handshake(judge):
    classical = f"Configure DTLS  kex=X25519  cert=ECDSA-P256 | {SHAKE}"
    strong = f"Configure DTLS  cert=ML-DSA-44  mutual=true | {SHAKE}"
    rows = [
        ("Post-Quantum Handshake", "", classical, "failed", '"Post-Quantum"'),
        ("Hybrid Handshake", "", classical, "failed", '"Hybrid"'),
        ("Mutually Authenticated", "", classical, "failed", '"Mutually"'),
        ("Fully Post-Quantum", "", SHAKE, "failed", '"Fully Post-Quantum"'),
        ("Fully Post-Quantum Mutual Hybrid", "", strong, "passed", ""),
        ("Without Post-Quantum Keys", "about:X25519", classical, "passed", ""),
    ]
    assert_rows(judge, rows)


def test_a_limit_after_a_loop_holds_for_every_round(judge):
    busy = f"Use Link  vhf  load=0.5 | ${{first}} =  {SHAKE} | FOR  ${{n}}  IN RANGE  50"
    until = f"{busy} | ${{r}} =  {SHAKE} | IF  $r.link_s %s $first.link_s  BREAK | END"
    other = f"Use Link  packet  delay_s=9 | {SHAKE} | Use Link  packet | {SHAKE}"
    at_least = "Measurement Should Be At Least"
    rows = plain(
        (f"{until % '<'} | {AT_MOST}  link_s  ${{r.link_s}}", "failed", "like it before"),
        (f"{until % '>'} | {at_least}  link_s  ${{r.link_s}}", "failed", "like it before"),
        (f"{until % '<'} | Handshake Should Have Ended Within  600", "passed", ""),
        (f"{SHAKE} | {SHAKE} | {AT_MOST}  link_s  600", "passed", ""),
        (f"{other} | {AT_MOST}  link_s  9", "passed", ""),
    )
    ran = assert_rows(judge, rows)
    rounds = [each["result"]["link_s"] for each in ran.tests["T0"]["attempts"][0]["handshakes"]]
    assert f"link_s of handshake {1 + rounds.index(max(rounds))} " in ran.tests["T0"]["message"]


def test_a_check_that_ignores_how_a_handshake_ended_does_not_excuse_its_failure(judge):
    rows = plain(
        (f"{EXPIRED} | Should Not Be Empty  ${{r}}", "failed", "nothing checked it"),
        (f"{EXPIRED} | Log  ${{r.ok}} | Should Be Equal  ${{r.link}}  packet", "failed", "nothing"),
        (f"{EXPIRED} | Should Not Be True  ${{r.ok}}", "passed", ""),
        (f"{EXPIRED} | VAR  ${{n}}  ${{r}}[ok] | Should Not Be True  ${{n}}", "passed", ""),
        (f"{EXPIRED} | Handshake Should Have Failed", "passed", ""),
    )
    assert_rows(judge, rows)


@pytest.mark.parametrize(
    "tags",
    [
        "id:A req:SEC-001",
        "vhf req:SEC-001",
        "req:SEC-001,SEC-002",
        "req:SEC-001 SEC-002",
        "req=SEC-001",
        "reqs:SEC-001",
    ],
)
def test_a_tag_that_would_lose_its_requirement_is_refused(judge, tags):
    with pytest.raises(UsageError, match=f'line \\d+: the tag "{tags}"'):
        judge(f"A\n  [Tags]  {tags}\n  {SHAKE}\n")
