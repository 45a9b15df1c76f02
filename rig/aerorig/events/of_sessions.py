"""The events of a session between two nodes."""

from typing import Any, Literal

from aerorig.core.ids import Side
from aerorig.events.bridge_counts import Counts
from aerorig.events.of_runs import Addresses, RunEvent

FaultKind = Literal[
    "lose",
    "duplicate",
    "reorder",
    "reverse",
    "delay",
    "corrupt",
    "alter",
    "replay",
    "restart",
    "fade",
    "depart",
]


class SessionOpened(RunEvent):
    event: Literal["session-opened"] = "session-opened"
    protocol: str
    nodes: dict[Side, str]
    addresses: Addresses


class SessionRouted(RunEvent):
    """From now on, the session is on the link `link_id`."""

    event: Literal["session-routed"] = "session-routed"


class SessionMoved(RunEvent):
    """A test has carried it on over a new link, which is up."""

    event: Literal["session-moved"] = "session-moved"
    link: str
    handoff: bool


class HandshakeStarted(RunEvent):
    event: Literal["handshake-started"] = "handshake-started"
    profile: dict[str, Any]
    timers_s: dict[Side, float | None]
    certificate_time: int


class SealingStarted(RunEvent):
    """This run carries sealed messages, and has no handshake."""

    event: Literal["sealing-started"] = "sealing-started"


class SealOrdered(RunEvent):
    event: Literal["seal-ordered"] = "seal-ordered"
    sender: Side
    suite: str
    hpke_mode: str
    overhead_bytes: int
    """What that suite ought to add."""
    plaintext_bytes: int
    mtu: int


class SealedReported(RunEvent):
    """What the applications said of the latest message."""

    event: Literal["sealed-reported"] = "sealed-reported"
    failure: str | None = None
    stop: str | None = None
    """Why the link never fell idle."""
    seal_cpu_s: float | None = None
    open_cpu_s: float | None = None


class SealedMeasured(RunEvent):
    event: Literal["sealed-result"] = "sealed-result"
    result: dict[str, Any]


class OpenedAgain(RunEvent):
    """The rig gave a receiver a message that had arrived, with something about it changed."""

    event: Literal["opened-again"] = "opened-again"
    change: str
    recipient: str
    sender_key_sha256: str
    sealed: bytes
    plaintext: bytes | None


class DatagramSent(RunEvent):
    event: Literal["datagram-sent"] = "datagram-sent"
    datagram: int
    sender: Side
    payload: bytes
    header_bytes: int
    """IPv6 and UDP header bytes charged to the link; 0 if it never got there, or has its own."""
    dropped: bool
    """Whether the rig lost it on purpose, above the link layer."""
    flow: int = 0
    """Which of a bridge's clients it is from, or for."""
    altered: bytes | None = None
    """What the rig put on the link in place of the payload."""
    held: bool = False
    """Whether the rig kept it from the link, until a `datagram-released`."""
    copy_of: int | None = None
    """If the rig sent it and DTLS did not, the datagram that it repeats."""
    at_s: float | None = None
    """When a kernel sent it into a TUN device, which is before the rig learnt of it."""

    @property
    def happened_s(self) -> float:
        return self.time_s if self.at_s is None else self.at_s

    @property
    def on_link(self) -> bytes:
        return self.payload if self.altered is None else self.altered


class DatagramReleased(RunEvent):
    event: Literal["datagram-released"] = "datagram-released"
    datagram: int


class FaultPlanned(RunEvent):
    event: Literal["fault-planned"] = "fault-planned"
    fault: int
    kind: FaultKind
    what: str
    picks: list[int]
    """The numbers of the datagrams or messages that it names. Empty for all that fit."""


class FaultInjected(RunEvent):
    event: Literal["fault-injected"] = "fault-injected"
    fault: int
    kind: FaultKind
    pick: int
    """Which of the fault's picks this is for; 0 for a change that only goes with one."""
    side: Side
    datagram: int | None
    what: str


class ChannelFaded(RunEvent):
    event: Literal["channel-faded"] = "channel-faded"
    fault: int
    until_s: float
    depth_db: float | None
    """None is an outage."""


class EndpointRestarted(RunEvent):
    """It has lost its session, and is handshaking again. Its link stays up."""

    event: Literal["endpoint-restarted"] = "endpoint-restarted"
    side: Side


class KeyUpdateOrdered(RunEvent):
    event: Literal["key-update-ordered"] = "key-update-ordered"
    side: Side
    both: bool


class DatagramDelivered(RunEvent):
    event: Literal["datagram-delivered"] = "datagram-delivered"
    datagram: int
    intact: bool
    """False if a damaged frame passed its checksum, and so changed the datagram."""


class DatagramLost(RunEvent):
    """To `loss`, when it would have been delivered; or with a frame that no link layer resends."""

    event: Literal["datagram-lost"] = "datagram-lost"
    datagram: int


class TimerExpired(RunEvent):
    event: Literal["timer-expired"] = "timer-expired"
    side: Side
    datagrams_in_transit: int
    """Above 0, the link was still carrying datagrams: the timer was shorter than the link needs."""


class KeyLogged(RunEvent):
    event: Literal["key"] = "key"
    line: str
    side: Side | None = None
    """Who logged it."""


class EndpointChanged(RunEvent):
    event: Literal["endpoint"] = "endpoint"
    side: Side
    state: str
    error: str | None
    at_s: float | None = None
    """When the change happened, if that was before the rig learnt of it."""

    @property
    def happened_s(self) -> float:
        return self.time_s if self.at_s is None else self.at_s


class MessageSent(RunEvent):
    event: Literal["message-sent"] = "message-sent"
    side: Side
    data: bytes


class MessageReceived(RunEvent):
    event: Literal["message-received"] = "message-received"
    side: Side
    data: bytes


MOST_PRINTED_BYTES = 2**20


class ProgramPrinted(RunEvent):
    """Standard output and error of a user's own command, up to 1 MiB a run."""

    event: Literal["program-output"] = "program-output"
    side: Side
    text: str


class ProgramComputed(RunEvent):
    """The CPU time that the kernel charged to a user's own program for its handshake."""

    event: Literal["program-computed"] = "program-computed"
    side: Side
    cpu_ns: int


class ProgramCrashed(RunEvent):
    """A user's own program died, or left a session that nothing had ended."""

    event: Literal["program-crashed"] = "program-crashed"
    side: Side
    how: str


class BridgeCounted(RunEvent):
    event: Literal["bridge-counts"] = "bridge-counts"
    counts: Counts


class Measured(RunEvent):
    event: Literal["result"] = "result"
    result: dict[str, Any]
