import statistics

import pytest

from aerorig.core.errors import BenchError
from aerorig.scenarios.studies.turns import pool, time_in_turns
from aerorig.targets.messages import Timing


def timing(calls_us, wait=1.0):
    mean, stdev = statistics.fmean(calls_us), statistics.pstdev(calls_us)
    return Timing(
        operation="encaps",
        iterations=len(calls_us),
        mean_us=wait * mean,
        population_stdev_us=stdev,
        mean_cpu_us=mean,
        population_stdev_cpu_us=stdev,
        mean_cycles=3000 * mean,
        population_stdev_cycles=3000 * stdev,
    )


def test_turns_pool_to_the_figures_of_all_their_calls():
    pooled = pool([timing([2, 4, 4, 4, 5]), timing([5, 7]), timing([9])])

    assert (pooled.iterations, pooled.mean_cpu_us, pooled.stdev_cpu_us) == pytest.approx((8, 5, 2))
    assert (pooled.mean_ticks, pooled.stdev_ticks) == pytest.approx((15_000, 6000))
    assert not pooled.shared_its_core
    assert pool([timing([2, 4], wait=1.2)]).shared_its_core


def test_code_with_a_wrong_answer_is_not_timed(bench, monkeypatch):
    agent = bench.certificate_agent
    monkeypatch.setattr(agent, "gives_known_answers", lambda _: False)

    with pytest.raises(BenchError, match="does not give its known answers"):
        time_in_turns([agent], "Kyber512", 0.01, 1)
