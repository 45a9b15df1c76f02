"""Adds and checks the FCS that ends each HFDL header, LPDU and squitter."""

from aerorig.links.fcs import fcs

FCS_OCTETS = 2


def seal(body: bytes) -> bytes:
    return body + fcs(body)


def unseal(data: bytes, length: int) -> bytes | None:
    """Give the body of the first `length` octets, if they are all there and their FCS holds."""
    body = data[: length - FCS_OCTETS]
    return body if length > FCS_OCTETS and data[:length] == seal(body) else None
