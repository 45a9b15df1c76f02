import pytest

from aerorig import UsageError, load_runs, load_summary, run_campaign

CAMPAIGN = """
runs = 3
seed = 1

[[case]]
label = "=one"
link = "packet"
dtls = "1.2"
kex = "P-256"
server_issuer = ["trusted", "untrusted"]
"""


def test_a_campaign_loads_into_pandas(tmp_path):
    (tmp_path / "mine.toml").write_text(CAMPAIGN)
    done = run_campaign(tmp_path / "mine.toml", tmp_path / "out", workers=1)
    runs, summary = load_runs(done), load_summary(tmp_path / "out")

    assert list(runs["ok"]) == [True] * 3 + [False] * 3
    assert set(runs["dtls"]) == set(runs["set_dtls"]) == {"1.2"}
    assert set(runs["label"]) == {"=one"}
    assert runs["total_bytes"].mean() == pytest.approx(done.summary[0]["mean_total_bytes"], abs=0.1)
    assert list(summary["completed"]) == [3, 0]

    table = tmp_path / "out/runs.csv"
    table.write_bytes(b"".join(table.read_bytes().splitlines(keepends=True)[:4]))
    with pytest.raises(UsageError, match="not as it was sealed"):
        load_runs(done)


def test_a_folder_that_is_no_campaign(tmp_path):
    with pytest.raises(UsageError, match="no finished campaign"):
        load_runs(tmp_path)
