"""The ways in which a script has the peer depart from the protocol. Each is one keyword."""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Literal, get_args

from pydantic import AfterValidator, Field

from aerorig.core.errors import UsageError
from aerorig.core.settings import Settings, unknown
from aerorig.protocols.dtls.scripted.edits import LONGEST_BYTES, checked_edit, from_hex
from aerorig.wire.names import HANDSHAKE_NAMES

DATA, SECOND_HELLO, UNKNOWN, RAW = (
    "application data",
    "second ClientHello",
    "unknown message",
    "datagram",
)
MESSAGES = (
    *HANDSHAKE_NAMES.values(),
    *("HelloRetryRequest", SECOND_HELLO, UNKNOWN),
    *("ChangeCipherSpec", "Alert", "ACK", DATA, RAW),
)

Pattern = Literal[
    "in order",
    "reversed",
    "interleaved",
    "overlapping",
    "nested",
    "repeated",
    "with empty ones",
    "with a gap",
    "cut short",
    "past the end",
    "with two lengths",
    "with two types",
    "contradicting",
    "claiming 16 MB",
    "far ahead",
]
Packing = Literal["one record a datagram", "one record a flight", "reversed", "twice", "resent"]
Choice = Literal["cipher suite", "group", "signature scheme"]


def _edit(words: str) -> str:
    try:
        return checked_edit(words)
    except UsageError as error:
        raise ValueError(str(error)) from None


Edit = Annotated[str, AfterValidator(_edit)]


class RecordForm(Settings):
    """How a record differs from a sound one. docs/reference/conformance.md has each setting."""

    epoch: int | None = Field(None, ge=0, le=0xFFFF)
    skip: int = Field(0, ge=0, le=2**47)
    ahead: int = Field(0, ge=-(2**47), le=2**47)
    content_type: int | None = Field(None, ge=0, le=255)
    version: str | None = Field(None, pattern="^[0-9a-fA-F]{4}$")
    padding: int = Field(0, ge=0, le=20_000)
    short_sequence: bool = False
    no_length: bool = False
    connection_id: Edit | None = None
    plaintext: Edit | None = None
    ciphertext: Edit | None = None
    record: Edit | None = None

    @property
    def settings(self) -> list[str]:
        return [f"{key}={value}" for key, value in self.model_dump(exclude_defaults=True).items()]


SOUND = RecordForm()


def message_name(given: str) -> str:
    for name in MESSAGES:
        if name.lower().replace(" ", "") == given.lower().replace(" ", ""):
            return name
    raise UsageError(unknown("message", given, MESSAGES))


@dataclass(frozen=True, eq=False)
class Departure:
    keyword: ClassVar[str]

    @property
    def arguments(self) -> list[str]:
        """Those with which its keyword makes it."""
        return [str(each) for each in vars(self).values()]

    def __str__(self) -> str:
        return f"the {self.keyword.lower()} {', '.join(self.arguments)}".rstrip()


@dataclass(frozen=True, eq=False)
class OfMessage(Departure):
    message: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "message", message_name(self.message))


class Omit(OfMessage):
    keyword = "Peer Omits"


class Repeat(OfMessage):
    """As a new message, with the next message_seq."""

    keyword = "Peer Repeats"


class Ignore(OfMessage):
    """The first copy that the stack sends."""

    keyword = "Peer Ignores"


class Replay(OfMessage):
    """After the handshake, byte for byte."""

    keyword = "Peer Replays"


class Move(OfMessage):
    """That message and all later ones come from another UDP port."""

    keyword = "Peer Changes Address Before"


@dataclass(frozen=True, eq=False)
class Change(OfMessage):
    keyword = "Peer Changes"

    path: str
    edit: str

    def __post_init__(self) -> None:
        super().__post_init__()
        checked_edit(self.edit)


@dataclass(frozen=True, eq=False)
class Insert(OfMessage):
    keyword = "Peer Sends"

    before: str | None = None
    """None is after the handshake."""
    body: str | None = None
    count: int = 1
    form: RecordForm = field(default=SOUND)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "before", self.before and message_name(self.before))
        from_hex(self.body or "")
        if not 1 <= self.count <= 1000:
            raise UsageError(f"count should be 1 to 1000, not {self.count}")

    @property
    def arguments(self) -> list[str]:
        named = {"before": self.before, "body": self.body, "count": self.count > 1 and self.count}
        given = (f"{key}={value}" for key, value in named.items() if value or value == "")
        return [self.message, *given, *self.form.settings]


@dataclass(frozen=True, eq=False)
class Seal(OfMessage):
    keyword = "Peer Seals"

    form: RecordForm

    @property
    def arguments(self) -> list[str]:
        return [self.message, *self.form.settings]


@dataclass(frozen=True, eq=False)
class Fragment(OfMessage):
    keyword = "Peer Fragments"

    pattern: Pattern = "in order"
    size: int | None = None
    """None makes about four pieces."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pattern not in get_args(Pattern):
            raise UsageError(unknown("pattern", self.pattern, get_args(Pattern)))
        if self.size is not None and not 1 <= self.size <= LONGEST_BYTES:
            raise UsageError(f"size should be 1 to {LONGEST_BYTES}, not {self.size}")

    @property
    def arguments(self) -> list[str]:
        return [self.message, self.pattern, *([f"size={self.size}"] if self.size else [])]


class Probe(Departure):
    """Its terms are not the bench's, so the stack may refuse them."""

    keyword = "Peer Probes With Other Terms"


class Deaf(Departure):
    """It reads nothing and resends nothing, as if its address were forged."""

    keyword = "Peer Hears Nothing"


@dataclass(frozen=True, eq=False)
class Pack(Departure):
    keyword = "Peer Packs Its Flights"

    packing: Packing


@dataclass(frozen=True, eq=False)
class ChooseUnoffered(Departure):
    keyword = "Peer Chooses An Unoffered"

    what: Choice


@dataclass(frozen=True, eq=False)
class Pause(Departure):
    """After the handshake."""

    keyword = "Peer Waits"

    seconds: float

    def __post_init__(self) -> None:
        if not 0 < self.seconds <= 3600:
            raise UsageError(f"the peer can wait for up to 3600 s, not {self.seconds:g}")
