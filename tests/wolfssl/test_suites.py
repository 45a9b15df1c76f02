"""The suites fail on the wolfSSL agent only for the defects in docs/reference/wolfssl.md."""

from collections import Counter

import pytest

from tests.peers.test_matrices import run, table

PAGE = "reference/wolfssl.md"
OPTIONS = {"VHF and packet": ["--exclude", "hf"], "HF": ["--include", "hf"]}
SLICE = ["SMOKE-02", "SMOKE-04", "SECU-22-VHF-1.3", "SECU-25-VHF-1.2", "FAULT-26-VHF-1.3-SERVER"]


def test_a_slice_passes(tmp_path):
    options = [word for id in SLICE for word in ("--include", f"id:{id}")]
    tests = run("wolfssl", tmp_path / "out", ["smoke", "security", "faults"], options)

    assert {id: each["verdict"] for id, each in tests.items()} == dict.fromkeys(SLICE, "passed")


@pytest.mark.long
@pytest.mark.parametrize(("links", "counts"), [(a, b) for a, *b in table("The suites", PAGE)])
def test_all_fail_only_for_the_named_defects(tmp_path, links, counts):
    options = [*OPTIONS[links], "--exclude", "long"]
    tests = run("wolfssl", tmp_path / "out", ["smoke", "security", "faults"], options)

    named = {id for _, ids, *_ in table("wolfSSL's defects", PAGE) for id in ids.split(", ")}
    unexplained = {
        id: each["message"]
        for id, each in tests.items()
        if each["verdict"] not in ("passed", "not applicable")
        and "-".join(id.split("-")[:2]) not in named
    }
    assert unexplained == {}
    verdicts = Counter(each["verdict"] for each in tests.values())
    kinds = ("passed", "failed", "skipped", "not applicable")
    assert [verdicts[each] for each in kinds] == list(map(int, counts))
