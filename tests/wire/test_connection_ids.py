"""Connection IDs as wolfSSL and pion send them, also across a change of address."""

import tomllib
from pathlib import Path

import pytest

import aerorig
from aerorig.events import DatagramSent, KeyLogged
from aerorig.wire.session import Datagram, read_session
from tests.captures.making import AIRCRAFT, packets, write, write_keys
from tests.peers.stacks import PEERS
from tests.protocols.dtls.own_stacks import write_bench

long = pytest.mark.long


@pytest.mark.parametrize(
    ("client", "server"),
    [
        ("wolfssl", "wolfssl"),
        ("wolfssl-1.2", "wolfssl-1.2"),
        pytest.param("pion", "wolfssl-1.2", marks=long),
    ],
)
def test_a_session_with_connection_ids_is_read_and_followed(tmp_path, client, server):
    sides = {"client": client, "server": server}
    stacks = {
        s: tomllib.loads(Path(PEERS[p].bench(tmp_path, s)).read_text())[s] for s, p in sides.items()
    }
    with aerorig.open_bench(write_bench(tmp_path, **stacks)) as bench:
        result = bench.handshake("packet", kex=None if client == "wolfssl" else "P-256")
        datagrams = [
            Datagram(e.sender, e.payload) for e in bench.events if isinstance(e, DatagramSent)
        ]
        keys = [each.line for each in bench.events if isinstance(each, KeyLogged)]
    wire = read_session(datagrams, keys)
    assert (result.error, result.not_measured.get("total_bytes"), wire.why_unreadable) == (
        None,
    ) * 3
    assert wire.connection_ids == {"client": [b"wolf"], "server": [client[:4].encode()]}
    assert all(wire.finished.values())
    assert all(wire.application_data.values())

    data = next(n for n, each in enumerate(wire.datagrams) if each.application_bytes)
    data = next(n for n in range(data, len(datagrams)) if datagrams[n].sender == "client")
    assert b"wolf" in datagrams[data].payload[:16]
    moved = packets(datagrams[:data]) + packets(datagrams[data:], ("192.0.2.99", 9), at_s=5)
    (found,) = aerorig.analyse(
        write(tmp_path / "a", moved), keylog=write_keys(tmp_path / "k", keys)
    )
    assert (found.ok, found.client) == (True, f"{AIRCRAFT[0]}:{AIRCRAFT[1]}")
    assert found.warnings == ["the client moved to 192.0.2.99:9"]
