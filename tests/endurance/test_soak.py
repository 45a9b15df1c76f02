"""Handshakes without end hold no more than the first few did, in the rig or in its agents."""

import ctypes
import gc
import itertools
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import psutil
import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.handshake import Handshake

HANDSHAKES = 10_000
SETTLED_AFTER = 2_000
"""By then every kind has run, and the caches and the allocators' pools are full."""
LEEWAY_BYTES = 128
"""A handshake, in each process. Less than any key, certificate, burst or event."""

SMALL = {"kex": "X25519", "cert": "ECDSA-P256"}
VHF_KINDS = [
    {},
    {"dtls": "1.2"},
    {"kex": "ML-KEM-512"},
    {"dtls": "1.2", "kex": "Kyber512"},
    {"server_issuer": "untrusted"},
    {"psk": True},
    {"drop": {2}},
]
RARE_KINDS = [
    {"link": "hf"},
    {"link": "hf", "dtls": "1.2", "kex": "ML-KEM-512"},
    {"kex": "X25519MLKEM768", "cert": "ML-DSA-44", "mutual": True, "cookie": True},
    {"cert": "Falcon-512", "reconnect": "resume"},
    {"on_link": {"snr_db": 19}},
]
ROUND = VHF_KINDS * 14 + RARE_KINDS


@dataclass
class Held:
    memory_bytes: int
    threads: int
    descriptors: int


def held():
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # Or pages that were freed would count as held.
    rig = psutil.Process()
    return {
        each.pid: Held(
            each.memory_info().rss - each.memory_info().shared, each.num_threads(), each.num_fds()
        )
        for each in (rig, *rig.children(recursive=True))
    }


def leaks(before, after, handshakes):
    found = [f"process {pid}" for pid in before.keys() ^ after.keys()]
    for pid in before.keys() & after.keys():
        old, new = before[pid], after[pid]
        if new.memory_bytes - old.memory_bytes > LEEWAY_BYTES * handshakes:
            found.append(f"memory of {pid}: {old.memory_bytes} to {new.memory_bytes} bytes")
        found += [
            f"{what} of {pid}"
            for what in ("threads", "descriptors")
            if getattr(new, what) > getattr(old, what)
        ]
    return found


def shake(bench, log, seed, link="vhf", on_link=None, drop=(), **dtls):
    profile = Profile().amended(SMALL | dtls)
    setup = Configuration(
        bench.file.link.choose(link, on_link or {}), profile, seed, frozenset(drop)
    )
    result = Handshake(bench, log, setup).measure()
    assert result.mode == "loopback"
    assert result.ok == ("server_issuer" not in dtls), (seed, result.error)


def soak(log_path):
    outside, log = held(), EventLog(log_path)
    with Bench(load_bench(None)) as bench:
        for seed, kind in zip(range(HANDSHAKES), itertools.cycle(ROUND)):
            if seed == SETTLED_AFTER:
                before, blocks = held(), sys.getallocatedblocks()
            shake(bench, log, seed, **kind)
        after, blocks = held(), sys.getallocatedblocks() - blocks
    log.close()
    log_path.unlink()
    return outside, before, after, held(), blocks


def in_a_new_process(function, *arguments):
    """This one has the children of other tests."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(function, *arguments).result()


@pytest.mark.long
def test_ten_thousand_handshakes_leak_nothing(tmp_path, monkeypatch):
    # glibc keeps up to 240 kB of freed blocks for each thread. They fill so slowly, and pin so many
    # pages, that they pass for a leak. The setting is read at start-up, so it needs a new process.
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")
    outside, before, after, closed, blocks = in_a_new_process(soak, tmp_path / "log")
    print(before, after, f"{blocks} more Python objects", sep="\n")

    assert len(after) == len(outside) + 3  # the client, the server and the rig's own agent
    assert leaks(before, after, HANDSHAKES - SETTLED_AFTER) == []
    assert blocks < (HANDSHAKES - SETTLED_AFTER) / 2
    assert closed.keys() == outside.keys()


def held_around_a_bench():
    def use_a_bench():
        with Bench(load_bench(None)) as bench:
            shake(bench, EventLog(), 1)
            return held()

    use_a_bench()  # Libraries start their own threads once.
    return held(), use_a_bench(), held()


def test_a_bench_gives_back_its_processes_threads_and_descriptors():
    before, while_open, after = in_a_new_process(held_around_a_bench)

    unbounded = sys.maxsize
    kinds = {leak.split()[0] for leak in leaks(before, while_open, unbounded)}
    assert kinds == {"process", "threads", "descriptors"}
    assert leaks(before, after, unbounded) == []


def leak_memory():
    before, kept = held(), [bytes([1]) * 20_000 for _ in range(HANDSHAKES)]
    return leaks(before, held(), len(kept))


def test_the_soak_would_see_a_leak_of_memory():
    assert [leak.split()[0] for leak in in_a_new_process(leak_memory)] == ["memory"]
