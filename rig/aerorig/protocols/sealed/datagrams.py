"""The applications' datagrams, as the rig reads them from the wire and makes them for tests."""

from collections.abc import Sequence

from aerorig.analysis.sealed import SEALED_HEADER_BYTES

DEFAULT_MTU = 1200


def joined(datagrams: Sequence[bytes]) -> bytes:
    """Give the sealed message in one message's datagrams, which are in order."""
    return b"".join(datagram[SEALED_HEADER_BYTES:] for datagram in datagrams)


def as_datagram(sealed: bytes) -> bytes:
    """Give a whole message as the only datagram of message 0."""
    return bytes([0, 0, 0, 1]) + sealed
