"""What a port says of itself: what it can be asked to do, and which firmware it is."""

import struct
from dataclasses import dataclass
from enum import IntFlag, auto

from aerorig.core.errors import BenchError, UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.core.settings import unknown
from aerorig.targets.catalogue import Catalogue
from aerorig.targets.kit.channel import Answer
from aerorig.targets.kit.frames import Kind, as_text
from aerorig.targets.messages import AlgorithmKind
from aerorig.wire.suites import SUITE_CODES

REQUEST_BYTES = 16
"""The most that a request adds to an item or a datagram."""

_FACTS = struct.Struct(">IIHHI?I32s")


class Flag(IntFlag):
    """The AERORIG_ flags of aerorig.h."""

    CLIENT = auto()
    SERVER = auto()
    DTLS_1_2 = auto()
    DTLS_1_3 = auto()
    COOKIE = auto()
    CRL = auto()
    TICKETS = auto()
    RESUMPTION = auto()
    STORED_SESSIONS = auto()
    PSK = auto()
    SKIP_KEX = auto()
    RAW_KEYS = auto()
    COMPRESSION = auto()
    CONNECTION_ID = auto()
    EARLY_DATA = auto()
    KEY_UPDATE = auto()
    KEY_LOG = auto()
    SEEDED = auto()
    JOINED_CHAIN = auto()
    VERIFY_PEER = auto()

    @property
    def names(self) -> list[str]:
        return [f"AERORIG_{each.name}" for each in self]


ROLES: dict[Side, Flag] = dict(zip(SIDES, (Flag.CLIENT, Flag.SERVER), strict=True))
VERSIONS = {"1.3": Flag.DTLS_1_3, "1.2": Flag.DTLS_1_2}
"""The later first, since that is the default."""


@dataclass(frozen=True)
class Declaration:
    stack: str
    processor: str
    can: Flag
    kex: tuple[str, ...]
    cert: tuple[str, ...]
    cipher_suite: tuple[str, ...]
    buffer_bytes: int
    least_mtu: int
    most_mtu: int | None
    cycles_per_s: int | None
    is_for_linux: bool
    image_bytes: int
    image_sha256: str | None

    @property
    def dtls(self) -> tuple[str, ...]:
        return tuple(version for version, flag in VERSIONS.items() if flag in self.can)

    @property
    def room_bytes(self) -> int:
        """The size of the largest item or datagram that it can be given."""
        return self.buffer_bytes - REQUEST_BYTES

    def keeps_to(self, mtu: int) -> bool:
        return self.least_mtu <= mtu <= (self.most_mtu or mtu)


def read_declaration(answer: Answer, catalogue: Catalogue) -> Declaration:
    if answer.refusal:
        raise BenchError(answer.refusal)
    try:
        stack, processor, listing = map(as_text, answer.of(Kind.TEXT))
        can, buffer_bytes, least, most, rate, linux, size, digest = _FACTS.unpack(answer.payload)
    except (ValueError, struct.error):
        raise BenchError("its description is not in the kit's form") from None
    named = _sorted_by_kind(listing, catalogue)
    declared = Declaration(
        stack or "an unnamed stack",
        processor or "an unnamed processor",
        Flag(can & sum(Flag)),
        named["kex"],
        named["signature"],
        named[None],
        buffer_bytes,
        least,
        most or None,
        rate or None,
        linux,
        size,
        digest.hex() if size else None,
    )
    needed = {
        "DTLS version": declared.dtls,
        "key exchange": declared.kex,
        "certificate algorithm": declared.cert,
        "cipher suite": declared.cipher_suite,
    }
    for what in (what for what, names in needed.items() if not names):
        raise BenchError(f"its port declares no {what}")
    return declared


def _sorted_by_kind(
    listing: str, catalogue: Catalogue
) -> dict[AlgorithmKind | None, tuple[str, ...]]:
    """Cipher suites have no kind."""
    named: dict[AlgorithmKind | None, tuple[str, ...]] = {"kex": (), "signature": (), None: ()}
    for word in listing.replace(",", " ").split():
        kind, name = None, word.upper()
        try:
            if not name.startswith("TLS_"):
                kind, name = (found := catalogue.find(word)).kind, found.name
            elif name not in SUITE_CODES:
                raise UsageError(unknown("cipher suite", word, SUITE_CODES, listing="IANA's names"))
        except UsageError as error:
            raise BenchError(f"in its port's `algorithms`, {error}") from None
        named[kind] = tuple(dict.fromkeys((*named[kind], name)))
    return named
