"""TLS between two ends of Python's own `ssl`, and TCP packets to carry it."""

import ssl
from contextlib import suppress

import dpkt

from aerorig.wire.names import PEER, SENDERS
from aerorig.wire.session import Datagram
from tests.wire.openssl_traffic import MESSAGE, self_signed

FIRST_SEQUENCE = 2**32 - 100
"""So that the numbers wrap within every hello."""
VERSIONS = {"1.2": ssl.TLSVersion.TLSv1_2, "1.3": ssl.TLSVersion.TLSv1_3}


def conversation(folder, version):
    """Gives each write as its sender and its bytes, and the key log."""
    _, certificate, _, key = self_signed(
        folder / "own.pem", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"
    )
    client, server = (
        ssl.SSLContext(each) for each in (ssl.PROTOCOL_TLS_CLIENT, ssl.PROTOCOL_TLS_SERVER)
    )
    client.check_hostname, client.verify_mode = False, ssl.CERT_NONE
    client.maximum_version, client.keylog_filename = VERSIONS[version], folder / "keys"
    server.load_cert_chain(certificate, key)
    inboxes = {sender: ssl.MemoryBIO() for sender in SENDERS}
    outbox, writes = ssl.MemoryBIO(), []
    ends = {
        "client": client.wrap_bio(inboxes["client"], outbox),
        "server": server.wrap_bio(inboxes["server"], outbox, server_side=True),
    }
    for step in ("do_handshake", "do_handshake", "do_handshake", "write"):
        for sender, end in ends.items():
            with suppress(ssl.SSLWantReadError):
                getattr(end, step)(*[MESSAGE] * (step == "write"))
            if data := outbox.read():
                inboxes[PEER[sender]].write(data)
                writes.append((sender, data))
    return writes, (folder / "keys").read_text().splitlines()


def packet(sender, place, data=b"", flags=dpkt.tcp.TH_ACK, port=50_000):
    """`place` is in the sender's stream. A SYN's is -1."""
    ports = (port, 4433) if sender == "client" else (4433, port)
    sequence = (FIRST_SEQUENCE + 1 + place) % 2**32
    header = dpkt.tcp.TCP(sport=ports[0], dport=ports[1], seq=sequence, flags=flags, sum=1)
    body = bytes(header) + data
    return Datagram(sender, bytes(dpkt.ip6.IP6(nxt=6, plen=len(body))) + body)


def packets(writes, size=1000):
    found = [packet(sender, -1, flags=dpkt.tcp.TH_SYN) for sender in ("client", "server")]
    sent = {"client": 0, "server": 0}
    for sender, data in writes:
        for start in range(0, len(data), size):
            found.append(packet(sender, sent[sender] + start, data[start : start + size]))
        sent[sender] += len(data)
    return found
