import random

import pytest

from aerorig.events import Faulted
from aerorig.evidence.compare import compare, read_bundle
from tests.evidence.running import HEAD

pytestmark = pytest.mark.xdist_group("bundles")


@pytest.fixture
def timed(smoke):
    """Gives the smoke bundle with other link times: a list for each configuration, by its MTU.

    A time of None is a handshake that failed.
    """

    def timed(*configurations, first_seed, **fields):
        bundle = read_bundle(smoke.folder)
        attempt = bundle.results.tests[1].attempts[0]
        model, attempt.handshakes = attempt.handshakes[0], []
        for number, times_s in enumerate(configurations, 300):
            bundle.settings[number] = bundle.settings[model.run] | {"profile.server_mtu": number}
            for seed, time_s in enumerate(times_s, first_seed):
                changes = {"link_s": time_s, "ok": time_s is not None, "seed": seed, **fields}
                update = {"result": model.result | changes, "run": number}
                attempt.handshakes.append(model.model_copy(update=update))
        return bundle

    return timed


def regressions(old, new):
    return [change.text for change in compare(old, new, 0.05) if change.regression]


def inconclusive(old, new):
    return [change.text for change in compare(old, new, 0.05) if change.inconclusive]


def scatter(seed, middle_s, count):
    chance = random.Random(seed)
    return [middle_s * chance.lognormvariate(0, 0.1) for _ in range(count)]


def with_verdict(smoke, verdict, message=""):
    bundle = read_bundle(smoke.folder)
    test = bundle.results.tests[0]
    test.verdict, test.message = verdict, message
    if verdict == "absent":
        bundle.results.tests.remove(test)
    return bundle


def test_a_slower_link_is_a_regression_and_a_faster_one_is_another_configuration(
    smoke, aerorig, tmp_path
):
    (tmp_path / "slow.toml").write_text('name = "loopback"\n[link.vhf]\nframe_octets = 150\n')
    assert aerorig("run", "smoke", "--seed", 1, "--bench", "slow.toml", "--out", "slow").code == 0

    worse = aerorig("compare", smoke.folder, "slow", "--json")
    assert worse.code == 1
    found = {line["text"].split()[0]: line["text"] for line in worse.lines if line["regression"]}
    assert "link_s" in found["SMOKE-02"]
    assert "SMOKE-03" not in found  # That one is on HF.
    assert "bench.link.vhf.frame_octets: none → 150" in [line["text"] for line in worse.lines]

    faster = aerorig("compare", "slow", smoke.folder)
    assert (faster.code, "REGRESSION" in faster.out) == (1, False)
    assert "now runs with link.frame_octets 150 →" in faster.out
    assert "No regression" not in faster.out


def test_a_run_does_not_differ_from_itself(smoke, aerorig):
    done = aerorig("compare", smoke.folder, smoke.folder)

    assert (done.code, done.out) == (0, "No regression was found.\n")


def test_tests_that_neither_run_judged_are_not_said_to_be_free_of_regressions(smoke):
    skipped = with_verdict(smoke, "skipped")
    assert compare(skipped, skipped, 0.05) == []

    for test in skipped.results.tests:
        test.verdict = "skipped"
    assert inconclusive(skipped, skipped) == ["no test was judged in both runs"]


UNJUDGED = ["bench error", "skipped", "not run", "not applicable", "waived", "absent"]


@pytest.mark.parametrize("verdict", ["failed", *UNJUDGED])
def test_any_loss_of_a_pass_is_a_regression(smoke, verdict):
    old, new = read_bundle(smoke.folder), with_verdict(smoke, verdict)

    assert regressions(old, new) == [f"SMOKE-01: passed → {verdict}"]
    assert regressions(new, old) == inconclusive(new, old) == []


@pytest.mark.parametrize("verdict", UNJUDGED)
def test_a_failure_that_is_no_longer_judged_is_inconclusive(smoke, verdict):
    old, new = with_verdict(smoke, "failed"), with_verdict(smoke, verdict)

    assert inconclusive(old, new) == [f"SMOKE-01: failed → {verdict}"]


def test_a_bench_error_in_both_runs_is_inconclusive(smoke):
    broken = with_verdict(smoke, "bench error")

    assert inconclusive(broken, broken) == ["SMOKE-01: bench error → bench error"]


@pytest.mark.parametrize(
    ("verdict", "message", "is_regression"),
    [
        ("failed", "link_s of ML-KEM-768 is 1,204.5 s, over 0.25", False),
        ("failed", "link_s of ML-KEM-512 is 1.2 s, over 0.25", True),
        ("failed", "client: certificate verify failed", True),
        ("known failure", "the key update stalled", True),
    ],
)
def test_a_failure_for_another_cause_is_a_regression(smoke, verdict, message, is_regression):
    old = with_verdict(smoke, "failed", "link_s of ML-KEM-768 is 1.2 s, over 0.25")

    found = regressions(old, with_verdict(smoke, verdict, message))
    assert ["for another cause" in text for text in found] == [True] * is_regression


def test_a_new_fault_outside_the_tests_is_a_regression(smoke):
    old, new = read_bundle(smoke.folder), read_bundle(smoke.folder)
    new.results.faults.append(Faulted(source="Teardown", message="no", verdict="failed", test=None))

    assert regressions(old, new) == ["Teardown: a new fault: no"]
    assert regressions(new, new) == []


def test_a_changed_procedure_or_requirement_is_listed(smoke):
    old, new = read_bundle(smoke.folder), read_bundle(smoke.folder)
    new.results.tests[1].procedure.remove("Complete Handshake")
    new.results.requirements[0].text += " Always."

    assert [change.text for change in compare(old, new, 0.05)] == [
        "SMOKE-02: its procedure changed\n    − Complete Handshake",
        "stale: SMOKE-01, since ALG-001 has another text now",
    ]


def test_timings_from_other_seeds_need_a_statistical_test(timed):
    old = timed(scatter(0, 10, 20), first_seed=0)
    for seed in range(1, 30):
        assert regressions(old, timed(scatter(seed, 10, 20), first_seed=100)) == []
    assert "Mann-Whitney" in regressions(old, timed(scatter(1, 12, 20), first_seed=100))[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([10], [30]),
        ([10, 11], [20, 21]),
        ([1, 2, 3, 10, 40, 50, 60], [1, 2, 3, 20, 40, 50, 60]),
        ([0], [1]),
    ],
)
def test_growth_that_the_samples_cannot_show_is_inconclusive(timed, before, after):
    old, new = timed(before, first_seed=0), timed(after, first_seed=100)

    assert regressions(old, new) == []
    assert "too few samples" in inconclusive(old, new)[0]
    assert inconclusive(new, old) == []


def test_single_samples_of_many_configurations_are_tested_together(timed):
    old, same, slower = (
        timed(*([time_s] for time_s in scatter(seed, middle_s, 20)), first_seed=100 * seed)
        for seed, middle_s in enumerate((10, 10, 13))
    )
    assert regressions(old, same) == []
    assert "Wilcoxon" in regressions(old, slower)[0]


def test_one_slower_mtu_is_not_hidden_by_a_faster_one(timed):
    found = regressions(timed([10], [20], first_seed=0), timed([15], [15], first_seed=0))

    assert "profile.server_mtu 300): link_s 10 → 15" in found[0]
    assert not any("server_mtu 301" in text for text in found)


def test_a_configuration_that_is_gone_is_inconclusive(timed):
    (found,) = inconclusive(timed([10], [20], first_seed=0), timed([10], first_seed=0))

    assert found.endswith("profile.server_mtu 301): no longer measured")


def test_handshakes_that_fail_cannot_flatter_those_that_are_left(timed):
    old = timed([10] * 20, first_seed=0)

    assert "20 of 20 → 19 of 20" in regressions(old, timed([10] * 19 + [None], first_seed=0))[0]
    assert "Fisher" in regressions(old, timed([10, None] * 10, first_seed=100))[0]
    assert "Fisher" in inconclusive(old, timed([10] * 18 + [None] * 2, first_seed=100))[0]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"mode": "radio"}, "times can't be compared: mode loopback → radio"),
        ({"client_runs_on": "emulated"}, "client_runs_on board → emulated"),
        ({"link_s": None}, "link_s is missing from 1 of 1 runs"),
        ({"total_bytes": None}, "bytes without resends is missing"),
    ],
)
def test_what_cannot_be_compared_is_inconclusive(timed, fields, words):
    old = timed([10], first_seed=0, client_runs_on="board")
    new = timed([10], first_seed=0, **{"client_runs_on": "board"} | fields)

    assert words in inconclusive(old, new)[0]


def test_sizes_and_a_boards_cpu_time_count_but_the_pcs_does_not(timed):
    def run(place, cpu_s, size):
        fields = {"client_runs_on": place, "client_cpu_s": cpu_s, "total_bytes": size}
        return timed([10] * 9, first_seed=0, **fields)

    assert regressions(run("local", 1, 100), run("local", 2, 100)) == []
    assert "client_cpu_s" in regressions(run("board", 1, 100), run("board", 2, 100))[0]
    assert "100 → 110" in regressions(run("local", 1, 100), run("local", 1, 110))[0]


def test_a_weaker_security_tier_is_a_regression(timed):
    strong, weak = (
        timed([10], first_seed=0, security_tier=tier)
        for tier in ("fully post-quantum", "post-quantum keys")
    )
    assert regressions(strong, weak)[0].endswith("fully post-quantum → post-quantum keys")
    assert regressions(weak, strong) == []


SEALING = """
*** Test Cases ***
Sealed
    Use Link    packet
    Start Applications
    Load Partition    X25519
    Send Sealed Message    client    REQUEST CLIMB TO FL350    mtu=300
    Send Sealed Message    client    REQUEST CLIMB TO FL350
    Sealed Message Should Have Opened
"""


@pytest.mark.parametrize("field", ["total_bytes", "link_s"])
def test_sealed_messages_are_compared_by_their_settings(aerorig, tmp_path, field):
    (tmp_path / "mine.robot").write_text(HEAD + SEALING)
    done = aerorig("run", "mine.robot", "--seed", 1, "--out", "out")
    assert done.code == 0, done.out
    old, new = read_bundle(tmp_path / "out"), read_bundle(tmp_path / "out")
    first, _ = (each for run in new.results.handshakes for each in run.sealed)
    first[field] *= 1.08

    (found,) = regressions(old, new)
    assert "(packet, X25519, mtu 300)" in found
    assert "+8.0%" in found


def test_a_test_that_was_loosened_settles_nothing(smoke):
    for part in ("procedure", "requirements"):
        new = read_bundle(smoke.folder)
        getattr(new.results.tests[1], part).pop()
        assert len(inconclusive(read_bundle(smoke.folder), new)) == 1

    old = read_bundle(smoke.folder)
    test = old.results.tests[1]
    test.verdict = test.attempts[0].verdict = "failed"
    check = next(each for each in test.attempts[0].checks if each.relation == "at most")
    check.passed, check.limit = False, -1
    assert "against another limit" in inconclusive(old, read_bundle(smoke.folder))[0]
