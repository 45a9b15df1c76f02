"""The events that a log holds. docs/evidence.md describes the format."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from aerorig.evidence.bridge_counts import Counts
from aerorig.evidence.plan import AlgorithmUse, Case, Configuration, Input, Party, Requirement

Side = Literal["client", "server"]
SIDES: tuple[Side, Side] = ("client", "server")
Verdict = Literal[
    "passed",
    "failed",
    "known failure",
    "bench error",
    "input error",
    "skipped",
    "not applicable",
    "waived",
    "not run",
]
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
]


def other(side: Side) -> Side:
    return "server" if side == "client" else "client"


class Event(BaseModel):
    model_config = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")

    event: str


class LogStarted(Event):
    event: Literal["log-started"] = "log-started"
    format: Literal["aerorig-events"] = "aerorig-events"
    version: Literal[1, 2] = 2
    unix_time_s: float


class LogEnded(Event):
    """Missing from the log of a program that was interrupted."""

    event: Literal["log-ended"] = "log-ended"


class Configured(Event):
    event: Literal["configured"] = "configured"
    configuration: Configuration
    requirements: list[Requirement]


class InputKept(Event):
    event: Literal["input"] = "input"
    input: Input


class BenchDescribed(Event):
    """For a test that uses the targets but no link."""

    event: Literal["bench"] = "bench"
    bench: dict[str, Any]


class AlgorithmUsed(Event):
    event: Literal["algorithm"] = "algorithm"
    algorithm: AlgorithmUse


class PartitionChanged(Event):
    """A crypto partition was loaded, signalled or ended."""

    event: Literal["partition"] = "partition"
    side: Side
    settings: dict[str, Any]
    state: dict[str, Any]


class TestPlanned(Event):
    event: Literal["test-planned"] = "test-planned"
    case: Case


class TestStarted(Event):
    event: Literal["test-started"] = "test-started"
    id: str
    test: str
    unix_time_s: float


class Checked(Event):
    event: Literal["check"] = "check"
    run: int | None = Field(default=None, description="The test's latest handshake, if any.")
    name: str
    value: Any
    unit: str | None
    relation: str
    limit: Any
    margin: float | None = Field(default=None, description="To the limit; negative if past it.")
    passed: bool
    expected: bool = Field(default=False, description="It was to fail, on a seeded fault.")
    judges: list[Party] = Field(default=[], description="Whose behaviour it is a check of.")

    @property
    def complaint(self) -> str:
        unit = f" {self.unit}" if self.unit else ""
        wanted = f"{self.relation} {self.limit}{unit}"
        return f"{self.name} is {self.value}{unit}, but should be {wanted}"


class KnownFailure(Event):
    """A check of the running test failed, and the cause is a defect that is known."""

    event: Literal["known-failure"] = "known-failure"
    reference: str
    summary: str
    url: str | None

    def __str__(self) -> str:
        return f"{self.reference} ({self.summary}){f' {self.url}' if self.url else ''}"


class TestEnded(Event):
    event: Literal["test-ended"] = "test-ended"
    id: str
    test: str
    robot_id: str
    """The test's id in Robot's output.xml."""
    verdict: Verdict
    message: str
    problem_reports: list[str]
    elapsed_s: float = 0.0
    set_aside: list[str] = []
    """The pass criteria in branches that gave way to another, or are another variant's."""


class Faulted(Event):
    """Something that went wrong outside a test's own steps."""

    event: Literal["fault"] = "fault"
    source: str
    message: str
    verdict: Verdict
    test: str | None = Field(description="The test that was running, whose verdict it enters.")
    overturns: list[str] = Field(default=[], description="Tests that had passed until then.")


class RunEvent(Event):
    """Something within a run. The log fills in the run's number, and the time on its clock."""

    run: int = 0
    time_s: float = 0.0


class RunStarted(RunEvent):
    event: Literal["run-started"] = "run-started"
    origin_s: float = 0.0
    """Where the run's clock starts on the log's time base: in real time on the wall clock, and
    otherwise just after the run before."""
    unix_time_s: float = 0.0
    """The PC's time then, which places the run among the console logs and Robot's."""
    seed: int
    mode: str
    clock: str
    bench: dict[str, Any]
    link: dict[str, Any]
    addresses: dict[Side, tuple[str, int]]

    def address(self, side: Side, flow: int) -> tuple[str, int]:
        """Give a side's address on the link. Each of a bridge's clients has the next port."""
        host, port = self.addresses[side]
        return host, port + flow % (2**16 - port) if side == "client" else port


class LinkChanged(RunEvent):
    event: Literal["link"] = "link"
    station: str
    up: bool
    reason: str | None = None


class LinkNoted(RunEvent):
    event: Literal["link-notice"] = "link-notice"
    station: str
    what: str
    details: dict[str, str | int | float]


class BurstSent(RunEvent):
    event: Literal["burst-sent"] = "burst-sent"
    burst: int
    station: str
    start_s: float
    end_s: float
    frames: tuple[bytes, ...]
    labels: tuple[str, ...]
    resent_frames: int
    bit_rate: int | None
    slots: int | None


class BurstHeard(RunEvent):
    event: Literal["burst-heard"] = "burst-heard"
    burst: int | None
    """None if no station of the rig sent such frames."""
    station: str
    intact_frames: int
    snr_db: float | None


class BurstPicture(BaseModel):
    spectrum_db: list[float] = Field(description="In equal steps across the sample rate.")
    constellation: list[tuple[float, float]]


class BurstRecorded(RunEvent):
    event: Literal["burst-recorded"] = "burst-recorded"
    burst: int
    sender: str
    frames: int
    frames_lost: int
    file: str | None = Field(default=None, description="The SigMF metadata, in the bundle.")
    omitted: str | None = Field(default=None, description="Why there is no file.")
    sample_rate_hz: float | None = None
    picture: BurstPicture | None = None


class HandshakeStarted(RunEvent):
    event: Literal["handshake-started"] = "handshake-started"
    profile: dict[str, Any]
    timers_s: dict[Side, float | None]
    certificate_time: int


class SealingStarted(RunEvent):
    """This run carries sealed messages, and has no handshake."""

    event: Literal["sealing-started"] = "sealing-started"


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
    """IPv6 and UDP header bytes charged to the link; 0 if it never got there."""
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


class ProgramPrinted(RunEvent):
    """Standard output and error of a user's own command, up to 1 MiB a run."""

    event: Literal["program-output"] = "program-output"
    side: Side
    text: str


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


AnyEvent = Annotated[
    LogStarted
    | LogEnded
    | Configured
    | InputKept
    | BenchDescribed
    | AlgorithmUsed
    | PartitionChanged
    | TestPlanned
    | TestStarted
    | Checked
    | KnownFailure
    | TestEnded
    | Faulted
    | RunStarted
    | LinkChanged
    | LinkNoted
    | BurstSent
    | BurstHeard
    | BurstRecorded
    | HandshakeStarted
    | SealingStarted
    | SealedMeasured
    | OpenedAgain
    | DatagramSent
    | DatagramReleased
    | FaultPlanned
    | FaultInjected
    | ChannelFaded
    | EndpointRestarted
    | KeyUpdateOrdered
    | DatagramDelivered
    | DatagramLost
    | TimerExpired
    | KeyLogged
    | EndpointChanged
    | MessageSent
    | MessageReceived
    | ProgramPrinted
    | ProgramCrashed
    | BridgeCounted
    | Measured,
    Field(discriminator="event"),
]
