import json
import random

import pytest

from aerorig.evidence.compare import compare
from aerorig.evidence.derive import load_results
from aerorig.evidence.seal import seal
from tests.evidence.running import HEAD

pytestmark = pytest.mark.xdist_group("bundles")


@pytest.fixture
def timed(smoke):
    """Gives the smoke results with other link times: one list of them for each configuration."""

    def timed(*configurations, first_seed, **fields):
        results = load_results(smoke.folder)
        attempt = results.tests[1].attempts[0]
        model, attempt.handshakes = attempt.handshakes[0], []
        for number, times_s in enumerate(configurations):
            for seed, time_s in enumerate(times_s, first_seed):
                changes = {"link_s": time_s, "seed": seed, "kex": f"kex-{number}", **fields}
                attempt.handshakes.append(
                    model.model_copy(update={"result": model.result | changes})
                )
        return results

    return timed


def regressions(old, new):
    return [change.text for change in compare(old, new, 0.05) if change.regression]


def scatter(seed, middle_s, count):
    chance = random.Random(seed)
    return [middle_s * chance.lognormvariate(0, 0.1) for _ in range(count)]


def test_a_slower_link_is_a_regression_and_a_faster_one_is_not(smoke, aerorig, tmp_path):
    (tmp_path / "slow.toml").write_text('name = "loopback"\n[link.vhf]\nframe_octets = 150\n')
    assert aerorig("run", "smoke", "--seed", 1, "--bench", "slow.toml", "--out", "slow").code == 0

    worse = aerorig("compare", smoke.folder, "slow", "--json")
    assert worse.code == 1
    found = {line["text"].split()[0]: line["text"] for line in worse.lines if line["regression"]}
    assert "link_s" in found["SMOKE-02"]
    assert "SMOKE-03" not in found  # That one is on HF.
    assert "bench.link.vhf.frame_octets: none → 150" in [line["text"] for line in worse.lines]
    assert regressions(load_results(tmp_path / "slow"), load_results(smoke.folder)) == []


def test_a_run_does_not_differ_from_itself(mixed):
    assert compare(load_results(mixed.folder), load_results(mixed.folder), 0.05) == []


@pytest.mark.parametrize("verdict", ["failed", "bench error", "skipped", "not run", "absent"])
def test_any_loss_of_a_pass_is_a_regression(smoke, verdict):
    old, new = load_results(smoke.folder), load_results(smoke.folder)
    if verdict == "absent":
        del new.tests[0]
    else:
        new.tests[0].verdict = verdict

    assert regressions(old, new) == [f"SMOKE-01: passed → {verdict}"]
    assert regressions(new, old) == []


def test_a_changed_procedure_or_requirement_is_listed(smoke):
    old, new = load_results(smoke.folder), load_results(smoke.folder)
    new.tests[1].procedure.remove("DTLS Should Not Have Resent")
    new.requirements[0].text += " Always."

    assert [change.text for change in compare(old, new, 0.05)] == [
        "SMOKE-02: its procedure changed\n    − DTLS Should Not Have Resent",
        "stale: SMOKE-01, since ALG-001 has another text now",
    ]


def test_timings_from_other_seeds_need_a_statistical_test(timed):
    old = timed(scatter(0, 10, 20), first_seed=0)
    for seed in range(1, 30):
        assert regressions(old, timed(scatter(seed, 10, 20), first_seed=100)) == []
    (found,) = regressions(old, timed(scatter(1, 12, 20), first_seed=100))
    assert "Mann-Whitney" in found


def test_too_few_samples_are_said_to_be(timed):
    changes = compare(timed([10, 11], first_seed=0), timed([20, 21], first_seed=100), 0.05)

    assert not any(change.regression for change in changes)
    assert "10.5 → 20.5 (+95.2%); too few samples" in changes[0].text


def test_single_samples_of_many_configurations_are_tested_together(timed):
    old, same, slower = (
        timed(*([time_s] for time_s in scatter(seed, middle_s, 20)), first_seed=100 * seed)
        for seed, middle_s in enumerate((10, 10, 13))
    )
    assert regressions(old, same) == []
    assert "Wilcoxon" in regressions(old, slower)[0]


def test_sizes_and_a_boards_cpu_time_count_but_the_pcs_does_not(timed):
    def run(place, cpu_s, size):
        fields = {"client_runs_on": place, "client_cpu_s": cpu_s, "total_bytes": size}
        return timed([10] * 9, first_seed=0, **fields)

    assert regressions(run("local", 1, 100), run("local", 2, 100)) == []
    assert "client_cpu_s" in regressions(run("board", 1, 100), run("board", 2, 100))[0]
    assert "100 → 110" in regressions(run("local", 1, 100), run("local", 1, 110))[0]


def test_a_changed_bundle_is_neither_compared_nor_replayed(smoke, aerorig, tmp_path):
    folder = smoke.copy(tmp_path / "copy")
    (folder / "inputs/shipped/suites/smoke.robot").write_text("*** Test Cases ***\n")

    for done in (aerorig("compare", smoke.folder, folder), aerorig("replay", folder)):
        assert (done.code, "changed: inputs/shipped/suites/smoke.robot" in done.err) == (2, True)


def resealed(bundle, folder, change):
    results = bundle.results
    change(results)
    (bundle.copy(folder) / "results.json").write_text(json.dumps(results))
    seal(folder, None)
    return folder


def test_a_replay_needs_only_the_bundle(mixed, aerorig, tmp_path):
    """It runs far from the suite's own folder, whose profile has changed since."""
    profile = mixed.folder.parent / "old.toml"
    profile.write_text('kex = "X25519"\n')
    done = aerorig("replay", mixed.copy(tmp_path / "copy"), "--json")

    assert (done.code, done.lines) == (0, [{"same": True, "handshakes": 4, "differences": []}])
    assert "executes" in done.err


def test_a_replay_notices_another_transcript(smoke, aerorig, tmp_path):
    def change(results):
        vhf, hf = (results["tests"][n]["attempts"][0]["handshakes"][0] for n in (1, 2))
        vhf["result"]["transcript_sha256"] = hf["air_sha256"] = "0" * 64

    done = aerorig("replay", resealed(smoke, tmp_path / "copy", change), "--json")
    assert done.code == 1
    assert done.lines[0]["differences"] == [
        "SMOKE-02: handshake 1 has another transcript",
        "SMOKE-03: handshake 2 has other bursts, or other times",
    ]


def test_another_build_cannot_be_compared(smoke, aerorig, tmp_path):
    def change(results):
        results["benches"][-1]["vector_kernels"] = "another"

    done = aerorig("replay", resealed(smoke, tmp_path / "copy", change))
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
