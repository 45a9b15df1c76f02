"""Holds docs/results/real-networks.md: the rig beside logs and studies of real networks."""

import numpy as np
import pytest

from aerorig.bench.links import Links
from tests.links import field

LOG_STEP_S = 0.15
"""The session log's times come in such steps."""


@pytest.mark.parametrize("side", ["client", "server"])
def test_an_rr_comes_when_the_logged_ones_do(bench, side):
    times_s = field.intervals_s(bench, side, reply=False, runs=100)

    assert 0.46 <= min(times_s) < np.percentile(times_s, 85) <= 0.76


@pytest.mark.parametrize(
    ("side", "least_s", "median_s", "most_s"),
    [("client", 0.15, 0.39, 0.91), ("server", 0, 0.15, 0.46)],
)
def test_an_answer_comes_when_the_logged_ones_do(bench, side, least_s, median_s, most_s):
    times_s = field.intervals_s(bench, side, reply=True, runs=200)

    assert np.median(times_s) == pytest.approx(median_s, abs=0.05)
    assert np.percentile(times_s, [1, 99]) == pytest.approx([least_s, most_s], abs=LOG_STEP_S)


def test_the_logged_timeouts_lie_within_the_timers():
    link = Links().vhf

    assert link.t1_s(0, draw=0) < 3.96 < link.t1_s(0, draw=1)
    assert link.t3_s(0, draw=0) < 8.38 < link.t3_s(0, draw=1)
    assert link.t3_s(1, draw=0) < 9.30 < link.t3_s(1, draw=1)


def test_operational_hf_misses_the_logged_share_of_squitters(bench):
    assert field.squitters_missed(bench, range(10)) == pytest.approx(0.036, abs=0.012)


def test_operational_hf_delivers_about_the_logged_share_of_downlinks(bench):
    assert field.hf_shares(bench, range(12))["downlink"] == pytest.approx(0.86, abs=0.06)


# Nothing was fitted to the figures below. If one of these fails, leave the presets alone.


def test_the_p384_handshake_is_within_a_quarter_of_the_one_on_real_equipment(bench):
    assert np.median(field.p384_handshakes_s(bench, {}, range(15))) == pytest.approx(
        4.471, rel=0.25
    )


def test_hf_logs_on_sooner_than_real_networks_do(bench):
    times_s = field.logons_s(bench, field.OPERATIONAL, range(60))
    ratios = np.percentile(times_s, [50, 90]) / [19.7, 39.5]

    assert ratios == pytest.approx([0.75, 0.69], abs=0.15)


def test_a_round_trip_is_faster_than_europes_and_slows_with_the_load(bench):
    usual_s, crowded_s = (
        field.round_trips_s(bench, field.OPERATIONAL | {"load": load}, 60) for load in (0.3, 0.65)
    )

    assert 0.5 < np.median(usual_s) < np.median(crowded_s) < 2
    assert np.percentile(usual_s, 95) < 10


@pytest.mark.parametrize(("frame_octets", "share"), [(100, 0.21), (251, 0.40)])
def test_one_station_gets_the_share_that_arithmetic_gives(bench, frame_octets, share):
    assert field.saturated_share(bench, frame_octets, 600) == pytest.approx(share, rel=0.08)
