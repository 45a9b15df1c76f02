"""Reads messages that carry keys, certificates and signatures. Each may raise MalformedError."""

from aerorig.wire.cursor import Cursor, MalformedError
from aerorig.wire.ffdhe import ffdhe_group

_NAMED_CURVE = 3
_LAST_CURVE = 0xFF
"""Elliptic curves end here in IANA's list of groups. A later group in this place is a KEM."""


def read_certificates(body: bytes, dtls: str | None) -> list[bytes]:
    cursor, certificates = Cursor(body), []
    if dtls == "1.3":
        cursor.vector(1)  # the request's context
    entries = Cursor(cursor.vector(3))
    while entries.remaining:
        certificates.append(entries.vector(3))
        if dtls == "1.3":
            entries.vector(2)  # the entry's extensions
    return certificates


def read_signature_scheme(signed: bytes) -> int:
    """Read a CertificateVerify, or the like end of a ServerKeyExchange."""
    cursor = Cursor(signed)
    scheme, _signature = cursor.number(2), cursor.vector(2)
    if cursor.remaining:
        raise MalformedError
    return scheme


def read_server_key_exchange(body: bytes, cipher_suite: str) -> tuple[int | None, int | None]:
    """Give the group and the signature scheme of DTLS 1.2, where the suite has them."""
    cursor, group = Cursor(body), None
    if "_PSK_" in cipher_suite:
        cursor.vector(2)  # the identity hint
    if cipher_suite.startswith(("TLS_ECDHE_", "TLS_ECDH_anon_")):
        if cursor.number(1) != _NAMED_CURVE:
            raise MalformedError
        group = cursor.number(2)
        # The three-byte length of a KEM's key is the private format of the agent's OpenSSL patch.
        cursor.vector(1 if group <= _LAST_CURVE else 3)
    elif cipher_suite.startswith(("TLS_DHE_", "TLS_DH_anon_")):
        prime, generator, _public = (int.from_bytes(cursor.vector(2), "big") for _ in range(3))
        group = ffdhe_group(prime, generator)
    else:
        return None, None
    signed = cursor.take(cursor.remaining)
    return group, read_signature_scheme(signed) if signed else None
