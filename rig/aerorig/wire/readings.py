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
    data_epochs: list[int] = field(default_factory=list)
    """That of each record of application data. A KeyUpdate raises its sender's by one."""
    alert_bytes: int = 0
    unknown_bytes: int = 0
    """What is no record, or a DTLS 1.3 record whose type stays hidden. It may be of any kind."""
    retransmitted_bytes: int | None = 0
    """None if any of the datagram is unreadable."""


@dataclass(frozen=True)
class Shortcuts:
    """What shows whether, and how, a handshake was shortened."""

    identity: bytes | None = None
    """The ticket, session ID or name of a pre-shared key that the server accepted."""
    tickets: list[bytes] = field(default_factory=list)
    """Those that the server issued."""
    session_id: bytes = b""
    """The server's, in DTLS 1.2."""
    kex_key: bytes | None = None
    """The public key that opened the key exchange: the client's in 1.3, the server's in 1.2."""
    shares_offered: list[list[int]] = field(default_factory=list)
    """The groups of the key shares in each ClientHello."""
    cookie: bool = False
    raw_keys: dict[Sender, bytes] = field(default_factory=dict)
    """Each a SubjectPublicKeyInfo in DER, sent in place of certificates."""
    compressed: list[Sender] = field(default_factory=list)
    """Who sent a CompressedCertificate."""


@dataclass(frozen=True)
class Wire:
    """Unless it is `readable`, its lists hold only what could be read."""

    dtls: str | None
    cipher_suite: str | None
    """IANA's name."""
    group: int | None
    signature_scheme: dict[Sender, int | None]
    certificates: dict[Sender, list[bytes]]
    """In DER, as sent, but not compressed."""
    shortcuts: Shortcuts
    readable: bool
    """Every record was parsed and, if encrypted, decrypted."""
    alerts: list[Alert]
    application_data: dict[Sender, list[bytes]]
    messages: list[Message]
    finished: dict[Sender, bool | None]
    """Whether that side's Finished verifies against the transcript."""
    datagrams: list[DatagramReading]
