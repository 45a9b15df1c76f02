"""The shared air: geometry, carrier sense, collisions and capture, and checks against theory."""

import math
import random

import pytest

from aeromodem.bursts import Burst
from aeromodem.waveforms import waveform
from aerorig.air.coverage import HfCoverage, VhfCoverage
from aerorig.air.seating import Seat, Seating
from aerorig.air.shared import SharedAir
from aerorig.air.tracks import Place, Track
from aerorig.core.clock import SimulatedClock
from aerorig.core.scheduler import Scheduler
from tests.air.crowds import CSMA_TABLE, aloha, saturated_share

SITE, CRUISE_M = Place(50, 8, 30), 10_668
NORTH, SOUTH = 0, math.pi


class Ear:
    def __init__(self):
        self.frames = []

    def heard(self, frames):
        self.frames += frames

    def transmission_ended(self):
        pass


class Sky:
    def __init__(self, **radio):
        self.scheduler, self.reached, self.random = (
            Scheduler(SimulatedClock()),
            [],
            random.Random(1),
        )
        coverage = VhfCoverage(**radio)
        self.air = SharedAir("vdl2", coverage, None, self.scheduler, 1, self.reached.append)
        self.ground = self.air.join("ground", True, Track.standing(SITE), Ear())

    def aircraft(self, km, bearing=NORTH):
        track = Track.standing(SITE._replace(height_m=CRUISE_M).moved(bearing, 1000 * km))
        return self.air.join(f"{km} km at {bearing}", False, track, Ear())

    def send(self, seat, to, after_s=0.001):
        self.scheduler.run_until(bool, self.scheduler.now_s + 1e-6)
        burst = waveform("vdl2").random_burst(self.random, 100, None, None)
        self.air.transmit(seat, burst, self.scheduler.now_s + after_s, [to])
        return burst.frames[0]

    def heard_by(self, seat):
        self.scheduler.run_until(bool, self.scheduler.now_s + 1)
        return [each.data for each in seat.terminal.frames]


def test_level_and_delay_are_those_of_free_space():
    sky = Sky()
    sky.send(sky.aircraft(200), sky.ground, after_s=1)
    sky.scheduler.run_until(bool, 2)
    (frame,) = sky.ground.terminal.frames

    loss_db = 32.45 + 20 * math.log10(136.975) + 20 * math.log10(200.3)  # The textbook's form.
    assert frame.snr_db == pytest.approx(42 - 6 - loss_db + 113, abs=0.05)
    assert frame.time_s == pytest.approx(1 + 200.3e3 / 3e8, abs=3e-5)


def test_the_radio_horizon_is_where_the_pilots_rule_puts_it():
    horizon_km = 1.852 * 1.23 * (math.sqrt(35_000) + math.sqrt(98))
    sky = Sky()
    within = sky.send(sky.aircraft(horizon_km - 5), sky.ground)
    sky.send(sky.aircraft(horizon_km + 35), sky.ground, after_s=0.1)

    assert sky.heard_by(sky.ground) == [within]


def test_an_aircraft_that_approaches_at_600_knots_is_141_hz_high():
    seating = Seating(VhfCoverage())
    far = SITE.moved(NORTH, 300_000)
    seats = [
        Seat("ground", True, Track.standing(SITE), Ear(), 0, 0),
        Seat("aircraft", False, Track.flown([far, SITE], 600 * 1852 / 3600), Ear(), 0, 0),
    ]
    for seat in seats:
        seating.add(seat)

    assert seating.offset_hz(*seats) == seating.offset_hz(*seats[::-1]) == pytest.approx(141, abs=1)


def test_no_hf_path_is_better_than_the_links_snr():
    seating = Seating(HfCoverage(1.0, 9e6))
    for km in (0, 400, 2900, 5970):
        seating.add(
            Seat(str(km), not km, Track.standing(SITE.moved(SOUTH, 1000 * km)), Ear(), 0, 0)
        )
    reach = seating.reach(seating.seats[0], 0)

    assert reach.snr_db[1:4] == pytest.approx([1, 1, 1 - 6.02], abs=0.01)
    assert reach.delay_s[3] == pytest.approx(0.02, abs=1e-4)


@pytest.mark.parametrize(("apart_km", "senses"), [(300, True), (400, False)])
def test_carrier_sense_follows_the_level(apart_km, senses):
    sky = Sky()
    one, other = sky.aircraft(apart_km / 2), sky.aircraft(apart_km / 2, SOUTH)
    sky.send(one, sky.ground)

    assert len(sky.air.carrier(sky.ground, 0)) == 1
    assert len(sky.air.carrier(other, 0)) == senses


def test_hidden_aircraft_collide_at_the_ground_and_a_near_one_captures_it():
    sky = Sky()
    sky.send(sky.aircraft(200), sky.ground)
    sky.send(sky.aircraft(201, SOUTH), sky.ground, after_s=0.01)
    sky.send(sky.aircraft(350), sky.ground, after_s=0.2)
    near = sky.send(sky.aircraft(15, SOUTH), sky.ground, after_s=0.21)

    assert sky.heard_by(sky.ground) == [near]
    assert [(e.overlapped, e.captured) for e in sky.reached] == [(1, 0), (1, 0), (1, 0), (1, 1)]


@pytest.mark.parametrize(("co_channel_db", "captures"), [(13, True), (20, False)])
def test_capture_needs_the_ratio_that_is_set(co_channel_db, captures):
    sky = Sky(co_channel_db=co_channel_db)
    near = sky.send(sky.aircraft(50), sky.ground)
    sky.send(sky.aircraft(290, SOUTH), sky.ground)  # 15 dB weaker.

    assert sky.heard_by(sky.ground) == [near] * captures


def test_a_station_is_deaf_while_it_sends():
    sky = Sky()
    aircraft = sky.aircraft(100)
    sky.send(aircraft, sky.ground)
    sky.send(sky.ground, aircraft, after_s=0.01)

    assert sky.heard_by(sky.ground) == sky.heard_by(aircraft) == []


def test_a_station_measures_the_load_that_it_senses():
    sky = Sky()
    sender, hidden = sky.aircraft(200), sky.aircraft(200, SOUTH)
    burst = Burst((bytes(380),))
    for _ in range(300):
        _, end_s = sky.air.transmit(sender, burst, start_s := sky.scheduler.now_s + 0.001, [])
        sky.scheduler.run_until(bool, start_s + 4 * (end_s - start_s))

    assert sky.air.load(sky.ground) == pytest.approx(0.25, abs=0.01)
    assert sky.air.load(hidden) == 0


@pytest.mark.parametrize(
    ("octets", "stations", "frames"),
    [
        (251, 10, 1000),
        *(
            pytest.param(octets, stations, 2500, marks=pytest.mark.long)
            for octets, row in CSMA_TABLE.items()
            for stations in row
        ),
    ],
)
def test_saturated_csma_carries_what_the_arithmetic_says(bench, octets, stations, frames):
    share = saturated_share(bench, stations, octets, frames)

    assert share == pytest.approx(CSMA_TABLE[octets][stations], rel=0.05)


@pytest.mark.parametrize(
    "offered", [0.5, *(pytest.param(each, marks=pytest.mark.long) for each in (0.25, 1))]
)
def test_hidden_stations_carry_what_aloha_does(bench, offered):
    load, carried = aloha(bench, offered, 6000)

    assert carried == pytest.approx(load * math.exp(-2 * load), rel=0.05)
