"""Faults on the wall clock, with live agents and with another stack."""

import pytest

from tests.protocols.dtls.own_stacks import S_CLIENT, S_SERVER, write_bench

HEAD = """*** Settings ***
Library       aerorig.keywords.Aerorig
Test Setup    Use Link    packet

*** Test Cases ***
"""
FOR_ANY_STACK = """
Signature
    Configure DTLS    mutual=true
    Alter Message    CertificateVerify    signature    sender=client
    Attempt Handshake
    Faults Should Have Happened
    Alert Should Have Been Sent By    server    decrypt_error
    State Should Be    server    failed    bad signature
    No Application Data Should Have Crossed The Link

Disorder
    Configure DTLS    mutual=true
    Duplicate Datagram    Finished    sender=client
    Delay Datagram    ServerHello    by_s=0.1
    Complete Handshake
    Faults Should Have Happened

Replay
    Configure DTLS    mutual=true
    Complete Handshake
    Replay Datagram    application data    number=all
    Faults Should Have Happened
    Fault Should Have Met Silence From    server
    No Message Should Have Been Accepted Since The Fault
    Send Message    client    WILCO

Revoked
    Start Client    flaw=revoked
    Attempt Handshake
    Alert Should Have Been Sent By    server    certificate_revoked

Restart
    Configure DTLS    mutual=true
    Complete Handshake
    Restart    server
    Faults Should Have Happened
    Message Should Not Get Through    client    WILCO
"""
FOR_AGENTS = """
Key Update
    Configure DTLS    timer=120
    Reverse Flight    ClientHello
    Complete Handshake
    Update Keys    client    both=true
    Send Message    server    CLIMB
    Send Message    client    WILCO
    Faults Should Have Happened
    Keys Should Have Been Updated    server
    Keys Should Have Been Updated    client
"""
ACCEPTED_REPLAY = """
Accepted
    Configure DTLS    mutual=true
    Lose Datagram    application data    sender=client    after=handshake
    Complete Handshake
    Check Should Fail    Send Message    client    WILCO
    Replay Datagram    application data    sender=client    after=handshake
    Check Should Fail    No Message Should Have Been Accepted Since The Fault
"""


def verdicts(aerorig, tmp_path, tests, *options):
    (tmp_path / "own.robot").write_text(HEAD + tests)
    done = aerorig("run", "own.robot", "--json", "--seed", 1, *options)
    return {
        line["test"].removeprefix("Own."): (line["verdict"], line["message"]) for line in done.lines
    }


def test_live_agents_take_every_fault(aerorig, tmp_path):
    found = verdicts(aerorig, tmp_path, FOR_ANY_STACK + FOR_AGENTS, "--clock", "wall")

    assert list(found.values()) == [("passed", "")] * 6


def test_another_server_is_judged_where_the_wire_allows(aerorig, tmp_path):
    command = f"{S_SERVER} -CAfile {{ca}} -Verify 1 -verify_return_error"
    stack = {"command": command, "dtls": "1.2", "mutual": True, "patience_s": 5}
    bench = write_bench(tmp_path, server=stack)
    found = verdicts(aerorig, tmp_path, FOR_ANY_STACK + ACCEPTED_REPLAY, "--bench", bench)

    verdict, message = found.pop("Revoked")
    assert (verdict, "revocation list" in message) == ("skipped", True)
    assert list(found.values()) == [("passed", "")] * 5


def test_a_message_that_got_by_before_its_keys_came_is_a_skip(aerorig, tmp_path):
    """The agent has the key to the client's Finished only once that flight has reached it."""
    test = """
Finished
    Alter Message    Finished    sender=client
    Attempt Handshake
    Faults Should Have Happened
"""
    bench = write_bench(tmp_path, client={"command": S_CLIENT, "dtls": "1.2"})
    verdict, message = verdicts(aerorig, tmp_path, test, "--bench", bench)["Finished"]

    assert verdict == "skipped"
    assert "no key log opened the datagrams in time" in message


@pytest.mark.long
def test_the_security_suite_runs_against_another_client(aerorig, tmp_path):
    command = f"{S_CLIENT} -verify_hostname {{name}} -CAstore {{crl}} -crl_check_all"
    bench = write_bench(tmp_path, client={"command": command, "dtls": "1.2"})
    tags = ("--include", "vhfANDdtls1.2")
    found = {
        line["id"]: line
        for line in aerorig("run", "security", "--json", "--bench", bench, *tags).lines
    }

    assert {line["verdict"] for line in found.values()} == {"passed", "not applicable"}, found
    for test in ("02", "04", "06", "09", "13", "20", "24", "37"):
        assert found[f"SECU-{test}-VHF-1.2"]["verdict"] == "passed"
