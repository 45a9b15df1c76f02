"""What a trial logs besides its datagrams: the scripted peer meets the stack under test."""

from typing import Any, Literal

from aerorig.core.ids import Side
from aerorig.events.of_runs import RunEvent


class TrialStarted(RunEvent):
    """Each departure of the script is a planned fault."""

    event: Literal["trial-started"] = "trial-started"
    side: Side
    """The peer's."""
    echoes: bool
    """Whether the stack shows what it has accepted by sending it back."""
    seeded: bool = True
    """Whether an agent's keys come from the run's seed."""


class PeerWrote(RunEvent):
    """What the latest datagram holds."""

    event: Literal["peer-wrote"] = "peer-wrote"
    side: Side
    datagram: int
    records: list[tuple[str, int, int]]
    """Each with its message's name, its epoch and its sequence number."""
    data: bytes | None = None
    purpose: Literal["opening", "scripted", "closing"] | None = None
    """Of its application data. The rig's own shows whether the stack takes data, before and after
    what the script does once the handshake is over."""


class PeerRead(RunEvent):
    """A record of the stack's, as the peer's keys open it."""

    event: Literal["peer-read"] = "peer-read"
    side: Side
    names: list[str]
    resent: list[str] = []  # noqa: RUF012
    """The names of the fragments that bring nothing new."""
    differs: bool = False
    """Whether a fragment has other bytes, or another epoch, than its first copy."""
    epoch: int | None = None
    sequence: int | None = None
    version: str | None = None
    connection_id: bytes = b""
    acknowledges: list[tuple[int, int]] = []  # noqa: RUF012
    alert: str | None = None
    fatal: bool = False


class TrialMeasured(RunEvent):
    event: Literal["trial-result"] = "trial-result"
    result: dict[str, Any]
