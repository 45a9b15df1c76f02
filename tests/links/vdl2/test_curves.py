import numpy as np
import pytest
from scipy.special import logsumexp

from aerorig.links.vdl2.curves import Curve, geometric_grid, log_geometric_sum, log_sum_exp


def test_the_grid_and_its_arithmetic_are_numpy_s():
    ours, theirs = geometric_grid(1e-9, 1e4, 131), np.geomspace(1e-9, 1e4, 131)

    assert list(ours) == pytest.approx(theirs, rel=1e-12)
    assert list((3 * ours + ours * 2 + 1 - ours) / ours) == pytest.approx(4 + 1 / theirs, rel=1e-12)
    assert list(Curve([1, 2]) + Curve([10, 20])) == [11, 22]


@pytest.mark.parametrize("log_ratio", [-800, -0.05, -1e-12, 0, 1e-12, 0.05, 800])
@pytest.mark.parametrize("terms", [1, 135, 65_535])
def test_sums_of_exponentials_are_scipy_s(log_ratio, terms):
    logs = np.arange(terms) * log_ratio
    expected = pytest.approx(logsumexp(logs), rel=1e-12, abs=1e-12)

    assert log_geometric_sum(log_ratio, terms) == expected
    assert log_sum_exp(*logs.tolist()) == expected
