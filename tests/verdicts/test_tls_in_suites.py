"""No test of DTLS passes on a TLS session, nor one of TLS on DTLS."""

from aerorig.suites.criteria import LIBRARY
from tests.protocols.dtls.own_stacks import write_bench
from tests.verdicts.outputs import run

REFUSED = (
    "Configure TLS    server_flaw=expired",
    "Attempt Handshake",
    "Handshake Should Have Failed",
)
"""A failed handshake has no time, so no load on the machine can spoil these runs."""
CASES = {
    "Sound": (REFUSED, None),
    "TLS 1.3 Is Sound": (REFUSED, None),
    "DTLS Refuses": (REFUSED, "state DTLS, but every handshake was TLS"),
    "TLS 1.2 Refuses": (REFUSED, "state TLS 1.2"),
    "Tagged": (("[Tags]    about:1.3", *REFUSED), "its name or tags state DTLS 1.3"),
    "TLS 1.3 Forgotten": (("Complete Handshake",), "state TLS 1.3"),
    "TLS Forgotten": (("Complete Handshake",), "state TLS or TCP"),
    "Over TCP": (("Complete Handshake",), "state TLS or TCP"),
    "TLS 1.3 Really DTLS": (("Complete Handshake",), "state TLS 1.3"),
    "Plain Tag": (("[Tags]    tls", "Complete Handshake"), "state TLS or TCP"),
    "Version Tag": (("[Tags]    tls1.2", *REFUSED), "state TLS 1.2"),
    "Right Tag": (("[Tags]    tls1.3", *REFUSED), None),
    "Other Tag": (("[Tags]    dtls", *REFUSED), "state DTLS, but"),
    "DTLS Is Not TLS": (("[Tags]    about:1.3", "Complete Handshake"), None),
    "No Cookie": (
        (*REFUSED, "Datagram Should Not Have Been Sent    HelloVerifyRequest"),
        "picking datagrams is for DTLS",
    ),
    "No Resend": ((*REFUSED, "DTLS Should Not Have Resent"), "is for DTLS"),
    "Timers": ((*REFUSED, "Let Every Timer Run Out"), "is for DTLS"),
    "Mixed": (("Configure TLS", "Configure DTLS    kex=P-256", "Complete Handshake"), "are TLS"),
    "Fault": (("Lose Datagram    Certificate", *REFUSED), "faults are for DTLS"),
    "No Segments": (("Complete Handshake", "TCP Should Not Have Resent"), "tcp_resent_segments"),
}


def test_each_protocols_checks_hold_only_for_it(aerorig, tmp_path):
    settings = f"Library    {LIBRARY}\nTest Setup    Use Link    packet    delay_s=0.01"
    tests = ("\n    ".join([name, *steps]) for name, (steps, _) in CASES.items())
    text = "\n".join(["*** Settings ***", settings, "*** Test Cases ***", *tests])
    (tmp_path / "mine.robot").write_text(text + "\n")
    lines = aerorig("run", "mine.robot", "--json").lines

    for (name, (_, words)), line in zip(CASES.items(), lines, strict=True):
        assert (line["verdict"] == "passed") == (words is None), (name, line["message"])
        assert (words or "") in (line["message"] or ""), name


def test_a_client_that_checks_no_name_fails_the_suite(tmp_path):
    command = "openssl s_client -quiet -connect {address} -CAfile {ca} -verify_return_error"
    bench = write_bench(tmp_path, client={"command": command, "tls": "1.2"})
    ran = run(tmp_path / "out", "tls", "--bench", bench, "--include", "id:TLS-10", "--retries", 1)

    assert ran.tests["TLS-10"]["message"].startswith("The client accepted a certificate")


def test_a_dry_run_promises_no_test_of_dtls_on_a_tls_stack(aerorig, tmp_path):
    bench = write_bench(tmp_path, client={"command": "true {address} {ca}", "tls": "1.3"})
    done = aerorig("run", "security", "--bench", bench, "--include", "certificates", "--dry-run")

    assert "speaks TLS, and DTLS was asked for" in " ".join(done.out.split())
