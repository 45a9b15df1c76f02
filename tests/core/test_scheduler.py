import contextlib
import threading

import pytest

from aerorig.core.clock import SimulatedClock, WallClock
from aerorig.core.scheduler import Alarm, Scheduler


def test_calls_run_in_time_order_and_ties_in_booking_order():
    scheduler, calls = Scheduler(SimulatedClock()), []
    for name, time_s in (("late", 60.0), ("first", 2.0), ("second", 2.0)):
        scheduler.call_at(time_s, lambda name=name: calls.append((name, scheduler.now_s)))

    assert scheduler.run_until(lambda: len(calls) == 3, limit_s=100)
    assert calls == [("first", 2.0), ("second", 2.0), ("late", 60.0)]


def test_the_limit_stops_the_run_and_keeps_later_calls():
    scheduler, calls = Scheduler(SimulatedClock()), []
    scheduler.call_at(10.0, lambda: calls.append(scheduler.now_s))

    assert not scheduler.run_until(lambda: bool(calls), limit_s=4)
    assert scheduler.now_s == 4
    assert scheduler.run_until(lambda: bool(calls), limit_s=10)


def test_setting_an_alarm_replaces_its_deadline():
    scheduler, calls = Scheduler(SimulatedClock()), []
    alarm = Alarm(scheduler, lambda: calls.append(scheduler.now_s))
    alarm.set(1.0)
    alarm.set(3.0)
    scheduler.run_until(lambda: False, limit_s=5)
    alarm.set(6.0)
    alarm.set(None)
    scheduler.run_until(lambda: False, limit_s=9)

    assert calls == [3.0]


def test_on_the_wall_clock_another_threads_call_and_its_error_reach_the_run():
    with contextlib.closing(WallClock()) as clock:
        scheduler, calls = Scheduler(clock), []
        scheduler.call_at(0.02, lambda: calls.append(scheduler.now_s))
        assert scheduler.run_until(lambda: bool(calls), limit_s=60)
        assert calls[0] >= 0.02

        threading.Thread(target=clock.post, args=[lambda: 1 / 0]).start()
        with pytest.raises(ZeroDivisionError):
            scheduler.run_until(lambda: False, limit_s=60)
