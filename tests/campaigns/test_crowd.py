"""Runs on the wall clock, side by side."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import aerorig.network.tunnel  # noqa: F401 - It must not take its tolerance from a patch below.
from aerorig.campaigns import workers
from aerorig.campaigns.crowd import TRIES_IN_COMPANY, Attempt, Crowd, Pace
from aerorig.campaigns.workers import Job
from aerorig.core.errors import TooLateError
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import load_profile

MANY_CORES = 1000


def crowd_of(attempt, jobs, most):
    with ThreadPoolExecutor(most) as pool:
        crowd = Crowd(lambda job: pool.submit(attempt, job), most, Pace(MANY_CORES))
        done = {job.cell: row for job, row in crowd.work(Job(n, 1, None) for n in range(jobs))}
    return crowd, done


def test_as_many_as_are_allowed_wait_at_once():
    together = Barrier(6, timeout=60)
    _, done = crowd_of(lambda job: Attempt({"place": together.wait()}, 0.01), 12, 6)

    assert Counter(row["place"] for row in done.values()) == dict.fromkeys(range(6), 2)


def test_a_late_attempt_gives_no_row_and_is_counted():
    tries = Counter()

    def attempt(job):
        tries[job.cell] += 1
        return Attempt({"try": tries[job.cell]} if tries[job.cell] > job.cell else None, 0.01)

    crowd, done = crowd_of(attempt, TRIES_IN_COMPANY + 1, 3)

    assert done == {n: {"try": n + 1, "late_attempts": n} for n in range(TRIES_IN_COMPANY)}
    assert [job.cell for job in crowd.left_over] == [TRIES_IN_COMPANY]


def test_runs_start_further_apart_when_they_are_dear_or_late():
    cheap, dear, late = Pace(2), Pace(2), Pace(2)
    for _ in range(50):
        cheap.learn(Attempt({}, 0.01))
        dear.learn(Attempt({}, 0.2))
        late.learn(Attempt(None, 0.01))

    assert (cheap.gap_s, dear.gap_s, late.gap_s) == pytest.approx((0.02, 0.4, 0.04), rel=0.01)


def test_a_run_that_is_always_late_stops_the_campaign_with_no_figure(bench, monkeypatch):
    monkeypatch.setattr("aerorig.analysis.timing_error.TOLERANCE", 0)
    monkeypatch.setattr(workers, "_TRIES_ALONE", 2)
    tls = load_profile(None).amended({"protocol": "tls"})
    job = Job(1, 1, Configuration(bench.file.link.choose("packet", {}), tls, 1))

    with pytest.raises(TooLateError):
        next(workers.run_here(bench, [job]))
