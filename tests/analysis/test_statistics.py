import math
from random import Random

import pytest
from scipy.stats import binom

from aerorig.analysis.statistics import percentile, runs_needed, share
from aerorig.campaigns.budgets import judge


def test_runs_needed_for_each_percentile():
    assert [runs_needed(fraction) for fraction in (0.5, 0.95, 0.999)] == [5, 59, 2995]


def test_a_percentile_is_withheld_until_the_runs_can_bound_it():
    assert percentile(range(1, 59), 0.95).value is None
    enough = percentile(range(1, 60), 0.95)
    assert (enough.value, enough.high) == (57, 59)


@pytest.mark.parametrize(("fraction", "runs"), [(0.5, 20), (0.95, 100)])
def test_each_bound_holds_95_times_in_100(fraction, runs):
    draw = Random(1)
    estimates = [
        percentile(sorted(draw.random() for _ in range(runs)), fraction) for _ in range(600)
    ]

    assert 0.94 <= sum(each.low <= fraction for each in estimates) / 600 < 0.995
    assert 0.94 <= sum(each.high >= fraction for each in estimates) / 600 < 0.995


def test_success_bounds():
    assert share(59, 59).low == pytest.approx(0.05 ** (1 / 59))
    assert (share(59, 59).high, share(0, 10).low) == (1, 0)
    assert share(0, 10).high == pytest.approx(1 - 0.05 ** (1 / 10))


@pytest.mark.parametrize(
    ("fast", "failed", "finding"),
    [
        (59, 0, "met"),
        (58, 0, "undecided"),
        (59, 1, "undecided"),
        (80, 20, "missed"),
        (0, 2, "missed"),
    ],
)
def test_a_failed_run_counts_against_the_budget(fast, failed, finding):
    assert judge([1.0] * fast + [math.inf] * failed, 0.95, limit_s=16) == finding


@pytest.mark.parametrize("fraction", [0.5, 0.95, 0.99, 0.999])
def test_the_ranks_are_scipys_own_quantiles(fraction):
    for runs in (*range(runs_needed(fraction), 3100, 7), 100_000):
        found = percentile(range(1, runs + 1), fraction)
        low, high = binom.ppf([0.05, 0.95], runs, fraction)

        assert (found.low or 0, found.high) == (low, high + 1)
