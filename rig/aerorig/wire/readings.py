"""What goes into `read_session`, and what comes out."""

from dataclasses import dataclass, field

from aerorig.wire.names import Sender


@dataclass(frozen=True)
class Datagram:
    sender: Sender
    payload: bytes


@dataclass(frozen=True)
class Alert:
    sender: Sender
    code: int
    name: str
    fatal: bool
    datagram: int
    """Its index among the datagrams."""


@dataclass(frozen=True)
class Message:
    """A handshake message, all of which was on the wire."""

    sender: Sender
    name: str
    length: int
    """Of its body."""
    datagram: int
    """The index of the first datagram that holds any of it."""


@dataclass
class DatagramReading:
    """The four sizes count whole records, headers and tags included, and add up to the payload."""

    labels: list[str] = field(default_factory=list)
    """One for each fragment or other record, such as ``Certificate 2/6`` or ``ACK``."""
    message_names: list[str] = field(default_factory=list)
    """The same without numbering, once each."""
    handshake_bytes: int = 0
    """Handshake, ChangeCipherSpec and ACK records."""
    application_bytes: int = 0
    alert_bytes: int = 0
    unknown_bytes: int = 0
    """What is no record, or a DTLS 1.3 record whose type stays hidden. It may be of any kind."""
    retransmitted_bytes: int | None = 0
    """None if any of the datagram is unreadable."""


@dataclass(frozen=True)
class Session:
    """Unless it is `readable`, its lists hold only what could be read."""

    dtls: str | None
    cipher_suite: str | None
    """IANA's name."""
    group: int | None
    signature_scheme: dict[Sender, int | None]
    certificates: dict[Sender, list[bytes]]
    """In DER, as sent."""
    readable: bool
    """Every record was parsed and, if encrypted, decrypted."""
    alerts: list[Alert]
    application_data: dict[Sender, list[bytes]]
    messages: list[Message]
    finished: dict[Sender, bool | None]
    """Whether that side's Finished verifies against the transcript."""
    datagrams: list[DatagramReading]
