"""Prints the figures of docs/design/hf.md: `.venv/bin/python -m tests.links.hfdl.measure`."""

import random
from statistics import median

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.hfdl.layer import HfdlLayer
from aerorig.links.station import DtlsFlight
from tests.links.hfdl import driving as hf

SEEDS = range(100)
LONG_FLIGHT = (1200,) * 50
SMALL_PACKET = 100


def settled(layer, seed):
    link = hf.logged_on(layer, seed=seed)
    hf.wait(link, hf.FRAME_S * (1 + random.Random(seed).random()))
    return link


def round_trip_s(link):
    return hf.carry(link, AIRCRAFT, [SMALL_PACKET]) + hf.carry(link, GROUND, [SMALL_PACKET])


def spread(times_s):
    return f"{median(times_s):.0f} ({min(times_s):.0f} to {max(times_s):.0f})"


def row(layer):
    cells = [layer.rate, layer.load]
    for sender in (AIRCRAFT, GROUND):
        times_s = [hf.carry(settled(layer, seed), sender, LONG_FLIGHT) for seed in SEEDS[:10]]
        bound_s = layer.delivery_bound_s(DtlsFlight(sender, LONG_FLIGHT), 0)
        cells += [f"{8 * sum(LONG_FLIGHT) / median(times_s):.0f}"]
        cells += [f"{max(times_s):.0f} / {bound_s:.0f}"]
    cells.append(spread([round_trip_s(settled(layer, seed)) for seed in SEEDS]))
    cells.append(spread([hf.logged_on(layer, seed=seed).now_s for seed in SEEDS]))
    return "| " + " | ".join(map(str, cells)) + " |"


if __name__ == "__main__":
    for rate, load in [*((rate, 0) for rate in [*hf.RATES, "adaptive"]), (1800, 0.5)]:
        print(row(HfdlLayer(rate=rate, load=load)), flush=True)
