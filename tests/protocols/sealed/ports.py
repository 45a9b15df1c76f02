"""Calls a partition as docs/design/partition.md says that an application does."""

from aerorig.protocols.sealed.suites import PartitionSettings

DONE, NOTHING, REFUSED, UNAVAILABLE = range(4)
SETUP = b"\x01\x01"


def request(call, peer, data):
    return bytes([1, call]) + len(peer).to_bytes(2) + peer + data


class Ports:
    def __init__(self, supervisor, suite, mode="auth", seed=1, **limits):
        self.supervisor = supervisor
        supervisor.boot([])
        supervisor.load(seed, **PartitionSettings(suite=suite, mode=mode, **limits).model_dump())

    def call(self, message, port=0):
        reply = self.supervisor.inject(port, message)
        assert reply[0] == 1
        return reply[1], reply[2:]

    def setup(self, port=0):
        status, key = self.call(SETUP, port)
        assert status == DONE
        return key

    def seal(self, peer, plaintext, port=0):
        status, sealed = self.call(request(2, peer, plaintext), port)
        assert status == DONE, sealed
        return sealed

    def open(self, peer, sealed, port=0):
        status, plaintext = self.call(request(3, peer, sealed), port)
        assert status == DONE or (status, plaintext) == (NOTHING, b"")
        return plaintext if status == DONE else None
