"""Reads a TLS 1.2 or 1.3 session from its IP packets."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from aerorig.wire.cursor import MalformedError
from aerorig.wire.decryption import Keys, obstacle_in
from aerorig.wire.hellos import hello_random, read_server_hello
from aerorig.wire.names import SENDERS, TLS_VERSIONS, Extension, HandshakeType, Sender
from aerorig.wire.protection12 import Protection12
from aerorig.wire.readings import Datagram, DatagramReading, OverTcp, Wire
from aerorig.wire.reassembly import WholeMessage, of_type
from aerorig.wire.secrets import KeyLog, Secrets
from aerorig.wire.session import first_unread, summary
from aerorig.wire.suites import suite_of
from aerorig.wire.tcp import Connection, Segment
from aerorig.wire.terms import TermsReader
from aerorig.wire.tls.records import Opener, Opener12, Opener13
from aerorig.wire.tls.stream import Stream
from aerorig.wire.transcript import verify_finished

STRAY = "other traffic"
"""The label of a packet that is not of the session's connection."""
_SESSION_ID_AT = 34


def read_tls_session(packets: Sequence[Datagram], keylog: Iterable[str]) -> Wire:
    """Read every IP packet of one session as it was sent, lost ones included. It never raises.

    Each reading's sizes add up to that packet's TCP payload.
    """
    connection = Connection()
    segments = [connection.add(each.sender, each.payload) for each in packets]
    data = {sender: bytes(connection.streams[sender]) for sender in SENDERS}
    keys, client_random = _find_keys(data, KeyLog(keylog))
    is_13 = keys.hello is not None and keys.hello.dtls == "1.3"
    streams = {
        sender: Stream(sender, data[sender], _opener(keys, client_random, sender), is_13=is_13)
        for sender in SENDERS
    }

    def packet_at(sender: Sender, place: int) -> int:
        holders = (i for i, s in enumerate(segments) if s and s.sender == sender and s.end > place)
        return next(holders)

    messages = [
        replace(each, first_datagram=packet_at(sender, each.first_datagram))
        for sender in SENDERS
        for each in streams[sender].messages
    ]
    messages.sort(key=lambda each: each.first_datagram)
    first = [each for each in messages if not each.heading.handshake]
    reader = TermsReader([_as_in_dtls(each) for each in first], Keys(keys.hello))
    terms = reader.read()
    if keys.secrets:
        terms.finished = verify_finished(first, keys.secrets, is_13)
    alerts = [
        replace(each, datagram=packet_at(sender, each.datagram))
        for sender in SENDERS
        for each in streams[sender].alerts
    ]
    readings = [_reading(each, streams) for each in segments]
    malformed = reader.malformed and f"{reader.malformed} can't be parsed"
    obstacle = keys.obstacle and f"the rig {keys.obstacle}"
    if len(first) < len(messages) and not obstacle:
        obstacle = "the rig can't follow a renegotiation in TLS"
    unread = first_unread(packets, readings, [keys], "packet")
    why = connection.flaw or (unread and (obstacle or unread)) or malformed
    return Wire(
        **vars(terms),
        renegotiations=[],
        connection_ids={sender: [] for sender in SENDERS},
        obstacle=obstacle,
        readable=not why,
        why_unreadable=why,
        alerts=sorted(alerts, key=lambda each: each.datagram),
        application_data={sender: streams[sender].application_data for sender in SENDERS},
        messages=[summary(each) for each in messages],
        datagrams=readings,
        tcp=OverTcp(
            segments,
            flaw=connection.flaw,
            finished_ends={sender: streams[sender].finished_end for sender in SENDERS},
            hidden_ends={sender: streams[sender].hidden_end for sender in SENDERS},
        ),
    )


def _find_keys(data: dict[Sender, bytes], keylog: KeyLog) -> tuple[Keys, bytes]:
    """Give the client's random too. The hellos are in the clear, whatever the version."""
    in_clear = [
        message
        for sender in SENDERS
        for message in Stream(sender, data[sender], Opener13(None, sender), is_13=True).messages
    ]
    offers = of_type(in_clear, "client", HandshakeType.CLIENT_HELLO)
    hello = None
    with suppress(MalformedError):
        # After TLS 1.2's ChangeCipherSpec this is ciphertext, so only a retry has a second hello.
        for each in of_type(in_clear, "server", HandshakeType.SERVER_HELLO):
            if hello is None or hello.is_retry:
                hello = read_server_hello(each.body)
    if hello is None or not offers:
        return Keys(), b""
    hello = replace(hello, dtls=TLS_VERSIONS.get(hello.version))
    suite, client_random = suite_of(hello.cipher_suite), hello_random(offers[0].body)
    if (obstacle := obstacle_in(hello, "TLS")) or suite is None:
        return Keys(hello, obstacle=obstacle or f"can't decrypt {hello.cipher_suite}"), b""
    return Keys(hello, Secrets(suite, keylog.of(client_random), of_tls=True)), client_random


def _opener(keys: Keys, client_random: bytes, sender: Sender) -> Opener:
    hello, secrets = keys.hello, keys.secrets
    if hello and hello.dtls == "1.3":
        return Opener13(secrets, sender)
    if not (hello and secrets and secrets.master):
        return Opener12(None)
    randoms, mac_last = hello.random + client_random, Extension.ENCRYPT_THEN_MAC in hello.extensions
    return Opener12(
        Protection12(secrets.suite, secrets.master, randoms, sender, encrypt_then_mac=mac_last)
    )


def _as_in_dtls(message: WholeMessage) -> WholeMessage:
    """The messages' formats are the same, but for the cookie in DTLS's ClientHello."""
    if message.heading.type != HandshakeType.CLIENT_HELLO or len(message.body) <= _SESSION_ID_AT:
        return message
    cookie_at = _SESSION_ID_AT + 1 + message.body[_SESSION_ID_AT]
    return replace(message, body=message.body[:cookie_at] + b"\0" + message.body[cookie_at:])


def _reading(segment: Segment | None, streams: dict[Sender, Stream]) -> DatagramReading:
    if segment is None:
        return DatagramReading([STRAY], [STRAY])
    reading = streams[segment.sender].reading(segment)
    flags = ["ACK"] if segment.only_acknowledges else segment.flags
    answers = {"SYN": "SYN-ACK"} if segment.sender == "server" else {}
    reading.message_names += (f"TCP {answers.get(flag, flag)}" for flag in flags)
    reading.labels = [name + " (resent)" * segment.is_resend for name in reading.message_names]
    return reading
