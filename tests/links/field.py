"""Measures on the whole link, modems included, what logs and studies of real networks report.

`.venv/bin/python -m tests.links.field` prints the figures of docs/results/real-networks.md.
"""

from collections import Counter

import numpy as np

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.bench.shipped_links import VHF_BIT_RATE
from aerorig.core.ids import AIRCRAFT, GROUND, SIDES, STATION_OF, other
from aerorig.events import BurstHeard, BurstSent
from aerorig.events.log import EventLog
from aerorig.network.run import Run
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import load_profile
from aerorig.scenarios.handshake import Handshake

OPERATIONAL = {"conditions": "operational"}
SHORT_MESSAGE = bytes(8)
PROTECTED_MESSAGE = bytes(93 - 48)
"""With its headers, as long as a clearance in the COCR."""


class BareLink:
    """A link with no DTLS on it."""

    def __init__(self, bench, name, settings, seed):
        chosen = bench.file.link.choose(name, settings)
        run = Run(bench, EventLog(), seed, chosen, described={"name": "bare"})
        self.scheduler, self.link = run.scheduler, run.open_path("bare", run.add_link(chosen))
        self.record = self.link.record
        self.inbox = {side: [] for side in SIDES}
        self.link.receivers = {side: self.inbox[side].append for side in SIDES}
        run.complete(self.link.link.set_up())

    def carry(self, sender, *payloads):
        """Give the time until all have arrived or are lost."""
        began_s = self.scheduler.now_s
        for payload in payloads:
            self.link.send(sender, payload)
        assert self.scheduler.run_until(lambda: not self.link.datagrams_in_transit, began_s + 1e4)
        return self.scheduler.now_s - began_s

    def wait(self, seconds):
        self.scheduler.run_until(lambda: False, self.scheduler.now_s + seconds)

    def bursts(self, station, label):
        sent = self.record.of(BurstSent)
        return [b for b in sent if b.station == station and b.labels[-1].startswith(label)]


def intervals_s(bench, answerer, reply, runs):
    """From the end of an I frame to the end of the answer: an I frame, or with no reply an RR."""
    link, times_s = BareLink(bench, "vhf", {}, seed=1), []
    for _ in range(runs):
        link.carry(other(answerer), SHORT_MESSAGE)
        if reply:
            link.carry(answerer, SHORT_MESSAGE)
        link.wait(3)
        question = link.bursts(STATION_OF[other(answerer)], "I")[-1]
        answer = link.bursts(STATION_OF[answerer], "I" if reply else "RR")[-1]
        times_s.append(answer.end_s - question.end_s)
    return times_s


def handshakes(bench, link, settings, seeds, profile=None, **dtls):
    """Give each run's result and record."""
    for seed in seeds:
        setup = Configuration(
            bench.file.link.choose(link, settings), load_profile(profile).amended(dtls), seed
        )
        session = Handshake(bench, EventLog(), setup)
        yield session.measure(), session.record


def hf_shares(bench, seeds):
    """Give the share of each kind of burst that arrives whole, in default handshakes."""
    sent, whole = Counter(), Counter()
    for _, record in handshakes(bench, "hf", OPERATIONAL, seeds):
        heard = {each.burst for each in record.of(BurstHeard) if each.intact_frames}
        for burst in record.of(BurstSent):
            if burst.end_s + 1 < record.events[-1].time_s:
                kind = "downlink" if burst.station == AIRCRAFT else "uplink"
                kind = "squitter" if burst.labels[0].startswith("squitter") else kind
                sent[kind] += 1
                whole[kind] += burst.burst in heard
    return {kind: whole[kind] / sent[kind] for kind in sent}


def squitters_missed(bench, seeds):
    """Give their share over 100 frames of each seed, on a link that is idle."""
    missed = []
    for seed in seeds:
        link = BareLink(bench, "hf", OPERATIONAL, seed)
        link.wait(3200)
        heard = {each.burst for each in link.record.of(BurstHeard) if each.intact_frames}
        missed += [each.burst not in heard for each in link.bursts(GROUND, "squitter")[:-1]]
    return np.mean(missed)


def p384_handshakes_s(bench, settings, seeds):
    dtls = {"kex": "P-384", "cert": "ECDSA-P384", "mutual": True}
    return [r.link_s for r, _ in handshakes(bench, "vhf", settings, seeds, "hamel2023", **dtls)]


def logons_s(bench, settings, seeds):
    """From the request that was answered to its confirm, as a listener would pair them."""
    links = (BareLink(bench, "hf", settings, seed) for seed in seeds)
    return [
        link.bursts(GROUND, "logon confirm")[-1].end_s - link.bursts(AIRCRAFT, "logon")[-1].end_s
        for link in links
    ]


def round_trips_s(bench, settings, runs):
    """A message up and one down, on a link that is up."""
    link, times_s = BareLink(bench, "vhf", settings, seed=1), []
    for _ in range(runs):
        times_s.append(sum(link.carry(side, PROTECTED_MESSAGE) for side in ("server", "client")))
        link.wait(1)
    return times_s


def saturated_share(bench, frame_octets, frames):
    """Give the share of the bit rate that one station gets, with no acknowledgement and no M1."""
    settings = {"connectionless": True, "frames_per_burst": 1, "access_tries": 65_535}
    link = BareLink(bench, "vhf", settings | {"equipment": "ideal"}, seed=1)
    time_s = link.carry("client", *[bytes(frame_octets - 15 - 48)] * frames)
    return 8 * frame_octets * len(link.inbox["server"]) / time_s / VHF_BIT_RATE


def main():
    def show(name, values, *percents):
        figures = (f"{p} %: {np.percentile(values, p):.2f}" for p in percents)
        print(f"{name}: {', '.join(figures)}", flush=True)

    with Bench(load_bench(None)) as bench:
        for side in SIDES:
            for reply, frame in ((False, "RR"), (True, "I frame")):
                times_s = intervals_s(bench, side, reply, 500)
                show(f"{frame} from the {STATION_OF[side]}, s", times_s, 5, 50, 95)
        print(f"HF squitters missed: {squitters_missed(bench, range(50)):.3f}")
        print("HF bursts that arrive whole:", hf_shares(bench, range(1000, 1150)))
        for settings in ({"equipment": "ideal"}, {}, OPERATIONAL):
            times_s = p384_handshakes_s(bench, settings, range(100))
            show(f"P-384 handshake, s, {settings}", times_s, 5, 50, 95)
        for settings in ({}, OPERATIONAL):
            show(f"HF logon, s, {settings}", logons_s(bench, settings, range(300)), 50, 90)
        times_s = logons_s(bench, OPERATIONAL | {"standing_uplink_slots": 0}, range(150))
        show("HF logon, s, with no uplink slots kept ready", times_s, 50, 90)
        for load in (0.3, 0.65, 0.8):
            times_s = round_trips_s(bench, OPERATIONAL | {"load": load}, 500)
            show(f"Round trip, s, load {load}", times_s, 50, 95, 99)
        for octets in (100, 251):
            print(f"One station, {octets} octets: {saturated_share(bench, octets, 2000):.3f}")


if __name__ == "__main__":
    main()
