import csv
import signal
import subprocess
import time

import pytest
from distributed import LocalCluster

from aerorig.analysis.result import HandshakeResult
from tests.evidence.running import AERORIG

CAMPAIGN = """
runs = 5
seed = 3
[matrix]
link = "packet"
loss = [0.0, 0.2]
[[case]]
label = "=<b>hybrid</b>"
check_server_name = false
[[case]]
kex = "Classic-McEliece-348864"
loss = 0.0
[[case]]
link = "vhf"
loss = 0.0
snr_db = [5, 20]
"""


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def seeded(path):
    measured = ("cpu", "peak", "total_s", "wait_s")
    return [
        {key: value for key, value in row.items() if not any(word in key for word in measured)}
        for row in table(path)
    ]


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.toml").write_text(CAMPAIGN)
    return "mine.toml"


def test_a_signed_campaign_and_its_tables(aerorig, mine, tmp_path):
    aerorig("keygen", "--out", "lab")
    done = aerorig("campaign", mine, "--out", "out", "--sign-key", "lab", "--json")
    runs, summary = (table(tmp_path / "out" / name) for name in ("runs.csv", "summary.csv"))
    clean, lossy, refused, hopeless, _ = summary

    assert (done.code, len(done.lines), len(runs)) == (0, 5, 25)
    assert set(HandshakeResult.model_fields) <= runs[0].keys()
    times_s = sorted(float(run["link_s"]) for run in runs if run["configuration"] == "2")
    bounded = [float(lossy[f"link_median{part}_s"]) for part in ("_low", "", "_high")]
    assert bounded == times_s[::2]
    assert (clean["mode"], clean["security_tier"]) == ("packet-model", "post-quantum keys")
    assert (clean["link_p95_s"], clean["budget_nominal"]) == ("", "undecided")
    assert "95th percentile needs 59" in clean["too_few_runs"]
    assert refused["first_error"].startswith("refused: DTLS 1.3 can't carry")
    assert (hopeless["link_median_s"], hopeless["budget_nominal"]) == ("inf", "missed")

    page = (tmp_path / "out" / "report.html").read_text()
    assert (clean["label"], "<b>hybrid" in page) == ("'=<b>hybrid</b>", False)
    for words in ("against SNR", "against share of datagrams lost", "against size", "assumption"):
        assert words in page
    assert [row["security_name_waived"] for row in summary] == ["True"] * 2 + ["False"] * 3
    assert page.count("name is not checked") == 2
    checked = aerorig("verify", "out", "--key", "lab.pub")
    assert (checked.code, "Its figures were not checked" in checked.out) == (0, True)
    assert "is a campaign" in aerorig("report", "out", "--out", "again").err
    assert "never overwritten" in aerorig("campaign", mine, "--out", "out").err

    (alone,) = aerorig("handshake", "--link", "packet", "--loss", 0.2, "--seed", 7, "--json").lines
    assert alone["link_s"] == float(runs[9]["link_s"])


def local_cluster(tmp_path, workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path / "dask"),
    )


def test_a_lost_scheduler_is_one_bench_fault(mine, tmp_path):
    with local_cluster(tmp_path, 0) as cluster:
        address = cluster.scheduler_address
        command = [AERORIG, "campaign", mine, "--out", "out", "--scheduler", address]
        process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        while not cluster.scheduler.tasks:
            assert process.poll() is None
            time.sleep(0.05)
    _, errors = process.communicate(timeout=120)

    assert process.returncode == 3
    assert errors.partition("runs done\n")[2].splitlines() == [
        "Finished runs are kept. To go on, repeat with --out out",
        f"aerorig: bench fault: the Dask scheduler at {address} was lost",
    ]


def test_a_campaign_in_which_nothing_completed_has_failed(aerorig, mine, tmp_path):
    only = ("--only", "kex=Classic-McEliece-348864")
    done = aerorig("campaign", mine, *only, "--workers", 1, "--out", "out")

    assert (done.code, done.out.startswith("0 of 5 handshakes")) == (1, True)
    assert aerorig("verify", "out").code == 0


def test_results_do_not_depend_on_where_they_ran(aerorig, mine, tmp_path):
    aerorig("campaign", mine, "--out", "one", "--workers", 1)
    aerorig("campaign", mine, "--out", "three", "--workers", 3)
    with local_cluster(tmp_path, 2) as cluster:
        done = aerorig("campaign", mine, "--out", "many", "--scheduler", cluster.scheduler_address)
        executed = cluster.scheduler.n_tasks

    assert (done.code, executed) == (0, 3 * 5), done.err  # A task for each profile and run.
    one, three, many = (seeded(tmp_path / name / "runs.csv") for name in ("one", "three", "many"))
    assert one == three == many


@pytest.mark.parametrize("interruption", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_campaign_goes_on_where_it_stopped(aerorig, tmp_path, interruption):
    (tmp_path / "mine.toml").write_text("runs = 150\n[matrix]\nlink = 'packet'\nkex = 'X25519'")
    command = [AERORIG, "campaign", "mine.toml", "--out", "out"]
    journal = tmp_path / "out" / "unfinished.sqlite-wal"
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        while not journal.exists() or journal.stat().st_size < 200_000:
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(interruption)
        process.communicate(timeout=120)  # Ends only once every worker has let go of the pipe.

    assert aerorig("verify", "out").code == 1
    assert (
        "differs in its runs (150)"
        in aerorig("campaign", "mine.toml", "--out", "out", "--runs", 9).err
    )
    (tmp_path / "other.toml").write_text("name = 'loopback'\nclock = 'wall'")
    elsewhere = aerorig("campaign", "mine.toml", "--out", "out", "--bench", "other.toml")
    assert (elsewhere.code, "differs in its bench (" in elsewhere.err) == (2, True)
    done = aerorig("campaign", "mine.toml", "--out", "out")
    runs = table(tmp_path / "out" / "runs.csv")

    assert 0 < int(done.err.split()[0]) < 150
    assert [int(run["seed"]) - int(runs[0]["seed"]) for run in runs] == list(range(150))
    assert aerorig("verify", "out").code == 0


def test_a_wrong_algorithm_stops_it_before_it_starts(aerorig, tmp_path):
    (tmp_path / "mine.toml").write_text("[matrix]\nkex = ['X25519', 'Kyber769']")
    done = aerorig("campaign", "mine.toml")

    assert (done.code, "did you mean Kyber768" in done.err) == (2, True)
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("name", "only"),
    [
        ("hamel2023", "kex=secp384r1"),
        ("hamel2023-falcon", "cert=P384_Falcon1024"),
        ("standardised", "label=reconnection: no key exchange"),
        ("standardised", "label=first contact: cookie"),
    ],
)
def test_a_slice_of_each_shipped_campaign(aerorig, name, only):
    options = ("--runs", 1, "--seed", 1, "--workers", 1, "--json")
    done = aerorig("campaign", name, "--only", only, *options)

    assert done.code == 0, done.err
    assert [row["first_error"] for row in done.lines] == [None] * len(done.lines)
    if name == "hamel2023":
        assert [row["published_s"] for row in done.lines] == [3.89, 75.56, 4.471]
        assert all(row["serialisation_s"] < row["mean_total_s"] for row in done.lines)
