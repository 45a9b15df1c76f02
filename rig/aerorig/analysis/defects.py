"""Defects of the agent's OpenSSL, and how each shows in a run's events."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.analysis.picks import holds
from aerorig.core.ids import SIDES, Side
from aerorig.events import DatagramDelivered, DatagramSent

_AFTER_HANDSHAKE = ("KeyUpdate", "NewSessionTicket")
"""The messages that a DTLS 1.3 endpoint must resend until they are acknowledged."""


class _History:
    """A run's datagrams in the order in which they were sent and delivered."""

    def __init__(self, dtls: DtlsRecord) -> None:
        self.dtls = dtls
        sent = dtls.record.of(DatagramSent)
        self._steps = [
            (isinstance(each, DatagramDelivered), sent[each.datagram - 1].sender, reading)
            for each in dtls.record.events
            if isinstance(each, DatagramSent | DatagramDelivered)
            for reading in [dtls.wire.datagrams[each.datagram - 1]]
        ]

    def sent(self, side: Side, message: str) -> list[int]:
        """Give the places at which a side sent this message."""
        return self._places(False, (side,), message)

    def given(self, side: Side, message: str) -> list[int]:
        return self._places(True, tuple(each for each in SIDES if each != side), message)

    def _places(self, delivered: bool, senders: tuple[Side, ...], message: str) -> list[int]:
        return [
            place
            for place, (is_delivery, sender, reading) in enumerate(self._steps)
            if is_delivery == delivered and sender in senders and holds(reading, message)
        ]


def _forgets_its_flight(history: _History, side: Side, peer: Side) -> bool:
    """Its last such message never arrived, the peer's own did, and its timer then stopped."""
    at_rest = history.dtls.state(side) == "established" and not history.dtls.timer_runs(side)
    incoming = [place for name in _AFTER_HANDSHAKE for place in history.given(side, name)]
    return at_rest and any(
        max(history.given(peer, name), default=-1) < last < max(incoming, default=-1)
        for name in _AFTER_HANDSHAKE
        for last in history.sent(side, name)[-1:]
    )


def _refuses_a_crossing_update(history: _History, side: Side, _: Side) -> bool:
    """Between the server's KeyUpdate and its alert, the client's KeyUpdate came, and no ACK."""
    alerts = history.sent(side, "Alert unexpected_message")
    if side != "server" or not alerts:
        return False
    own = [place for place in history.sent(side, "KeyUpdate") if place < alerts[0]]

    def came(name: str) -> bool:
        return any(own[-1] < place < alerts[0] for place in history.given(side, name))

    return bool(own) and came("KeyUpdate") and not came("ACK")


@dataclass(frozen=True)
class Defect:
    reference: str
    summary: str
    url: str | None
    sides: tuple[Side, ...]
    """Those that can have it."""
    shows: Callable[[_History, Side, Side], bool]

    def __str__(self) -> str:
        return f"{self.reference} ({self.summary})"


DEFECTS = (
    Defect(
        "OpenSSL-32878",
        "an incoming KeyUpdate or ticket makes OpenSSL stop resending its own, unacknowledged one",
        "https://github.com/openssl/openssl/issues/32878",
        SIDES,
        _forgets_its_flight,
    ),
    Defect(
        "OpenSSL-crossed-KeyUpdate",
        "while its own KeyUpdate awaits an ACK, OpenSSL's server takes the client's for an "
        "unexpected message; see ossl_statem_server13_read_transition. No report of it was found",
        None,
        ("server",),
        _refuses_a_crossing_update,
    ),
)


def recognise(dtls: DtlsRecord) -> Iterator[Defect]:
    """Give the defects that the run shows in an agent. A user's own stack is never excused."""
    if dtls.is_tls or dtls.wire.dtls != "1.3":
        return
    history = _History(dtls)
    for defect in DEFECTS:
        for side, peer in (SIDES, SIDES[::-1]):
            is_agent = side not in dtls.own_stacks
            if side in defect.sides and is_agent and defect.shows(history, side, peer):
                yield defect
                break
