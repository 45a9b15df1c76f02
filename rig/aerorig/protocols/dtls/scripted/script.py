"""What the peer offers or chooses, and where it departs from the protocol."""

from dataclasses import dataclass, field, replace
from typing import TypeVar

from aerorig.core.ids import Side
from aerorig.protocols.dtls.scripted.departures import (
    Departure,
    Insert,
    OfMessage,
    Pause,
    Replay,
)

DTLS_10, DTLS_12, DTLS_13 = 0xFEFF, 0xFEFD, 0xFEFC
RESERVED = 0x0A0A
"""No stack has this as a suite, a group or a signature scheme: RFC 8701."""

Kind = TypeVar("Kind", bound=Departure)


@dataclass(frozen=True)
class Terms:
    """Code points, the preferred first. An empty list stands for what suits the bench.

    A client offers them all. A server takes the first that is offered, or else the very first.
    """

    versions: tuple[int, ...] = ()
    suites: tuple[int, ...] = ()
    groups: tuple[int, ...] = ()
    signatures: tuple[int, ...] = ()
    """For the server's signature."""
    shares: tuple[int, ...] | None = None
    """The groups of a DTLS 1.3 client's first key shares. None is the first of `groups`."""
    cookie_bytes: int = 0
    """Above 0, a server asks for a cookie."""
    connection_id: bytes | None = None
    """The one under which it asks to be sent records."""
    extended_master_secret: bool = True


@dataclass(frozen=True)
class Script:
    side: Side
    """The peer's role. The stack under test has the other."""
    terms: Terms = field(default_factory=Terms)
    departures: tuple[Departure, ...] = ()

    @property
    def control(self) -> "Script":
        return replace(self, departures=())

    @property
    def after_handshake(self) -> list[Departure]:
        return [
            each
            for each in self.departures
            if isinstance(each, Replay | Pause) or (isinstance(each, Insert) and not each.before)
        ]

    def of(self, kind: type[Kind], *messages: str) -> list[Kind]:
        """Give the departures of a kind, and with `messages` only those that concern one."""
        return [
            each
            for each in self.departures
            if isinstance(each, kind)
            and (not messages or (isinstance(each, OfMessage) and each.message in messages))
        ]
