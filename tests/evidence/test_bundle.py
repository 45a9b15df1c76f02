import base64
import csv
import hashlib
import json
import os
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import sigmf
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator

from aerorig.bench.radio_lock import FOLDER_VARIABLE
from aerorig.core import shipped
from aerorig.evidence.keys import load_public_key
from aerorig.evidence.verify import verify
from aerorig.targets.local import PC_AGENT
from tests.evidence.running import AERORIG, HEAD, MARKUP
from tests.usrp.isolation import without_network

pytestmark = pytest.mark.xdist_group("bundles")


def rows(bundle, name):
    with (bundle.folder / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_signed_smoke_bundle_verifies_until_a_byte_changes(smoke, tmp_path):
    folder, key = smoke.copy(tmp_path / "copy"), load_public_key(smoke.folder.parent / "lab.pub")
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert verify(folder, [key]).files == len(files) - 2 > 10  # all but the seal and its key

    for path in files:
        original = path.read_bytes()
        for place in {0, len(original) // 2, len(original) - 30, len(original) - 1}:
            changed = bytearray(original)
            changed[place] ^= 1
            path.write_bytes(changed)
            problems = verify(folder, [key]).problems
            assert problems
            if path.name != "seal.dsse.json":
                assert problems == [f"changed: {path.relative_to(folder)}"]
        path.write_bytes(original)
    assert verify(folder, [key]).ok


def test_verify_says_how_far_a_bundle_can_be_trusted(smoke, mixed, aerorig, tmp_path):
    lab, folder = smoke.folder.parent / "lab.pub", smoke.copy(tmp_path / "copy")
    assert aerorig("keygen", "--out", "reviewer").code == 0

    stranger = aerorig("verify", folder)
    assert (stranger.code, "not trusted" in stranger.out) == (1, True)
    own = aerorig("verify", mixed.folder)
    assert (own.code, "own verdict is failed" in own.out) == (0, True)
    wrong = aerorig("verify", folder, "--key", "reviewer.pub")
    assert (wrong.code, "wrong key" in wrong.out) == (1, True)
    assert aerorig("countersign", folder, "--key", lab, "--sign-key", "reviewer").code == 0
    both = aerorig("verify", folder, "--key", lab, "--key", "reviewer.pub", "--json")
    assert (both.code, len(both.lines[0]["trusted"])) == (0, 2)


def test_results_fit_their_schema_and_follow_from_the_log_alone(mixed, aerorig, tmp_path):
    schema = json.loads((mixed.folder / "results.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    jsonschema.validate(mixed.results, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(mixed.results | {"verdict": "fine"}, schema)

    (tmp_path / "log").mkdir()
    (tmp_path / "log/events.jsonl").write_bytes((mixed.folder / "events.jsonl").read_bytes())
    assert aerorig("report", "log", "--out", "again").code == 0
    for name in (
        "results.json",
        "report.html",
        "trace.csv",
        "checks.csv",
        "capture.pcapng",
        "junit.xml",
    ):
        assert (tmp_path / "again" / name).read_bytes() == (mixed.folder / name).read_bytes()


def test_each_test_has_its_verdict_and_every_attempt(mixed):
    tests = mixed.results["tests"]

    assert (mixed.code, mixed.results["verdict"]) == (1, "failed")
    assert {t["id"]: (t["verdict"], [a["verdict"] for a in t["attempts"]]) for t in tests} == {
        "T-1": ("passed", ["passed"]),
        "T-2": ("failed", ["failed", "failed"]),
        "T-3": ("failed", ["failed", "failed"]),
        "T-4": ("skipped", ["skipped"]),
        "T-5": ("not run", []),
        "T-6": ("failed", ["failed", "passed"]),
        "mine.swallows-a-failure": ("failed", ["failed", "failed"]),
        "T-8": ("failed", ["failed", "failed"]),
        "T-9": ("passed", ["passed"]),
    }
    assert mixed.test("T-2")["problem_reports"] == ["PR-17"]
    assert (mixed.folder / "retry-1/output.xml").is_file()
    cautions = mixed.results["cautions"]
    assert "T-6 was attempted 2 times: failed, then passed." in cautions


def test_a_test_is_described_from_its_suite_and_its_checks_have_margins(mixed):
    test = mixed.test("T-1")
    assert test["purpose"] == f"Purpose {MARKUP}"
    assert test["procedure"][:2] == ["Use Profile    old.toml", "Shake Within    16"]
    assert "Measurement Should Be At Most    link_s    ${limit}" in test["criteria"]

    for name, limit in (("T-1", 16), ("T-3", 0.25)):
        attempt = mixed.test(name)["attempts"][0]
        check, link_s = attempt["checks"][1], attempt["handshakes"][0]["result"]["link_s"]
        assert (check["value"], check["unit"], check["limit"]) == (link_s, "s", limit)
        assert check["margin"] == pytest.approx(limit - link_s)
        assert check["passed"] == (check["margin"] > 0) == (name == "T-1")


def test_tracing_goes_both_ways_and_only_passes_pass(mixed):
    results = mixed.results

    assert {r["id"]: (r["status"], r["tests"]) for r in results["requirements"]} == {
        "R-1": ("incomplete", ["T-1", "T-5"]),
        "R-2": ("failed", ["T-2"]),
        "R-3": ("no test", []),
        "R-4": ("incomplete", ["T-4"]),
    }
    assert results["requirements_without_tests"] == ["R-3"]
    assert results["unknown_requirements"] == {"R-9": ["T-3"]}
    assert results["tests_without_requirements"][:2] == ["T-3", "T-6"]


def test_a_result_is_stale_once_its_requirement_changes(mixed, aerorig, tmp_path):
    text = (mixed.folder.parent / "needs.csv").read_text()
    (tmp_path / "spaced.csv").write_text(text.replace("survive ", "survive   "))
    (tmp_path / "new.csv").write_text(text.replace("survive", "ignore").replace("Nobody", "No one"))

    assert aerorig("verify", mixed.folder, "--requirements", "spaced.csv").code == 0
    done = aerorig("verify", mixed.folder, "--requirements", "new.csv", "--json")
    assert (done.code, done.lines[0]["problems"]) == (
        1,
        ["stale: T-2, since R-2 has another text now"],
    )


def test_users_text_stays_text_in_a_spreadsheet(mixed):
    trace = {row["test"]: row for row in rows(mixed, "trace.csv")}
    assert trace["T-1"]["text"].startswith("'=HYPERLINK")
    assert trace["T-4"]["name"].startswith("'@SUM")
    too_slow = [row for row in rows(mixed, "checks.csv") if row["test"] == "T-3"]
    assert float(too_slow[1]["margin"]) < 0


def test_no_key_or_password_is_in_a_bundle(smoke, mixed):
    private = (smoke.folder.parent / "lab").read_bytes().splitlines()[1]
    secrets = (b"BEGIN PRIVATE KEY", b"QUJDQUJD", b"hunter2", private, base64.b64decode(private))
    for path in (*smoke.folder.rglob("*"), *mixed.folder.rglob("*")):
        if path.is_file():
            assert not [each for each in secrets if each in path.read_bytes()], path
    assert (mixed.folder / "left.pem").read_text() == "(private key removed)"


def test_the_inputs_are_kept_with_their_hashes(mixed):
    inputs = {Path(each["path"]).name: each for each in mixed.results["inputs"]}

    assert set(inputs) == {"mine.robot", "steps.resource", "old.toml", "needs.csv", "loopback.toml"}
    for each in inputs.values():
        assert (
            hashlib.sha256((mixed.folder / each["path"]).read_bytes()).hexdigest() == each["sha256"]
        )
    assert [name for name, each in inputs.items() if each["redacted"]] == ["mine.robot"]


def test_the_bill_of_materials_is_valid_and_lists_what_was_used(smoke):
    text = (smoke.folder / "bom.cdx.json").read_text()
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None

    components = {each["name"]: each for each in json.loads(text)["components"]}
    assets = {name for name, each in components.items() if each["type"] == "cryptographic-asset"}
    assert assets == {"X25519MLKEM768", "ECDSA-P384", "ML-DSA-65", "DTLS 1.3"}
    assert {"openssl", "liboqs", "gnuradio", "robotframework"} <= components.keys()
    agent_sha256 = hashlib.sha256(PC_AGENT.read_bytes()).hexdigest()
    assert components["aerorig-agent"]["hashes"][0]["content"] == agent_sha256


def test_a_scanner_can_match_every_library_in_the_bill_of_materials(smoke):
    components = json.loads((smoke.folder / "bom.cdx.json").read_text())["components"]
    libraries = {each["name"]: each for each in components if each["type"] == "library"}

    assert all(each["purl"].startswith("pkg:") for each in libraries.values())
    assert libraries["liboqs"]["purl"] == "pkg:github/open-quantum-safe/liboqs@0.13.0"
    assert libraries["liboqs"]["cpe"] == "cpe:2.3:a:openquantumsafe:liboqs:0.13.0:*:*:*:*:*:*:*"
    assert libraries["openssl"]["purl"] == "pkg:github/openssl/openssl@openssl-4.1.0"
    assert libraries["openssl"]["cpe"] == "cpe:2.3:a:openssl:openssl:4.1.0:*:*:*:*:*:*:*"


@pytest.mark.parametrize("library", ["openssl", "liboqs"])
def test_the_bill_of_materials_names_every_patch_to_a_library(smoke, library):
    source = Path(__file__).parents[2]
    components = json.loads((smoke.folder / "bom.cdx.json").read_text())["components"]
    (component,) = (each for each in components if each["name"] == library)

    named = {source / each["diff"]["url"] for each in component["pedigree"]["patches"]}
    assert named == set(source.glob(f"target-agents/patches/{library}/*.patch"))


def test_tshark_decrypts_dtls_12_from_the_capture_alone(mixed, tmp_path):
    (tmp_path / "alone.pcapng").write_bytes((mixed.folder / "capture.pcapng").read_bytes())
    command = ["tshark", "-n", "-r", tmp_path / "alone.pcapng", "-T", "fields", "-e", "data.data"]
    shown = subprocess.run(command, check=True, capture_output=True, text=True).stdout

    assert b"REQUEST CLIMB TO FL350".hex() in shown.split()


def test_failed_bursts_are_valid_sigmf_on_the_logs_time_base(mixed):
    run = mixed.test("T-2")["attempts"][0]["handshakes"][0]
    events = [json.loads(line) for line in (mixed.folder / "events.jsonl").read_text().splitlines()]
    sent = {e["burst"]: e for e in events if e["event"] == "burst-sent" and e["run"] == run["run"]}
    assert (
        sum(each["frames_lost"] for each in run["recordings"]) == run["result"]["frames_lost"] > 0
    )
    assert not mixed.test("T-1")["attempts"][0]["handshakes"][0]["recordings"]

    files = [mixed.folder / each["file"] for each in run["recordings"]]
    subprocess.run([Path(sys.executable).with_name("sigmf_validate"), *files], check=True)
    recording, burst = sigmf.fromfile(files[0]), sent[run["recordings"][0]["burst"]]
    (note,), rate_hz = recording.get_annotations(), recording.get_global_field("core:sample_rate")
    first = note["core:sample_start"]
    began = datetime.fromisoformat(recording.get_captures()[0]["core:datetime"]).timestamp()
    expected = events[0]["unix_time_s"] + run["origin_s"] + burst["start_s"]
    assert began + first / rate_hz == pytest.approx(expected, abs=1e-3, rel=0)
    power = np.abs(recording.read_samples()) ** 2
    assert power[first : first + note["core:sample_count"]].mean() > 2 * power[:first].mean()


def test_a_recording_of_a_good_burst_decodes_and_the_disk_limit_holds(aerorig, tmp_path):
    done = aerorig("run", "smoke", "--include", "id:SMOKE-02", "--seed", 1, "--record-all",
                   "--record-limit", 1, "--out", "out")  # fmt: skip
    folder = tmp_path / "out"
    results = json.loads((folder / "results.json").read_text())
    recordings = results["tests"][1]["attempts"][0]["handshakes"][0]["recordings"]
    omitted = [each for each in recordings if each["omitted"]]

    assert done.code == 0
    assert 500_000 < sum(file.stat().st_size for file in (folder / "bursts").iterdir()) <= 10**6
    caution = f"{len(omitted)} of the bursts to record were left out: the disk limit was reached."
    assert caution in results["cautions"]
    log = (folder / "events.jsonl").read_text().splitlines()
    first = json.loads(next(line for line in log if '"burst-sent"' in line))
    decoded = aerorig(
        "modem", "decode", "--waveform", "vdl2", folder / recordings[0]["file"], "--json"
    )
    assert [line["hex"] for line in decoded.lines] == first["frames"]


def test_a_radios_recordings_decode_and_its_serials_are_in_the_bill(tmp_path, aerorig):
    bench = (shipped.FIXTURES / "benches/virtual-usrp.toml").read_text()
    (tmp_path / "bench.toml").write_text(bench.replace('"wall"', '"stepped"'))
    test = "A\n    Configure DTLS    kex=X25519\n    Complete Handshake\n"
    (tmp_path / "mine.robot").write_text(f"{HEAD}*** Test Cases ***\n{test}")
    options = ("--bench", "bench.toml", "--seed", 1, "--record-all", "--out", "out")
    subprocess.run(
        without_network(AERORIG, "run", "mine.robot", *options),
        cwd=tmp_path,
        env=os.environ | {FOLDER_VARIABLE: str(tmp_path)},
        check=True,
        timeout=600,
    )
    log = (tmp_path / "out/events.jsonl").read_text().splitlines()
    second = [json.loads(line) for line in log if '"burst-sent"' in line][1]
    recording = "out/bursts/run-1-burst-2.sigmf-meta"
    decoded = aerorig("modem", "decode", "--waveform", "vdl2", recording, "--json")

    assert [line["hex"] for line in decoded.lines] == second["frames"]
    assert "VIRTUAL2" in (bill := (tmp_path / "out/bom.cdx.json").read_text())
    assert re.search(r'"pkg:github/ettusresearch/uhd@v[\d.]+"', bill)
    assert "Not real hardware: VHF link" in (tmp_path / "out/report.html").read_text()


def test_the_labs_nightly_script_never_falls_back_to_a_simulation(smoke, tmp_path):
    script = Path(__file__).parents[2] / "docs/examples/nightly-lab.sh"
    command = [script, "loopback", smoke.folder.parent / "lab", tmp_path, "smoke"]
    path = f"{AERORIG.parent}:{os.environ['PATH']}"
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)

    assert (done.returncode, "hardware is required" in done.stderr) == (3, True)
    assert not list(tmp_path.iterdir())
