"""The policy suite against Debian's OpenSSL, set up soundly and with one weakness after another."""

import hashlib
import json

import pytest

from tests.protocols.dtls.own_stacks import write_bench
from tests.wire.openssl_traffic import openssl

COMMANDS = {
    "client": "openssl s_client -quiet -connect {address} -CAfile {ca} -verify_return_error",
    "server": "openssl s_server -quiet -accept {address} -cert {cert} -key {key}",
}
SOUND = "-dtls1_2 -cipher ECDHE+AESGCM"
LAX = "-dtls -cipher ALL:eNULL:@SECLEVEL=0 -min_protocol DTLSv1"
long = pytest.mark.long


@pytest.fixture
def run(aerorig, tmp_path):
    def run(side, options, *arguments, **keys):
        stack = {"command": f"{COMMANDS[side]} {options}", "dtls": "1.2"}
        bench = write_bench(tmp_path, **{side: stack}, **keys)
        done = aerorig("run", "policy", "--bench", bench, "--json", "--out", "out", *arguments)
        ran = [e for e in done.lines if e["verdict"] not in ("not applicable", "not run")]
        return done.code, {each["id"][5:7]: each for each in ran}

    return run


def only(*numbers):
    return [word for number in numbers for word in ("--include", f"id:POLI-{number}*")]


def test_a_server_that_accepts_null_fails_and_the_bundle_has_the_policy(run, tmp_path):
    text = '[suites]\nallowed = ["TLS_*"]\nforbidden = ["*NULL*"]\nsource = "SRS-9"\n'
    (tmp_path / "ours.toml").write_text(text)
    code, tests = run("server", LAX, *only("02"), policy="ours.toml")
    assert code == 1
    assert tests["02"]["message"] == (
        "The server accepted TLS_ECDHE_ECDSA_WITH_NULL_SHA, TLS_ECDH_anon_WITH_NULL_SHA, "
        "against [suites] in ours.toml, line 1: SRS-9"
    )
    inputs = json.loads((tmp_path / "out/results.json").read_text())["inputs"]
    hashes = [each["sha256"] for each in inputs if each["kind"] == "policy"]
    assert hashlib.sha256(text.encode()).hexdigest() in hashes


def test_a_lax_client_is_caught_in_what_its_hello_does_not_show(run, tmp_path):
    (tmp_path / "ours.toml").write_text("[certificates]\ndistrust_short_roots = true")
    _, tests = run("client", LAX, *only("01", "04", "19"), "--policy", "ours.toml")
    # Before 3.0.20, OpenSSL takes SHA-1 without offering it, as its own `-trace` shows.
    version = tuple(map(int, openssl("version").split()[1].split(".")))
    fault = "accepted" if version < (3, 0, 20) else "offered"
    assert "The client accepted DTLS 1.0" in tests["01"]["message"]
    assert f"The client {fault} ecdsa_sha1" in tests["04"]["message"]
    assert "signed with sha1, from a root on secp192r1" in tests["19"]["message"]


@long
def test_a_lax_server_is_caught_in_each(run):
    options = f"{LAX} -groups secp256k1:P-384 -sigalgs ECDSA+SHA384:ECDSA+SHA1"
    _, tests = run("server", options, *only("01", "03", "04"))
    assert "The server accepted DTLS 1.0" in tests["01"]["message"]
    assert "The server accepted secp256k1" in tests["03"]["message"]
    assert "The server signed with ecdsa_sha1" in tests["04"]["message"]


@long
@pytest.mark.parametrize("side", COMMANDS)
def test_a_sound_stack_passes(run, side):
    code, tests = run(side, f"{SOUND}:@SECLEVEL=3")
    assert [each["message"] for each in tests.values() if each["verdict"] != "passed"] == []
    assert (code, len(tests) >= 9) == (0, True)


@long
def test_a_classical_stack_fails_a_policy_that_requires_post_quantum(run):
    code, tests = run("server", SOUND, *only("17", "18"), "--policy", "post-quantum")
    assert code == 1
    assert "The server accepted the classical P-384" in tests["17"]["message"]
    assert "signed with the classical ecdsa" in tests["18"]["message"]


@long
def test_the_agent_passes_and_its_bundle_can_be_verified_and_replayed(aerorig):
    assert aerorig("run", "policy", "--out", "out").code == 0
    assert aerorig("verify", "out").code == 0
    assert aerorig("replay", "out").code == 0
