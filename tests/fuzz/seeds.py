"""The inputs that each fuzzer starts from: real traffic, made afresh."""

import json
import ssl
import tempfile
from functools import cache
from pathlib import Path

from aerorig.core import shipped
from aerorig.core.ids import GROUND
from aerorig.wire.decryption import Decryption
from aerorig.wire.records import split_records
from tests.fuzz.parsers import KEY_LINE, SEPARATOR
from tests.links.hfdl import driving as hf
from tests.links.vdl2 import channel as vhf
from tests.wire import tls_traffic
from tests.wire.agent_traffic import Agent, start_agent

SESSIONS = [
    ("1.3", {"kex": ["X25519"]}),
    ("1.3", {"kex": ["ML-KEM-512"], "mutual": True, "cookie": True, "tickets": 1, "mtu": 500}),
    ("1.2", {"kex": ["X25519"], "mutual": True, "cookie": True, "drop": [3]}),
]


class _Overheard(Agent):
    def __init__(self, process):
        super().__init__(process)
        self.requests, self.replies = [], []

    def call(self, command, **fields):
        result = super().call(command, **fields)
        self.requests.append(json.dumps({"v": 1, "id": 1, "cmd": command, **fields}).encode())
        self.replies.append(json.dumps({"v": 1, "id": 1, "result": result}).encode())
        return result


@cache
def _sessions():
    """Give each session's traffic, with the agent's requests and replies."""
    sessions = []
    with start_agent() as process:
        for dtls, options in SESSIONS:
            agent = _Overheard(process)
            agent.call("hello")
            sessions.append((agent.handshake(dtls, **options), agent))
    return sessions


def _joined(items):
    return SEPARATOR.join(bytes([how]) + body for how, body in items)


def _vdl2_frames():
    link = vhf.start(survivors=vhf.lose("I 1"))
    link.send(GROUND, bytes(600))
    vhf.settle(link)
    for burst in link.bursts:
        for frame in burst.transmit.frames:
            yield from (_joined([(how | 80, frame[8:-2][:40])]) for how in range(4))


def _hfdl_pdus():
    link = hf.logged_on()
    hf.carry(link, GROUND, [20])
    hf.carry(link, hf.PEER[GROUND], [20])
    for burst in link.bursts:
        (octets,), pdu = burst.transmit.frames, hf.pdu_of(burst)
        if hf.is_squitter(burst):
            yield _joined([(1 | 120, octets[:-2]), (0, octets)])
        else:
            how, part = (3, pdu.entries[0]) if burst.sender == GROUND else (2, pdu)
            lpdus = b"||".join(each.encode()[:-2] for each in part.lpdus)
            yield _joined([(0 | 160, octets), (how | 80, bytes([part.aircraft_id, 1, 4]) + lpdus)])


def _dtls_records():
    for traffic, _ in _sessions():
        keys = [(KEY_LINE, line.encode()) for line in traffic.keylog]
        yield _joined([*((d.sender == "server", d.payload) for d in traffic.datagrams), *keys])
        yield _joined([*_in_the_clear(traffic), *keys])


def _tls_records():
    for version in tls_traffic.VERSIONS:
        with tempfile.TemporaryDirectory() as folder:
            writes, keylog = tls_traffic.conversation(Path(folder), version)
        resend = (4, tls_traffic.packets(writes)[2].payload)
        keys = [(KEY_LINE, line.encode()) for line in keylog]
        yield _joined([*((sender == "server", data) for sender, data in writes), resend, *keys])


def _in_the_clear(traffic):
    """Changes to an encrypted record only break its tag, so give what is inside as plain ones."""
    records = [(d.sender, r) for d in traffic.datagrams for r in split_records(d.payload)[0]]
    decryption = Decryption(traffic.datagrams, traffic.keylog)
    for sender, record in records:
        plain = decryption.open(sender, record)
        header = bytes([plain.content]) + b"\xfe\xfd" + bytes(8) + len(plain.data).to_bytes(2)
        yield sender == "server", header + plain.data


def _agent_requests():
    for _, agent in _sessions():
        yield from agent.requests
        lines = [line for line in agent.requests if b'"issue"' not in line]
        yield from (b"\n".join(lines[:end]) for end in (6, len(lines)))


def _agent_credentials():
    with start_agent() as process:
        for algorithm in ("ECDSA-P256", "ML-DSA-44", "Falcon-512"):
            issued = Agent(process).issue(algorithm, "root")
            texts = [issued["certificate"], issued["key"]]
            yield SEPARATOR.join(text.encode() for text in texts)
            as_certificates = (text.replace("PRIVATE KEY", "CERTIFICATE") for text in texts)
            yield SEPARATOR.join(map(ssl.PEM_cert_to_DER_cert, as_certificates))


def _users_files():
    for kind in ("profiles/*", "campaigns/[eh]*", "requirements/*"):
        yield from (path.read_bytes()[:1500] for path in sorted(shipped.FIXTURES.glob(kind)))
    yield b'Title\nid;text;source\nR-1;"two\nlines";here\n'
    yield b'[matrix]\nlink = ["hf"]\n[matrix.hf]\nrate = 300\n[[case]]\nlabel = "a"\nmtu = [300]\n'
    yield b'[[requirement]]\nid = "R-1"\ntext = "a"\n'


def _bursts():
    """The harness reads its numbers from the end: sealed, then how often to spoil each stage."""
    for in_symbols, in_samples in ((0, 0), (1, 0), (0, 1), (2, 2)):
        for odd_value in range(4 if in_symbols + in_samples else 1):
            stretch = bytes([odd_value, odd_value, 3 * odd_value, 0, 60 * odd_value])
            numbers = bytes([40, 0, 0, 5, in_samples, in_symbols, 1])
            yield bytes(range(40)) + stretch * 4 + numbers


def _kit_requests():
    """Items as tests/fuzz/kit.c reads them: a kind, how to frame it, a size and a payload."""

    def item(kind, payload=b"", how=0):
        return kind + bytes([how, len(payload)]) + payload

    settings = bytes(55) + b"\1\0\x17\0\1\4\3\2ab\1c"
    opening = b"\xff" + item(b"S") + item(b"C", settings) + item(b"L", b"\0\0\0\1der") + item(b"O")
    for action in range(7):
        step = item(b"T", bytes(15) + bytes([action]) + bytes([action, 200, 3]))
        yield opening + (step + item(b"N") * 6) * 2 + item(b"V") + item(b"N") + item(b"X")
    yield b"\x20" + item(b"S") + item(b"D") + item(b"N", how=1) * 4 + item(b"P", bytes(40)) * 9
    for codes, letters in ((16, 63), (17, 63), (16, 64)):  # At each limit, and just past it.
        full = bytes([codes]) + bytes(2 * codes + 3) + bytes([letters]) + b"x" * letters
        yield b"\xff" + item(b"S") + item(b"C", bytes(55) + full)
    yield opening + item(b"R", bytes(8)) + item(b"?", b"~}]\n~\r", how=3) + item(b"I", how=2)


def _kit_answers():
    texts = [b"ta stack", b"ta processor", b"tP-256 ECDSA-P256 TLS_AES_128_GCM_SHA256"]
    yield SEPARATOR.join([*texts, b"o\0\0\0\5" + bytes([1]) * 49])
    yield SEPARATOR.join([b"pab", b"dc", b"k" + bytes(40), b"eno", b"o\1" + bytes([1]) * 41])
    yield SEPARATOR.join([b"n", b"\xffprint", b"fHardFault"])


SEEDS = {
    "vdl2-frames": _vdl2_frames,
    "hfdl-pdus": _hfdl_pdus,
    "dtls-records": _dtls_records,
    "tls-records": _tls_records,
    "agent-replies": lambda: _sessions()[0][1].replies,
    "rig-console": lambda: [b"@B 1 \n@N 1 0 2\n@R 1 1 2 ply\n@E 1 2\n@R 1 0 2 re", b"@D 9 9"],
    "users-files": _users_files,
    "agent-requests": _agent_requests,
    "agent-credentials": _agent_credentials,
    "agent-console": lambda: [b"@Q 1 1 2 est\n@P 1 \n@Q 1 0 2 requ\n@P 1 0 7", b"\1\0\2\n\1\1\2"],
    "partition-ports": lambda: [b"\1\2\0\3keyhi", b"\1\0hi", bytes(9), b"\0\1\0\2a\n\0\1\1\2b"],
    "kit": _kit_requests,
    "kit-answers": _kit_answers,
    "vdl2": _bursts,
    "hfdl": _bursts,
}
