"""The report of a campaign of airspaces hides no failed run, and draws no more than is shown."""

from aerorig.analysis.airspace.capacity import capacity
from aerorig.analysis.airspace.summary import summarise_runs
from aerorig.report.airspace.campaign import write_airspace_campaign_report
from tests.report.summaries import MANIFEST, RUN


def airspace(aircraft, transactions):
    """No transaction is late."""
    budget = {"title": "B", "expiry_share": 0.99, "late": 0, "missed": 0}
    return (
        {name: RUN[name] for name in ("mode", "clock", "client_runs_on", "server_runs_on")}
        | dict.fromkeys(("channel_use", "handshakes", "handoffs", "link_failures"), 0)
        | dict.fromkeys(("handshake_median_s", "handshake_p95_s", "transaction_p95_s"), 1)
        | {"aircraft": aircraft, "best_case": [], "flights_without_link": 0, "recovery_s": None}
        | {"budgets": {"b": budget | {"transactions": transactions}}}
    )


def report(folder, runs):
    """`runs` go by the number of aircraft."""
    head = {"label": "mine", "set_scenario": "en-route"}
    summary = [
        head
        | {"configuration": size, "aircraft": size, "runs": len(own), "bench_faults": 0}
        | summarise_runs(own)
        for size, own in runs.items()
    ]
    group = head | {"configurations": list(runs)} | capacity([*runs[10], *runs[20]])
    write_airspace_campaign_report(folder, MANIFEST, summary, [group], None)
    return (folder / "report.html").read_text(), (folder / "answer.svg").read_text()


def test_no_miss_in_a_few_transactions_shows_no_capacity(tmp_path):
    page, plot = report(tmp_path, {size: [airspace(size, 9)] * 3 for size in (10, 20)})

    assert "the runs are too few to tell how many aircraft" in page
    assert "too few transactions to tell" in plot
    assert "over 20" not in plot


def test_no_miss_in_many_does_and_a_failed_run_is_named(tmp_path):
    runs = {size: [airspace(size, 900)] * 3 for size in (10, 20)}
    runs[20].append({"error": "the server hung"})
    page, plot = report(tmp_path, runs)

    assert "is at least 20 with mine; 1 of 7 runs failed" in page
    assert "First failure: the server hung" in page
    assert "3 / 4" in page
    assert "over 20" in plot


def test_only_failed_runs(tmp_path):
    page, _ = report(tmp_path, {size: [{"error": "the server hung"}] for size in (10, 20)})

    assert "Nothing is shown, since no run completed." in page
