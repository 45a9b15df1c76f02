"""Reads messages that carry keys, certificates and signatures. Each may raise MalformedError."""

from typing import NamedTuple

from aerorig.wire.cursor import Cursor, MalformedError
from aerorig.wire.ffdhe import ffdhe_group

_NAMED_CURVE = 3
_LAST_CURVE = 0xFF
"""Elliptic curves end here in IANA's list of groups. A later group in this place is a KEM."""


class ServerKeyExchange(NamedTuple):
    group: int | None = None
    key: bytes | None = None
    signature_scheme: int | None = None
    prime_bits: int | None = None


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


def read_server_key_exchange(body: bytes, cipher_suite: str) -> ServerKeyExchange:
    """Read DTLS 1.2's, as far as the suite has such parts."""
    cursor, prime_bits = Cursor(body), None
    if "_PSK_" in cipher_suite:
        cursor.vector(2)  # the identity hint
    if cipher_suite.startswith(("TLS_ECDHE_", "TLS_ECDH_anon_")):
        if cursor.number(1) != _NAMED_CURVE:
            raise MalformedError
        group: int | None = cursor.number(2)
        # The three-byte length of a KEM's key is the private format of the agent's OpenSSL patch.
        key = cursor.vector(1 if (group or 0) <= _LAST_CURVE else 3)
    elif cipher_suite.startswith(("TLS_DHE_", "TLS_DH_anon_")):
        prime, generator, key = (cursor.vector(2) for _ in range(3))
        group = ffdhe_group(int.from_bytes(prime), int.from_bytes(generator))
        prime_bits = int.from_bytes(prime).bit_length()
    else:
        return ServerKeyExchange()
    signed = cursor.take(cursor.remaining)
    return ServerKeyExchange(
        group, key, read_signature_scheme(signed) if signed else None, prime_bits
    )


def read_client_share(client_key_exchange: bytes, cipher_suite: str) -> bytes:
    """Give its public key or ciphertext. A curve's point has a length of one byte, others two."""
    cursor = Cursor(client_key_exchange)
    if "_PSK_" in cipher_suite:
        cursor.vector(2)  # the identity
    rest = cursor.take(cursor.remaining)
    return rest[2 if int.from_bytes(rest[:2]) == len(rest) - 2 else 1 :]
