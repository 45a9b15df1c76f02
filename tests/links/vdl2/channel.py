"""The VHF link layer on the ideal channel."""

from collections import Counter
from random import Random

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.station import Delivered, LinkDown, Notice
from aerorig.links.vdl2.airtime import burst_s
from aerorig.links.vdl2.layer import Vdl2Layer
from tests.links.harness import Harness

PEER = {AIRCRAFT: GROUND, GROUND: AIRCRAFT}


def start(layer=None, **options):
    return Harness(layer or Vdl2Layer(), lambda transmit: burst_s(transmit.frames), **options)


def linked(layer=None, **options):
    link = start(layer, **options)
    assert link.run_until(link.is_up, 3600)
    return link


def packets(*sizes):
    random = Random(0)
    return [random.randbytes(size) for size in sizes]


def settle(link, within_s=3600):
    assert link.run_until(lambda: all(each.idle for each in link.stations.values()), within_s)


def carry(link, sender, flight):
    """Give the time that a flight takes, or None if the link goes down first."""
    began_s, before = link.now_s, len(link.delivered(PEER[sender]))
    link.send(sender, *flight)
    read = {name: len(link.outputs[name]) for name in PEER}
    news = Counter()

    def ended():
        for name in PEER:
            news.update((name, type(output)) for _, output in link.outputs[name][read[name] :])
            read[name] = len(link.outputs[name])
        down = news[AIRCRAFT, LinkDown] or news[GROUND, LinkDown]
        return down or news[PEER[sender], Delivered] == len(flight)

    assert link.run_until(ended, 1e6)
    if link.went_down():
        return None
    assert link.delivered(PEER[sender])[before:] == list(flight)
    return link.now_s - began_s


def lose(*lost):
    """Lose the first frame that has each of these labels."""
    remaining = list(lost)

    def survivors(burst):
        kept = []
        for frame, label in zip(burst.transmit.frames, burst.transmit.labels, strict=True):
            if label in remaining:
                remaining.remove(label)
            else:
                kept.append(frame)
        return kept

    return survivors


def silence(burst):
    return ()


def notices(link, name):
    return [(at, output.what) for at, output in link.outputs[name] if isinstance(output, Notice)]


def labels(link, since=0):
    return [(burst.sender, *burst.transmit.labels) for burst in link.bursts[since:]]


def resent(link):
    return sum(burst.transmit.resent_frames for burst in link.bursts)
