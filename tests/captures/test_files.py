"""However a session is saved, the same datagrams come out, and those that tshark finds."""

import gzip
import random

import dpkt
import pytest

from aerorig.captures.capture import read_capture
from aerorig.core.errors import UsageError
from tests.captures import making
from tests.captures.making import packets, tool, write, write_keys


@pytest.fixture(scope="module")
def traffic(agent):
    return agent.handshake("1.2", cookie=True, mutual=True)


def only_session(path):
    (session,) = read_capture(path, None).sessions
    return session


@pytest.mark.parametrize(
    ("link_type", "vlans"),
    [
        *((making.ETHERNET, count) for count in (0, 1, 2)),
        *((each, count) for each in (making.COOKED, making.COOKED_2) for count in (0, 1)),
        *((making.RAW, 0), (making.LOOPBACK, 0)),
    ],
)
@pytest.mark.parametrize("ends", [(), (making.AIRCRAFT_6, making.GROUND_6)], ids=["IPv4", "IPv6"])
def test_each_link_type_with_ip_fragments_in_any_order(traffic, tmp_path, link_type, vlans, ends):
    timed = packets(traffic.datagrams, *ends, fragment_bytes=64)
    random.Random(1).shuffle(timed)
    timed.sort(key=lambda each: each[0])
    assert (
        only_session(write(tmp_path / "a", timed, link_type, vlans)).datagrams == traffic.datagrams
    )


def test_tshark_reads_the_same_from_those_files(traffic, tmp_path):
    kinds = (making.ETHERNET, making.COOKED, making.COOKED_2)
    files = []
    for number, kind in enumerate(kinds):
        ends = (making.AIRCRAFT_6, making.GROUND_6) if number else ()
        timed = packets(traffic.datagrams, *ends, fragment_bytes=64, at_s=100 * number)
        files.append(write(tmp_path / str(kind), timed, kind, vlans=1))
    tool("mergecap", "-w", tmp_path / "all", *files)
    theirs = tool(
        "tshark", "-r", tmp_path / "all", "-Y", "udp", "-T", "fields", "-e", "udp.payload"
    )
    sessions = read_capture(tmp_path / "all", None).sessions
    assert len(sessions) == len(kinds)
    assert [each.payload.hex() for one in sessions for each in one.datagrams] == theirs.split()


@pytest.mark.parametrize("form", ["pcapng", "nsecpcap", "modpcap"])
def test_what_editcap_writes_also_gzipped(traffic, tmp_path, form):
    plain = write(tmp_path / "a", packets(traffic.datagrams))
    tool("editcap", "-F", form, plain, tmp_path / "b")
    (tmp_path / "c").write_bytes(gzip.compress((tmp_path / "b").read_bytes()))
    for name in "bc":
        session = only_session(tmp_path / name)
        assert session.datagrams == traffic.datagrams
        assert session.captured[1][1].time_s == pytest.approx(1_700_000_000.01, abs=1e-5)


def test_embedded_secrets_and_files_that_are_joined_end_to_end(agent, traffic, tmp_path):
    both = [traffic, agent.handshake("1.3", seed=2)]
    parts = []
    for number, each in enumerate(both):
        keys = write_keys(tmp_path / "keys", each.keylog)
        plain = write(tmp_path / "a", packets(each.datagrams, at_s=number), (1, 101)[number])
        tool("editcap", "--inject-secrets", f"tls,{keys}", plain, tmp_path / "b")
        parts.append((tmp_path / "b").read_bytes())
    (tmp_path / "joined").write_bytes(b"".join(parts))
    capture = read_capture(tmp_path / "joined", None)
    assert [each.datagrams for each in capture.sessions] == [each.datagrams for each in both]
    assert all(capture.keylog.of(each.client_random) for each in capture.sessions)


def test_other_traffic_and_copies_are_left_out(traffic, tmp_path):
    timed, draw = packets(traffic.datagrams), random.Random(2)
    quoted = dpkt.icmp.ICMP(type=3, code=3, data=bytes(4) + timed[0][1])
    noise = [bytes(dpkt.ip.IP(p=1, data=quoted)), bytes(dpkt.ip.IP(p=6, data=dpkt.tcp.TCP()))]
    for size in range(300):
        noise += making.ip_packets(("192.0.2.9", 53), making.GROUND, draw.randbytes(size))
        noise.append(draw.choice([b"\x45", b"\x60"]) + draw.randbytes(size))
    copies = [(time_s + 0.001, packet) for time_s, packet in timed]
    session = only_session(
        write(tmp_path / "a", [*timed, *copies, *((0.6, each) for each in noise)])
    )
    assert (session.datagrams, session.duplicates) == (traffic.datagrams, len(timed))


def test_a_file_that_is_cut_anywhere_gives_a_start_of_the_session_or_a_message(traffic, tmp_path):
    tool("editcap", write(tmp_path / "a", packets(traffic.datagrams)), tmp_path / "b")
    forms = [(tmp_path / name).read_bytes() for name in "ab"]
    unnoticed = 0
    for whole in (*forms, gzip.compress(forms[1])):
        for size in range(300, len(whole) - 1, 53):
            (tmp_path / "cut").write_bytes(whole[:size])
            capture = read_capture(tmp_path / "cut", None)
            read = [e for s in capture.sessions for _, e in s.captured if e.is_whole]
            assert [each.payload for each in read] == [d.payload for d in traffic.datagrams][
                : len(read)
            ]
            unnoticed += not capture.is_cut_off
    assert unnoticed <= 2  # A cut between two packets leaves a whole file.


def test_damage_anywhere_is_read_or_named(traffic, tmp_path):
    tool("editcap", write(tmp_path / "a", packets(traffic.datagrams[:3])), tmp_path / "b")
    refusals = set()
    for whole in ((tmp_path / name).read_bytes() for name in "ab"):
        for at in range(min(len(whole), 400)):
            (tmp_path / "c").write_bytes(whole[:at] + bytes([whole[at] ^ 0x94]) + whole[at + 1 :])
            try:
                read_capture(tmp_path / "c", None)
            except UsageError as error:
                refusals.add(str(error).split()[2])
    assert {"no", "damaged"} <= refusals


@pytest.mark.parametrize(
    "content", [b"", b"CLIENT_RANDOM 00 00\n" * 3, gzip.compress(b"text", mtime=0)]
)
def test_a_file_that_is_no_capture(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(UsageError, match="is no pcap or pcapng file"):
        read_capture(tmp_path / "a", None)


def test_a_link_type_that_is_not_read_is_named(traffic, tmp_path):
    plain = write(tmp_path / "a", packets(traffic.datagrams))
    tool("editcap", "-T", "ieee-802-11", plain, tmp_path / "b")
    with pytest.raises(UsageError, match="link type 105"):
        read_capture(tmp_path / "b", None)
