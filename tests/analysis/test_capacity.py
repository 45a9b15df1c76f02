"""The statistics of airspaces, on made-up runs whose truth is known."""

import math
import random

import numpy as np
import pytest

from aerorig.analysis.airspace.capacity import capacity, crossing
from aerorig.analysis.airspace.result import AirspaceResult
from aerorig.analysis.airspace.summary import share_over_runs, summarise_runs
from aerorig.analysis.airspace.times import Times

AIRCRAFT = [60, 70, 80, 90, 100, 110, 120, 130, 140, 150]


def run(aircraft, missed, transactions=1000):
    budget = {"title": "mine", "expiry_share": 0.99, "late": missed, "missed": missed}
    return {
        "aircraft": aircraft,
        "best_case": [],
        "budgets": {"b": budget | {"transactions": transactions}},
    }


@pytest.mark.long
def test_the_bounds_hold_as_often_as_they_claim_when_misses_come_in_clusters():
    draw, wholes, too_high, too_low = np.random.default_rng(1), [8 * n for n in AIRCRAFT], 0, 0
    for _ in range(100):
        means = [whole * 0.01 * (n / 100) ** 4 for n, whole in zip(AIRCRAFT, wholes, strict=True)]
        found = crossing(AIRCRAFT, draw.poisson(means * draw.gamma(4, 1 / 4, 10)), wholes, 0.01)
        too_high += found.low > 100
        too_low += found.high < 100

    assert max(too_high, too_low) <= 10


def test_a_clean_power_law_gives_its_crossing():
    found = capacity([run(n, round(1e4 * (n / 105.5) ** 3), 10**6) for n in AIRCRAFT])

    assert (found["capacity"], found["limited_by"], found["standing"]) == (105, "missed", "found")
    assert (found["capacity_low"], found["capacity_high"]) == (105, 106)


@pytest.mark.parametrize(
    ("missed", "standing", "bounds"),
    [(0, "above the range", (150, None)), (300, "below the range", (None, 60))],
)
def test_nothing_is_stated_outside_the_numbers_that_were_run(missed, standing, bounds):
    found = capacity([run(n, missed) for n in AIRCRAFT])

    assert (found["capacity"], found["standing"]) == (None, standing)
    assert (found["capacity_low"], found["capacity_high"]) == bounds


def test_a_few_transactions_without_a_miss_prove_no_capacity():
    assert capacity([run(n, 0, 20) for n in AIRCRAFT])["capacity_low"] is None
    assert capacity([run(n, 0) for n in AIRCRAFT[:4]])["standing"] == "too few runs"


def test_one_bad_run_widens_a_shares_bounds():
    even, clustered = (share_over_runs(each, [1000] * 5) for each in ([4] * 5, [0, 0, 0, 0, 20]))

    assert even.value == clustered.value == 0.004
    assert even.high < 0.01 < clustered.high


@pytest.mark.parametrize(
    ("runs", "doubt", "finding"),
    [
        (5, {}, "met"),
        (4, {}, "undecided"),
        (5, {"best_case": ["vhf"]}, "undecided"),
        (5, {"flights_without_link": 1}, "undecided"),
    ],
)
def test_a_budget_is_met_only_with_nothing_in_doubt(runs, doubt, finding):
    other_fields = dict.fromkeys(AirspaceResult.model_fields, 0)

    assert summarise_runs([other_fields | run(50, 0) | doubt] * runs)["finding"] == finding
    assert summarise_runs([other_fields | run(50, 50) | doubt] * runs)["finding"] == "missed"


def test_a_second_budget_that_is_missed_decides():
    def with_another(aircraft):
        both = dict.fromkeys(AirspaceResult.model_fields, 0) | run(aircraft, 0)
        both["budgets"]["tight"] = run(aircraft, 500)["budgets"]["b"] | {"title": "tight"}
        return both

    summary = summarise_runs([with_another(50)] * 5)
    found = capacity([with_another(each) for each in AIRCRAFT])

    assert (summary["budgets.b.finding"], summary["finding"]) == ("met", "missed")
    assert (found["budget"], found["standing"]) == ("tight", "below the range")


def under_two_budgets(aircraft, other):
    """The first allows 105 aircraft."""
    both = run(aircraft, round(1e4 * (aircraft / 105.5) ** 3), 10**6)
    both["budgets"]["rare"] = other["budgets"]["b"] | {"title": "rare"}
    return both


def test_the_capacity_is_the_least_of_the_budgets_even_if_that_one_is_less_certain():
    misses = dict(zip(AIRCRAFT, (0, 3, 0, 1, 4, 0, 2, 1, 5, 2), strict=True))
    found = capacity([under_two_budgets(n, run(n, misses[n], 150)) for n in AIRCRAFT])
    alone = capacity([run(n, misses[n], 150) for n in AIRCRAFT])

    assert alone["capacity"] < 105 < (alone["capacity_high"] or math.inf)
    assert (found["capacity"], found["budget"]) == (alone["capacity"], "rare")
    assert (found["capacity_low"], found["capacity_high"]) == (alone["capacity_low"], 106)
    assert (found["budgets.b.capacity"], found["unjudged_budgets"]) == (105, [])


@pytest.mark.parametrize(
    ("transactions", "low", "unjudged"), [(10**5, 105, []), (20, None, []), (0, None, ["rare"])]
)
def test_a_lower_bound_needs_every_budget(transactions, low, unjudged):
    found = capacity([under_two_budgets(n, run(n, 0, transactions)) for n in AIRCRAFT])

    assert (found["capacity"], found["budget"], found["capacity_high"]) == (105, "mine", 106)
    assert (found["capacity_low"], found["unjudged_budgets"]) == (low, unjudged)


def test_times_are_never_rounded_down_and_what_never_ends_is_slowest():
    draw, times = random.Random(1), Times()
    exact = sorted(draw.lognormvariate(1, 1) for _ in range(1000))
    for each in exact:
        times.add(each)

    assert exact[949] <= times.percentile(0.95) <= 1.01 * exact[949]
    assert times.with_unfinished(53).percentile(0.95) == math.inf
    assert Times().percentile(0.95) is None
