from random import Random
from statistics import fmean

import pytest

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.station import Notice, Transmit
from aerorig.links.vdl2.csma import ChannelAccess, mean_failures
from aerorig.links.vdl2.layer import OTHER_TRAFFIC, Vdl2Layer
from tests.links.vdl2.channel import carry, linked, packets, start


class Unlucky(Random):
    def random(self):
        return 1 - 1e-9


def test_tries_succeed_with_the_persistence():
    layer, random, failures = Vdl2Layer(), Random(1), []
    for _ in range(20_000):
        access = ChannelAccess(layer, random, 0.0)
        access.contend(True, 0.0)
        failures.append(round(access.deadline_s / 0.0045))
    assert failures.count(0) / len(failures) == pytest.approx(13 / 256, rel=0.1)
    assert fmean(failures) == pytest.approx(243 / 13, rel=0.03)
    assert mean_failures(layer) == pytest.approx(243 / 13, rel=0.001)
    assert max(failures) == 135


def test_a_busy_channel_suspends_the_tries_and_m1_ends_them():
    access = ChannelAccess(Vdl2Layer(access_tries=10, tm1_s=0.01), Unlucky(), 0.0)
    assert not access.contend(True, 0.0)
    access.carrier_changed(True, 0.025)  # the tries at 0, 10 and 20 ms have failed
    assert not access.contend(True, 5.0)
    assert access.deadline_s is None
    access.carrier_changed(False, 6.0)
    assert not access.contend(True, 6.0)
    assert access.deadline_s == pytest.approx(6.07)
    assert access.contend(True, access.deadline_s)


def test_lead_and_both_turnarounds():
    access = ChannelAccess(Vdl2Layer(persistence=1), Random(1), 0.05)
    assert access.contend(True, 1.0)
    assert access.transmit([b""], [""], 1.0).start_s == pytest.approx(1.05125)
    assert not access.contend(True, 1.5)
    access.transmission_ended(2.0)
    assert not access.contend(True, 2.0)
    assert access.deadline_s == pytest.approx(2.0015)


def test_congestion_is_reported_after_tm2_and_the_station_keeps_trying():
    aircraft = Vdl2Layer(persistence=1).stations(1, 0.0)[AIRCRAFT]
    aircraft.carrier_changed(True, 0.0)
    aircraft.connect(0.0)
    assert aircraft.poll(0.0) == []
    assert aircraft.deadline_s == 60
    assert aircraft.poll(60.0) == [Notice("TM2 expired: the channel is congested")]
    aircraft.carrier_changed(False, 61.0)
    assert [type(output) for output in aircraft.poll(61.0)] == [Transmit]


def share_of_other_traffic(link):
    others = [burst for burst in link.bursts if burst.sender == OTHER_TRAFFIC]
    return sum(burst.end_s - burst.transmit.start_s for burst in others) / link.now_s


@pytest.mark.parametrize("load", [0.1, 0.5, 0.9])
def test_other_traffic_takes_its_share_beside_an_idle_link(load):
    link = start(Vdl2Layer(load=load))
    link.run_until(lambda: False, 200 / load)
    assert share_of_other_traffic(link) == pytest.approx(load, rel=0.05)
    assert link.delivered(AIRCRAFT) == link.delivered(GROUND) == []


@pytest.mark.parametrize(("load", "count"), [(0.3, 800), (0.6, 300), (0.9, 60)])
def test_other_traffic_keeps_its_share_beside_a_saturated_link(load, count):
    link = linked(Vdl2Layer(load=load, transmissions=15))
    assert carry(link, AIRCRAFT, packets(*[1026] * count)) is not None
    assert share_of_other_traffic(link) == pytest.approx(load, rel=0.05)


@pytest.mark.parametrize(("steady", "least", "most"), [(True, 0.77, 0.85), (False, 0.4, 0.7)])
def test_steady_traffic_has_its_share_from_the_first_second(steady, least, most):
    shares = []
    for seed in range(60):
        link = start(Vdl2Layer(load=0.8, steady_load=steady), seed=seed)
        link.run_until(lambda: False, 1)
        others = [burst for burst in link.bursts if burst.sender == OTHER_TRAFFIC]
        shares.append(sum(min(b.end_s, 1) - min(b.transmit.start_s, 1) for b in others))
    assert least < fmean(shares) < most
