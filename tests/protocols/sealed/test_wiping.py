"""Looks for the secret keys in the partition's memory, as its parent, just before it is gone."""

import ctypes
import hashlib
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

from tests.protocols.sealed import reference
from tests.protocols.sealed.ports import SETUP, request

TRACE_ME, CONTINUE, SET_OPTIONS = 0, 7, 0x4200
STOP_AT_EXIT, KILL_WITH_TRACER, EXIT_EVENT = 0x40, 0x100000, 6
SEED = hashlib.sha256(b"wiping").digest()

ptrace = ctypes.CDLL(None).ptrace
ptrace.argtypes = [ctypes.c_long] * 4


class Traced:
    def __init__(self, program, suite, heap_bytes):
        self.port, far = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.port.settimeout(60)
        command = [program, suite, "auth", str(heap_bytes), "262144", SEED.hex()]
        with far:
            self.child = subprocess.Popen(
                command, stdin=far, preexec_fn=lambda: ptrace(TRACE_ME, 0, 0, 0)
            )
        self.pid = self.child.pid
        os.waitpid(self.pid, 0)
        # Once it runs, it lets nobody open these.
        self._files = [os.open(f"/proc/{self.pid}/{name}", os.O_RDONLY) for name in ("maps", "mem")]
        ptrace(SET_OPTIONS, self.pid, 0, STOP_AT_EXIT | KILL_WITH_TRACER)
        ptrace(CONTINUE, self.pid, 0, 0)
        self.port.recv(100)

    def call(self, message):
        self.port.send(b"\0" + message)
        return self.port.recv(20_000)[11:]

    def memory(self):
        maps, mem = self._files
        rows = (line.split() for line in os.pread(maps, 1 << 16, 0).decode().splitlines())
        spans = ([int(end, 16) for end in row[0].split("-")] for row in rows if "w" in row[1])
        return b"".join(os.pread(mem, end - start, start) for start, end in spans)

    def run_to_its_exit(self):
        while (status := os.waitpid(self.pid, 0)[1]) >> 16 != EXIT_EVENT:
            ptrace(CONTINUE, self.pid, 0, os.WSTOPSIG(status))

    def close(self):
        ptrace(CONTINUE, self.pid, 0, 0)
        self.child.kill()
        self.child.wait()
        self.port.close()
        for file in self._files:
            os.close(file)


def find_secrets(suite, public, memory):
    """The classical key follows from the seed. The others lie beside parts of the public key."""
    stream = Cipher(algorithms.ChaCha20(SEED, bytes(16)), None).encryptor().update(bytes(56))
    classical = stream
    if suite.point_bytes == 32:
        classical = suite.rfc.kem.derive_key_pair(stream[:32]).private_key.to_private_bytes()
    _, kem, dsa = suite.key_parts(public)
    kem_at = memory.index(kem + hashlib.sha3_256(kem).digest())
    rho, tr = map(re.escape, (dsa[:32], reference.shake(dsa, 64)))
    dsa_key = re.search(rho + b"(.{32})" + tr + b"(.{64})", memory, re.DOTALL)
    return {
        "the classical key": classical[1:-1],
        "ML-KEM's secret vector": memory[kem_at - 64 : kem_at],
        "ML-KEM's z": memory[kem_at + len(kem) + 32 :][:32],
        "ML-DSA's K": dsa_key[1],
        "ML-DSA's secret vector": dsa_key[2],
    }


@pytest.mark.parametrize("name", ["X25519MLKEM768MLDSA", "X448MLKEM1024MLDSA"])
@pytest.mark.parametrize("ending", ["closed", "SIGTERM", "SIGINT", "SIGSEGV", "SIGABRT"])
def test_no_secret_key_is_in_a_reply_or_left_in_memory(supervisor, name, ending):
    partition = Traced(supervisor.files["partition"], name, 1 << 20)
    try:
        public = partition.call(SETUP)
        sealed = partition.call(request(2, public, b"WILCO"))
        assert partition.call(request(3, public, sealed)) == b"WILCO"
        before = partition.memory()
        if ending == "closed":
            partition.port.shutdown(socket.SHUT_WR)
        else:
            os.kill(partition.pid, signal.Signals[ending])
        partition.run_to_its_exit()
        after, notice = partition.memory(), partition.port.recv(100)
    finally:
        partition.close()
    secrets = find_secrets(reference.SUITES[name], public, before)
    # The generator's copies of the seed go. The one among the program's arguments stays.
    assert before.count(SEED) > after.count(SEED)

    assert len(after) == len(before)
    for what, secret in secrets.items():
        assert len(set(secret)) > 10, what
        assert secret in before, what
        assert secret not in after + public + sealed + notice, what


def test_it_leaves_no_core_file_and_has_one_thread(supervisor):
    supervisor.boot([])
    limits = {"heap_bytes": 1 << 20, "stack_bytes": 1 << 18, "time_limit_s": 30}
    pid = supervisor.load(None, suite="X448MLKEM1024MLDSA", mode="auth", **limits).pid
    assert supervisor.exercise(70, 1).completed
    rows = Path(f"/proc/{pid}/limits").read_text().splitlines()

    assert next(row for row in rows if "core" in row).split()[-3:-1] == ["0", "0"]
    assert "Threads:\t1\n" in Path(f"/proc/{pid}/status").read_text()
