"""Campaigns on the emulated boards."""

import csv
import html
import re

import pytest

from tests.boards.benches import BOARDS

pytestmark = pytest.mark.emulated


def page_text(path):
    return html.unescape(" ".join(re.sub(r"<[^>]*>", " ", path.read_text()).split()))


@pytest.mark.parametrize("board", BOARDS[:2])
def test_a_slice_of_the_embedded_campaign(board, aerorig, tmp_path):
    done = aerorig(
        *("campaign", "embedded", "--bench", f"qemu-{board}", "--only", "kex=P-256"),
        *("--runs", 5, "--out", "out", "--json"),
    )

    (row,) = done.lines
    assert (done.code, row["completed"], row["client_runs_on"]) == (0, 5, "emulated")
    with (tmp_path / "out/runs.csv").open(encoding="utf-8-sig") as file:
        runs = list(csv.DictReader(file))
    assert {run["emulated_times"] for run in runs} == {"client_cpu_s; total_s; wait_s"}
    assert all("P-256" in run["client_known_answers"].split("; ") for run in runs)
    assert row["emulated_times"] == ["client_cpu_s", "total_s", "wait_s"]
    memory_kb = (row["mean_client_peak_heap_bytes"] + row["mean_client_peak_stack_bytes"]) / 1000
    text = page_text(tmp_path / "out/report.html")
    assert "Measured median, s (emulated) Its peak memory Memory here, kB (emulated)" in text
    assert re.search(rf"ECDHE-ECDSA .* 1\.3716 .* about 350 kB {memory_kb:,.0f} ", text)
    assert "Median (emulated)" in text
    assert ("floating point in software" in text) == (board == "p2020")
    assert "qemu-" in (tmp_path / "out/console-client.log").read_text()
    assert aerorig("verify", "out").code == 0


@pytest.mark.parametrize("others", [[], ["X25519"]])
def test_what_the_board_lacks_is_skipped_and_not_judged(others, aerorig, tmp_path):
    matrix = f"link = 'packet'\nkex = {['BIKE-L1', *others]}"
    (tmp_path / "mine.toml").write_text(f"runs = 1\nbench = 'qemu-p2020'\n[matrix]\n{matrix}")

    done = aerorig("campaign", "mine.toml", "--out", "out", "--json")

    bike, *rest = done.lines
    assert (done.code, [row["completed"] for row in rest]) == (int(not others), [1] * len(others))
    assert (bike["skipped"], bike["success_rate"], bike["budget_nominal"]) == (True, None, None)
    for shown in (bike["first_error"], done.err, page_text(tmp_path / "out/report.html")):
        assert re.search("skipped: the client lacks BIKE-L1: .*32-bit", shown)
