import pytest

from aerorig.events import MessageReceived, MessageSent
from aerorig.traffic.sources import MessageSource


def test_messages_go_at_their_times_and_a_wait_counts_as_delay(prepare):
    handshake = prepare("packet", {"equipment": "ideal", "delay_s": 2, "rate": 10**9})
    assert handshake.measure().ok

    source = MessageSource("server", 40, [100, 110, 111])
    delays_s = handshake.run.complete(source.feed(handshake.session))

    assert delays_s == pytest.approx([2, 2, 3], abs=1e-3)
    sent = handshake.record.of(MessageSent)[-3:]
    assert [each.time_s for each in sent] == pytest.approx([100, 110, 112], abs=1e-3)
    received = handshake.record.of(MessageReceived)[-3:]
    assert [(each.data[:6], len(each.data)) for each in received] == [
        (b"00000%d" % number, 40) for number in (1, 2, 3)
    ]
