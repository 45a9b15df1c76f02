"""A bundle's results follow from its events, and one that doesn't is named."""

import json

import pytest

from aerorig.events import BurstSent
from aerorig.events.log import LOG_NAME, read_log
from aerorig.evidence.audit import audit
from aerorig.evidence.derive import load_results
from aerorig.evidence.seal import SEAL_NAME, seal

pytestmark = pytest.mark.xdist_group("bundles")


def edit_first(folder, kind, change):
    """A change that gives False takes the event out."""
    events = [json.loads(line) for line in (folder / LOG_NAME).read_text().splitlines()]
    event = next(each for each in events if each["event"] == kind)
    if change(event) is False:
        events.remove(event)
    (folder / LOG_NAME).write_text("".join(json.dumps(each) + "\n" for each in events))


def test_an_honest_bundle_has_no_difference(smoke, mixed):
    assert audit(smoke.folder) == audit(mixed.folder) == []


@pytest.mark.parametrize(
    ("kind", "change", "named"),
    [
        ("result", lambda e: e["result"].update(link_s=1.0), "link_s is logged as 1.0"),
        ("result", lambda e: e["result"].update(total_bytes=9), "total_bytes is logged as 9"),
        ("result", lambda e: e["result"].update(mode="radio"), "mode is logged as 'radio'"),
        ("result", lambda e: e["result"].pop("link_s") and None, "link_s is logged as None"),
        ("endpoint-stepped", lambda e: e.update(cpu_ns=10**9), "client_cpu_s is logged as"),
        ("datagram-sent", lambda e: e.update(payload=e["payload"][:-2]), "ok is logged as True"),
        ("message-received", lambda e: False, "ok is logged as True"),
        ("link-added", lambda e: e["stated"].update(load=0.3), "load is not the 0.3 stated"),
        ("log-started", lambda e: e.update(version=1), "claims version 1"),
        ("log-started", lambda e: False, "doesn't begin as a log does"),
        ("handshake-planned", lambda e: False, "not those of a whole session"),
    ],
)
def test_a_result_that_the_events_do_not_give(smoke, tmp_path, kind, change, named):
    folder = smoke.copy(tmp_path / "bundle")
    edit_first(folder, kind, change)

    assert named in "\n".join(audit(folder))


@pytest.mark.parametrize(("lost", "named"), [("datagram-delivered", "ok is"), ("{", "begin")])
def test_a_log_that_has_lost_lines(smoke, tmp_path, lost, named):
    log = smoke.copy(tmp_path / "bundle") / LOG_NAME
    log.write_text("".join(each for each in log.open() if lost not in each))

    assert named in "\n".join(audit(log.parent))


def test_a_verdict_that_the_log_does_not_give(mixed, tmp_path):
    folder, results = mixed.copy(tmp_path / "bundle"), mixed.results
    failed = next(each for each in results["tests"] if each["id"] == "T-3")
    failed["verdict"] = failed["attempts"][-1]["verdict"] = "passed"
    (folder / "results.json").write_text(json.dumps(results))

    assert "results.json has 'passed' at /tests/2/" in audit(folder)[0]


def test_a_new_seal_does_not_make_a_flattering_figure_verify(smoke, tmp_path, aerorig):
    folder = smoke.copy(tmp_path / "bundle")
    edit_first(folder, "result", lambda event: event["result"].update(link_s=1.0))
    for path in (folder / SEAL_NAME, *folder.glob("signers/*")):
        path.unlink()
    seal(folder, None)

    for done in (aerorig("verify", folder, "--unsigned"), aerorig("report", folder, "--out", "r")):
        assert done.code == 1
        assert "differs: run 1: link_s is logged as 1.0, but is" in done.out


def test_a_bundle_counts_its_runs_in_the_same_way(smoke):
    (run,) = (each for each in load_results(smoke.folder).handshakes if each.link == "hf")
    bursts = [each for each in read_log(smoke.folder / LOG_NAME) if isinstance(each, BurstSent)]
    own = [b for b in bursts if b.run == run.run and "squitter" not in b.labels[0]]

    assert run.air_s == pytest.approx(sum(b.end_s - b.start_s for b in own), abs=1e-4)
