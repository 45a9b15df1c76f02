"""The sentence that opens the report of a campaign of airspaces."""

import math

import pytest

from aerorig.report.airspace.answer import answer

HOW_MANY = "the number of aircraft that keep within every time budget is"


def row(name="a", finding="undecided", **changes):
    counts = {"runs": 5, "completed": 5, "transactions": 900, "flights_without_link": 0}
    return {"name": name, "finding": finding, "aircraft": 20} | counts | changes


def carries(name, capacity=None, low=None, standing="found", best_case=()):
    figures = {"capacity": capacity, "capacity_low": low, "fewest_aircraft": 20}
    figures |= {"budget": "B", "unjudged_budgets": []}
    return {"name": name, "standing": standing, "best_case": best_case} | figures


@pytest.mark.parametrize(
    ("capacities", "words"),
    [
        (
            [carries("plain", 190, 170), carries("Falcon", 70, 60), carries("ML-DSA", 36, 30)],
            f"{HOW_MANY} between about 36 (at least 30; by B) with ML-DSA and about 190 "
            "(at least 170; by B) with plain",
        ),
        (
            [carries("a", 36, 30), carries("b", 36, 30)],
            f"{HOW_MANY} about 36 (at least 30; by B) with a and b",
        ),
        (
            [carries("a", 36, 30), carries("b", 36, 22)],
            f"{HOW_MANY} about 36 (at least 22; by B) with a and b",
        ),
        ([carries("a", 36)], f"{HOW_MANY} about 36 (no lower bound; by B) with a"),
        (
            [carries("a (a best case)", 36, 30, best_case=["the traffic"])],
            f"{HOW_MANY} about 36 (no lower bound; by B) with a (a best case)",
        ),
        (
            [carries("a", None, 55, "above the range"), carries("b", standing="below the range")],
            f"{HOW_MANY} between an estimate of under 20 (by B) with b and at least 55 with a",
        ),
        (
            [carries("a", standing="above the range"), carries("b", standing="too few runs")],
            "the runs are too few to tell how many aircraft keep within the time budgets",
        ),
        (
            [carries("a", 36, 30), carries("b", standing="too few runs")],
            f"{HOW_MANY} about 36 (at least 30; by B) with a; for 1 other configuration the runs "
            "are too few to tell",
        ),
        (
            [carries("a", 36) | {"unjudged_budgets": ["rsp-180"]}],
            "the number of aircraft that keep within the time budgets that could be judged is "
            "about 36 (no lower bound; by B) with a; the runs are too few to judge rsp-180",
        ),
    ],
)
def test_capacities(capacities, words):
    assert answer([row()], capacities, []) == f"In simulation, {words}."


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([row("a", "met")], "a meets its time budgets"),
        ([row("a")], "a is not shown to meet its time budgets"),
        ([row(transactions=0)], "no transaction was held to a time budget"),
        (
            [row("a", "missed"), row("b")],
            "neither configuration is shown to meet its time budgets: 1 misses one and 1 is "
            "undecided",
        ),
        (
            [row("no security", "met"), row("b", "missed")],
            "1 of 2 configurations meets its time budgets (no security), while 1 misses one",
        ),
        (
            [row(completed=3, flights_without_link=2)],
            "a is not shown to meet its time budgets; 2 of 5 runs failed and are left out of the "
            "figures; the figures lack the traffic of 2 flights that never had a link",
        ),
    ],
)
def test_findings(rows, words):
    assert answer(rows, [], []) == f"In simulation, {words}."


def test_recoveries():
    rows = [row("paced", "missed", recovery_s=90.0), row("at once", "missed", recovery_s=math.inf)]

    assert answer(rows, [], rows).endswith(
        "the median time for 20 aircraft to recover from "
        "a restart is between 90.0\xa0s with paced and longer than the run with at once."
    )


def test_nothing_completed():
    assert answer([row(completed=0)], [], []) == "Nothing is shown, since no run completed."
