"""Campaigns on the emulated boards."""

import csv
import html
import re

import pytest

from aerorig.core import shipped

pytestmark = pytest.mark.emulated


def page_text(path):
    return html.unescape(" ".join(re.sub(r"<[^>]*>", " ", path.read_text()).split()))


def run_a_slice(aerorig, tmp_path, bench):
    """A longer delay allows a larger timing error, which a loaded machine needs."""
    text = (shipped.FIXTURES / "campaigns/embedded.toml").read_text()
    (tmp_path / "embedded.toml").write_text(re.sub("delay_s = .*", "delay_s = 0.5", text))
    done = aerorig(
        *("campaign", "embedded.toml", "--bench", bench, "--only", "kex=P-256"),
        *("--runs", 2, "--out", "out", "--json"),
    )
    (row,) = done.lines
    assert (done.code, row["completed"], row["client_runs_on"]) == (0, 2, "emulated")
    with (tmp_path / "out/runs.csv").open(encoding="utf-8-sig") as file:
        runs = list(csv.DictReader(file))
    assert {(run["tls"], "AES_128_GCM" in run["cipher_suite"]) for run in runs} == {("1.2", True)}
    assert all("P-256" in run["client_known_answers"].split("; ") for run in runs)
    cpu_s = row["mean_client_cpu_s"] + row["mean_server_cpu_s"]
    assert round(cpu_s, 6) <= row["ends_s"] < row["mean_total_s"]
    assert aerorig("verify", "out").code == 0
    return row, page_text(tmp_path / "out/report.html")


def test_a_slice_of_the_embedded_campaign_with_a_pc_as_one_end_is_not_compared(aerorig, tmp_path):
    row, text = run_a_slice(aerorig, tmp_path, "qemu-p2020")

    assert {"client_cpu_s", "ends_s", "total_s", "wait_s"} <= set(row["emulated_times"])
    assert (row["published_s"], "1.3716" in text) == (None, False)
    assert "with the client on emulated p2020 and the server on the rig's PC" in text
    assert "not compared: both their ends" in text
    assert "Both ends here, s (emulated)" in text
    assert "floating point in software" in text
    assert "qemu-" in (tmp_path / "out/console-client.log").read_text()


@pytest.mark.long
def test_a_slice_of_the_embedded_campaign_with_both_ends_on_a_pi(aerorig, tmp_path):
    row, text = run_a_slice(aerorig, tmp_path, "qemu-pi2-both")

    client_kb, server_kb = (row[f"{side}_memory_bytes"] / 1000 for side in ("client", "server"))
    assert "Measured mean, s (emulated) Its peak memory Memory here (emulated)" in text
    ours = f"client {client_kb:,.0f} kB, server {server_kb:,.0f} kB"
    assert re.search(rf"ECDH-ECDSA.* 1\.3716 .* client 349 kB, server 328 kB {ours} ", text)
    assert "the client on emulated pi2 and the server on emulated pi2" in text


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


def test_hamel_s_study_labels_each_emulated_row_and_gives_it_no_ratio(aerorig):
    rows = aerorig("study", "hamel2023", "Kyber512", "--seconds", 0.01, "--json").lines

    assert len(rows) == 3
    assert {(r["arch"], *r["notes"], r["ratio"]) for r in rows} == {("powerpc", "emulated", None)}
