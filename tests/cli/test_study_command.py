"""A slice of each study. How fast anything is belongs to the whole study."""

import platform
import re

import pytest


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it is for x86-64 alone")
def test_farooq_s_study_has_both_kinds_of_code_beside_both_systems(aerorig):
    names = ("Classic-McEliece-348864", "BIKE-L1")
    rows = aerorig("study", "farooq2023", *names, "--seconds", 0.01, "--json").lines
    mceliece, bike = rows[1], rows[4]

    assert [row["operation"] for row in rows] == 2 * ["keygen", "encaps", "decaps"]
    for row in rows:
        vector, portable = row["vector"], row["portable"]
        assert row["ratio"] == portable["mean_cpu_us"] / vector["mean_cpu_us"]
        assert min(vector["iterations"], portable["iterations"]) >= 3
        assert min(vector["stdev_ticks"], vector["stdev_cpu_us"]) > 0
        assert "a later version runs here" in row["notes"]
    assert mceliece["published_ratio"] == pytest.approx(1236.09 / 10.00)
    assert (bike["published_linux"]["mean_cycles"], bike["published_ratio"]) == (54534, None)
    text = aerorig("study", "farooq2023", "BIKE-L1", "X25519", "--seconds", 0.01).out
    assert re.search(r"BIKE-L1 +decaps .* 346 ± 9 .* 1,076 ± 29 ", text)
    assert "not the core's cycles" in text


def test_hamel_s_study_names_substitutes_and_misprints(aerorig):
    names = ("hqc128", "SPHINCS+-SHA256-128f-robust", "Kyber512")
    options = ("--bench", "loopback", "--seconds", 0.01)
    rows = aerorig("study", "hamel2023", *names, *options, "--json").lines
    notes = [row["notes"] for row in rows]

    assert notes[2] == ["a later version runs here", "its count of repeats implies 9,709 µs"]
    assert notes[3:] == 3 * [["substitute for SPHINCS+-SHA256-128f-robust"]] + 3 * [[]]
    assert {(row["runs_on"], row["ratio"]) for row in rows} == {("local", None)}
    text = aerorig("study", "hamel2023", names[2], "--bench=loopback", "--seconds=1e-9").out
    assert re.search(r"Kyber512 +keygen +3,177 ± 14 +1 ", text)
    assert text.count("±") == 1 + 3, "the heading and the thesis: one call has no deviation"


def test_varner_s_study_has_each_operation_apart(aerorig):
    done = aerorig("study", "varner2025", "--rounds=5", "--runs=3", "--seed=1", "--json")
    rows = {(row["table"], row["suite"], row["operation"]): row for row in done.lines}
    empty, classical, seal, open_ = (
        rows["memory", suite, operation]
        for suite, operation in [
            ("empty", "seal"),
            ("X25519", "seal"),
            ("X25519MLKEM768MLDSA", "seal"),
            ("X25519MLKEM768MLDSA", "open"),
        ]
    )
    combiner = rows["combiner", "X25519MLKEM768", "seal"]

    assert len(rows) == 2 * (4 + 2 + 5)
    assert seal["least_stack_kib"] > open_["least_stack_kib"] > classical["least_stack_kib"]
    assert seal["stack_over_empty_kib"] == seal["least_stack_kib"] - empty["least_stack_kib"]
    assert 0 < classical["memory_over_empty_kib"] < seal["memory_over_empty_kib"]
    assert (seal["published_least_stack_kib"], seal["published_stack_over_empty_kib"]) == (212, 168)
    opening, baseline = (rows["time", suite, "open"] for suite in ("X25519MLKEM768", "X25519"))
    assert opening["added_us"] == pytest.approx(opening["mean_us"] - baseline["mean_us"], abs=0.2)
    assert opening["published_added_us"] == 32.1
    assert combiner["ratio_low"] <= combiner["ratio"] <= combiner["ratio_high"]
    assert combiner["published_ratio"] == pytest.approx(117.65 / 115.20)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["farooq2023", "--seconds", "nan"], "--seconds should be above 0"),
        (["hamel2023", "--bench", "loopback", "Kyber513"], "did you mean Kyber512"),
    ],
)
def test_wrong_input_is_named(aerorig, arguments, words):
    done = aerorig("study", *arguments)

    assert (done.code, words in done.err) == (2, True)
