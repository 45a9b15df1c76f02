import pytest
from hypothesis import given, strategies as st

from aerorig.analysis.timing_error import timing_error
from aerorig.events import PacketTimed, ProgramHeldUp
from aerorig.events.records import Record


def record_of(spans, *others):
    record = Record(None)
    for sent_s, due_s, delivered_s in sorted(spans, key=lambda span: span[2]):
        record.keep(PacketTimed(datagram=1, sent_s=sent_s, due_s=due_s, delivered_s=delivered_s))
    for each in others:
        record.keep(each)
    return record


@given(st.lists(st.lists(st.integers(0, 60), min_size=3, max_size=3).map(sorted)))
def test_each_second_counts_once_however_many_packets_share_it(spans):
    error = timing_error(record_of(spans))

    assert error.error_s == len({s for _, due, end in spans for s in range(due, end)})
    assert error.in_use_s == len({s for sent, _, end in spans for s in range(sent, end)})


def test_a_long_wait_for_a_timer_excuses_no_error():
    error = timing_error(record_of([(0, 0.010, 0.011), (30, 30.010, 30.011)]))

    assert "2.0 ms, of 22.0 ms" in error.refusal


def test_a_side_that_waited_for_a_cpu_counts_too():
    on_time = [(0, 1, 1.001)]
    held_up = timing_error(record_of(on_time, ProgramHeldUp(side="server", for_s=0.06)))

    assert timing_error(record_of(on_time)).refusal is None
    assert held_up.error_s == pytest.approx(0.061)
    assert held_up.refusal
