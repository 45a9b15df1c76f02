"""The bridge's counters. docs/reference/fields.md describes them."""

from typing import Literal, get_args

from pydantic import Field

from aerorig.core.models import Model

DropCause = Literal[
    "queue_full",
    "too_large",
    "too_fast",
    "too_many_flows",
    "lost",
    "link_down",
    "stopped",
    "unread",
]


class Direction(Model):
    offered: int = 0
    delivered: int = 0
    delivered_bytes: int = 0
    queued_bytes: int = 0
    refused: int = 0
    """Of the delivered ones, those that the far side's network turned away."""
    dropped: dict[DropCause, int] = Field(
        default_factory=lambda: dict.fromkeys(get_args(DropCause), 0)
    )
    """`unread` ones overflowed a socket, and so were never offered."""


class Counts(Model):
    version: Literal[1] = 1
    mode: str
    link: Literal["connecting", "up", "down", "stopped"] = "connecting"
    link_failures: int = 0
    last_failure: str | None = None
    flows: int = 0
    timing_error_s: float | None = None
    worst_late_s: float | None = None
    too_late: bool | None = None
    """These three are measured only through TUN."""
    client: Direction = Field(default_factory=Direction)
    """What the clients sent."""
    server: Direction = Field(default_factory=Direction)
