"""The rig's reading of TCP and TLS, against tshark's and the kernel's."""

import json
import subprocess
from contextlib import ExitStack

import pytest

from aerorig.events import DatagramSent, MessageSent
from aerorig.events.log import LOG_NAME
from aerorig.evidence.audit import audit
from aerorig.evidence.capture import CAPTURE_NAME
from aerorig.evidence.folder import Recording

pytestmark = pytest.mark.xdist_group("realtime")

FIELDS = ("tcp.srcport", "tcp.len", "tcp.seq", "tcp.flags.syn", "frame.len", "frame.time_relative")
FLAGS = {"False": "0", "True": "1"}
"""tshark 4.0 prints a flag as a number, and 4.4 as a word."""
RESENDS = (
    "tcp.analysis.retransmission or tcp.analysis.out_of_order "
    "or tcp.analysis.spurious_retransmission"
)


def tshark(folder, shown, *fields):
    options = [word for field in fields for word in ("-e", field)]
    command = ["tshark", "-r", folder / CAPTURE_NAME, "-Y", shown, "-T", "fields", *options]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return [[FLAGS.get(cell, cell) for cell in line.split("\t")] for line in lines]


def kernels_count(handshake, name):
    total = 0
    for namespace in handshake.session.tunnel.namespaces.values():
        names, values = (r.split() for r in namespace.read("net/snmp").splitlines() if "Tcp:" in r)
        total += int(values[names.index(name)])
    return total


@pytest.fixture
def recorded(tls, tmp_path):
    """Gives the scenario, its result, the folder of its capture, and the kernels' resends."""

    def run(*arguments, **settings):
        folders = []
        with ExitStack() as recordings:

            def new_log():
                folders.append(tmp_path / str(len(folders)))
                folders[-1].mkdir()
                return recordings.enter_context(Recording(folders[-1])).log

            handshake, result = tls(*arguments, new_log=new_log, **settings)
            resent = kernels_count(handshake, "RetransSegs")
            handshake.idle(0.01)  # The rig reads what the kernel has just counted.
        return handshake, result, folders[-1], resent

    return run


@pytest.mark.parametrize(
    "profile",
    [
        {"tls": "1.3", "cert": "ML-DSA-44", "mutual": True, "ticket": True},
        {"tls": "1.2", "kex": "P-256", "cert": "ECDSA-P256"},
    ],
)
def test_wireshark_decrypts_the_capture_and_finds_the_same_time(recorded, profile):
    handshake, result, folder, _ = recorded(**profile)
    finished = tshark(folder, "tls.handshake.type == 20", "frame.time_relative")
    data = tshark(folder, "tls.app_data and data", "data.data")
    delay_s = handshake.link.delay_s

    assert result.error is None
    assert {bytes.fromhex(each) for (each,) in data} == {
        each.data for each in handshake.record.of(MessageSent)
    }
    assert len(finished) == 2
    last_sent_s = float(finished[-1][0])
    assert round(last_sent_s / delay_s) + 1 == 2 * result.round_trips
    assert last_sent_s + delay_s <= result.link_s < last_sent_s + 1.9 * delay_s


def test_resends_and_bytes_are_those_of_tshark_and_of_the_kernel(recorded):
    handshake, result, folder, resent = recorded({"loss": 0.15}, seed=3, cert="ML-DSA-65")
    wire = handshake.session.dtls.wire
    segments = [list(map(float, row)) for row in tshark(folder, "tcp", *FIELDS)]
    again = [int(number) for (number,) in tshark(folder, RESENDS, "frame.number")]
    ours = [n for n, each in enumerate(wire.tcp.segments, 1) if each.is_resend]
    of_data = [n for n in ours if wire.datagrams[n - 1].application_bytes]

    assert result.error is None
    assert len(ours) == len(again) == resent
    assert result.tcp_resent_segments == resent - len(of_data) > 0
    for side, size in (("client", result.client_bytes), ("server", result.server_bytes)):
        own = [row for row in segments if (row[0] == 4433) == (side == "server")]
        readings = zip(handshake.record.of(DatagramSent), wire.datagrams, strict=True)
        data = sum(reading.application_bytes for sent, reading in readings if sent.sender == side)
        assert sum(row[1] for row in own) - data == size
    resent_bytes = sum(segments[n - 1][1] for n in again)
    data_again = sum(wire.datagrams[n - 1].application_bytes for n in of_data)
    assert result.retransmitted_bytes == resent_bytes - data_again


def test_verify_derives_the_result_again_and_sees_a_flattering_one(recorded):
    _, result, folder, _ = recorded()
    honest = (folder / LOG_NAME).read_text()

    def audited(change):
        events = [json.loads(line) for line in honest.splitlines()]
        kept = (json.dumps(each) + "\n" for each in events if change(each) is not False)
        (folder / LOG_NAME).write_text("".join(kept))
        return " ".join(audit(folder))

    def earlier(event):
        if event["event"] == "endpoint":
            event["at_s"] = 0.0

    def without_the_last_finished(event):
        return not (event["event"] == "packet-timed" and event["datagram"] >= finished)

    finished = int(tshark(folder, "tls.handshake.type == 20", "frame.number")[-1][0])
    assert audited(lambda _: None) == ""
    assert "round_trips" in audited(lambda e: e.get("result", {}).update(round_trips=2))
    assert "the client's Finished never reached the server" in audited(without_the_last_finished)
    assert "ok is logged as True, but is False" in audited(lambda e: e["event"] != "key")
    # Agents that claim to have been done at once gain no more than their own last work.
    claimed = audited(earlier).split("link_s is logged as")[1].split("but is ")[1].split()[0]
    assert float(claimed) > 0.9 * result.link_s
