"""What goes into `read_session`, and what comes out."""

from dataclasses import dataclass, field

from aerorig.wire.hellos import ServerHello
from aerorig.wire.names import SENDERS, Sender
from aerorig.wire.suites import suite_name
from aerorig.wire.tcp import Segment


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
    sequence: int = 0
    handshake: int = 0
    """0 for the first, and one more for each renegotiation."""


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
    partial_acks: int = 0
    """Its ACKs that leave some of the peer's latest flight unacknowledged."""
    alert_bytes: int = 0
    unknown_bytes: int = 0
    """What is no record, or a DTLS 1.3 record whose type stays hidden. It may be of any kind."""
    retransmitted_bytes: int | None = 0
    """None if any of the datagram is unreadable."""

    @property
    def size(self) -> int:
        return self.handshake_bytes + self.application_bytes + self.alert_bytes + self.unknown_bytes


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
    early_data: bool = False
    """Whether the server said that it accepts the client's."""


@dataclass(frozen=True)
class Offer:
    """A ClientHello. Its lists are in the client's order, without RFC 8701's filler values."""

    random: bytes
    cookie: bytes
    versions: list[int]
    """Without `supported_versions` this is the highest, and lower ones may be accepted too."""
    suites: list[int]
    signals: list[int]
    """The values among its suites that are none, such as TLS_FALLBACK_SCSV."""
    groups: list[int] | None
    signatures: list[int] | None
    compression: list[int]
    shares: dict[int, bytes]
    extensions: dict[int, bytes]


@dataclass(kw_only=True)
class Terms:
    """What one handshake offered and agreed, as far as that could be read."""

    offers: list[Offer] = field(default_factory=list)
    hello: ServerHello | None = None
    """The server's last."""
    dtls: str | None = None
    """The version, of TLS too."""
    cipher_suite: str | None = None
    """IANA's name."""
    group: int | None = None
    prime_bits: int | None = None
    """Of DTLS 1.2's finite-field group, which may be one without a number."""
    shares: dict[Sender, bytes | None] = field(default_factory=lambda: dict.fromkeys(SENDERS))
    """Each side's public key or ciphertext."""
    signature_scheme: dict[Sender, int | None] = field(
        default_factory=lambda: dict.fromkeys(SENDERS)
    )
    requested_signatures: list[int] | None = None
    """Those that the server would take from the client, if it asked for a certificate."""
    certificates: dict[Sender, list[bytes]] = field(
        default_factory=lambda: {sender: [] for sender in SENDERS}
    )
    """In DER, as sent, but not compressed."""
    shortcuts: Shortcuts = field(default_factory=Shortcuts)
    finished: dict[Sender, bool | None] = field(default_factory=lambda: dict.fromkeys(SENDERS))
    """Whether that side's Finished verifies against the transcript. None if that is unknown."""

    @property
    def offered_suites(self) -> list[str]:
        """The names of those in any of the client's hellos."""
        return list(dict.fromkeys(suite_name(code) for each in self.offers for code in each.suites))


@dataclass(frozen=True)
class OverTcp:
    """What lies beneath a TLS session."""

    segments: list[Segment | None]
    """One for each packet. None is a packet that is not of the connection."""
    flaw: str | None
    """Why the streams can't be trusted, if they can't."""
    finished_ends: dict[Sender, int | None]
    """How much of each side's stream must arrive for its Finished to have arrived."""
    hidden_ends: dict[Sender, int | None]
    """The same for its first record that no key opens."""


@dataclass(kw_only=True)
class Wire(Terms):
    """A session, with its first handshake's terms. If not `readable`, it has what could be read."""

    renegotiations: list[Terms]
    connection_ids: dict[Sender, list[bytes]]
    """Those that each side was given to put in its records."""
    readable: bool
    """Every record was parsed and, if encrypted, decrypted."""
    why_unreadable: str | None
    obstacle: str | None
    """What the hellos agreed that the rig can't read, whatever keys it is given."""
    alerts: list[Alert]
    application_data: dict[Sender, list[bytes]]
    messages: list[Message]
    datagrams: list[DatagramReading]
    tcp: OverTcp | None = None
    """Only TLS has it. Its datagrams are IP packets."""
