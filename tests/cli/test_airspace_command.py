"""`aerorig airspace`, its folder, and campaigns of airspaces."""

import csv
import json

import pytest

import aerorig as api
from aerorig.evidence.audit import audit
from aerorig.evidence.verify import verify

SMALL = ("en-route", "--aircraft", 3, "--duration", 600, "--kex", "X25519", "--seed", 3)
FIXED_FIELDS = {
    "aircraft", "duration_s", "channel_use", "handshakes", "handshake_p95_s", "handoffs",
    "transactions", "transactions_missed", "transaction_p95_s",
}  # fmt: skip
CAMPAIGN = """\
runs = 3
seed = 1

[matrix]
profile = "none"
duration_s = 200
traffic_scale = 5

[[case]]
label = "<b>few</b>"
scenario = "en-route"
aircraft = [2, 3]
radio.busy_dbm = -98

[[case]]
scenario = "ground-restart"
aircraft = 2
runs_factor = 2
"""


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_command_the_folder_and_python_agree(aerorig, tmp_path):
    done = aerorig("airspace", *SMALL, "--out", "out", "--json")
    (line,) = done.lines
    page = (tmp_path / "out/report.html").read_text()

    assert (done.code, FIXED_FIELDS - line.keys()) == (0, set())
    assert (line["aircraft"], line["duration_s"], line["kex"]) == (3, 600, "X25519")
    assert json.loads((tmp_path / "out/airspace.json").read_text()) == line
    assert page.count("<img") == 6
    assert 'href="aircraft/1.html"' in page
    assert "Session established (full)" in (tmp_path / "out/aircraft/1.html").read_text()
    assert (tmp_path / "out/capture.pcapng").stat().st_size > 10_000
    assert verify(tmp_path / "out").derived
    again = api.run_airspace("en-route", aircraft=3, duration_s=600.0, kex="X25519", seed=3)
    assert again.as_json == line

    (tmp_path / "out/airspace.json").write_text(json.dumps(line | {"transactions_missed": -1}))
    assert audit(tmp_path / "out") == ["differs: airspace.json is not the result in the log"]


def test_what_is_refused_leaves_no_folder(aerorig, tmp_path):
    done = aerorig("airspace", "en-route", "--aircraft", 2001)

    assert (done.code, list(tmp_path.iterdir())) == (2, [])
    assert "the limit is 2,000 aircraft" in done.err


def test_a_campaign_has_scenarios_as_an_axis(tmp_path):
    (tmp_path / "mine.toml").write_text(CAMPAIGN)
    done = api.run_campaign(tmp_path / "mine.toml", tmp_path / "out", workers=2)
    runs = rows(tmp_path / "out/runs.csv")
    options = {"profile": "none", "duration_s": 200, "traffic_scale": 5, "aircraft": 2}
    alone = api.run_airspace("ground-restart", seed=int(runs[-1]["seed"]), **options)

    assert [(row["aircraft"], row["completed"]) for row in done.summary] == [(2, 3), (3, 3), (2, 6)]
    assert {row["finding"] for row in done.summary[:2]} == {"undecided"}
    assert len({row["seed"] for row in runs}) == 9
    assert float(runs[-1]["channel_use"]) == alone.channel_use
    assert [row["runs"] for row in rows(tmp_path / "out/capacity.csv")] == ["6"]
    assert len(api.load_runs(done)) == 12
    assert "<b>few</b>" not in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[2, 3]", "[2, 3000]", "line 12: aircraft = 3000: the limit"),
        ("busy_dbm", "busy", "line 13: unknown setting 'radio.busy'"),
        ('"ground-restart"', '"restart"', "line 16: there is no scenario 'restart'"),
        ('scenario = "ground-restart"\n', "", "line 16: every case needs a scenario"),
        ('profile = "none"', 'cert = "ML-DSA-45"', "line 5: .*ML-DSA-45"),
    ],
)
def test_a_wrong_campaign_is_named_with_its_line(tmp_path, old, new, cause):
    (tmp_path / "mine.toml").write_text(CAMPAIGN.replace(old, new))

    with pytest.raises(api.UsageError, match=cause):
        api.run_campaign(tmp_path / "mine.toml", tmp_path / "out")
