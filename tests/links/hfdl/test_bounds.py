"""DTLS timers are built on the delivery bound: it must hold, and must not be slack."""

import random

import pytest

from aerorig.bench.links import Links
from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.hfdl.layer import HfdlLayer
from aerorig.links.station import DtlsFlight
from tests.links.hfdl import driving as hf

OPENSSL_LONGEST_TIMER_S = 4294


def draw_layer(rng):
    fields = {
        "rate": rng.choice([*hf.RATES, "adaptive"]),
        "top_rate": rng.choice([600, 1800]),
        "load": rng.choice([0, 0, 0, 0.1, 0.5, 2 / 3, 0.7, 0.9 * rng.random()]),
    }
    if rng.random() < 0.5:
        fields |= {
            "random_access_slots": rng.randint(1, 4),
            "standing_uplink_slots": rng.randint(0, 10),
            "random_access_window": rng.randint(1, 12),
            "prepare_s": rng.choice([0, 0.5]),
            "squitter_timeout_frames": 2,
            "logon_timeout_frames": 5,
            "acknowledgement_timeout_frames": 5,
        }
    return HfdlLayer(**fields)


def draw_sizes(rng):
    return rng.choice(
        [
            [rng.randint(1, 60)],
            [rng.randint(1, 1300)],
            [rng.randint(1, 1300) for _ in range(rng.randint(2, 9))],
            [276] * rng.randint(1, 40),
        ]
    )


def check_exchange(seed, layer=None):
    """Eight flights, mostly each in answer to the last, and sometimes after a pause."""
    rng = random.Random(seed)
    layer, lead_s = layer or draw_layer(rng), rng.choice([0, 0.02, 0.1, 0.3, 1, 2.5, 4])
    link = hf.logged_on(layer, seed=seed, lead_s=lead_s, delay_s=rng.choice([0.001, 0.03]))
    sender = rng.choice([AIRCRAFT, GROUND])
    for _ in range(8):
        if rng.random() < 0.4:
            hf.wait(link, rng.uniform(0, 70))
        sizes = draw_sizes(rng)
        bound_s = layer.delivery_bound_s(DtlsFlight(sender, tuple(sizes)), lead_s)
        assert hf.carry(link, sender, sizes) <= bound_s, (seed, layer)
        sender = hf.PEER[sender] if rng.random() < 0.85 else sender
    assert link.run_until(lambda: hf.is_idle(link), 1000)
    assert (hf.resent(link), link.went_down()) == (0, False)


def test_the_bound_holds_and_nothing_is_resent():
    for seed in range(150):
        check_exchange(seed)


@pytest.mark.parametrize("conditions", ["quiet", "operational"])
def test_the_bound_holds_under_each_preset(conditions):
    for seed in range(20):
        check_exchange(seed, Links().choose("hf", {"conditions": conditions}))


@pytest.mark.long
def test_the_bound_holds_over_many_more_seeds():
    for seed in range(150, 3000):
        check_exchange(seed)


@pytest.mark.parametrize("sender", [AIRCRAFT, GROUND])
@pytest.mark.parametrize(
    ("rate", "load", "sizes", "slack_frames"),
    [
        (1800, 0, [1200] * 19, 1),
        (1800, 0, [276] * 218, 1),
        (300, 0, [1200] * 21, 1),
        (600, 0, [1200], 1),
        (1200, 0.5, [1200] * 19, 3),
        (1800, 0.8, [1200] * 10, 4),
        ("adaptive", 0, [1200] * 19, 4.5),
    ],
)
def test_the_bound_is_close_to_the_slowest_run(sender, rate, load, sizes, slack_frames):
    layer, times_s = HfdlLayer(rate=rate, load=load), []
    for seed in range(6):
        link = hf.logged_on(layer, seed=seed)
        hf.wait(link, 5.4 * seed)
        times_s.append(hf.carry(link, sender, sizes))
    bound_s = layer.delivery_bound_s(DtlsFlight(sender, tuple(sizes)), 0)
    assert 0 <= bound_s - max(times_s) < slack_frames * hf.FRAME_S


@pytest.mark.parametrize(
    ("rate", "sizes"), [(1800, (1200,) * 19), (1800, (276,) * 218), (300, (1200,) * 21)]
)
def test_long_flights_both_ways_fit_openssls_timer(rate, sizes):
    layer = HfdlLayer(rate=rate)
    both_s = sum(
        layer.delivery_bound_s(DtlsFlight(name, sizes), 0.1) for name in (AIRCRAFT, GROUND)
    )
    assert both_s < 0.6 * OPENSSL_LONGEST_TIMER_S
