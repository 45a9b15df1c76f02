"""In DTLS and TLS alike, no claim of a bench file and no garbled message makes a pass."""

import pytest

from aerorig.analysis.garbling import _beyond_an_echo, _spoilt_line
from tests.peers.stacks import build
from tests.protocols.dtls.own_stacks import write_bench

S_SERVER = "openssl s_server -quiet -accept {address} -cert {cert} -key {key}"
S_CLIENT = "openssl s_client -quiet -connect {address} -CAfile {ca}"
SET_UP = {
    "dtls": "Test Setup    Use Link    packet",
    "tls": "Suite Setup    Configure TLS\nTest Setup    Use Link    packet    delay_s=1",
}
SENDS = "Sends\n    [Tags]    id:T\n    Complete Handshake\n    Send Message    {}    CLIMB\\n\n"


@pytest.mark.parametrize(
    ("protocol", "data", "edit", "words"),
    [
        ("dtls", "echo", "", None),
        ("dtls", "echo", "s/^CLIMB/DO NOT &/", "sent back what it was not given: b'DO NOT CLIMB"),
        ("dtls", "echo", "p", "sent back what it was not given"),
        ("dtls", "lines", "s/^CLIMB/DO NOT &/", "added to the line b'CLIMB"),
        ("dtls", "lines", "1i Welcome", None),
        ("tls", "echo", "s/^CLIMB/DO NOT &/", "sent back what it was not given: b'DO NOT CLIMB"),
        ("tls", "echo", "s/^/X/", "sent back what it was not given: b'X"),
    ],
)
def test_a_message_must_come_as_it_was_given(judge, tmp_path, protocol, data, edit, words):
    server = S_SERVER + (" -dtls1_2" if protocol == "dtls" else " -tls1_2")
    script = f"sed -u '{edit}' | {server}"
    if data == "echo":
        script = f"mkfifo f; exec 3<>f; rm f; exec <&3; {script} >&3 2>/dev/null"
    stack = {"command": ["sh", "-c", script], "data": data, protocol: "1.2"}
    bench = write_bench(tmp_path, server=stack)
    tests = SENDS.format("client" if data == "echo" else "server")
    test = judge(tests, "--bench", bench, settings=SET_UP[protocol]).tests["T"]

    assert test["verdict"] == ("failed" if words else "passed"), test["message"]
    assert (words or "") in test["message"]


@pytest.mark.parametrize(
    ("data", "stray"),
    [(b"AABC", b""), (b"BCA", b""), (b"AB", b""), (b"BCBC", b"BC"), (b"AXBC", b"XBC")],
)
def test_an_echo_may_lose_and_reorder_but_not_add(data, stray):
    assert _beyond_an_echo(data, [b"A", b"A", b"BC"]) == stray


@pytest.mark.parametrize(
    ("data", "line"),
    [(b"A\nBA\n", None), (b"Hi\nA\n", None), (b"A\nA\n", b"A\n"), (b"XA\nBA\n", b"A\n")],
)
def test_a_line_must_be_whole_and_single(data, line):
    assert _spoilt_line(data, [b"A\n", b"BA\n"]) == line


CLAIMS = """\
Completes
    [Tags]    id:A
    Complete Handshake
Has ECDSA-P256
    [Tags]    id:B
    Attempt Handshake
    Send Message    client    CLIMB
"""


@pytest.mark.xdist_group("wolfssl")
@pytest.mark.parametrize("protocol", ["dtls", "tls"])
def test_a_hidden_certificate_is_not_taken_from_the_bench_file(judge, tmp_path, protocol):
    if protocol == "tls":
        stacks = {
            "client": {"command": S_CLIENT + " -groups P-256", "tls": "1.3", "kex": "P-256"},
            "server": {"command": S_SERVER, "tls": "1.3", "kex": "P-256"},
        }
    else:
        files = {"client": "--ca {ca}", "server": "--cert {cert} --key {key}"}
        start = f"{build('wolfssl')} %s {{host}} {{port}} --groups ML-KEM-512 --timer 60 %s"
        stacks = {
            side: {"command": start % (side, given), "dtls": "1.3", "kex": "ML-KEM-512"}
            for side, given in files.items()
        }
    claimed = {side: table | {"cert": "ECDSA-P256"} for side, table in stacks.items()}
    ran = judge(CLAIMS, "--bench", write_bench(tmp_path, **claimed), settings=SET_UP[protocol])

    assert [ran.tests[each]["verdict"] for each in "AB"] == ["skipped", "failed"]
    assert "nothing shows that the server's is ECDSA-P256" in ran.tests["A"]["message"]
    assert "state ECDSA-P256, but no handshake had that" in ran.tests["B"]["message"]
