"""The shipped suites on other people's programs: sound ones pass, and broken ones are named."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from aerorig.cli.main import app
from aerorig.core.errors import UsageError
from tests.peers.stacks import PEERS
from tests.protocols.dtls.own_stacks import S_CLIENT, S_SERVER, write_bench
from tests.verdicts.outputs import run
from tests.verdicts.test_a_test import assert_rows, plain

CASES = Path(__file__).with_name("cases")
TRUSTING = {"command": "openssl s_client -dtls1_2 -quiet -connect {address}", "dtls": "1.2"}
CAREFUL = {"command": S_CLIENT, "dtls": "1.2"}
SERVER = {"command": S_SERVER, "dtls": "1.2"}
FIXED_SERVER = SERVER | {
    "command": S_SERVER.format(address="{address}", cert="pki/server.pem", key="pki/server.key")
}
REFUSES = "Handshake Should Be Refused By  client"


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def only(*ids):
    return [word for each in ids for word in ("--include", f"id:{each}")]


@pytest.fixture
def pki(tmp_path):
    assert command("certs", "--out", tmp_path / "pki").exit_code == 0
    return tmp_path / "pki"


@pytest.mark.parametrize(
    ("bench", "removed"),
    [
        ({}, ""),
        ({"client": TRUSTING | {"command": TRUSTING["command"] + " -CAfile {ca}"}}, ""),
        ({"lacks": ["vhf", "hf", "server", "revocation"]}, ""),
        ({"certificates": "pki"}, "ca.key"),
        ({"certificates": "pki", "server": FIXED_SERVER}, "*.key"),
    ],
)
def test_a_client_that_verifies_nothing_fails_the_default_suite(tmp_path, pki, bench, removed):
    for key in pki.glob(removed) if removed else ():
        key.unlink()
    file = write_bench(tmp_path, **{"client": TRUSTING} | bench)
    ran = run(tmp_path / "out", "--bench", file, *only("REG-09"))

    assert ran.code == 1
    assert ran.tests["REG-09"]["message"].startswith(
        "The client accepted a certificate from an unknown authority: it sent its Finished"
    )
    assert ran.requirements["SEC-001"] == "failed"


@pytest.mark.parametrize(
    ("excuse", "words"),
    [({"waivers": {"REG-09": "Later."}}, "can't be waived"), ({"lacks": "client"}, "can't lack")],
)
def test_no_bench_excuses_it(tmp_path, excuse, words):
    with pytest.raises(UsageError, match=words):
        run(tmp_path / "out", "--bench", write_bench(tmp_path, client=TRUSTING, **excuse))


@pytest.mark.parametrize(
    ("options", "failures"),
    [
        ("-verify_hostname {name}", {}),
        ("", {"REG-22": "accepted a certificate for another name"}),
        ("-verify_hostname {name} -no_check_time", {"REG-23": "accepted an expired certificate"}),
    ],
)
def test_the_default_suite_fails_a_client_that_checks_no_name_or_date(tmp_path, options, failures):
    bench = write_bench(tmp_path, client=CAREFUL | {"command": f"{S_CLIENT} {options}"})
    ran = run(tmp_path / "out", "--bench", bench, *only("REG-22", "REG-23"))

    assert ran.code == bool(failures)
    assert {id for id, test in ran.tests.items() if test["verdict"] != "passed"} == set(failures)
    assert all(words in ran.tests[id]["message"] for id, words in failures.items())


def test_the_default_suite_fails_a_mutual_server_that_checks_no_date(tmp_path):
    lax = f"{S_SERVER} -CAfile {{ca}} -Verify 4 -verify_return_error -no_check_time"
    bench = write_bench(tmp_path, server=SERVER | {"command": lax, "mutual": True})
    ran = run(tmp_path / "out", "--bench", bench, *only("REG-24"))

    assert "The server accepted an expired certificate" in ran.tests["REG-24"]["message"]


def test_a_mutual_server_that_only_asks_for_a_certificate_fails_the_default_suite(tmp_path):
    lax = f"{S_SERVER} -CAfile {{ca}} -verify 4 -verify_return_error"
    bench = write_bench(tmp_path, server=SERVER | {"command": lax, "mutual": True})
    ran = run(tmp_path / "out", "--bench", bench, *only("REG-21"))

    assert "The server accepted a client without a certificate" in ran.tests["REG-21"]["message"]
    assert ran.requirements["HSK-005"] == "failed"


@pytest.mark.parametrize(
    ("shell", "clock"), [("sh", "simulated"), ("bash", "wall"), ("env A=1 bash", "wall")]
)
def test_a_wrapper_that_ends_well_hides_no_crash(judge, tmp_path, shell, clock):
    """The client refuses the certificate, with an alert, and then dies inside a pipeline."""
    script = f"sh -c '{S_CLIENT}; kill -SEGV $$' 2>/dev/null | cat; true"
    client = CAREFUL | {"command": [*shell.split(), "-c", script]}
    bench = write_bench(tmp_path, clock=clock, client=client)
    steps = "Start Server  flaw=expired | Attempt Handshake | Let Time Pass  2"
    rows = plain((f"{steps} | Handshake Should Have Failed", "failed", "signal 11"))

    assert_rows(judge, rows, "--bench", bench)


def test_a_client_that_refuses_everything_shows_no_refusal(judge, tmp_path):
    picky = CAREFUL | {"command": f"{S_CLIENT} -verify_hostname nobody.test"}
    rows = plain((f"Start Server  flaw=expired | {REFUSES}", "failed", "fails even without an exp"))

    assert_rows(judge, rows, "--bench", write_bench(tmp_path, client=picky))


def test_a_refusal_is_judged_by_the_wire_and_not_by_its_words(judge, tmp_path):
    expired = "Start Server  flaw=expired"
    rows = plain(
        (f"{expired} | {REFUSES}  unknown_ca  in the agent's words", "passed", ""),
        (f"{expired} | Lose Datagram  Alert  number=all | {REFUSES}", "passed", ""),
        (f"Alter Message  Finished  sender=server | {REFUSES}", "passed", ""),
        (f"{expired} | Lose Datagram  sender=server  number=all | {REFUSES}", "failed", "reached"),
        (f"Start Server  flaw=wrong-name | {REFUSES}", "failed", "accepted a certificate for an"),
        (f"Start Server  flaw=revoked | {REFUSES}", "skipped", "add {crl}"),
        (REFUSES, "input error", "nothing to refuse"),
    )
    assert_rows(judge, rows, "--bench", write_bench(tmp_path, client=CAREFUL))


def test_a_server_that_goes_on_has_not_refused_although_the_agent_does(judge, tmp_path):
    steps = "Alter Message  ServerHello  random | Handshake Should Be Refused By  server"
    rows = plain((steps, "failed", "until the client sent decrypt_error"))

    assert_rows(judge, rows, "--bench", write_bench(tmp_path, server=SERVER))


def test_a_client_that_takes_a_wrong_finished_is_caught_by_its_data(tmp_path):
    """In DTLS 1.2 it has sent its own Finished by then, so only a message can show it."""
    bench = PEERS["mbedtls"].bench(tmp_path, "client", "finished-unchecked")
    ran = run(tmp_path / "out", "security", "--bench", bench, *only("SECU-30-VHF-1.2-CLIENT"))

    (test,) = ran.tests.values()
    assert test["message"].startswith("The client accepted a wrong Finished: it took application")


def test_a_stack_that_was_set_up_beforehand_meets_every_flaw(judge, tmp_path, pki):
    """The stack is OpenSSL 3.0, so its alerts are an outside reading of each certificate."""
    fixed = S_CLIENT.replace("{ca}", "pki/ca.pem") + " -verify_hostname ground.test"
    client = CAREFUL | {"command": f"{fixed} -CAstore pki/crl.pem -crl_check_all"}
    chain = "Configure DTLS  chain_length=3  send=without-root | "
    alerts = {
        "expired": "certificate_expired",
        "revoked": "certificate_revoked",
        "wrong-name": "bad_certificate",
        "forged": "decrypt_error",
        "wrong-purpose": "unsupported_certificate",
        "issued-by-a-leaf": "unknown_ca",
        "expired-authority": "certificate_expired",
        "revoked-authority": "certificate_revoked",
    }
    steps = (
        f"{chain * flaw.endswith('authority')}Start Server  flaw={flaw} | {REFUSES}"
        f" | Client Should Have Sent Alert  {alert}"
        for flaw, alert in alerts.items()
    )
    bench = write_bench(tmp_path, certificates="pki", client=client)

    assert_rows(judge, plain(*((each, "passed", "") for each in steps)), "--bench", bench)


def test_no_seed_gives_a_key_that_the_fixed_authority_has_certified(judge, tmp_path, pki):
    script = f"cat {{key}} >> keys; exec {S_SERVER}"
    server = SERVER | {"command": ["sh", "-c", script]}
    bench = write_bench(tmp_path, certificates="pki", server=server)
    for _ in range(2):
        assert (
            judge("A\n  Configure DTLS  send=all\n  Complete Handshake\n", "--bench", bench).code
            == 0
        )

    first, second = (tmp_path / "keys").read_text().split("-----BEGIN")[1:]
    assert first != second


def test_a_server_that_asks_for_no_certificate_still_gets_whole_files(judge, tmp_path):
    check = "openssl verify -CAfile {ca} -CRLfile {crl} -crl_check {cert} && test {name}"
    server = SERVER | {"command": ["sh", "-c", f"{check} = aircraft.test && exec {S_SERVER}"]}

    rows = plain(("Complete Handshake", "passed", ""))
    assert_rows(judge, rows, "--bench", write_bench(tmp_path, server=server))


def test_an_echo_that_logs_its_messages_is_judged_by_what_it_sends_back(judge, tmp_path):
    script = f"rm -f loop; mkfifo loop; {S_SERVER} <> loop | tee loop"
    server = SERVER | {"command": ["sh", "-c", script], "data": "echo"}
    steps = (
        "Complete Handshake | Send Message  server  CLIMB"
        " | Replay Datagram  application data  sender=client  number=all"
        " | No Message Should Have Been Accepted Since The Fault"
        " | Each Message Should Have Been Accepted Once"
    )
    assert_rows(
        judge, plain((steps, "passed", "")), "--bench", write_bench(tmp_path, server=server)
    )


def test_a_client_that_offers_null_suites_fails_and_they_are_named(tmp_path):
    bench = CASES / "client-offers-null.toml"
    ran = run(tmp_path / "out", "security", "--bench", bench, *only("SECU-37-VHF-1.2"))

    (test,) = ran.tests.values()
    assert (ran.code, test["verdict"]) == (1, "failed")
    for suite in ("TLS_ECDHE_ECDSA_WITH_NULL_SHA", "TLS_ECDH_anon_WITH_AES_256_CBC_SHA"):
        assert suite in test["message"]


def test_a_server_that_accepts_weak_suites_refuses_none(tmp_path):
    bench = CASES / "server-accepts-null.toml"
    ran = run(tmp_path / "out", CASES / "weak-suites.robot", "--bench", bench)

    assert list(ran.verdicts.values()) == ["failed"] * 4


def test_what_the_rigs_own_side_ends_is_no_refusal_by_the_stack(judge, tmp_path):
    """The server signs with a key of its own, which the agent's client doesn't trust."""
    script = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-384 -nodes -subj /CN=x"
        f" -keyout {{key}} -out {{cert}} && exec {S_SERVER}"
    )
    rows = plain(
        ("${r} =  Attempt Handshake | Should Not Be True  ${r.ok}", "failed", "own client ended"),
        ("Attempt Handshake | Handshake Should Never Have Completed For  server", "failed", "own"),
        ("Attempt Handshake | Client Should Have Sent Alert  unknown_ca", "passed", ""),
    )
    server = SERVER | {"command": ["sh", "-c", script]}
    assert_rows(judge, rows, "--bench", write_bench(tmp_path, server=server))


def test_a_defect_of_the_agent_neither_blames_a_stack_nor_excuses_it(judge, tmp_path):
    crossing = "Update Keys  server  both=true | Send Message  client  WILCO"
    excused = "Known Defect Should Break  OpenSSL-32878  Datagram Should Have Arrived  KeyUpdate"
    rows = plain(
        (f"Complete Handshake | {crossing}", "skipped", "agent met OpenSSL-crossed-KeyUpdate"),
        (f"Complete Handshake | {excused}", "failed", "KeyUpdate"),
    )
    assert_rows(judge, rows, "--bench", PEERS["wolfssl"].bench(tmp_path, "client"))


def test_a_dry_run_tells_what_the_bench_leaves_out_and_why(tmp_path):
    client = {"command": "touch started {port} {ca}", "dtls": "1.2"}
    bench = write_bench(tmp_path, client=client, waivers={"SECU-13": "Later."})
    expected = {
        "SECU-02-VHF-1.2": ("run", ""),
        "SECU-02-VHF-1.3": ("not applicable", "has only 1.2"),
        "SECU-03-VHF-1.2": ("not applicable", "your stack is the client"),
        "SECU-06-VHF-1.2": ("skipped", "add {crl}"),
        "SECU-13-VHF-1.2": ("waived", "Later."),
        "SECU-15-VHF-1.2": ("not applicable", "has P-384"),
    }
    done = command("run", "security", "--dry-run", "--json", "--bench", bench, *only(*expected))
    found = {line["id"]: line for line in map(json.loads, done.stdout.splitlines())}

    for name, (would_be, words) in expected.items():
        assert found[name]["would_be"] == would_be
        assert words in (found[name]["stopped_early"] or "")
    assert found["SECU-02-VHF-1.2"]["air_s"] > 0
    assert not (tmp_path / "started").exists()


def test_the_self_test_needs_no_stack_and_earns_it_nothing(tmp_path, pki):
    server = {"command": "touch started {port}", "dtls": "1.2"}
    bench = write_bench(tmp_path, certificates="pki", server=server)
    ran = run(
        tmp_path / "out", "self-test", "--bench", bench, *only("SELF-01", "SELF-05", "SELF-R1")
    )

    assert ran.code == 0
    assert [test["judged"] for test in ran.tests.values()] == [["rig"]] * 3
    assert not (tmp_path / "started").exists()
