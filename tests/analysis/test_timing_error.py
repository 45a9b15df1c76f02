import pytest
from hypothesis import given, strategies as st

from aerorig.analysis.timing_error import timing_error
from aerorig.events import PacketTimed, ProgramHeldUp
from aerorig.events.records import Record


def record_of(packets, *others):
    record = Record(None)
    for sender, times_s in sorted(packets, key=lambda packet: packet[1][2]):
        named = dict(zip(("sent_s", "due_s", "delivered_s"), times_s, strict=True))
        record.keep(PacketTimed(datagram=1, sender=sender, **named))
    for each in others:
        record.keep(each)
    return record


TIMES = st.lists(st.integers(0, 60), min_size=3, max_size=3, unique=True).map(sorted)


@given(st.lists(st.tuples(st.sampled_from(["client", "server"]), TIMES), max_size=9))
def test_it_is_that_of_the_worst_chain_of_answers(packets):
    def worst_from(sender, times):
        _, due, delivered = times
        answers = [each for each in packets if each[0] != sender and each[1][0] >= delivered]
        return delivered - due + max((worst_from(*each) for each in answers), default=0)

    error = timing_error(record_of(packets))

    assert error.error_s == max((worst_from(*each) for each in packets), default=0)
    assert error.in_use_s == len({s for _, (sent, _, end) in packets for s in range(sent, end)})


def test_a_long_wait_for_a_timer_excuses_no_error():
    error = timing_error(
        record_of([("client", (0, 0.010, 0.011)), ("server", (30, 30.010, 30.011))])
    )

    assert "2.0 ms, of 22.0 ms" in error.refusal


def test_a_side_that_waited_for_a_cpu_counts_too():
    on_time = [("client", (0, 1, 1.001))]
    held_up = timing_error(record_of(on_time, ProgramHeldUp(side="server", for_s=0.06)))

    assert timing_error(record_of(on_time)).refusal is None
    assert held_up.error_s == pytest.approx(0.061)
    assert held_up.refusal
