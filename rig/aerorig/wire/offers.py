"""Reads what a side says that it would accept. Each function may raise MalformedError."""

import struct

from aerorig.wire.cursor import Cursor, MalformedError
from aerorig.wire.hellos import read_client_hello, read_extensions
from aerorig.wire.names import Extension, is_grease
from aerorig.wire.readings import Offer
from aerorig.wire.suites import FALLBACK_SIGNAL, RENEGOTIATION_SIGNAL

_SIGNALS = (RENEGOTIATION_SIGNAL, FALLBACK_SIGNAL)


def read_offer(client_hello: bytes) -> Offer:
    hello = read_client_hello(client_hello)
    extensions, suites = hello.extensions, _codes(hello.cipher_suites)

    def listed(extension: Extension, length_size: int = 2) -> list[int] | None:
        value = extensions.get(extension)
        return None if value is None else _codes(Cursor(value).vector(length_size))

    return Offer(
        random=hello.random,
        cookie=hello.cookie or extensions.get(Extension.COOKIE, b"")[2:],
        versions=listed(Extension.SUPPORTED_VERSIONS, 1) or [hello.version],
        suites=[each for each in suites if each not in _SIGNALS],
        signals=[each for each in suites if each in _SIGNALS],
        groups=listed(Extension.SUPPORTED_GROUPS),
        signatures=listed(Extension.SIGNATURE_ALGORITHMS),
        compression=list(hello.compression),
        shares=read_key_shares(extensions),
        extensions=extensions,
    )


def read_key_shares(extensions: dict[int, bytes]) -> dict[int, bytes]:
    """Give a ClientHello's, by group."""
    listed, shares = Cursor(Cursor(extensions.get(Extension.KEY_SHARE, bytes(2))).vector(2)), {}
    while listed.remaining:
        group = listed.number(2)
        shares[group] = listed.vector(2)
    return shares


def read_requested_signatures(certificate_request: bytes, dtls: str | None) -> list[int]:
    cursor = Cursor(certificate_request)
    cursor.vector(1)  # the request's context, or in DTLS 1.2 the kinds of key
    if dtls == "1.3":
        cursor = Cursor(read_extensions(cursor).get(Extension.SIGNATURE_ALGORITHMS, b""))
    return _codes(cursor.vector(2))


def _codes(data: bytes) -> list[int]:
    if len(data) % 2:
        raise MalformedError
    return [each for each in struct.unpack(f">{len(data) // 2}H", data) if not is_grease(each)]
