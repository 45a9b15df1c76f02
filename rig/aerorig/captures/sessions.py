"""Sorts a capture's UDP datagrams into DTLS sessions, by what they hold and not by their ports."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from aerorig.captures.udp import End, UdpDatagram
from aerorig.core.ids import Side
from aerorig.wire.hellos import is_retry_request
from aerorig.wire.names import HandshakeType
from aerorig.wire.records import from_connection_id, split_records
from aerorig.wire.secrets import KeyLog
from aerorig.wire.session import Datagram, read_session

_FULL_HEADER = re.compile(rb"[\x14-\x1b]\xfe[\xfc\xfd\xff]")
_UNIFIED_HEADER = re.compile(rb"[\x20-\x3f]")
_IN_CLEAR = re.compile(rb"[\x14-\x1a]\xfe.\0\0", re.DOTALL)
_HANDSHAKE = re.compile(
    rb"\x16\xfe.\0\0(?P<record>.{6})..(?P<type>.)...(?P<sequence>..)(?P<offset>...)...", re.DOTALL
)
_FROM_A_SERVER = (HandshakeType.SERVER_HELLO, HandshakeType.HELLO_VERIFY_REQUEST)
_HAS_LENGTH = 0x04
_RIGS_COPY = "the rig's copy of datagram"
_CAPTURED_TWICE_S = 0.5
"""The same bytes again within this time are one datagram, seen on two interfaces."""


def may_be_dtls(payload: bytes) -> bool:
    return bool(_FULL_HEADER.match(payload) or _UNIFIED_HEADER.match(payload))


@dataclass(eq=False)
class CapturedSession:
    client: End
    server: End
    client_random: bytes | None = None
    """None if the capture lacks the start of its hello."""
    captured: list[tuple[Side, UdpDatagram]] = field(default_factory=list)
    duplicates: int = 0
    """How many datagrams were left out as copies."""
    moves: list[str] = field(default_factory=list)
    """The later addresses of either side."""
    server_random: bytes | None = None
    has_encrypted: bool = False
    _seen_s: dict[bytes, float] = field(default_factory=dict)

    @property
    def datagrams(self) -> list[Datagram]:
        return [Datagram(sender, each.payload) for sender, each in self.captured]

    def has_just_had(self, datagram: UdpDatagram) -> bool:
        seen_s = self._seen_s.get(datagram.payload)
        is_again = seen_s is not None and datagram.time_s - seen_s <= _CAPTURED_TWICE_S
        return is_again or _RIGS_COPY in datagram.comment

    def add(self, sender: Side, datagram: UdpDatagram) -> None:
        if self.has_just_had(datagram):
            self.duplicates += 1
            return
        self._seen_s[datagram.payload] = datagram.time_s
        self.captured.append((sender, datagram))
        self.has_encrypted |= not _IN_CLEAR.match(datagram.payload)
        if sender == "server":
            self.server_random = self.server_random or _random(datagram, HandshakeType.SERVER_HELLO)


def find_sessions(datagrams: Iterable[UdpDatagram], keylog: KeyLog) -> list[CapturedSession]:
    sorter = _Sorter(keylog)
    for each in sorted(datagrams, key=lambda each: each.time_s):
        sorter.take(each)
    return sorter.finish()


class _Sorter:
    def __init__(self, keylog: KeyLog) -> None:
        self._keylog = keylog
        self._sessions: list[CapturedSession] = []
        self._routes: defaultdict[tuple[End, End], list[tuple[CapturedSession, Side]]] = (
            defaultdict(list)
        )
        """By source and destination, the latest last."""
        self._heard_at: defaultdict[End, list[tuple[CapturedSession, Side]]] = defaultdict(list)
        """By destination alone."""
        self._connection_ids: dict[CapturedSession, tuple[int, dict[Side, list[bytes]]]] = {}

    def take(self, datagram: UdpDatagram) -> None:
        known = self._routes.get((datagram.source, datagram.destination), [])
        found: tuple[CapturedSession, Side] | None
        if random := _random(datagram, HandshakeType.CLIENT_HELLO):
            found = self._of_hello(datagram, random, known)
        elif _IN_CLEAR.match(datagram.payload):
            found = self._in_clear(datagram, *known[-1]) if known else None
        else:
            # Until a new hello has been answered, only an earlier session can have keys.
            keyed = [each for each in known if each[0].server_random] or known
            found = keyed[-1] if keyed else self._by_connection_id(datagram)
        if found := found or self._without_hello(datagram):
            found[0].add(found[1], datagram)

    def finish(self) -> list[CapturedSession]:
        """A session that went by two routes, as through a NAT, counts once."""
        kept: list[CapturedSession] = []
        by_random: dict[bytes | None, CapturedSession] = {}
        for each in (each for each in self._sessions if each.captured):
            twin = by_random.get(each.client_random) if each.client_random else None
            if twin and _is_copy(each, twin):
                twin.duplicates += len(each.captured) + each.duplicates
            else:
                by_random[each.client_random] = each
                kept.append(each)
        return kept

    def _of_hello(
        self, datagram: UdpDatagram, random: bytes, known: list[tuple[CapturedSession, Side]]
    ) -> tuple[CapturedSession, Side]:
        """A client with a broken generator starts anew with the same random, but from record 0."""
        header = _HANDSHAKE.match(datagram.payload)
        is_first = header is not None and not any(header["record"] + header["sequence"])
        for session, sender in reversed(known):
            if sender == "client" and session.client_random == random:
                if is_first and session.has_encrypted and not session.has_just_had(datagram):
                    break
                return session, sender
        if known and known[-1][1] == "client" and _awaits_its_start(known[-1][0]):
            known[-1][0].client_random = random
            return known[-1]
        return self._open(CapturedSession(datagram.source, datagram.destination, random)), "client"

    def _in_clear(
        self, datagram: UdpDatagram, session: CapturedSession, sender: Side
    ) -> tuple[CapturedSession, Side]:
        """A new ServerHello starts a session too, although the capture lacks what it answers."""
        random = _random(datagram, HandshakeType.SERVER_HELLO)
        is_new = sender == "server" and random not in (None, session.server_random)
        if not (is_new and session.server_random and session.has_encrypted):
            return session, sender
        later = self._open(CapturedSession(datagram.destination, datagram.source))
        while _asks_for_another_hello(session.captured[-1][1].payload):
            later.captured.insert(0, session.captured.pop())
        return later, sender

    def _without_hello(self, datagram: UdpDatagram) -> tuple[CapturedSession, Side] | None:
        """Open a session whose start the capture lacks, if this can be nothing but DTLS."""
        payload, source, destination = datagram.payload, datagram.source, datagram.destination
        if not _FULL_HEADER.match(payload):
            records, left = split_records(payload)
            if left or not all(each.header[0] & _HAS_LENGTH for each in records):
                return None
        from_server = source.port < destination.port
        if header := _HANDSHAKE.match(payload):
            kind = header["type"][0]
            from_server = kind != HandshakeType.CLIENT_HELLO and (
                kind in _FROM_A_SERVER or from_server
            )
        if from_server:
            return self._open(CapturedSession(destination, source)), "server"
        return self._open(CapturedSession(source, destination)), "client"

    def _by_connection_id(self, datagram: UdpDatagram) -> tuple[CapturedSession, Side] | None:
        """Follow a side to its new address."""
        rest = from_connection_id(datagram.payload)
        for session, sender in reversed(self._heard_at[datagram.destination] if rest else []):
            if rest and rest.startswith(tuple(self._ids(session)[sender])):
                ends = datagram.source, datagram.destination
                self._route(session, *(ends if sender == "client" else ends[::-1]))
                session.moves.append(f"the {sender} moved to {datagram.source}")
                return session, sender
        return None

    def _ids(self, session: CapturedSession) -> dict[Side, list[bytes]]:
        """DTLS 1.3 may announce new ones under encryption, so the session is read so far."""
        count = len(session.captured)
        if session not in self._connection_ids or self._connection_ids[session][0] != count:
            wire = read_session(session.datagrams, self._keylog)
            self._connection_ids[session] = count, wire.connection_ids
        return self._connection_ids[session][1]

    def _open(self, session: CapturedSession) -> CapturedSession:
        self._sessions.append(session)
        self._route(session, session.client, session.server)
        return session

    def _route(self, session: CapturedSession, client: End, server: End) -> None:
        ways: list[tuple[End, End, Side]] = [(client, server, "client"), (server, client, "server")]
        for source, destination, sender in ways:
            self._routes[source, destination].append((session, sender))
            self._heard_at[destination].append((session, sender))


def _random(datagram: UdpDatagram, kind: HandshakeType) -> bytes | None:
    """Give the random of the hello that a datagram starts with, even one that is cut short."""
    header = _HANDSHAKE.match(datagram.payload)
    if not header or header["type"][0] != kind or any(header["offset"]):
        return None
    body = datagram.payload[header.end() :]
    return None if is_retry_request(kind, body) else body[2:34] or None


def _asks_for_another_hello(payload: bytes) -> bool:
    header = _HANDSHAKE.match(payload)
    if header is None:
        return False
    kind = header["type"][0]
    return kind == HandshakeType.HELLO_VERIFY_REQUEST or is_retry_request(
        kind, payload[header.end() :]
    )


def _awaits_its_start(session: CapturedSession) -> bool:
    """A later fragment of a hello may come before the first."""
    return session.client_random is None and not (session.has_encrypted or session.server_random)


def _is_copy(later: CapturedSession, first: CapturedSession) -> bool:
    """Say whether it is the same session seen again, or a stray hello of it that got no further."""
    if later.server_random is None and (later.client, later.server) == (first.client, first.server):
        return True
    # A hello is seen at every point on its way before its answer is back at the first.
    answers = (each.time_s for sender, each in first.captured if sender == "server")
    answered_s = next(answers, first.captured[0][1].time_s + _CAPTURED_TWICE_S)
    return later.captured[0][1].time_s < answered_s and later.server_random == first.server_random
