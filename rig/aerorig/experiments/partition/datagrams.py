"""The applications' datagrams, as the rig reads them from the wire and makes them for tests."""

from collections.abc import Sequence

HEADER_BYTES = 4
"""The message's number, the datagram's index, and the count."""
DEFAULT_MTU = 1200


def joined(datagrams: Sequence[bytes]) -> bytes:
    """Give the sealed message in one message's datagrams, which are in order."""
    return b"".join(datagram[HEADER_BYTES:] for datagram in datagrams)


def as_datagram(sealed: bytes) -> bytes:
    """Give a whole message as the only datagram of message 0."""
    return bytes([0, 0, 0, 1]) + sealed
