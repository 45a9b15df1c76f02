"""The faults that can be planned for a run. Each is set off by the datagrams that it picks."""

from dataclasses import dataclass
from typing import ClassVar

from aerorig.analysis.picks import RECORD_KINDS, Pick, bare
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.core.settings import unknown
from aerorig.events import FaultKind
from aerorig.wire.names import Content
from aerorig.wire.parts import PARTS

LONGEST_S = 7 * 86_400
_MOST_COPIES = 100
_DEEPEST_FADE_DB = 100


def check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise UsageError(f"{name} should be from {least:g} to {most:,g}, not {value:g}")


@dataclass(frozen=True)
class Fault:
    """Something to do to the datagrams that `pick` chooses. The base of all faults."""

    kind: ClassVar[FaultKind]

    pick: Pick

    def __str__(self) -> str:
        return f"{self.kind} {self.pick}"


class Lose(Fault):
    """Keeps the datagram from the link."""

    kind = "lose"


class LoseFlight(Lose):
    def __str__(self) -> str:
        return f"lose the flight of {self.pick}"


@dataclass(frozen=True)
class Duplicate(Fault):
    """Sends `copies` of the datagram straight after it."""

    kind = "duplicate"

    copies: int = 1

    def __post_init__(self) -> None:
        check_range("copies", self.copies, 1, _MOST_COPIES)


class Reorder(Fault):
    """Holds the datagram back until its sender's next has gone."""

    kind = "reorder"


class Reverse(Fault):
    """Sends the flight that holds the datagram last datagram first."""

    kind = "reverse"

    def __str__(self) -> str:
        return f"reverse the flight of {self.pick}"


@dataclass(frozen=True)
class Delay(Fault):
    """Holds the datagram back, while those after it go on."""

    kind = "delay"

    by_s: float | None = None
    """None is for long enough that a retransmission timer expires."""

    def __post_init__(self) -> None:
        if self.by_s is not None:
            check_range("by_s", self.by_s, 0.001, LONGEST_S)

    def __str__(self) -> str:
        how = "past the timer" if self.by_s is None else f"by {self.by_s:g} s"
        return f"delay {self.pick} {how}"


@dataclass(frozen=True)
class Corrupt(Fault):
    """One bit of the record changes as it is on the wire, so an encrypted one fails its tag."""

    kind = "corrupt"

    byte: int = -1


@dataclass(frozen=True)
class Alter(Fault):
    """Changes a part of a message and of its resends, as the keyword `Alter Message` does.

    The pick's numbers count messages, and not datagrams.
    """

    kind = "alter"

    part: str = "body"
    byte: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "part", _part_named(self.part))
        message = self.pick.message
        if message not in RECORD_KINDS or RECORD_KINDS[message][0] != Content.HANDSHAKE:
            raise UsageError(f"{message} is no handshake message; corrupt its datagram instead")
        if (having := PARTS[self.part]) and message not in having:
            raise UsageError(f"a {message} has no {self.part}; these have: {', '.join(having)}")
        if self.byte is not None and self.part in ("version", "certificates"):
            raise UsageError(f"the part {self.part!r} is changed as a whole, so give no byte")

    def __str__(self) -> str:
        numbers = ", ".join(map(str, sorted(self.pick.numbers)))
        which = f"{self.pick.message} {numbers}" if numbers else f"every {self.pick.message}"
        sender = f" from the {self.pick.sender}" if self.pick.sender else ""
        return f"alter the {self.part} of {which}{sender}"


def _part_named(given: str) -> str:
    for part in PARTS:
        if bare(part) == bare(given):
            return part
    raise UsageError(unknown("part", given, PARTS))


@dataclass(frozen=True)
class Restart(Fault):
    """Makes `side` lose its session once the datagram's flight is sent."""

    kind = "restart"

    side: Side

    def __post_init__(self) -> None:
        if self.side not in SIDES:
            raise UsageError(unknown("side", self.side, SIDES))

    def __str__(self) -> str:
        return f"restart the {self.side} at {self.pick}"


@dataclass(frozen=True)
class Fade(Fault):
    """Weakens every burst, both ways, for `for_s` from when the datagram is sent."""

    kind = "fade"

    for_s: float
    depth_db: float | None = None
    """None is an outage."""

    def __post_init__(self) -> None:
        check_range("for_s", self.for_s, 0.001, LONGEST_S)
        if self.depth_db is not None:
            check_range("depth_db", self.depth_db, 1, _DEEPEST_FADE_DB)

    @property
    def name(self) -> str:
        what = "an outage" if self.depth_db is None else f"a fade of {self.depth_db:g} dB"
        return f"{what} for {self.for_s:g} s"

    def __str__(self) -> str:
        return f"{self.name} from {self.pick}"
