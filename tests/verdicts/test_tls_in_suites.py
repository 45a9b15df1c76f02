"""No test of DTLS passes on a TLS session, nor one of TLS on DTLS."""

from aerorig.suites.criteria import LIBRARY

REFUSED = (
    "Configure TLS    server_flaw=expired",
    "Attempt Handshake",
    "Handshake Should Have Failed",
)
"""A failed handshake has no time, so no load on the machine can spoil these runs."""
CASES = {
    "Sound": (REFUSED, None),
    "TLS 1.3 Is Sound": (REFUSED, None),
    "DTLS Refuses": (REFUSED, "its name states DTLS, but every handshake was TLS"),
    "TLS 1.2 Refuses": (REFUSED, "its name states TLS 1.2"),
    "Tagged": (("[Tags]    about:1.3", *REFUSED), "its name or tags state DTLS 1.3"),
    "TLS 1.3 Forgotten": (("Complete Handshake",), "its name states TLS 1.3"),
    "No Cookie": (
        (*REFUSED, "Datagram Should Not Have Been Sent    HelloVerifyRequest"),
        "picking datagrams is for DTLS",
    ),
    "No Resend": ((*REFUSED, "DTLS Should Not Have Resent"), "is for DTLS"),
    "Timers": ((*REFUSED, "Let Every Timer Run Out"), "is for DTLS"),
    "Mixed": (("Configure TLS", "Configure DTLS    kex=P-256", "Complete Handshake"), "are TLS"),
    "Fault": (("Lose Datagram    Certificate", *REFUSED), "faults are for DTLS"),
    "No TCP": (("Complete Handshake", "TCP Should Not Have Resent"), "tcp_resent_segments"),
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
