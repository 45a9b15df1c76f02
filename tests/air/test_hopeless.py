"""What the shared air never gives to a modem, the modem would hardly ever have decoded."""

import random

import pytest

from aeromodem.bursts import Burst
from aeromodem.direct import DirectModem, Ray
from aeromodem.fading import PRESETS
from aeromodem.waveforms import waveform
from aerorig.air.coverage import RIG_CO_CHANNEL_DB
from aerorig.air.hopeless import HOPELESS_DB, is_wrecked

VDL2 = DirectModem(waveform("vdl2"), None)


def burst_of(draw, *sizes):
    frames = (waveform("vdl2").random_burst(draw, size, None, None).frames[0] for size in sizes)
    return Burst(tuple(frames))


def survivors(draw, burst, other, other_at_s, ratio_db):
    rays = [
        Ray(VDL2.modulate(burst), 0.0, 0.0, draw.uniform(-500, 500), 0),
        Ray(VDL2.modulate(other), other_at_s, -ratio_db, draw.uniform(-500, 500), 0),
    ]
    _, frames = VDL2.receive(rays, draw.getrandbits(60), 40.0, [])
    return sum(each.data in burst.frames for each in frames)


def test_under_3_per_cent_of_wrecked_frames_would_survive_at_the_very_limit():
    draw, wrecked, survived = random.Random(1), 0, 0
    for _ in range(400):
        sizes = draw.choice(
            [(11,), (60,), (100, 11), (251,), (251, 251), (11, 251, 251), (251, 11)]
        )
        burst, other = burst_of(draw, *sizes), burst_of(draw, draw.choice([11, 11, 30, 251]))
        duration_s, other_s = VDL2.duration_s(burst), VDL2.duration_s(other)
        at_s = draw.uniform(-other_s, duration_s)
        if is_wrecked(burst, duration_s, at_s, at_s + other_s):
            wrecked += len(sizes)
            survived += survivors(draw, burst, other, at_s, HOPELESS_DB["vdl2"])

    assert wrecked > 300
    assert survived < 0.03 * wrecked


@pytest.mark.parametrize(("name", "octets", "tries"), [("vdl2", 11, 1000), ("hfdl", 20, 10)])
def test_nor_would_the_shortest_frames_that_far_down_in_the_noise(name, octets, tries):
    draw, on_hf, survived = random.Random(1), name == "hfdl", 0
    modem = DirectModem(waveform(name), PRESETS["mid-quiet"] if on_hf else None)
    for seed in range(tries):
        burst = waveform(name).random_burst(draw, octets, *((300, 1) if on_hf else (None, None)))
        ray = Ray(modem.modulate(burst), 0.0, 0.0, 0.0, seed)
        survived += len(modem.receive([ray], seed, HOPELESS_DB[name], [])[1])

    assert survived < tries / 100


def test_the_receivers_own_co_channel_ratio_is_as_stated():
    draw = random.Random(1)

    def decoded(ratio_db):
        pairs = ((burst_of(draw, 251), burst_of(draw, 300)) for _ in range(40))
        return sum(survivors(draw, *pair, -0.003, ratio_db) for pair in pairs)

    assert decoded(RIG_CO_CHANNEL_DB - 3) < 20 < decoded(RIG_CO_CHANNEL_DB)
