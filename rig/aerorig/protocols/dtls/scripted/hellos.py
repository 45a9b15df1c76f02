"""Builds the hellos, and the messages that ask for a second ClientHello."""

import hashlib

from aerorig.protocols.dtls.scripted.fields import Field, body, codes, number
from aerorig.protocols.dtls.scripted.groups import Exchange
from aerorig.protocols.dtls.scripted.script import DTLS_10, DTLS_12, DTLS_13
from aerorig.protocols.dtls.scripted.state import State
from aerorig.wire.names import Extension

_RETRY_RANDOM = hashlib.sha256(b"HelloRetryRequest").digest()


def extension(kind: Extension, *parts: Field) -> Field:
    return Field(kind.name.lower(), [number("type", kind), Field("data", list(parts), 2)])


def client_hello(state: State) -> Field:
    terms, name = state.terms, state.setup.server_name
    extensions = [
        extension(Extension.SUPPORTED_GROUPS, codes("groups", terms.groups)),
        extension(Extension.SIGNATURE_ALGORITHMS, codes("schemes", terms.signatures)),
        *_connection_id(state),
    ]
    if name:
        entry = [number("name_type", 0, 1), Field("host_name", name.encode(), 2)]
        extensions.append(extension(Extension.SERVER_NAME, Field("names", entry, 2)))
    if set(terms.versions) != {DTLS_13}:
        extensions += _of_dtls_12(state).values()
    if has_13 := DTLS_13 in terms.versions:
        shares = Field("client_shares", [_share(each) for each in state.shares], 2)
        extensions += [
            extension(Extension.SUPPORTED_VERSIONS, codes("versions", terms.versions, 1)),
            extension(Extension.PSK_KEY_EXCHANGE_MODES, Field("modes", b"\x01", 1)),
            extension(Extension.KEY_SHARE, shares),
        ]
    if state.cookie and state.is_13:
        # A server without state can check it only in the first fragment.
        extensions.insert(0, extension(Extension.COOKIE, Field("value", state.cookie, 2)))
    return body(
        number("version", DTLS_12 if has_13 else terms.versions[0]),
        Field("random", state.own_random),
        Field("session_id", b"", 1),
        Field("legacy_cookie", b"", 1) if state.is_13 else Field("cookie", state.cookie, 1),
        codes("cipher_suites", terms.suites),
        Field("compression_methods", b"\0", 1),
        Field("extensions", extensions, 2),
    )


def server_hello(state: State) -> Field:
    offered = state.their_extensions
    extensions = _connection_id(state) if Extension.CONNECTION_ID in offered else []
    if state.is_13:
        extensions += [_selected_version(), extension(Extension.KEY_SHARE, _share(state.exchange))]
    else:
        extensions += [each for kind, each in _of_dtls_12(state).items() if kind in offered]
    return _from_server(state, state.own_random, extensions)


def hello_retry_request(state: State) -> Field:
    extensions = [_selected_version()]
    if state.asks_for_share:
        extensions.append(extension(Extension.KEY_SHARE, number("group", state.exchange.group)))
    if state.cookie:
        extensions.append(extension(Extension.COOKIE, Field("value", state.cookie, 2)))
    return _from_server(state, _RETRY_RANDOM, extensions)


def hello_verify_request(state: State) -> Field:
    return body(number("version", DTLS_10), Field("cookie", state.cookie, 1))


def _from_server(state: State, random: bytes, extensions: list[Field]) -> Field:
    return body(
        number("version", DTLS_12 if state.is_13 else state.version),
        Field("random", random),
        Field("session_id", state.session_id, 1),
        number("cipher_suite", state.suite),
        number("compression_method", 0, 1),
        Field("extensions", extensions, 2),
    )


def _selected_version() -> Field:
    return extension(Extension.SUPPORTED_VERSIONS, number("selected_version", DTLS_13))


def _share(exchange: Exchange) -> Field:
    parts = [number("group", exchange.group), Field("key_exchange", exchange.share(), 2)]
    return Field("share", parts)


def _connection_id(state: State) -> list[Field]:
    own = state.terms.connection_id
    return [] if own is None else [extension(Extension.CONNECTION_ID, Field("cid", own, 1))]


def _of_dtls_12(state: State) -> dict[int, Field]:
    contents = {
        Extension.EC_POINT_FORMATS: [Field("formats", b"\0", 1)],
        Extension.RENEGOTIATION_INFO: [Field("renegotiated_connection", b"", 1)],
    }
    if state.terms.extended_master_secret:
        contents[Extension.EXTENDED_MASTER_SECRET] = []
    return {kind: extension(kind, *parts) for kind, parts in contents.items()}
