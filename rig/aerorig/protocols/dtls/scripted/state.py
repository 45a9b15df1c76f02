"""What the peer holds and has agreed so far, from which it can build any message."""

from dataclasses import dataclass, field
from random import Random

from aerorig.core.ids import Side
from aerorig.protocols.dtls.scripted.groups import Exchange
from aerorig.protocols.dtls.scripted.keys import Keys
from aerorig.protocols.dtls.scripted.script import DTLS_13, Terms
from aerorig.protocols.dtls.scripted.signatures import Signer
from aerorig.wire.suites import suite_name, suite_of


@dataclass(frozen=True)
class Setup:
    """What the bench gives the peer."""

    signer: Signer
    mutual: bool
    client_schemes: tuple[int, ...]
    """Those that a server asks of a client's certificate."""
    server_name: str | None
    mtu: int


@dataclass
class State:
    side: Side
    terms: Terms
    setup: Setup
    random: Random

    randoms: dict[Side, bytes] = field(default_factory=dict)
    keys: Keys = field(default_factory=Keys)
    session_id: bytes = b""
    cookie: bytes = b""
    retried: bool = False
    """Whether there has been a HelloVerifyRequest or a HelloRetryRequest."""
    asks_for_share: bool = False
    """Whether its HelloRetryRequest names a group."""
    their_extensions: dict[int, bytes] = field(default_factory=dict)
    has_no_certificate: bool = False
    """Whether it is asked for one, on a bench without mutual authentication."""
    request_context: bytes = b""
    premaster: bytes = b""
    encrypted_premaster: bytes = b""
    to_acknowledge: set[tuple[int, int]] = field(default_factory=set)

    def __post_init__(self) -> None:
        terms = self.terms
        self.own_random = self.random.randbytes(32)
        self.scheme = self.setup.signer.scheme
        self.agree(terms.versions[0], terms.suites[0])
        self.exchange = Exchange(terms.groups[0], self.random)
        self.shares = [self.exchange]
        """Those in a client's hello."""

    def agree(self, version: int, suite: int) -> None:
        self.version, self.suite = version, suite
        self.keys.is_13 = self.is_13
        primitives = suite_of(suite_name(suite))
        self.keys.suite = primitives or self.keys.suite
        self.can_protect = primitives is not None

    @property
    def is_13(self) -> bool:
        return self.version == DTLS_13

    @property
    def key_exchange_12(self) -> str:
        """As the suite's name has it: ECDHE, DHE, RSA and so on."""
        return suite_name(self.suite).removeprefix("TLS_").partition("_")[0]

    @property
    def both_randoms(self) -> bytes:
        return self.randoms.get("client", b"") + self.randoms.get("server", b"")

    @property
    def exchanged_premaster(self) -> bytes:
        """RFC 5246, 8.1.2, strips a finite field's leading zeros."""
        secret = self.exchange.secret
        return secret.lstrip(b"\0") if self.key_exchange_12.startswith("DH") else secret
