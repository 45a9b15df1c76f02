"""The air on virtual USRPs, driven as the stations drive it."""

from contextlib import contextmanager
from unittest import mock

import pytest

from aerorig.air.loopback import Propagation
from aerorig.air.medium import Weakening
from aerorig.air.stepped_clock import SteppedClock
from aerorig.air.usrp import RadioAir
from aerorig.core.errors import BenchError, UsageError
from aerorig.core.scheduler import Scheduler
from aerorig.links.station import Notice
from aerorig.network.radio_station import RadioStation
from tests.usrp.isolation import isolated
from tests.usrp.radios import burst, open_pair


@contextmanager
def radio_air(propagation):
    with open_pair() as pair:
        scheduler = Scheduler(SteppedClock(pair))
        air = RadioAir(pair, propagation, scheduler, seed=1)
        listeners = {name: mock.Mock() for name in ("a", "b", "other traffic")}
        for name, listener in listeners.items():
            air.attach(name, listener)
        yield air, lambda until_s: scheduler.run_until(lambda: False, until_s), listeners


def carrier(listener):
    return [call.args[0] for call in listener.carrier_changed.call_args_list]


@isolated
def test_the_link_s_channel_is_applied_to_what_is_sent():
    sent, path = burst(octets=1000), Propagation(0.004, snr_db=20, carrier_offset_hz=300)
    with radio_air(path) as (air, run_until, listeners):
        air.transmit("a", sent, 0.1)
        air.transmit("b", sent, 0.5)
        run_until(1.0)
    for receiver, start_s, offset_hz in (("b", 0.1, 300), ("a", 0.5, -300)):
        [frame] = listeners[receiver].heard.call_args.args[0]
        assert (frame.data,) == sent.frames
        assert frame.time_s == pytest.approx(start_s + 0.004, abs=2e-5)
        assert frame.snr_db == pytest.approx(20, abs=0.7)
        assert frame.carrier_offset_hz == pytest.approx(offset_hz, abs=5)
        assert carrier(listeners[receiver]) == [True, False]


@isolated
def test_a_fade_weakens_a_burst_and_an_outage_destroys_one():
    with radio_air(Propagation(0.0005, snr_db=30)) as (air, run_until, listeners):
        air.fades += [Weakening(0.05, 0.4, 10), Weakening(0.45, 0.8, None)]
        for start_s in (0.1, 0.5, 0.9):
            air.transmit("a", burst(octets=500), start_s)
        run_until(1.3)
        air.confirm()
    frames = [call.args[0][0] for call in listeners["b"].heard.call_args_list]
    assert [each.time_s for each in frames] == pytest.approx([0.1, 0.9], abs=0.001)
    assert frames[1].snr_db - frames[0].snr_db == pytest.approx(10, abs=2)


@isolated
def test_other_traffic_is_sensed_and_destroys_what_it_overlaps():
    with radio_air(Propagation(0.0005)) as (air, run_until, listeners):
        air.transmit("other traffic", burst(octets=100), 0.1)
        air.transmit("a", burst(), 0.11)
        run_until(0.3)
        air.confirm()
        assert not listeners["b"].heard.called
        assert [carrier(each) for each in listeners.values()] == 3 * [[True, False]]
        air.transmit("a", burst(), 0.4)
        run_until(0.6)
        assert listeners["b"].heard.called


@isolated
def test_a_run_that_has_given_up_its_radios_cannot_transmit():
    with radio_air(Propagation(0.0005)) as (air, _, _):
        air.retire()
        with pytest.raises(UsageError, match="a later handshake"):
            air.transmit("a", burst(), 0.1)


def test_a_slot_that_the_host_missed_is_a_bench_fault_on_radios():
    station, log, scheduler = mock.Mock(), mock.Mock(), mock.Mock()
    station.poll.return_value = [Notice("slot missed", {"slot": 3, "late_s": 0.6})]
    ground = RadioStation("ground", station, mock.Mock(), scheduler, log, "radio", [], None, None)
    ground.connect(handoff=False)
    _, poll = scheduler.call_at.call_args.args
    with pytest.raises(BenchError, match="the ground missed a slot"):
        poll()
