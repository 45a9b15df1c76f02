"""`aerorig bridge --tun`, with Debian's own ping, BusyBox and tshark."""

import json
import os
import random
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

AERORIG = str(Path(sys.executable).with_name("aerorig"))
PACKET_LINK = ["--link", "packet", "--link-option", "delay_s=0.2"]
LONG_S = 120
NOBODY = 65534
OWN_TUN_NODE = "mount -t tmpfs none /dev/net && mknod -m {mode} /dev/net/tun c 10 200"


def assert_ended_with(code, done):
    """On a busy PC the bridge is right to say that it was late."""
    last = done.lines[-1]
    assert done.code == (3 if last["too_late"] else code), done.err
    for way in (last["client"], last["server"]):
        dropped = sum(way["dropped"].values()) - way["dropped"]["unread"]
        assert way["offered"] == way["delivered"] + dropped
    return last


def tshark(capture, *fields):
    command = ["tshark", "-r", capture, "-Tfields", *(f"-e{each}" for each in fields)]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [tuple(line.split("\t")) for line in shown.splitlines()]


def test_ping_crosses_the_vhf_modems(aerorig, tmp_path):
    pings = "ping -c1 -W60 2001:db8::1 && ping -c1 -W60 192.0.2.1"
    done = aerorig("bridge", "--tun", "--client", pings, "--out", "out", "--json", "--seed", 1)

    last = assert_ended_with(0, done)
    assert done.err.count("1 packets transmitted, 1 received") == 2
    assert last["mode"] == "loopback"
    assert last["client"]["delivered_bytes"] == last["server"]["delivered_bytes"] == 104 + 84
    seen = tshark(tmp_path / "out/capture.pcapng", "frame.len", "icmpv6.type", "icmp.type")
    assert seen == [("104", "128", ""), ("104", "129", ""), ("84", "", "8"), ("84", "", "0")]
    events = [json.loads(line) for line in (tmp_path / "out/events.jsonl").open()]
    frames = [frame for each in events if each["event"] == "burst-sent" for frame in each["frames"]]
    for sent in (each["payload"] for each in events if each["event"] == "datagram-sent"):
        around = {len(frame) - len(sent) for frame in frames if sent in frame}
        assert 0 < max(around) // 2 < 20  # AVLC's own octets, and no room for an IP header.


def test_http_over_tcp_mends_losses_and_the_capture_has_every_packet(aerorig, tmp_path):
    (tmp_path / "chart").write_bytes(chart := random.Random(1).randbytes(30_000))
    server = "sleep 1; exec busybox httpd -f -p 80"
    client = "busybox wget -q -O copy http://192.0.2.1/chart"
    options = [*PACKET_LINK, "--loss", "0.1", "--mtu", "576", "--seed", "2", "--initial-window", 40]
    done = aerorig(
        "bridge", "--tun", *options, "--server", server, "--client", client, "--out=out", "--json"
    )

    last = assert_ended_with(0, done)
    assert (tmp_path / "copy").read_bytes() == chart
    assert last["server"]["dropped"]["lost"] > 0
    seen = tshark(tmp_path / "out/capture.pcapng", "ip.src", "ip.len")
    assert Counter(source for source, _ in seen) == {
        "192.0.2.2": last["client"]["offered"],
        "192.0.2.1": last["server"]["offered"],
    }
    assert max(int(size) for _, size in seen) == 576


def test_what_overflows_the_queue_is_counted(aerorig):
    flood = "ping -c5 -l5 -s972 -W3 192.0.2.1"
    done = aerorig("bridge", "--tun", *PACKET_LINK, "--queue=2500", "--client", flood, "--json")

    way = assert_ended_with(0, done)["client"]
    assert (way["offered"], way["delivered"], way["dropped"]["queue_full"]) == (5, 2, 3)


@pytest.mark.parametrize("side", ["client", "server"])
def test_a_command_that_fails_fails_the_bridge(aerorig, side):
    done = aerorig("bridge", "--tun", *PACKET_LINK, f"--{side}", "exit 7")

    assert done.code == 1
    assert f"the {side}'s command ended with exit code 7" in done.err


def test_a_bridge_that_was_held_up_says_that_the_bench_failed(aerorig):
    held_up = "(sleep 0.1; kill -STOP $PPID; sleep 1; kill -CONT $PPID) & ping -c1 -W9 192.0.2.1"
    done = aerorig("bridge", "--tun", *PACKET_LINK, "--client", f"{held_up}; wait", "--json")

    assert (done.code, done.lines[-1]["too_late"]) == (3, True)
    assert "bench fault: the rig was too late" in done.err
    by_ping_s = float(re.search(r"time=([\d.]+)", done.err)[1]) / 1000
    assert 0.5 < done.lines[-1]["timing_error_s"] <= by_ping_s - 0.4 + 0.01


def host_network():
    shown = (["-4", "route", "show", "table", "all"], ["-6", "route"], ["-brief", "link"])
    return [subprocess.check_output(["ip", *each]) for each in shown]


def processes_in(namespaces):
    found = []
    for link in Path("/proc").glob("[0-9]*/ns/net"):
        try:
            found += [link] if str(link.readlink()) in namespaces else []
        except OSError:
            continue
    return found


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_it_touches_no_route_and_leaves_nothing(how):
    before = host_network()
    daemon = "trap '' TERM; setsid sleep 600 & sleep 600"
    command = [AERORIG, "bridge", "--tun", *PACKET_LINK, "--json", "--server", daemon]
    with subprocess.Popen(command, stdout=subprocess.PIPE, process_group=0) as bridge:
        try:
            sides = json.loads(bridge.stdout.readline())["namespaces"].values()
            entered = [[*each["enter"], "readlink", "/proc/self/ns/net"] for each in sides]
            namespaces = {subprocess.check_output(each, text=True).strip() for each in entered}
            assert len(namespaces) == 2
            wait_until(lambda: len(processes_in(namespaces)) >= 3)
            assert host_network() == before
            children = psutil.Process(bridge.pid).children(recursive=True)
        finally:
            os.killpg(bridge.pid, how)
        assert bridge.wait(LONG_S) == (-9 if how == signal.SIGKILL else 0)
    wait_until(lambda: not processes_in(namespaces) and not any(map(is_alive, children)))
    assert host_network() == before


def wait_until(done):
    limit_s = time.monotonic() + LONG_S
    while not done():
        assert time.monotonic() < limit_s
        time.sleep(0.05)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def after(unshare, preparation, launcher, *options):
    """Run the bridge in a private namespace, which `preparation` has changed."""
    bridge = shlex.join([AERORIG, "bridge", "--tun", *PACKET_LINK, *options])
    command = ["unshare", unshare, "sh", "-c", f"{preparation} && exec {launcher} {bridge}"]
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        environment = os.environ | {"HOME": folder, "XDG_CONFIG_HOME": folder}
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, timeout=LONG_S
        )
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests have run without root already")
def test_it_needs_no_root():
    # It may read every file, since a checkout can be in root's own folder.
    reads = "--inh-caps=+dac_read_search --ambient-caps=+dac_read_search"
    as_nobody = f"setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups {reads}"
    client = "cat /proc/self/uid_map; ping -c1 -W60 2001:db8::1"
    done = after("-m", OWN_TUN_NODE.format(mode=666), as_nobody, "--client", client)

    assert done.stdout.split()[:3] == ["0", str(NOBODY), "1"], done.stderr
    assert "1 received" in done.stdout


@pytest.mark.parametrize(
    ("preparation", "launcher", "words"),
    [
        ("mount -t tmpfs none /dev/net", "", "can't open /dev/net/tun (No such file"),
        (
            "echo 0 > /proc/sys/user/max_user_namespaces",
            "setpriv --bounding-set=-all",
            "lets this user make no user or network namespace",
        ),
    ],
)
def test_a_system_that_does_not_allow_it_is_named(preparation, launcher, words):
    done = after("-Urm", preparation, launcher)

    assert (done.returncode, words in done.stderr) == (3, True), done.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "give --listen and --forward"),
        ("--tun --listen 5000", "--listen does not go with --tun"),
        ("--listen 0 --forward 9 --mtu 1300", "--mtu goes only with --tun"),
        ("--tun --mtu 0", "mtu = 0"),
        ("--tun --link packet --rate 100000000", "too fast for the bridge"),
    ],
)
def test_wrong_options_are_refused(aerorig, tmp_path, options, words):
    done = aerorig("bridge", *options.split(), "--out", "out")

    assert (done.code, words in done.err) == (2, True), done.err
    assert not (tmp_path / "out").exists()
