"""Changes one named part of a handshake message, and leaves the message well formed."""

from collections.abc import Callable

from aerorig.wire.credentials import read_certificates, read_server_key_exchange
from aerorig.wire.cursor import Cursor, MalformedError
from aerorig.wire.hellos import ServerHello, read_client_hello, read_server_hello
from aerorig.wire.names import Extension, HandshakeType

_HELLOS = ("ClientHello", "ServerHello")
_SIGNED = ("ServerKeyExchange", "CertificateVerify")
PARTS: dict[str, tuple[str, ...] | None] = {
    "body": None,
    "version": _HELLOS,
    "random": _HELLOS,
    "cipher suite": _HELLOS,
    "key share": (*_HELLOS, "ServerKeyExchange", "ClientKeyExchange"),
    "signature": _SIGNED,
    "classical signature": _SIGNED,
    "post-quantum signature": _SIGNED,
    "certificates": ("Certificate",),
}
"""The messages that have each part. None stands for all."""

_OLDER_VERSION = {b"\xfe\xfc": b"\xfe\xfd", b"\xfe\xfd": b"\xfe\xff"}
_RANDOM = range(2, 34)
_HYBRID_PREFIX_BYTES = 4


class NoSuchPartError(ValueError):
    """This session's message lacks the part, or the part lacks the byte."""


def altered(
    kind: int, body: bytes, hello: ServerHello | None, part: str, byte: int | None
) -> tuple[bytes, str]:
    """Give the new body, and say what was done. `byte` counts within the part."""
    try:
        if part == "certificates":
            return _without_certificates(body, hello), "its certificates removed"
        span = _FINDERS[part](kind, body, hello)
        if part == "version":
            older = _OLDER_VERSION[body[span.start : span.stop]]
            return body[: span.start] + older + body[span.stop :], "its version lowered by one"
    except (MalformedError, KeyError, ValueError):
        raise NoSuchPartError(f"this one has no {part}") from None
    if byte is None:
        # Both ends of a signature hold its framing, whose damage would prove less.
        byte = len(span) * 3 // 4 if part.endswith("signature") else -1
    if not -len(span) <= byte < len(span):
        raise NoSuchPartError(f"its {part} has {len(span)} bytes, and so no byte {byte}")
    return flipped(body, span[byte]), f"byte {byte % len(span)} of its {part} changed"


def flipped(data: bytes, index: int) -> bytes:
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]


def _without_certificates(body: bytes, hello: ServerHello | None) -> bytes:
    if hello is None or not read_certificates(body, hello.dtls):
        raise MalformedError
    context = body[: 1 + body[0]] if hello.dtls == "1.3" else b""
    return context + bytes(3)


def _extension(kind: int, body: bytes, extension: Extension) -> range:
    read = read_client_hello if kind == HandshakeType.CLIENT_HELLO else read_server_hello
    value = read(body).extensions[extension]
    start = body.rindex(extension.to_bytes(2) + len(value).to_bytes(2) + value) + 4
    return range(start, start + len(value))


def _version(kind: int, body: bytes, _: ServerHello | None) -> range:
    """DTLS 1.3 is named in an extension, which for a client is a list with the best first."""
    try:
        versions = _extension(kind, body, Extension.SUPPORTED_VERSIONS)
    except KeyError:
        return range(2)
    return versions[1:3] if kind == HandshakeType.CLIENT_HELLO else versions


def _cipher_suite(kind: int, body: bytes, _: ServerHello | None) -> range:
    cursor = Cursor(body)
    cursor.take(_RANDOM.stop)
    cursor.vector(1)  # the session's id
    if kind == HandshakeType.CLIENT_HELLO:
        cursor.vector(1)  # the cookie
        cursor.number(2)  # the list's length
    return range(cursor.position, cursor.position + 2)


def _key_share(kind: int, body: bytes, hello: ServerHello | None) -> range:
    if kind in (HandshakeType.CLIENT_HELLO, HandshakeType.SERVER_HELLO):
        shares = _extension(kind, body, Extension.KEY_SHARE)
        first = shares[2:] if kind == HandshakeType.CLIENT_HELLO else shares
        size = int.from_bytes(body[first.start + 2 : first.start + 4])
        return first[4 : 4 + size]
    if kind == HandshakeType.CLIENT_KEY_EXCHANGE:
        # A curve's point has a length of one byte, and any other key one of two.
        return range(2 if int.from_bytes(body[:2]) == len(body) - 2 else 1, len(body))
    key = _server_key(body, hello)
    return range(body.index(key), body.index(key) + len(key))


def _server_key(body: bytes, hello: ServerHello | None) -> bytes:
    if hello is None or not (key := read_server_key_exchange(body, hello.cipher_suite).key):
        raise MalformedError
    return key


def _signature(kind: int, body: bytes, hello: ServerHello | None) -> range:
    """It comes last, after its scheme and its length."""
    signed_from = (
        0 if kind == HandshakeType.CERTIFICATE_VERIFY else _key_share(kind, body, hello).stop
    )
    return range(signed_from + 4, len(body))


def _halves(kind: int, body: bytes, hello: ServerHello | None) -> tuple[range, range]:
    """A hybrid signature is the classical one's length, that one, and the post-quantum one."""
    whole = _signature(kind, body, hello)
    halves = whole[_HYBRID_PREFIX_BYTES:]
    size = int.from_bytes(body[whole.start : halves.start])
    if not 0 < size < len(halves):
        raise MalformedError
    return halves[:size], halves[size:]


_FINDERS: dict[str, Callable[[int, bytes, ServerHello | None], range]] = {
    "body": lambda _, body, __: range(len(body)),
    "version": _version,
    "random": lambda *_: _RANDOM,
    "cipher suite": _cipher_suite,
    "key share": _key_share,
    "signature": _signature,
    "classical signature": lambda *message: _halves(*message)[0],
    "post-quantum signature": lambda *message: _halves(*message)[1],
}
