"""The events of a run, and of its links."""

from typing import Any, Literal

from pydantic import Field

from aerorig.core.ids import Side
from aerorig.core.models import Model
from aerorig.events.base import Event

Addresses = dict[Side, tuple[str, int]]


def flow_address(addresses: Addresses, side: Side, flow: int) -> tuple[str, int]:
    """Give a side's address on the link. Each of a bridge's clients has the next port."""
    host, port = addresses[side]
    return host, port + flow % (2**16 - port) if side == "client" else port


class RunEvent(Event):
    """Something within a run. The log fills in the run's number, and the time on its clock."""

    run: int = 0
    time_s: float = 0.0
    link_id: int | None = None
    session: int | None = None
    """These count from 1 within the run. A log of version 1 has neither, and no `node`."""
    node: str | None = None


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
    clock_reason: str | None = None
    bench: dict[str, Any]
    link: dict[str, Any]
    addresses: Addresses
    """With `mode`, these are of the run's first link and first session."""


class ClockChanged(RunEvent):
    """The rig could no longer hold a user's program to the simulated clock. Real time follows."""

    event: Literal["clock-changed"] = "clock-changed"
    clock: str
    """What the run counts as: the wall clock's only if no datagram had been sent."""
    reason: str


class LinkAdded(RunEvent):
    event: Literal["link-added"] = "link-added"
    settings: dict[str, Any]
    stated: dict[str, Any]
    """The fields of a result that name these settings."""
    mode: str
    nodes: dict[Side, str]


class LinkRemoved(RunEvent):
    event: Literal["link-removed"] = "link-removed"


class ChannelChanged(RunEvent):
    """The link stays up, and has these settings from now on."""

    event: Literal["channel-changed"] = "channel-changed"
    changes: dict[str, Any]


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


class BurstOnAir(Model):
    burst: int
    station: str
    start_s: float
    end_s: float
    frames: tuple[bytes, ...]
    labels: tuple[str, ...]
    resent_frames: int
    bit_rate: int | None
    slots: int | None


class BurstSent(BurstOnAir, RunEvent):
    event: Literal["burst-sent"] = "burst-sent"


class BurstHeard(RunEvent):
    event: Literal["burst-heard"] = "burst-heard"
    burst: int | None
    """None if no station of the rig sent such frames."""
    station: str
    intact_frames: int
    snr_db: float | None


class BurstPicture(Model):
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
