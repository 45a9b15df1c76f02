import ipaddress
import subprocess

import dpkt
from hypothesis import given, settings, strategies as st

from aerorig.links.headers import HEADER_BYTES, Route

ends = st.tuples(st.ip_addresses(v=6).map(str), st.integers(0, 65_535))


@settings(derandomize=True, deadline=None)
@given(ends, ends, st.binary(max_size=300))
def test_headers_equal_those_of_another_implementation(source, destination, payload):
    udp = dpkt.udp.UDP(sport=source[1], dport=destination[1], ulen=8 + len(payload), data=payload)
    hosts = [ipaddress.IPv6Address(host).packed for host, _ in (source, destination)]
    expected = bytes(
        dpkt.ip6.IP6(src=hosts[0], dst=hosts[1], nxt=17, hlim=64, plen=len(udp), data=udp)
    )
    route = Route(source, destination)

    assert route.packet(payload, "full", 1) == expected
    compressed = route.packet(payload, "compressed", 1)
    assert compressed[2:] == expected[HEADER_BYTES["full"] - 2 :]
    assert len(compressed) == HEADER_BYTES["compressed"] + len(payload)


def test_a_checksum_of_zero_is_sent_as_all_ones():
    packet = Route(("::", 0), ("::", 0)).packet(b"\xff\xda", "full", 1)
    assert packet[-4:] == b"\xff\xff\xff\xda"


def test_wireshark_reads_the_packet_that_sets_a_context_up(tmp_path):
    route = Route(("2001:db8::a", 49152), ("2001:db8::1", 5914))
    packet = route.packet(b"data", "context", 7)
    rohc_ethertype = 0x22F1
    with (tmp_path / "rohc.pcap").open("wb") as file:
        dpkt.pcap.Writer(file).writepkt(bytes(12) + rohc_ethertype.to_bytes(2) + packet)
    names = ("ipv6.src", "ipv6.dst", "udp_src_port", "udp_dst_port", "hop_limit")
    fields = [f"-erohc.{name}" for name in names]
    command = ["tshark", "-r", tmp_path / "rohc.pcap", "-Tfields", *fields]
    read = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    assert read == ["2001:db8::a", "2001:db8::1", "49152", "5914", "64"]
    assert len(packet) == HEADER_BYTES["context"] + 4
