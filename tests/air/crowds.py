"""Crowds of real link layers and modems on one channel, for the checks against theory.

`python -m tests.air.crowds` prints the tables of docs/results/capacity.md.
"""

import math
import random

from aerorig.air.coverage import VhfCoverage
from aerorig.air.tracks import Place, Track
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.events import BurstReached, BurstShared
from aerorig.events.log import EventLog
from aerorig.links.station import Delivered, LinkUp
from aerorig.network.radios import aircraft_radio, ground_radio
from aerorig.network.run import Run
from aerorig.network.shared_radio import Channel

CSMA_TABLE = {
    100: {1: 0.21, 5: 0.45, 10: 0.48, 20: 0.39, 50: 0.15},
    251: {1: 0.40, 5: 0.63, 10: 0.61, 20: 0.48, 50: 0.18},
}
"""By frame size and stations waiting: the share of 31,500 bit/s that is good frames.

It is arithmetic for saturated, slotted p-persistent CSMA with p = 13/256 and slots of 4.5 ms.
"""
SLOTTED = {
    "access_tries": 65_535,
    # A burst is sensed 1 ms after it starts, so with this it is sensed one slot after its try.
    "transmit_turnaround_s": 0.00349,
    "receive_turnaround_s": 0.001,
}
UI_OVERHEAD = 15
GROUND, CENTRE = 0x100001, Place(50, 8)


class Crowd:
    """Aircraft on a small circle above one ground station, sending frames that nobody answers."""

    def __init__(self, bench, count, radio=None, seed=1, **settings):
        plain = {"connectionless": True, "frames_per_burst": 1, "tm2_s": 120}
        link = bench.file.link.choose("vhf", plain | settings)
        self.run = run = Run(bench, EventLog(), seed, link)
        self.sent, self.reached, self.delivered = [], [], 0
        run.record.stream_to(self._take)
        channel = Channel("vhf", link, radio or VhfCoverage(), run)
        self.ground = ground_radio(channel, "ground", GROUND, CENTRE)
        self.aircraft, self.random, linked = [], random.Random(seed), []
        for number in range(1, count + 1):
            place = CENTRE._replace(height_m=3000).moved(math.tau * number / count, 500)
            radio = aircraft_radio(channel, f"aircraft-{number}", number, Track.standing(place))
            radio.listeners[GROUND] = lambda out: isinstance(out, LinkUp) and linked.append(out)
            self.ground.listeners[number] = self._count
            self.aircraft.append(radio)
            radio.connect(GROUND, handoff=False)
            assert run.scheduler.run_until(lambda: len(linked) == len(self.aircraft), 1e5)
        self.sent.clear()
        self.reached.clear()

    def send(self, radio, frame_octets):
        radio.send(GROUND, self.random.randbytes(frame_octets - UI_OVERHEAD))

    def _count(self, output):
        self.delivered += isinstance(output, Delivered)

    def _take(self, event):
        if isinstance(event, BurstShared):
            self.sent.append(event)
        elif isinstance(event, BurstReached):
            self.reached.append(event)


def saturated_share(bench, stations, frame_octets, frames):
    """Keep every station supplied, until so many frames have arrived."""
    crowd = Crowd(bench, stations, **SLOTTED)
    scheduler, radios = crowd.run.scheduler, {each.name: each for each in crowd.aircraft}
    start_s = scheduler.now_s
    for radio in 2 * crowd.aircraft:
        crowd.send(radio, frame_octets)
    while crowd.delivered < frames:
        scheduler.run_until(lambda: crowd.sent, math.inf)
        if radio := radios.get(crowd.sent.pop().station):
            crowd.send(radio, frame_octets)
    return crowd.delivered * frame_octets * 8 / 31_500 / (scheduler.now_s - start_s)


def aloha(bench, offered, bursts, stations=100):
    """Nobody senses anybody, and each sends at once. Give the load, and the share that arrives."""
    crowd = Crowd(bench, stations, VhfCoverage(busy_dbm=60), persistence=1)
    scheduler, about_s = crowd.run.scheduler, 0.0705
    start_s = scheduler.now_s
    for _ in range(bursts):
        scheduler.run_until(bool, scheduler.now_s + crowd.random.expovariate(offered / about_s))
        crowd.send(crowd.random.choice(crowd.aircraft), 251)
    load = sum(each.end_s - each.start_s for each in crowd.sent) / (scheduler.now_s - start_s)
    return load, load * crowd.delivered / bursts


if __name__ == "__main__":
    with Bench(load_bench(None)) as bench:
        for offered in (0.25, 0.5, 1):
            load, carried = aloha(bench, offered, 6000)
            theory = load * math.exp(-2 * load)
            print(f"ALOHA at {load:.3f}: {carried:.3f}, theory {theory:.3f}", flush=True)
        for octets, row in CSMA_TABLE.items():
            for stations, expected in row.items():
                share = saturated_share(bench, stations, octets, 2500)
                words = f"{share:.3f}, table {expected}, {share / expected - 1:+.1%}"
                print(f"{stations} stations, {octets} octets: {words}", flush=True)
