"""Picks datagrams by message, sender and number."""

import re
from dataclasses import dataclass

from aerorig.core.arguments import checked
from aerorig.core.errors import UsageError
from aerorig.core.ids import Side
from aerorig.core.settings import unknown
from aerorig.wire.names import HANDSHAKE_NAMES, Content, HandshakeType
from aerorig.wire.session import DatagramReading

APPLICATION_DATA = "application data"
NEW = "new"
"""As the message: any part of the handshake that is sent for the first time, but no ACK."""
HANDSHAKE_OVER = "handshake"
"""As `after`: once the handshake, and the messages that prove it, are over."""

RECORD_KINDS: dict[str, tuple[Content, int | None]] = {
    **{name: (Content.HANDSHAKE, kind) for kind, name in HANDSHAKE_NAMES.items()},
    "HelloRetryRequest": (Content.HANDSHAKE, HandshakeType.SERVER_HELLO),
    "ChangeCipherSpec": (Content.CHANGE_CIPHER_SPEC, None),
    "ACK": (Content.ACK, None),
    "Alert": (Content.ALERT, None),
    APPLICATION_DATA: (Content.APPLICATION_DATA, None),
}
"""Each name that can be picked, with its record's content type and its message type."""
ALWAYS_IN_CLEAR = frozenset(
    {"ClientHello", "ServerHello", "HelloVerifyRequest", "HelloRetryRequest", "ChangeCipherSpec"}
    | {"ServerKeyExchange", "ServerHelloDone", "ClientKeyExchange", HANDSHAKE_OVER, NEW, None}
)

_GREATEST_NUMBER = 10_000


@dataclass(frozen=True)
class Pick:
    message: str | None = None
    """None is any datagram that holds no application data."""
    sender: Side | None = None
    numbers: frozenset[int] = frozenset({1})
    """Counted from 1 among the datagrams that fit, resends included. Empty for all of them."""
    after: str | None = None
    """Counting starts after the first datagram that holds this message."""

    def fits(self, sender: Side, reading: DatagramReading) -> bool:
        if self.sender not in (None, sender):
            return False
        if self.message == NEW:
            others = (
                name for name in reading.message_names if not name.startswith(("ACK", "Alert"))
            )
            return not (reading.application_bytes or reading.retransmitted_bytes) and any(others)
        return holds(reading, self.message) if self.message else not reading.application_bytes

    def __str__(self) -> str:
        which = f"datagram {', '.join(map(str, sorted(self.numbers)))}"
        after = "the handshake" if self.after == HANDSHAKE_OVER else self.after
        words = (
            which if self.numbers else "every datagram",
            self.message and ("among the new" if self.message == NEW else f"with {self.message}"),
            self.sender and f"from the {self.sender}",
            after and f"after {after}",
        )
        return " ".join(filter(None, words))


class PickCounter:
    """Follows one pick through a run's datagrams."""

    def __init__(self, pick: Pick) -> None:
        self.pick = pick
        self.started = pick.after is None
        self._count = 0
        self._unread: set[tuple[str, ...]] = set()

    @property
    def needs_keys(self) -> bool:
        """Whether a datagram that it may still pick can be told only by decrypting."""
        spent = self._count >= max(self.pick.numbers, default=_GREATEST_NUMBER)
        return not (spent or {self.pick.message, self.pick.after} <= ALWAYS_IN_CLEAR)

    def handshake_over(self) -> None:
        self.started |= self.pick.after == HANDSHAKE_OVER

    def take(self, sender: Side, reading: DatagramReading) -> int | None:
        """Count a datagram, and give its number if it is picked."""
        pick = self.pick
        if not self.started:
            self.started = pick.after is not None and holds(reading, pick.after)
        elif pick.fits(sender, reading) and not self._is_unread_resend(sender, reading):
            self._count += 1
            if self._count in pick.numbers or not pick.numbers:
                return self._count
        return None

    def _is_unread_resend(self, sender: Side, reading: DatagramReading) -> bool:
        """A DTLS 1.2 client may resend its Finished before any key to that is known."""
        if self.pick.message != NEW or not holds(reading, "encrypted handshake"):
            return False
        seen = (sender, *reading.labels) in self._unread
        self._unread.add((sender, *reading.labels))
        return seen


def holds(reading: DatagramReading, message: str) -> bool:
    """An alert's name goes on to say which it is."""
    return any(name == message or name.startswith(f"{message} ") for name in reading.message_names)


def make_pick(
    message: str | None = None,
    sender: Side | None = None,
    number: int | str = 1,
    after: str | None = None,
) -> Pick:
    """Choose datagrams for a fault or a check, as the keywords do.

    `message` is a message's name, such as `Certificate` or `application data`. `number` counts
    those that fit from 1, as in `2`, `"2-5"` or `"all"`. `after` names the message after which
    counting starts.
    """
    return Pick(
        message_named(message, NEW) if message else None,
        sender,
        _numbers(str(number)),
        message_named(after, HANDSHAKE_OVER) if after else None,
    )


def message_named(given: str, *others: str) -> str:
    names = [*RECORD_KINDS, *others]
    for name in names:
        if bare(name) == bare(given):
            return name
    raise UsageError(unknown("message", given, names))


def bare(name: str) -> str:
    """Names ignore letter case, spaces, `-` and `_`."""
    return re.sub(r"[\s_-]", "", name).lower()


def _numbers(text: str) -> frozenset[int]:
    if bare(text) == "all":
        return frozenset()
    numbers: set[int] = set()
    for word in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,9})(?:\s*-\s*(\d{1,9}))?\s*", word, re.ASCII)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last <= _GREATEST_NUMBER:
            raise UsageError(
                f"can't pick the number {text!r}: give numbers from 1 to {_GREATEST_NUMBER:,}, "
                "such as 2 or 1,3 or 2-5, or give all"
            )
        numbers.update(range(first, last + 1))
    return frozenset(numbers)


pick = checked(make_pick)
"""Its name in the Python API."""
