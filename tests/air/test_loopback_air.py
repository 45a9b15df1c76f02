import pytest

from aeromodem.bursts import Burst
from aeromodem.loopback import Loopback
from aeromodem.waveforms import waveform
from aerorig.air.loopback import SENSE_S, LoopbackAir, Propagation
from aerorig.core.clock import SimulatedClock
from aerorig.core.scheduler import Scheduler
from aerorig.links.fcs import fcs

DELAY_S = 0.002


def burst(fill):
    body = bytes.fromhex("0412166ab0f4d8f703") + bytes([fill]) * 200
    return Burst((body + fcs(body),))


class Ear:
    decodes = True

    def __init__(self, scheduler):
        self.scheduler = scheduler
        self.frames, self.carrier = [], []

    def heard(self, frames):
        self.frames += frames

    def carrier_changed(self, busy):
        self.carrier.append((busy, self.scheduler.now_s))

    def transmission_ended(self):
        self.ended_s = self.scheduler.now_s


@pytest.fixture
def scene():
    with Loopback(waveform("vdl2")) as modem:

        def scene(*transmissions):
            scheduler = Scheduler(SimulatedClock())
            air = LoopbackAir(modem, Propagation(DELAY_S, snr_db=30), scheduler, seed=1)
            ears = {name: Ear(scheduler) for name in "abc"}
            for name, ear in ears.items():
                air.attach(name, ear)
            for transmission in transmissions:
                air.transmit(*transmission)
            scheduler.run_until(lambda: False, limit_s=10)
            return ears

        yield scene


def test_a_burst_reaches_the_others_after_the_path_delay(scene):
    ears = scene(("a", burst(1), 1.0))

    assert ears["a"].frames == ears["a"].carrier == []
    for name in "bc":
        (frame,) = ears[name].frames
        assert frame.data == burst(1).frames[0]
        assert frame.time_s == pytest.approx(1.0 + DELAY_S, abs=1e-4)
        lag_s = DELAY_S + SENSE_S
        assert ears[name].carrier == [
            (True, pytest.approx(1.0 + lag_s)),
            (False, pytest.approx(ears["a"].ended_s + lag_s)),
        ]


def test_overlapping_bursts_destroy_each_other_and_senders_are_deaf(scene):
    ears = scene(("a", burst(1), 1.0), ("b", burst(2), 1.02))

    assert [ear.frames for ear in ears.values()] == [[], [], []]
    assert [busy for busy, _ in ears["c"].carrier] == [True, False]


def test_bursts_that_follow_each_other_both_arrive(scene):
    ears = scene(("a", burst(1), 1.0), ("b", burst(2), 1.07))

    assert [frame.data for frame in ears["c"].frames] == [*burst(1).frames, *burst(2).frames]


def test_only_the_latest_bursts_can_be_rendered_again(monkeypatch):
    monkeypatch.setattr("aerorig.air.loopback.BURSTS_KEPT", 3)
    with Loopback(waveform("vdl2")) as modem:
        scheduler = Scheduler(SimulatedClock())
        air = LoopbackAir(modem, Propagation(DELAY_S), scheduler, seed=1)
        for name in "ab":
            air.attach(name, Ear(scheduler))
        spans = [(start_s, air.transmit("a", burst(1), start_s)) for start_s in range(5)]
        scheduler.run_until(lambda: False, limit_s=10)

        assert [air.excerpt("b", *span) is not None for span in spans] == [False] * 2 + [True] * 3
