"""Records made by hand, for what real peers don't send on demand."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from aerorig.wire.names import SENDERS
from aerorig.wire.protection import nearest_sequence
from aerorig.wire.session import Datagram, Message, read_session

BODY = bytes(range(100))


def record(content, data, sequence=0):
    header = bytes([content]) + b"\xfe\xfd\0\0" + sequence.to_bytes(6) + len(data).to_bytes(2)
    return header + data


def fragment(start, end, body=BODY, kind=16, sequence=0):
    heading = bytes([kind]) + len(body).to_bytes(3) + sequence.to_bytes(2)
    return heading + start.to_bytes(3) + (end - start).to_bytes(3) + body[start:end]


def read(*payloads):
    return read_session([Datagram("client", each) for each in payloads], [])


def resent(session):
    return [each.retransmitted_bytes for each in session.datagrams]


def assert_accounted_for(datagrams, session):
    for datagram, each in zip(datagrams, session.datagrams, strict=True):
        sizes = (each.handshake_bytes, each.application_bytes, each.alert_bytes, each.unknown_bytes)
        assert sum(sizes) == len(datagram.payload)
        assert (each.retransmitted_bytes or 0) <= each.handshake_bytes


def test_how_headers_count_as_resent():
    session = read(
        record(22, fragment(0, 40)),
        record(22, fragment(30, 60)),  # partly new: only the overlap counts
        record(22, fragment(0, 10) + fragment(60, 100)),  # an old fragment counts with its header
        record(22, fragment(5, 95)),  # an old record counts whole
    )
    assert resent(session) == [0, 10, 12 + 10, 13 + 12 + 90]
    assert session.messages == [Message("client", "ClientKeyExchange", 100, 0)]


def test_an_empty_message_and_change_cipher_spec_are_resent_the_second_time():
    flight = record(22, fragment(0, 0, b"", kind=14)) + record(20, b"\1")
    assert resent(read(flight, flight)) == [0, 25 + 14]


def test_an_ack_is_resent_only_if_it_covers_nothing_new():
    def ack(*sequences):
        numbers = b"".join(each.to_bytes(16) for each in sequences)
        return Datagram("server", record(26, len(numbers).to_bytes(2) + numbers))

    ranges = [(0, 50), (50, 100), (0, 100)]
    flight = [Datagram("client", record(22, fragment(*r), n)) for n, r in enumerate(ranges)]
    session = read_session([*flight, ack(0), ack(0), ack(0, 1), ack(2)], [])
    assert resent(session)[3:] == [0, 31, 0, 31]


def test_an_ack_is_partial_only_while_the_latest_flight_has_a_gap():
    def ack(*sequences):
        numbers = b"".join(each.to_bytes(16) for each in sequences)
        return Datagram("server", record(26, len(numbers).to_bytes(2) + numbers))

    def piece(start, end, number, sequence=0):
        return Datagram("client", record(22, fragment(start, end, sequence=sequence), number))

    answer = Datagram("server", record(22, fragment(0, 100)))
    first = [piece(0, 30, 0), piece(30, 60, 1), piece(60, 100, 2), ack(0, 2), piece(30, 60, 3)]
    answered = [piece(0, 100, 4, sequence=1), answer, piece(0, 100, 5, sequence=2)]
    session = read_session([*first, ack(3), *answered, ack(5)], [])

    assert [n for n, each in enumerate(session.datagrams) if each.partial_acks] == [3]


def test_a_copy_that_differs_is_not_taken_for_a_resend():
    session = read(record(22, fragment(0, 100)), record(22, fragment(0, 100, BODY[::-1])))
    assert (resent(session), session.readable) == ([0, None], False)
    assert session.datagrams[1].labels == ["ClientKeyExchange (differs from its first copy)"]


def test_data_in_the_clear_is_counted_but_never_passes_for_protected():
    session = read(record(23, b"secret"))
    assert (session.readable, session.application_data["client"]) == (False, [])
    assert session.datagrams[0].application_bytes == 19


@pytest.mark.parametrize(
    "payload", [b"GET /", record(22, fragment(0, 100))[:-1], record(22, b"\1"), record(21, b"\2")]
)
def test_malformed_datagrams_are_unreadable(payload):
    session = read(payload)
    assert (session.readable, resent(session), session.messages) == (False, [None], [])


@pytest.mark.parametrize(
    ("expected", "low", "sequence"),
    [(0, "ff", 255), (255, "00", 256), (257, "fe", 254), (0x1FFFF, "0001", 0x20001)],
)
def test_sequence_numbers_are_rebuilt_across_a_wrap(expected, low, sequence):
    assert nearest_sequence(expected, bytes.fromhex(low)) == sequence


def test_a_message_of_7000_datagrams_in_reverse():
    body = bytes(1_400_000)
    starts = range(len(body) - 200, -1, -200)
    session = read(*(record(22, fragment(at, at + 200, body)) for at in starts))
    assert session.messages == [Message("client", "ClientKeyExchange", len(body), 0)]
    assert session.datagrams[0].labels == ["ClientKeyExchange 7000/7000"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 100), st.integers(0, 100)).map(sorted), min_size=1))
def test_a_message_is_whole_exactly_when_every_byte_was_sent(ranges):
    session, seen = read(*(record(22, fragment(*each)) for each in ranges)), set()
    for number, (start, end) in enumerate(ranges):
        old = len(seen & set(range(start, end)))
        assert resent(session)[number] == (old + 25 if number and old == end - start else old)
        seen |= set(range(start, end))
    assert bool(session.messages) == (len(seen) == 100)


def recorded(name):
    """Give a session of OpenSSL 4.1.0's, made with calls that the agent doesn't offer."""
    session = json.loads((Path(__file__).parent / "openssl-4.1.0.json").read_text())[name]
    datagrams = [Datagram(sender, bytes.fromhex(data)) for sender, data in session["datagrams"]]
    return datagrams, session["keylog"]


def test_key_updates_past_the_wrap_of_the_epoch_bits():
    datagrams, keylog = recorded("key updates")
    session = read_session(datagrams, [line for line in keylog if "SECRET_N" not in line])
    assert (session.readable, set(resent(session))) == (True, {0})
    for side in SENDERS:
        assert sum((m.sender, m.name) == (side, "KeyUpdate") for m in session.messages) == 5
        assert session.application_data[side] == [b"%d" % number for number in range(5)]


def test_resumption_with_early_data():
    session = read_session(*recorded("early data"))
    assert (session.readable, session.finished) == (True, {"client": True, "server": True})
    assert session.application_data["client"] == [b"early"]
    assert session.certificates["server"] == []


messages = st.builds(
    lambda body, kind, sequence: record(22, fragment(0, len(body), body, kind, sequence)),
    st.binary(max_size=60),
    st.sampled_from([1, 2, 3, 11, 12, 14, 15, 20]),
    st.integers(0, 3),
)
records = st.builds(record, st.integers(20, 26), st.binary(max_size=40))
payloads = st.lists(st.binary(max_size=60) | records | messages, max_size=3).map(b"".join)
any_datagrams = st.lists(st.builds(Datagram, st.sampled_from(SENDERS), payloads), max_size=8)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(any_datagrams, st.lists(st.text(max_size=20), max_size=2))
def test_any_bytes_are_accounted_for(datagrams, keylog):
    assert_accounted_for(datagrams, read_session(datagrams, keylog))


@pytest.mark.parametrize("dtls", ["1.2", "1.3"])
def test_every_damaged_byte_of_a_real_session_is_accounted_for(agent, dtls):
    traffic = agent.handshake(dtls)
    for index, sound in enumerate(traffic.datagrams):
        for at in range(min(len(sound.payload), 160)):
            flipped = (
                sound.payload[:at] + bytes([sound.payload[at] ^ 0x11]) + sound.payload[at + 1 :]
            )
            for payload in (flipped, sound.payload[:at]):
                datagrams = list(traffic.datagrams)
                datagrams[index] = Datagram(sound.sender, payload)
                assert_accounted_for(datagrams, read_session(datagrams, traffic.keylog))
