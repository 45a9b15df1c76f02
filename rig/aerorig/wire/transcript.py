"""Checks each side's Finished against the messages that were on the wire."""

import hashlib
import hmac
from collections.abc import Iterator

from aerorig.wire.hellos import is_retry_request
from aerorig.wire.names import PEER, SENDERS, HandshakeType, Sender
from aerorig.wire.reassembly import WholeMessage, of_type
from aerorig.wire.secrets import HANDSHAKE_EPOCH, Secrets, prf

_VERIFY_DATA_SIZE_12 = 12
_ENDS_A_TURN = (HandshakeType.CLIENT_HELLO, HandshakeType.SERVER_HELLO_DONE, HandshakeType.FINISHED)


def verify_finished(
    messages: list[WholeMessage], secrets: Secrets, is_13: bool
) -> dict[Sender, bool | None]:
    """A verdict is None if that Finished, a message before it, or its secret is missing."""
    verdicts: dict[Sender, bool | None] = dict.fromkeys(SENDERS)
    for message, expected in expected_finished(messages, secrets, is_13):
        verdicts[message.heading.sender] = None if expected is None else expected == message.body
        if None not in verdicts.values():
            break
    return verdicts


def expected_finished(
    messages: list[WholeMessage], secrets: Secrets, is_13: bool
) -> Iterator[tuple[WholeMessage, bytes | None]]:
    """Give each Finished with the body that it should have, if its secret is known."""
    transcript = hashlib.new(secrets.suite.hash.name)
    for message in _in_transcript_order(messages, is_13):
        heading = message.heading
        if is_13 and is_retry_request(heading.type, message.body):
            # The first ClientHello gives way to its hash (RFC 8446, section 4.4.1).
            stand_in = bytes([HandshakeType.MESSAGE_HASH, 0, 0, transcript.digest_size])
            transcript = hashlib.new(transcript.name, stand_in + transcript.digest())
        if heading.type == HandshakeType.FINISHED:
            verify_data = _verify_data_13 if is_13 else _verify_data_12
            yield message, verify_data(secrets, heading.sender, transcript.digest())
        length = heading.length.to_bytes(3, "big")
        # DTLS 1.2 hashes each message as one fragment; 1.3 leaves the fragment's fields out.
        as_fragment = heading.sequence.to_bytes(2, "big") + bytes(3) + length
        as_fragment = b"" if is_13 or secrets.of_tls else as_fragment
        transcript.update(bytes([heading.type]) + length + as_fragment + message.body)


def _in_transcript_order(messages: list[WholeMessage], is_13: bool) -> Iterator[WholeMessage]:
    """Let the sides take turns, up to the first message that is missing."""
    client_hellos = of_type(messages, "client", HandshakeType.CLIENT_HELLO)
    server_hellos = of_type(messages, "server", HandshakeType.SERVER_HELLO)
    if not (client_hellos and server_hellos):
        return
    # DTLS 1.2 leaves the exchange of a cookie out (RFC 6347, section 4.2.6).
    upcoming = {
        "client": client_hellos[0 if is_13 else -1].heading.sequence,
        "server": server_hellos[0].heading.sequence,
    }
    if is_13 and any(upcoming.values()):  # The hello before a HelloRetryRequest is missing.
        return
    numbered = {
        (each.heading.sender, each.heading.sequence): each
        for each in reversed(messages)
        if each.heading.type != HandshakeType.HELLO_VERIFY_REQUEST
    }
    turn: Sender = "client"
    while message := numbered.get((turn, upcoming[turn])):
        yield message
        upcoming[turn] += 1
        kind = message.heading.type
        if kind in _ENDS_A_TURN or is_retry_request(kind, message.body):
            turn = PEER[turn]


def _verify_data_12(secrets: Secrets, sender: Sender, digest: bytes) -> bytes | None:
    if secrets.master is None:
        return None
    seed = f"{sender} finished".encode() + digest
    return prf(secrets.suite, secrets.master, seed, _VERIFY_DATA_SIZE_12)


def _verify_data_13(secrets: Secrets, sender: Sender, digest: bytes) -> bytes | None:
    if (secret := secrets.traffic(sender).get(HANDSHAKE_EPOCH)) is None:
        return None
    key = secrets.expand(secret, b"finished", len(digest))
    return hmac.digest(key, digest, secrets.suite.hash.name)
