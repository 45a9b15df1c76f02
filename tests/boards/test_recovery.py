"""Every command that measures many things goes on after losing a board in one of them."""

import csv
import json

import pytest

from tests.boards.benches import bench_file, crashing_launcher

CAMPAIGN = """
runs = 2
[matrix]
link = "packet"
kex = ["ML-KEM-512", "X25519"]
"""


@pytest.fixture
def crashes_once(sshd):
    """Gives a bench whose agent dies at the first request that matches."""

    def bench(pattern, power_cycle=sshd.power_cycle):
        sshd.machine.preinstall()
        launcher = crashing_launcher(sshd.machine, pattern)
        return "--bench", bench_file(sshd, launcher=launcher, power_cycle=power_cycle)

    return bench


def test_a_campaign_counts_the_lost_run_as_failed(sshd, crashes_once, aerorig, tmp_path):
    (tmp_path / "mine.toml").write_text(CAMPAIGN)

    done = aerorig("campaign", "mine.toml", "--out", "out", "--json", *crashes_once("*step*"))

    assert (done.code, sshd.boots) == (3, 1)
    assert [(row["completed"], row["bench_faults"]) for row in done.lines] == [(1, 1), (2, 0)]
    with (tmp_path / "out/runs.csv").open(encoding="utf-8-sig") as file:
        error = next(csv.DictReader(file))["error"]
    assert error.startswith("bench fault: the client, during `step` with ML-KEM-512")
    assert "signal SIGILL" in error
    page = (tmp_path / "out/report.html").read_text()
    assert "hung or crashed in 1 of the runs" in page
    assert "read back from the target" in page
    assert "Power cycle of the client" in (tmp_path / "out/console-client.log").read_text()
    assert aerorig("verify", "out").code == 0


def test_a_campaign_stops_for_a_board_that_does_not_come_back(crashes_once, aerorig, tmp_path):
    (tmp_path / "mine.toml").write_text(CAMPAIGN)
    command = ("campaign", "mine.toml", "--out", "out", "--json", *crashes_once("*step*", "false"))

    done = aerorig(*command)

    assert (done.code, done.out) == (3, "")
    assert "`power_cycle` failed" in done.err
    assert [row["bench_faults"] for row in aerorig(*command).lines] == [1, 0]


def test_handshakes(sshd, crashes_once, aerorig, tmp_path):
    options = ("--link", "packet", "--runs", 3, "--seed", 1, "--out", "out")

    done = aerorig("handshake", *options, *crashes_once("*step*"))

    assert (done.code, sshd.boots) == (3, 1)
    assert "2 of 3 completed" in done.out
    assert "signal SIGILL" in done.err
    events = map(json.loads, (tmp_path / "out/events.jsonl").read_text().splitlines())
    assert [each["verdict"] for each in events if each["event"] == "fault"] == ["bench error"]


@pytest.mark.parametrize("command", [("known-answers",), ("speed", "--seconds", 0.01)])
def test_algorithms(sshd, crashes_once, aerorig, command):
    bench = crashes_once("*ML-KEM-512*")

    done = aerorig(*command, "ML-KEM-512", "ML-KEM-768", "--json", *bench)

    assert (done.code, sshd.boots) == (3, 1)
    assert {line["algorithm"] for line in done.lines} == {"ML-KEM-768"}
    assert "with ML-KEM-512: the agent ended with signal SIGILL" in done.err
