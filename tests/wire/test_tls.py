"""The TLS reader, on traffic that the system's OpenSSL made."""

import random

import pytest

from aerorig.wire.session import Datagram
from aerorig.wire.tcp import Receipt, Segment
from aerorig.wire.tls.session import read_tls_session
from tests.wire.openssl_traffic import MESSAGE
from tests.wire.tls_traffic import VERSIONS, conversation, packet, packets

BOTH_VERIFY = {"client": True, "server": True}


@pytest.fixture(scope="module", params=VERSIONS)
def traffic(request, tmp_path_factory):
    return request.param, *conversation(tmp_path_factory.mktemp("tls"), request.param)


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_a_session_reads_the_same_however_tcp_cut_it(traffic, size):
    version, writes, keylog = traffic
    wire = read_tls_session(packets(writes, size), keylog)

    assert (wire.why_unreadable, wire.dtls, wire.finished) == (None, version, BOTH_VERIFY)
    assert wire.application_data == {"client": [MESSAGE], "server": [MESSAGE]}
    assert len(wire.certificates["server"]) == 1
    assert wire.cipher_suite in wire.offered_suites
    assert sum(each.size for each in wire.datagrams) == sum(len(data) for _, data in writes)


def test_a_resend_is_counted_by_its_overlap_and_must_match(traffic):
    _, writes, keylog = traffic
    sent, hello = packets(writes, 50), writes[0][1]
    early = [*sent[:3], packet("client", 30, hello[30:100]), *sent[3:], sent[0]]
    wire = read_tls_session(early, keylog)
    altered = read_tls_session([*sent, packet("client", 30, bytes(10))], keylog)

    assert [each.retransmitted_bytes for each in wire.datagrams[2:6]] == [0, 20, 50, 0]
    assert sum(each.is_resend for each in wire.tcp.segments) == 3
    assert wire.finished == BOTH_VERIFY
    assert altered.why_unreadable == "a TCP resend of the client's differs from its first copy"


def test_no_change_to_a_byte_of_the_handshake_leaves_both_finished_verified(traffic):
    _, writes, keylog = traffic
    ends = read_tls_session(packets(writes), keylog).tcp.finished_ends
    draws, streams = random.Random(1), {"client": b"", "server": b""}
    for sender, data in writes:
        streams[sender] += data
    for sender, stream in streams.items():
        # A record's version, and ChangeCipherSpec, are in no transcript.
        unhashed, start = set(), 0
        while start < len(stream):
            end = start + 5 + int.from_bytes(stream[start + 3 : start + 5])
            unhashed |= {start + 2, *(range(start, end) if stream[start] == 20 else ())}
            start = end
        for place in draws.sample(sorted(set(range(ends[sender])) - unhashed), 100):
            changed = bytearray(stream)
            changed[place] ^= 1 << draws.randrange(8)
            wire = read_tls_session(packets((streams | {sender: changed}).items()), keylog)
            assert wire.finished != BOTH_VERIFY, (sender, place)


def test_without_keys_nothing_verifies(traffic):
    version, writes, _ = traffic
    wire = read_tls_session(packets(writes), [])

    assert (wire.dtls, set(wire.finished.values())) == (version, {None})
    assert wire.why_unreadable == "no key log has this session's secrets"


def test_other_packets_are_no_part_of_the_session(traffic):
    _, writes, keylog = traffic
    strays = [
        packet("client", 0, b"other", port=1),
        Datagram("server", b""),
        Datagram("client", b"`"),
    ]
    sent = packets(writes)
    wire = read_tls_session([*sent[:2], *strays, *sent[2:]], keylog)

    assert (wire.tcp.segments[2:5], wire.finished) == ([None] * 3, BOTH_VERIFY)


def test_a_stream_has_arrived_only_up_to_its_first_gap():
    receipt = Receipt()
    spans = [(0, 10), (20, 30), (30, 40), (0, 10), (5, 20)]
    gains = [(receipt.add(Segment("client", *span, (), 0, False)), receipt.size) for span in spans]

    assert gains == [(True, 10), (False, 10), (False, 10), (False, 10), (True, 40)]
