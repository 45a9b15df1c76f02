import json

import pytest

from aerorig.evidence.derive import derive_results, load_results
from aerorig.evidence.seal import seal
from aerorig.suites.replay import differences
from tests.evidence.running import HEAD

pytestmark = pytest.mark.xdist_group("bundles")


def test_a_changed_bundle_is_neither_compared_nor_replayed(smoke, aerorig, tmp_path):
    folder = smoke.copy(tmp_path / "copy")
    (folder / "inputs/shipped/suites/smoke.robot").write_text("*** Test Cases ***\n")

    for done in (aerorig("compare", smoke.folder, folder), aerorig("replay", folder)):
        assert (done.code, "changed: inputs/shipped/suites/smoke.robot" in done.err) == (2, True)


def resealed(bundle, folder, change):
    """Each event is changed, and the results are made to follow from the log."""
    log = bundle.copy(folder) / "events.jsonl"
    events = [json.loads(line) for line in log.read_text().splitlines()]
    for event in events:
        change(event)
    log.write_text("".join(json.dumps(each) + "\n" for each in events))
    (folder / "results.json").write_text(derive_results(folder).model_dump_json())
    seal(folder, None)
    return folder


def test_a_replay_needs_only_the_bundle(mixed, aerorig, tmp_path):
    """It runs far from the suite's own folder, whose profile has changed since."""
    profile = mixed.folder.parent / "old.toml"
    profile.write_text('kex = "X25519"\n')
    done = aerorig("replay", mixed.copy(tmp_path / "copy"), "--json")

    assert (done.code, done.lines) == (0, [{"same": True, "handshakes": 4, "differences": []}])
    assert "executes" in done.err


def test_a_replay_notices_a_seed_that_is_not_the_runs(smoke, aerorig, tmp_path):
    def change(event):
        if event["event"] == "configured":
            event["configuration"]["seed"] += 1

    done = aerorig("replay", resealed(smoke, tmp_path / "copy", change), "--json", "--unsigned")
    assert done.code == 1
    assert "SMOKE-02: other handshakes were run" in done.lines[0]["differences"]


def test_one_transcript_or_one_burst_is_a_difference(smoke):
    changed = load_results(smoke.folder)
    vhf, hf = (changed.tests[n].attempts[0].handshakes[0] for n in (1, 2))
    vhf.result["transcript_sha256"] = hf.air_sha256 = "0" * 64

    assert list(differences(changed, load_results(smoke.folder))) == [
        "SMOKE-02: handshake 1 has another transcript",
        "SMOKE-03: handshake 2 has other bursts, or other times",
    ]


def test_another_build_cannot_be_compared(smoke, aerorig, tmp_path):
    def change(event):
        if "vector_kernels" in event.get("bench", ()):
            event["bench"]["vector_kernels"] = "another"

    done = aerorig("replay", resealed(smoke, tmp_path / "copy", change), "--unsigned")
    assert done.code == 2
    assert "the build differs, so it can't be compared: vector_kernels was another" in done.err


def test_a_reconnection_has_both_stages_recorded_and_replayed(aerorig, tmp_path):
    test = "A\n    Configure DTLS    kex=X25519    reconnect=resume\n    Complete Handshake\n"
    (tmp_path / "mine.robot").write_text(f"{HEAD}*** Test Cases ***\n{test}")
    assert aerorig("run", "mine.robot", "--record-all", "--seed", 1, "--out", "out").code == 0

    assert [bool(each.recordings) for each in load_results(tmp_path / "out").handshakes] == [
        True
    ] * 2
    assert aerorig("replay", "out", "--json").lines[0] == {
        "same": True,
        "handshakes": 2,
        "differences": [],
    }
