"""What a test must show to pass. Each row is a test, its verdict, and words of its message."""

import pytest

from tests.protocols.dtls.own_stacks import S_SERVER, write_bench

SHAKE = "Complete Handshake"
TOO_SLOW = "Measurement Should Be At Most  link_s  0.0001"
KEYWORDS = """
*** Keywords ***
Check Unless
    [Arguments]  ${leave}
    IF  ${leave}  RETURN
    Should Be True  1
Port Should Be Open
    Log  to do
Level Should Be Low
    IF  False  Fail  too high
Judge By The Result
    ${result} =  Attempt Handshake
    Should Be True  random.random() < 0.5
Count Up
    VAR  ${N}  ${N + 1}  scope=TEST
    Should Be True  ${N} > 2
"""


def assert_rows(judge, rows, *options, **settings):
    tests = "".join(
        f"{name if name[0].isupper() else 'T ' + name}\n  [Tags]  id:T{n}  {tags}\n"
        + "".join(f"  {step}\n" for step in steps.split(" | "))
        for n, (name, tags, steps, *_) in enumerate(rows)
    )
    ran = judge(tests + KEYWORDS, *options, **settings)
    for (name, _, _, verdict, words), test in zip(rows, ran.tests.values(), strict=True):
        assert (name, test["verdict"], words in test["message"]) == (name, verdict, True), test[
            "message"
        ]
    return ran


def plain(*rows):
    return [(str(n), "", *row) for n, row in enumerate(rows)]


def test_every_criterion_must_run_and_hold(judge):
    rows = plain(
        ("Attempt Handshake", "failed", "made no check"),
        (f"{SHAKE} | Run Keyword If  False  {TOO_SLOW}", "failed", "never ran"),
        (f"{SHAKE} | Repeat Keyword  0  {TOO_SLOW}", "failed", "never ran"),
        (f"Run Keywords  {SHAKE}  AND  Pass Execution  x  AND  {TOO_SLOW}", "failed", "never ran"),
        (f"Run Keywords  {SHAKE}  AND  Pass Execution  x  AND  {SHAKE}", "failed", "never ran"),
        ("Check Unless  False | Check Unless  True", "failed", "never ran"),
        (f"{SHAKE} | Port Should Be Open", "failed", "a check in Port Should Be Open"),
        ("Level Should Be Low", "passed", ""),
        (f"Run Keyword If  False  {TOO_SLOW}  ELSE  {SHAKE}", "passed", ""),
        (f"FOR  ${{n}}  IN  1  2 | IF  ${{n}} == 2  {SHAKE} | END", "passed", ""),
        (f"{SHAKE} | [Teardown]  Run Keyword If Test Failed  {TOO_SLOW}", "passed", ""),
        (f"{SHAKE} | Run Keyword If  True  Check Should Fail  {TOO_SLOW}", "passed", ""),
        (f"IF  False | {SHAKE} | ELSE | Skip  no board | END", "skipped", "no board"),
    )
    ran = assert_rows(judge, rows)

    assert ran.tests["T8"]["attempts"][0]["set_aside"] == ["Measurement Should Be At Most"]


def test_a_failed_check_cannot_be_swallowed(judge):
    swallow = "Run Keyword And Ignore Error"
    rows = plain(
        (f"{SHAKE} | ${{ok}} =  Run Keyword And Return Status  {TOO_SLOW}", "failed", "link_s"),
        (f"{SHAKE} | Run Keyword And Expect Error  *  {TOO_SLOW}", "failed", "link_s"),
        (f"{SHAKE} | Run Keyword And Warn On Failure  {TOO_SLOW}", "failed", "link_s"),
        (f"{SHAKE} | {swallow}  {TOO_SLOW.replace('0.0001', 'soon')}", "input error", "soon"),
        (f"{SHAKE} | {swallow}  Mesurement Should Be At Most  link_s  1", "failed", "No keyword"),
        (f"{SHAKE} | {swallow}  Should Be Equal  1  2", "failed", "1 != 2"),
        ("Evaluate  random.seed(0) | Wait Until Keyword Succeeds  9x  0  Judge By The Result",
         "failed", "Should Be True"),
        (f"{SHAKE} | Fail  x | [Teardown]  Pass Execution  fine", "failed", "x"),
        (f"{SHAKE} | {swallow}  Fail  too slow", "failed", "too slow"),
        ("Run Keyword And Expect Error  *  Complete Handshaek", "failed", "slip"),
        ("Run Keyword And Expect Error  *  Should Be True  ${result.ok}", "failed", "slip"),
        (f"{SHAKE} | Check Should Fail  Client Should Have Sent Alert  unknwn_ca", "input error",
         "did you mean unknown_ca"),
        (f"{SHAKE} | Check Should Fail  {TOO_SLOW}", "passed", ""),
        ("Set Test Variable  $N  ${0} | Wait Until Keyword Succeeds  5  0  Count Up", "passed", ""),
        (f"${{on}} =  Run Keyword And Return Status  Should Be True  0 | {SHAKE}", "passed", ""),
        ("${same} =  Run Keyword And Return Status  Should Be Equal  1  1", "failed", "no check"),
        ("Run Keyword And Expect Error  1 != 2  Should Be Equal  1  2", "passed", ""),
    )  # fmt: skip
    assert_rows(judge, rows)


def test_the_log_must_bear_out_the_name_and_the_tags(judge):
    rows = [
        ("Completes On HF", "", SHAKE, "failed", "the hf link"),
        ("Completes In DTLS 1.2", "", SHAKE, "failed", "DTLS 1.2"),
        ("Completes With ML-DSA-65", "", SHAKE, "failed", "ML-DSA-65"),
        ("Completes With ML-KEM-768 In DTLS 1.3", "packet", SHAKE, "passed", ""),
        ("The VHF Radio Is Calibrated", "", "Should Be True  1", "passed", ""),
        ("tagged", "vhf", SHAKE, "failed", "the vhf link"),
        ("about", "about:Falcon-512", SHAKE, "failed", "Falcon-512"),
        ("idle", "on:packet", "Should Be True  1", "failed", "nothing ran on that"),
        ("sides", "on:1.2", "Configure DTLS  client_dtls=1.3  server_dtls=1.3 | Attempt Handshake"
         " | Handshake Should Have Failed", "failed", "used 1.3"),
        ("profile", "on:1.2", f"Use Profile  hamel2023  dtls=${{DTLS}} | {SHAKE}", "passed", ""),
        ("branch", "on:1.2", f'{SHAKE} | IF  "${{DTLS}}" == "1.3"  {TOO_SLOW}', "passed", ""),
        ("never", "on:1.3", f"{SHAKE} | IF  $DTLS == 1.3  {TOO_SLOW}", "failed", "never ran"),
        ("Completes Over Satellite", "", SHAKE, "failed", "the satellite link"),
        ("Never Falls Back To DTLS 1.2", "about:1.3", SHAKE, "passed", ""),
        ("nobody", "about:server", "Should Be True  1", "failed", "nothing crossed"),
        ("set-up", "on:ldacs", SHAKE, "input error", "on:ldacs"),
        ("stale", "", f"{SHAKE} | Start Server  issuer=untrusted | Handshake Should Have Succeeded",
         "input error", "settings have changed"),
        ("again", "", f"{SHAKE} | Use Link  ldacs | Attempt Reconnection", "input error",
         "a new handshake must come first"),
        ("same", "", f"{SHAKE} | Use Link  packet | Send Message  client  WILCO", "passed", ""),
    ]  # fmt: skip
    assert_rows(judge, rows)


def test_a_variant_holds_for_the_tests_own_set_up_and_keeps_the_suites_settings(judge):
    settings = f"Suite Setup  Use Link  ldacs  rate=1000\nTest Setup  {SHAKE}"
    ran = judge("A\n  [Tags]  id:A  on:ldacs  on:1.2\n  Should Be True  1\n", settings=settings)
    (handshake,) = ran.tests["A-LDACS-1.2"]["attempts"][0]["handshakes"]

    assert ran.code == 0
    assert [handshake["result"][key] for key in ("link", "rate", "dtls")] == ["ldacs", 1000, "1.2"]


def test_a_fault_must_happen_and_a_refusal_must_be_asked_for(judge):
    dead, unsure = (
        "Use Link  vhf  snr_db=0",
        "${r} =  Attempt Handshake | Should Not Be True  ${r.ok}",
    )
    rows = plain(
        (f"Drop Datagrams  99 | {SHAKE}", "failed", "drop datagram 99"),
        (f"Drop Datagrams  1 | Drop Datagrams  2 | {SHAKE}", "failed", "drop datagram 1"),
        (f"{SHAKE} | Lose Datagram  application data", "failed", "no handshake followed"),
        (f"Lose Datagram | Clear Faults | {SHAKE}", "failed", "no handshake followed"),
        (f"Lose Datagram  NewSessionTicket | {SHAKE} | Clear Faults | {SHAKE}", "failed", "never"),
        (f"{SHAKE} | Replay Datagram  KeyUpdate", "failed", "never happened"),
        (f"Lose Datagram  number=99 | {SHAKE} | [Teardown]  Skip  x", "failed", "never happened"),
        (f"Lose Datagram  application data  after=handshake | {SHAKE}", "failed", "never happened"),
        (f"Lose Datagram | {SHAKE}", "passed", ""),
        (f"Attempt Handshake | {SHAKE}", "failed", "nothing checked it"),
        ("${a} =  Attempt Handshake | ${b} =  Attempt Handshake | Should Be True  $a.ok and $b.ok",
         "passed", ""),
        ("Start Client  flaw=expired  kex=P-256 | Attempt Handshake"
         " | Handshake Should Never Have Completed For  server", "failed", "expired certificate"),
        (f"{SHAKE} | Datagram Should Not Have Been Sent  ACK  after=KeyUpdate", "failed", "count"),
        (f"{dead} | {unsure}", "failed", "sent nothing"),
        (f"{dead} | Attempt Handshake | Handshake Should Have Failed  failed", "failed", "nothing"),
        (f"{dead} | Attempt Handshake | Handshake Should Have Failed  link set-up", "passed", ""),
        (f"{SHAKE} | {dead} | {unsure}", "passed", ""),
        ("Lose Datagram  number=all | Attempt Handshake"
         " | Handshake Should Never Have Completed For  server", "failed", "reached the server"),
        ("Start Server  issuer=untrusted | Attempt Handshake"
         " | Handshake Should Have Ended Within  9", "failed", "meets no limit"),
    )  # fmt: skip
    assert_rows(judge, rows)


def test_an_agent_that_has_no_hello_to_send_shows_no_refusal(judge, tmp_path):
    weak = {"command": f"{S_SERVER} -cipher ALL:eNULL:@SECLEVEL=0", "dtls": "1.2"}
    null = "Configure DTLS  cipher_suite=TLS_ECDHE_ECDSA_WITH_NULL_SHA | ${r} =  Attempt Handshake"
    rows = plain(
        (f"{null} | Should Not Be True  ${{r.ok}}", "failed", "the client sent nothing"),
        (f"{null} | Handshake Should Never Have Completed For  server", "failed", "reached"),
    )
    assert_rows(judge, rows, "--bench", write_bench(tmp_path, server=weak))


@pytest.mark.parametrize(
    ("end", "words"),
    [
        ("kill -SEGV $$", "signal 11"),
        ("exit 134", "exit code 134"),
        ("echo 'panic: index out of range'; exit 2", "index out of range"),
    ],
)
def test_a_program_that_crashes_once_has_failed_for_good(judge, tmp_path, end, words):
    script = f"if [ -e crashed ]; then exec {S_SERVER}; fi; touch crashed; {end}"
    bench = write_bench(tmp_path, server={"command": ["sh", "-c", script], "dtls": "1.2"})
    rows = plain((SHAKE, "failed", words))
    ran = assert_rows(judge, rows, "--bench", bench, "--retries", 1)

    assert [each["verdict"] for each in ran.tests["T0"]["attempts"]] == ["failed", "passed"]
    assert ran.code == 1


def test_a_crash_after_a_proper_refusal_fails_too(judge, tmp_path):
    script = f"{S_SERVER} -Verify 1 -verify_return_error -naccept 1; kill -ABRT $$"
    server = {"command": ["sh", "-c", script], "dtls": "1.2", "mutual": True}
    steps = "Attempt Handshake | Server Should Have Sent Alert  unknown_ca"

    assert_rows(
        judge, plain((steps, "failed", "signal 6")), "--bench", write_bench(tmp_path, server=server)
    )


def test_no_retry_makes_up_for_a_program_that_did_not_start(judge, tmp_path):
    script = f"if [ -e tried ]; then exec {S_SERVER}; fi; touch tried; exit 1"
    bench = write_bench(tmp_path, server={"command": ["sh", "-c", script], "dtls": "1.2"})

    assert_rows(
        judge, plain((SHAKE, "bench error", "exit code 1")), "--bench", bench, "--retries", 2
    )
