import json
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import dpkt
import pytest

from aeromodem.loopback import Loopback
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.events.log import EventLog
from aerorig.scenarios.bridges import flows
from aerorig.scenarios.bridges.base import BridgeSetup
from aerorig.scenarios.bridges.udp import UdpBridge
from aerorig.targets import rate_limit
from aerorig.targets.udp import Address

LONG_S = 120


@pytest.fixture
def parts():
    with ExitStack() as parts:
        yield parts


@pytest.fixture
def udp(parts):
    def udp(host="127.0.0.1"):
        opened = parts.enter_context(socket.socket(Address(host, 0).family, socket.SOCK_DGRAM))
        opened.bind((host, 0))
        opened.settimeout(LONG_S)
        return opened

    return udp


def address_of(opened):
    return Address(*opened.getsockname()[:2])


def give_up_after_long(parts, stop):
    timer = threading.Timer(LONG_S, stop)
    timer.start()
    parts.callback(timer.cancel)


class Running:
    def __init__(self, process):
        self.process = process
        self.listen = Address.parse(self.counts_when(lambda counts: True)["listen"])

    def counts_when(self, condition):
        return next(each for each in map(json.loads, self.process.stdout) if condition(each))

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        last = self.counts_when(lambda counts: counts["link"] == "stopped")
        assert self.process.wait(LONG_S) == 0
        return last


@pytest.fixture
def bridge(parts, tmp_path):
    def bridge(server, *options, listen="0"):
        command = [Path(sys.executable).with_name("aerorig"), "bridge", "--json", *options]
        command += ["--listen", listen, "--forward", str(server)]
        started = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
        parts.callback(parts.enter_context(started).kill)
        give_up_after_long(parts, started.kill)
        return Running(started)

    return bridge


def test_two_clients_keep_their_own_flows_over_vhf(bridge, udp, tmp_path):
    server, clients = udp("::1"), {b"first": udp(), b"": udp()}
    running = bridge(address_of(server), "--out", "out")
    assert running.listen.host == "127.0.0.1"

    for message, client in clients.items():
        client.sendto(message, running.listen)
    heard = dict(server.recvfrom(100) for _ in clients)
    for message, flow in heard.items():
        server.sendto(b"answer to " + message, flow)

    assert len(set(heard.values())) == 2
    assert all(client.recv(100) == b"answer to " + sent for sent, client in clients.items())
    last = running.stop(signal.SIGINT)
    assert (last["mode"], last["flows"]) == ("loopback", 2)
    assert (last["client"]["delivered"], last["server"]["delivered_bytes"]) == (2, 25)
    events = [json.loads(line) for line in (tmp_path / "out/events.jsonl").read_text().splitlines()]
    assert events[-1]["event"] == "log-ended"
    assert any(event["event"] == "burst-heard" for event in events)
    with (tmp_path / "out/capture.pcapng").open("rb") as capture:
        packets = [dpkt.ip6.IP6(packet).data for _, packet in dpkt.pcapng.Reader(capture)]
    assert {(packet.sport, packet.dport, packet.data) for packet in packets} == {
        (49152, 5914, b"first"),
        (49153, 5914, b""),
        (5914, 49152, b"answer to first"),
        (5914, 49153, b"answer to "),
    }


def test_every_datagram_that_is_not_carried_is_counted(bridge, udp):
    client = udp("::1")
    slow = ["--link", "packet", "--rate", "10", "--queue", "3000"]
    running = bridge(address_of(udp()), *slow, listen="[::1]:0")
    for size in (952, 952, 65_000, 952, 952, 0):
        client.sendto(bytes(size), running.listen)
    full = running.counts_when(lambda counts: counts["client"]["offered"] == 6)["client"]
    last = running.stop()["client"]

    assert full["queued_bytes"] == 3000
    dropped = {cause: count for cause, count in last["dropped"].items() if count}
    assert dropped == {"too_large": 1, "queue_full": 2, "stopped": 3}


def test_a_server_that_is_not_there_yet_stops_nothing(bridge, udp):
    client, server = udp(), udp()
    server.connect(address_of(udp()))  # It keeps its port, but refuses the bridge.
    running = bridge(address_of(server), "--link", "packet")
    client.sendto(b"too early", running.listen)

    assert running.counts_when(lambda counts: counts["client"]["refused"])["link"] == "up"
    assert running.stop()["client"]["refused"] == 1


def carry(link, settings, server, step):
    """Run a bridge in this process. `step` sees each change of the counters, and ends the run."""
    with Bench(load_bench(None, clock="wall")) as bench:
        chosen = bench.file.link.choose(link, settings)
        ends = Address("127.0.0.1", 0), address_of(server)
        made = UdpBridge(bench, BridgeSetup(chosen, seed=1), *ends)
        with closing(made) as bridge, ExitStack() as parts:
            give_up_after_long(parts, bridge.stop)
            bridge.run(EventLog(), lambda counts: step(counts, bridge.address) and bridge.stop())
            return bridge.counts


def test_a_link_that_goes_down_is_set_up_again(udp, monkeypatch):
    client, server = udp(), udp()

    def step(counts, listen):
        if counts.link == "down":
            monkeypatch.undo()
        elif counts.link == "up" and not counts.client.queued_bytes:
            if outage := not counts.client.dropped["link_down"]:
                monkeypatch.setattr(Loopback, "carry", lambda *_, **__: [])
            client.sendto(b"during" if outage else b"after", listen)
        return counts.client.delivered

    counts = carry("vhf", {"transmissions": 2}, server, step)

    assert server.recv(100) == b"after"
    assert counts.link_failures >= 1
    assert counts.client.dropped["link_down"] >= 1


def test_the_longest_idle_flow_makes_room_for_a_new_one(udp, monkeypatch):
    monkeypatch.setattr(flows, "MOST_FLOWS", 2)
    clients, server = [udp() for _ in range(3)], udp()

    def step(counts, listen):
        if clients and counts.client.delivered == 3 - len(clients):
            clients.pop().sendto(b"hello", listen)
        return counts.client.delivered == 3

    counts = carry("packet", {}, server, step)

    assert (counts.flows, sum(counts.client.dropped.values())) == (2, 0)


def test_datagrams_past_the_rate_limit_are_dropped_and_counted(udp, monkeypatch):
    monkeypatch.setattr(rate_limit, "LARGEST_FLIGHT_DATAGRAMS", 3)
    monkeypatch.setattr(rate_limit, "MOST_DATAGRAMS_PER_S", 0)
    client, flood = udp(), [b"x"] * 10

    def step(counts, listen):
        while flood:
            client.sendto(flood.pop(), listen)
        return counts.client.offered == 10 and not counts.client.queued_bytes

    way = carry("packet", {}, udp(), step).client

    assert (way.delivered, way.dropped["too_fast"]) == (3, 7)


@pytest.mark.parametrize(
    ("listen", "forward", "words"),
    [
        ("::1:5000", "5914", "[IPV6]:PORT"),
        ("0", "0", "needs a port"),
        ("5914", "127.0.0.1:5914", "forward to itself"),
        (None, "5914", "Address already in use"),
    ],
)
def test_wrong_addresses_are_refused(aerorig, udp, tmp_path, listen, forward, words):
    listen = listen or address_of(udp())
    done = aerorig("bridge", "--listen", listen, "--forward", forward, "--out", "out")

    assert (done.code, words in done.err) == (2, True), done.err
    assert not (tmp_path / "out").exists()
