"""Reads the signs of a shortened handshake. Each function may raise MalformedError."""

import zlib

from aerorig.wire import credentials
from aerorig.wire.cursor import Cursor, MalformedError
from aerorig.wire.hellos import (
    ClientHello,
    ServerHello,
    is_retry_request,
    read_client_hello,
    read_extensions,
    read_server_hello,
)
from aerorig.wire.names import SENDERS, Extension, HandshakeType, Sender
from aerorig.wire.offers import read_key_shares
from aerorig.wire.readings import Shortcuts
from aerorig.wire.reassembly import WholeMessage, of_type

_ZLIB = 1
"""RFC 8879, section 7.3."""
_RAW_PUBLIC_KEY = b"\x02"
"""RFC 7250, section 7."""
_CERTIFICATE_TYPE = {
    "client": Extension.CLIENT_CERTIFICATE_TYPE,
    "server": Extension.SERVER_CERTIFICATE_TYPE,
}
_AFTER_A_RESUMING_HELLO = (HandshakeType.NEW_SESSION_TICKET, HandshakeType.FINISHED)


def read_shortcuts(messages: list[WholeMessage], hello: ServerHello) -> Shortcuts:
    offers = [
        read_client_hello(body) for body in _bodies(messages, HandshakeType.CLIENT_HELLO, "client")
    ]
    if not offers:
        return Shortcuts()
    is_13 = hello.dtls == "1.3"
    shares = [read_key_shares(offer.extensions) for offer in offers]
    if is_13:
        identity = _chosen_identity(offers[-1], hello)
        kex_key = None if hello.group is None else shares[-1].get(hello.group)
    else:
        identity, kex_key = _resumed_session(messages, offers[-1]), _server_key(messages, hello)
    return Shortcuts(
        identity=identity,
        tickets=[
            _ticket(body, is_13) for body in _bodies(messages, HandshakeType.NEW_SESSION_TICKET)
        ],
        session_id=b"" if is_13 else hello.session_id,
        kex_key=kex_key,
        shares_offered=[list(each) for each in shares],
        cookie=_demands_cookie(messages),
        raw_keys={
            sender: key
            for sender in SENDERS
            if sends_raw_key(messages, hello, sender) and (key := _raw_key(messages, sender, is_13))
        },
        compressed=[
            sender
            for sender in SENDERS
            if of_type(messages, sender, HandshakeType.COMPRESSED_CERTIFICATE)
        ],
        early_data=any(
            Extension.EARLY_DATA in read_extensions(Cursor(body))
            for body in _bodies(messages, HandshakeType.ENCRYPTED_EXTENSIONS)
        ),
    )


def sends_raw_key(messages: list[WholeMessage], hello: ServerHello, sender: Sender) -> bool:
    extensions = hello.extensions
    if found := _bodies(messages, HandshakeType.ENCRYPTED_EXTENSIONS):
        extensions = read_extensions(Cursor(found[0]))
    return extensions.get(_CERTIFICATE_TYPE[sender]) == _RAW_PUBLIC_KEY


def read_compressed_certificates(body: bytes) -> list[bytes]:
    cursor = Cursor(body)
    algorithm, length, packed = cursor.number(2), cursor.number(3), cursor.vector(3)
    if algorithm != _ZLIB:
        raise MalformedError("a certificate that is compressed with anything but zlib")
    try:
        unpacked = zlib.decompressobj().decompress(packed, length + 1)
    except zlib.error:
        raise MalformedError from None
    if len(unpacked) != length:
        raise MalformedError
    return credentials.read_certificates(unpacked, "1.3")


def _bodies(
    messages: list[WholeMessage], kind: HandshakeType, sender: Sender = "server"
) -> list[bytes]:
    return [each.body for each in of_type(messages, sender, kind)]


def _chosen_identity(offer: ClientHello, hello: ServerHello) -> bytes | None:
    if (choice := hello.extensions.get(Extension.PRE_SHARED_KEY)) is None:
        return None
    listed = Cursor(Cursor(offer.extensions.get(Extension.PRE_SHARED_KEY, b"")).vector(2))
    for _ in range(Cursor(choice).number(2)):
        _identity, _age = listed.vector(2), listed.take(4)
    return listed.vector(2)


def _resumed_session(messages: list[WholeMessage], offer: ClientHello) -> bytes | None:
    """A DTLS 1.2 server that resumes goes from its hello straight to its last messages."""
    kinds = {m.heading.sequence: m.heading.type for m in messages if m.heading.sender == "server"}
    hello = of_type(messages, "server", HandshakeType.SERVER_HELLO)[-1]
    if kinds.get(hello.heading.sequence + 1) not in _AFTER_A_RESUMING_HELLO:
        return None
    return offer.extensions.get(Extension.SESSION_TICKET) or offer.session_id


def _server_key(messages: list[WholeMessage], hello: ServerHello) -> bytes | None:
    found = _bodies(messages, HandshakeType.SERVER_KEY_EXCHANGE)
    return credentials.read_server_key_exchange(found[0], hello.cipher_suite).key if found else None


def _ticket(body: bytes, is_13: bool) -> bytes:
    cursor = Cursor(body)
    cursor.take(4)  # its lifetime
    if is_13:
        _age_add, _nonce = cursor.take(4), cursor.vector(1)
    return cursor.vector(2)


def _demands_cookie(messages: list[WholeMessage]) -> bool:
    return bool(_bodies(messages, HandshakeType.HELLO_VERIFY_REQUEST)) or any(
        is_retry_request(HandshakeType.SERVER_HELLO, body)
        and Extension.COOKIE in read_server_hello(body).extensions
        for body in _bodies(messages, HandshakeType.SERVER_HELLO)
    )


def _raw_key(messages: list[WholeMessage], sender: Sender, is_13: bool) -> bytes | None:
    if not (found := _bodies(messages, HandshakeType.CERTIFICATE, sender)):
        return None
    if is_13:
        return next(iter(credentials.read_certificates(found[0], "1.3")), None)
    return Cursor(found[0]).vector(3)
