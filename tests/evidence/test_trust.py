"""A bundle is signed without being asked, and is believed only on a known key's word."""

import json
import shutil
import stat

import pytest

from aerorig.evidence.keys import generate_key, load_signing_key
from aerorig.evidence.seal import seal
from tests.evidence.running import HEAD

SUITE = f"{HEAD}*** Test Cases ***\nA\n  Use Link  packet\n  Complete Handshake\n  Touch  {{}}\n"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return tmp_path / "config/aerorig"


def test_a_bundle_that_was_sealed_again_is_neither_believed_nor_run(aerorig, home, tmp_path):
    (tmp_path / "mine.robot").write_text(SUITE.format(tmp_path / "ran"))
    assert aerorig("run", "mine.robot", "--out", "out").code == 0
    assert stat.S_IMODE((home / "signing-key").stat().st_mode) == 0o600
    assert aerorig("verify", "out").out.endswith("\nVERIFIED\n")
    (tmp_path / "ran").unlink()

    forger = generate_key(tmp_path / "forger")
    for key, words in ((load_signing_key(tmp_path / "forger"), "not trusted"), (None, "unsigned")):
        seal(tmp_path / "out", key)
        assert [words in (done := aerorig("verify", "out")).out, done.code] == [True, 1]
        assert aerorig("countersign", "out", "--sign-key", home / "signing-key").code == 1
        assert aerorig("replay", "out").code == 2
    assert not (tmp_path / "ran").exists()

    hashes = aerorig("verify", "out", "--unsigned")
    assert (hashes.code, "HASHES ONLY" in hashes.out, "VERIFIED" in hashes.out) == (0, True, False)
    assert aerorig("verify", "out", "--unsigned", "--key", "forger.pub").code == 2
    seal(tmp_path / "out", load_signing_key(tmp_path / "forger"))
    shutil.copy(tmp_path / "forger.pub", home / "trusted-keys")
    assert aerorig("verify", "out", "--json").lines[0]["trusted"] == [forger.id]


def test_what_the_first_release_stored_verifies_and_reports(aerorig, home, stored, tmp_path):
    assert aerorig("verify", stored / "signed", "--key", stored / "lab.pub").code == 0
    assert aerorig("verify", stored / "unsigned").code == 1
    assert aerorig("verify", stored / "campaign", "--unsigned").code == 0

    assert aerorig("report", stored / "signed", "--out", "again").code == 0
    results = json.loads((tmp_path / "again/results.json").read_text())
    statuses = [each["status"] for each in results["requirements"]]
    assert statuses == ["passed", "passed", "failed", "no test"]  # The last was SMOKE-04's.
    assert "version 1 log" in results["cautions"][0]
