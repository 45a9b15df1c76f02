import subprocess

from aerorig.events import DatagramSent, LogEnded, Measured, MessageSent, RunStarted
from aerorig.events.log import LOG_NAME, read_log
from aerorig.evidence.capture import CAPTURE_NAME
from aerorig.evidence.folder import Recording


def tshark(folder, *fields):
    command = ["tshark", "-n", "-r", folder / CAPTURE_NAME, "-o", "udp.check_checksum:TRUE"]
    command += ["-T", "fields", *(word for field in fields for word in ("-e", field))]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [line.split("\t") for line in output.splitlines()]


def test_wireshark_shows_every_datagram_and_decrypts_dtls_12(prepare, tmp_path):
    sent, messages = [], []
    with Recording(tmp_path) as recording:
        for seed, dtls in ((1, "1.3"), (2, "1.2")):
            run = {"drop": frozenset({1})}
            session = prepare(seed=seed, dtls=dtls, kex="P-256", log=recording.log, run=run)
            assert session.measure().ok
            sent += session.record.of(DatagramSent)
            messages = session.record.of(MessageSent)

    fields = ("udp.payload", "udp.checksum.status", "frame.time_relative", "frame.comment")
    payloads, checksums, times, comments, protocols, data = zip(
        *tshark(tmp_path, *fields, "frame.protocols", "data.data"), strict=True
    )
    assert list(payloads) == [datagram.payload.hex() for datagram in sent]
    assert set(checksums) == {"1"}
    assert sorted(times, key=float) == list(times)
    assert comments[0] == "run 1 (loopback), datagram 1, dropped by the rig"
    assert protocols[0].startswith("ipv6:udp:dtls")
    assert list(data[-2:]) == [message.data.hex() for message in messages]


def test_the_log_reads_back_even_when_cut_short(prepare, tmp_path):
    with Recording(tmp_path) as recording:
        session = prepare(log=recording.log)
        result = session.measure()
    path = tmp_path / LOG_NAME
    _, *events, end = read_log(path)

    assert isinstance(end, LogEnded)
    assert isinstance(events[0], RunStarted)
    assert [e.model_dump_json() for e in events] == [
        e.model_dump_json() for e in session.run.record.events
    ]
    assert events[-1].result == result.model_dump(mode="json")

    path.write_bytes(path.read_bytes()[:-5])
    assert isinstance(list(read_log(path))[-1], Measured)
