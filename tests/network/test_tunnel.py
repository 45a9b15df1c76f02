"""Linux's own IP and TCP between two namespaces, over a link's model."""

import socket
import subprocess
import time
from contextlib import ExitStack

import dpkt
import pytest

from aerorig.analysis.ip_packets import ip_packets
from aerorig.analysis.timing_error import timing_error
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.errors import ImpossibleError, TooLateError
from aerorig.events import BurstSent, DatagramSent, PacketTimed, TunnelOpened
from aerorig.events.log import EventLog
from aerorig.network.run import Run
from aerorig.network.tunnel import Tunnel
from aerorig.targets.namespaces.settings import IpSettings

pytestmark = pytest.mark.xdist_group("realtime")

TCP_HEADERS_BYTES = 40 + 32


@pytest.fixture(scope="module")
def wall_bench():
    with Bench(load_bench(None, clock="wall")) as bench:
        yield bench


class Joined:
    def __init__(self, bench, parts, on_link, **ip):
        link = bench.file.link.choose("packet", {"delay_s": 0.05, "rate": 10**7} | on_link)
        self.run = Run(bench, EventLog(), 1, link, described={})
        path = self.run.open_ip_path("ip", self.run.add_link(link))
        self.record = path.record
        self.tunnel = Tunnel(self.run, path, IpSettings(**ip))
        self.client, self.server = self.tunnel.namespaces.values()
        self.parts = parts

    def until(self, done, limit_s=20):
        scheduler = self.run.scheduler
        limit_s += scheduler.now_s
        while not done():
            assert scheduler.now_s < limit_s
            scheduler.run_until(done, scheduler.now_s + 0.01)

    def ping(self, *options):
        command = [*self.client.enter, "ping", "-c1", "-W20", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as ping:
            self.until(lambda: ping.poll() is not None)
            assert ping.returncode == 0
            return ping.stdout.read()

    def first_flight(self, size):
        """Connect, write at once, and give the socket and the packets sent before any answer."""
        listener, client = (
            self.parts.enter_context(each.tcp_socket()) for each in (self.server, self.client)
        )
        listener.bind(address := (self.server.addresses[0], 4433))
        listener.listen()
        client.setblocking(False)
        client.connect_ex(address)
        self.until(lambda: len(self.record.of(PacketTimed)) >= 2)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 18)
        client.send(bytes(size))
        self.until(lambda: len(self.record.of(PacketTimed)) >= 4)
        data = [each for each in ip_packets(self.record) if len(each.octets) > 100]
        return client, [each for each in data if each.sent_s < data[0].delivered_s]


@pytest.fixture
def join(wall_bench):
    with ExitStack() as parts:
        yield lambda on_link={}, **ip: Joined(wall_bench, parts, on_link, **ip)


@pytest.mark.parametrize(("version", "size"), [(0, 40 + 8 + 500), (1, 20 + 8 + 500)])
def test_a_packet_is_charged_its_own_size_and_nothing_else_is_sent(join, version, size):
    joined = join({"rate": 64_000})
    said = joined.ping("-s500", joined.server.addresses[version])
    assert [len(each.octets) for each in ip_packets(joined.record)] == [size, size]
    sending_s = 8 * size / 64_000
    assert [each.end_s - each.start_s for each in joined.record.of(BurstSent)] == pytest.approx(
        [sending_s] * 2
    )
    timed = joined.record.of(PacketTimed)
    assert [each.due_s - each.sent_s for each in timed] == pytest.approx([sending_s + 0.05] * 2)
    by_ping_s = float(said.split("time=")[1].split()[0]) / 1000
    assert by_ping_s >= 2 * (sending_s + 0.05) - 0.001


def test_a_side_takes_packets_before_linux_has_added_its_own_route_for_that(join):
    joined = join()
    address = joined.server.addresses[0]
    linuxs_own = [address, "table", "local", "proto", "kernel"]
    subprocess.run([*joined.server.enter, "ip", "-6", "route", "flush", *linuxs_own], check=True)

    assert "1 received" in joined.ping(address)


def test_the_kernels_say_nothing_unasked(join):
    joined = join()
    joined.run.scheduler.run_until(lambda: False, 2.5)  # MLD, DAD and RS all begin within 2 s.
    assert joined.record.of(DatagramSent) == []


@pytest.mark.parametrize(
    ("window", "mtu", "control"), [(10, 1500, "cubic"), (4, 560, "reno"), (30, 1280, "cubic")]
)
def test_tcp_has_the_window_the_mtu_and_the_congestion_control(join, window, mtu, control):
    joined = join({"delay_s": 0.1}, initial_window=window, mtu=mtu, congestion_control=control)
    client, flight = joined.first_flight(60_000)
    assert [len(each.octets) for each in flight] == [mtu] * window
    assert len(dpkt.ip6.IP6(flight[0].octets).data.data) == mtu - TCP_HEADERS_BYTES
    in_use = client.getsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, 16)
    assert in_use.rstrip(b"\0").decode() == control
    (opened,) = joined.record.of(TunnelOpened)
    assert (opened.initial_window, opened.mtu, opened.congestion_control) == (window, mtu, control)
    assert opened.tcp["tcp_no_metrics_save"] == "1"


def test_a_rig_that_is_held_up_measures_that_and_gives_no_figure(join):
    joined = join()
    joined.tunnel.on_end = lambda packet, *_: packet.number == 1 and time.sleep(0.25)
    said = joined.ping(joined.server.addresses[0])
    error = timing_error(joined.record)
    by_ping_s = float(said.split("time=")[1].split()[0]) / 1000
    assert error.error_s >= 0.199  # It read the reply 0.25 s late, and the link needed 0.05 s.
    assert error.error_s <= by_ping_s - 0.1 + 0.001
    with pytest.raises(TooLateError, match="too late for this link"):
        joined.tunnel.confirm()


@pytest.mark.parametrize(
    ("on_link", "ip", "cause"),
    [
        ({"delay_s": 0.001}, {}, "too fast"),
        ({"headers": "compressed"}, {}, "use headers=full"),
        ({"link_mtu": 1300}, {}, "don't fit"),
        ({}, {"congestion_control": "renno"}, "did you mean reno"),
    ],
)
def test_what_would_give_a_wrong_figure_is_refused(join, on_link, ip, cause):
    with pytest.raises(ImpossibleError, match=cause):
        join(on_link, **ip)


def test_the_end_of_a_run_ends_what_runs_in_its_namespaces(join):
    command = [*join().server.enter, "setsid", "sh", "-c", "echo; exec sleep 600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as daemon:
        daemon.stdout.readline()
        join()
        assert daemon.wait(10) == -9
