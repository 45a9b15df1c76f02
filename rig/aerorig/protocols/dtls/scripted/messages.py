"""Builds any message from the peer's state, also one that isn't due or isn't of its role."""

from collections.abc import Callable

from aerorig.protocols.dtls.scripted import hellos
from aerorig.protocols.dtls.scripted.departures import DATA, RAW, SECOND_HELLO, UNKNOWN
from aerorig.protocols.dtls.scripted.fields import Field, body, codes, number
from aerorig.protocols.dtls.scripted.groups import LAST_CURVE, FiniteField
from aerorig.protocols.dtls.scripted.script import DTLS_10
from aerorig.protocols.dtls.scripted.signatures import ECDSA_SHA1
from aerorig.protocols.dtls.scripted.state import State
from aerorig.wire.names import HANDSHAKE_NAMES, Content, Extension, HandshakeType
from aerorig.wire.suites import suite_name

HANDSHAKE_TYPES = {name: kind for kind, name in HANDSHAKE_NAMES.items()} | {
    SECOND_HELLO: HandshakeType.CLIENT_HELLO,
    "HelloRetryRequest": HandshakeType.SERVER_HELLO,
    UNKNOWN: 99,
}
CONTENTS = {
    "ChangeCipherSpec": Content.CHANGE_CIPHER_SPEC,
    "Alert": Content.ALERT,
    "ACK": Content.ACK,
    DATA: Content.APPLICATION_DATA,
}
_NAMED_CURVE = 3
_RSA_SIGN, _ECDSA_SIGN = 1, 64
_FATAL, _HANDSHAKE_FAILURE = 2, 40


def build(name: str, state: State) -> Field:
    return _BUILDERS.get(name, lambda _: body())(state)


def _certificate(state: State) -> Field:
    chain = [] if state.has_no_certificate else state.setup.signer.chain
    entries = [
        Field("entry", [Field("cert_data", der, 3), *[Field("extensions", [], 2)] * state.is_13])
        for der in chain
    ]
    context = [Field("context", state.request_context, 1)] * state.is_13
    return body(*context, Field("certificate_list", entries, 3))


def _certificate_request(state: State) -> Field:
    schemes = codes("schemes", state.setup.client_schemes)
    if state.is_13:
        wanted = hellos.extension(Extension.SIGNATURE_ALGORITHMS, schemes)
        return body(Field("context", b"", 1), Field("extensions", [wanted], 2))
    kinds = Field("certificate_types", bytes([_ECDSA_SIGN, _RSA_SIGN]), 1)
    listed = [] if state.version == DTLS_10 else [schemes]
    return body(kinds, *listed, Field("authorities", b"", 2))


def _signed(state: State, covered: Callable[[], bytes]) -> list[Field]:
    """The signature is made last, in whichever scheme the message then names."""
    old = state.version == DTLS_10
    scheme = number("algorithm", ECDSA_SHA1 if old else state.scheme)

    def sign() -> bytes:
        return state.setup.signer.sign(int.from_bytes(scheme.content), covered())

    return [*([] if old else [scheme]), Field("signature", sign, 2)]


def _server_key_exchange(state: State) -> Field:
    exchange = state.exchange
    if state.key_exchange_12.startswith("DH") and isinstance(
        half := next(iter(exchange.halves), None), FiniteField
    ):
        parts = [
            Field("dh_p", half.prime.to_bytes((half.prime.bit_length() + 7) // 8), 2),
            Field("dh_g", half.generator.to_bytes(1), 2),
            Field("key_exchange", exchange.share(), 2),
        ]
    else:
        # A KEM's longer lengths are the private format of the agent's OpenSSL.
        key = Field("key_exchange", exchange.share(), 1 if exchange.group <= LAST_CURVE else 3)
        parts = [number("curve_type", _NAMED_CURVE, 1), number("group", exchange.group), key]
    params = Field("params", parts)
    if "_anon_" in suite_name(state.suite):
        return body(params)
    return body(params, *_signed(state, lambda: state.both_randoms + params.encoded))


def _client_key_exchange(state: State) -> Field:
    if state.encrypted_premaster:
        return body(Field("key_exchange", state.encrypted_premaster, 2))
    exchange = state.exchange
    return body(Field("key_exchange", exchange.share(), 1 if exchange.group <= LAST_CURVE else 2))


def _new_session_ticket(state: State) -> Field:
    lifetime, ticket = number("lifetime", 3600, 4), Field("ticket", state.random.randbytes(32), 2)
    if not state.is_13:
        return body(lifetime, ticket)
    age_add, nonce = Field("age_add", state.random.randbytes(4)), state.random.randbytes(8)
    return body(lifetime, age_add, Field("nonce", nonce, 1), ticket, Field("extensions", [], 2))


def _new_connection_id(state: State) -> Field:
    new = Field("cid", state.random.randbytes(len(state.terms.connection_id or b"1234")), 1)
    return body(Field("cids", [new], 2), number("usage", 0, 1))


def _ack(state: State) -> Field:
    numbers = (part.to_bytes(8) for each in sorted(state.to_acknowledge) for part in each)
    return body(Field("record_numbers", b"".join(numbers), 2))


def line(state: State) -> bytes:
    """Give application data that can be told from any other, and that a program takes as text."""
    return state.random.randbytes(16).hex().encode() + b"\n"


_BUILDERS: dict[str, Callable[[State], Field]] = {
    "ClientHello": hellos.client_hello,
    SECOND_HELLO: hellos.client_hello,
    "ServerHello": hellos.server_hello,
    "HelloRetryRequest": hellos.hello_retry_request,
    "HelloVerifyRequest": hellos.hello_verify_request,
    "EncryptedExtensions": lambda _: body(Field("extensions", [], 2)),
    "Certificate": _certificate,
    "CertificateRequest": _certificate_request,
    "CertificateVerify": lambda s: body(*_signed(s, lambda: s.keys.to_sign(s.side))),
    "ServerKeyExchange": _server_key_exchange,
    "ClientKeyExchange": _client_key_exchange,
    "Finished": lambda s: body(Field("verify_data", s.keys.finished(s.side))),
    "NewSessionTicket": _new_session_ticket,
    "KeyUpdate": lambda _: body(number("request_update", 0, 1)),
    "NewConnectionId": _new_connection_id,
    "RequestConnectionId": lambda _: body(number("num_cids", 1, 1)),
    "ChangeCipherSpec": lambda _: body(number("type", 1, 1)),
    "Alert": lambda _: body(
        number("level", _FATAL, 1), number("description", _HANDSHAKE_FAILURE, 1)
    ),
    "ACK": _ack,
    DATA: lambda state: Field("body", line(state)),
    RAW: lambda state: Field("body", state.random.randbytes(64)),
}
