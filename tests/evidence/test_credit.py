import json
import subprocess
from datetime import date

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import find_bench
from aerorig.events import DatagramSent
from aerorig.evidence import provenance
from aerorig.evidence.catalogue.file import find_catalogue
from aerorig.evidence.keys import generate_key, load_signing_key
from aerorig.evidence.provenance import Git
from aerorig.suites import credit
from aerorig.suites.runner import Options, Runner
from aerorig.suites.selection import select
from tests.evidence.running import HEAD

TODAY = date(2030, 6, 1)


def commit(folder):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Suites"]):
        subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)


def radios(aircraft, ground, mode="radio"):
    ends = {"aircraft": {"calibrated_until": aircraft}, "ground": {"calibrated_until": ground}}
    return {"vhf": {"mode": mode, **ends}, "hf": {"mode": "loopback"}}


def test_every_reason_is_given_at_once_and_nothing_is_written(aerorig, tmp_path):
    (tmp_path / "mine.robot").write_text("*** Test Cases ***\nA\n    No Operation\n")
    commit(tmp_path)
    (tmp_path / "loose.robot").write_text("*** Test Cases ***\nB\n    No Operation\n")
    done = aerorig("run", "mine.robot", "loose.robot", "--for-credit", "--seed", 1)

    assert done.code == 2
    for words in (
        "vhf link is simulated",
        "--seed",
        "no signing key",
        "dirty",
        "loose.robot is not",
    ):
        assert words in done.err
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("link", "described", "words"),
    [
        ("vhf", radios("2030-06-01", "2031-01-01"), []),
        ("vhf", radios("2030-05-31", "2031-01-01"), ["aircraft's vhf radio lapsed on 2030-05-31"]),
        ("vhf", radios("2031-01-01", None), ["ground's vhf radio has no calibrated_until"]),
        ("vhf", radios("2031-01-01", "2031-01-01", "virtual-radio"), ["simulated (virtual-radio)"]),
        ("hf", radios("2031-01-01", "2031-01-01"), ["simulated (loopback)"]),
        ("ldacs", radios("2031-01-01", "2031-01-01"), ["simulated (packet-model)"]),
    ],
)
def test_only_calibrated_real_radios_earn_credit(link, described, words):
    objections = list(credit.link_objections(link, described, TODAY))

    assert all(each in objection for each, objection in zip(words, objections, strict=True))


def test_emulated_and_unknown_programs_earn_none():
    targets = {
        "client": {"runs_on": "emulated", "sha256": "ab"},
        "server": {"runs_on": "local", "sha256": None},
    }
    assert list(credit.target_objections(targets)) == [
        "the client is emulated",
        "the hash of the server's program is unknown",
    ]
    assert not list(credit.target_objections({"client": {"runs_on": "board", "sha256": "ab"}}))


def test_the_commit_and_the_dirty_flag(tmp_path):
    file = tmp_path / "suite.robot"
    file.write_text("one")
    assert Git().origin("it", file).commit is None
    commit(tmp_path)
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=tmp_path, text=True).strip()

    assert Git().origin("it", file).model_dump() == {"of": "it", "commit": head, "dirty": False}
    file.write_text("two")
    assert Git().origin("it", file).dirty


def test_keys_from_the_os_do_not_follow_the_seed(prepare):
    def hello(seeded):
        session = prepare(seed=1, kex="X25519", run={"seeded_keys": seeded})
        assert session.measure().ok
        return session.record.of(DatagramSent)[0].payload

    assert hello(True) == hello(True)
    assert hello(False) != hello(False)


def test_a_run_for_credit_checks_each_link_that_is_used(bench, tmp_path, monkeypatch):
    """No radio is here, so the bench is made to claim a VHF pair. Its HF link stays simulated."""

    tests = "V\n  Complete Handshake\n"
    tests += "H\n  Use Link  hf\n  Run Keyword And Ignore Error  Attempt Handshake\n"
    (tmp_path / "mine.robot").write_text(f"{HEAD}*** Test Cases ***\n{tests}")
    (tmp_path / "needs.csv").write_text("id,text\nR-1,It works.\n")
    (tmp_path / "bench.toml").write_text("")
    generate_key(tmp_path / "lab")
    commit(tmp_path)
    monkeypatch.setattr(provenance, "RIG_SOURCE", tmp_path / "mine.robot")
    key = load_signing_key(tmp_path / "lab")
    files = find_bench(str(tmp_path / "bench.toml")), find_catalogue(str(tmp_path / "needs.csv"))

    transcripts = set()
    for name in ("one", "two"):
        with Bench(bench.file) as rig:
            monkeypatch.setattr(rig.radios, "describe", lambda: radios("9999-01-01", "9999-01-01"))
            monkeypatch.setattr("aerorig.suites.runner.draw_seed", lambda: 7)
            selection = select([str(tmp_path / "mine.robot")], (), ())
            runner = Runner(
                selection, rig, Options(*files, key=key, key_was_named=True, for_credit=True)
            )
            (tmp_path / name).mkdir()
            vhf, hf = runner.record(tmp_path / name).tests
        commit(tmp_path)
        assert (vhf.verdict, hf.verdict) == ("passed", "input error")
        assert "the hf link is simulated" in hf.message
        transcripts.add(vhf.attempts[0].handshakes[0].result["transcript_sha256"])
    assert len(transcripts) == 2
    assert json.loads((tmp_path / "one/results.json").read_text())["configuration"]["for_credit"]
