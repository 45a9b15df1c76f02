"""The events of a run in which many aircraft share channels. `node` is the aircraft."""

from typing import Any, Literal

from aerorig.core.models import Model
from aerorig.events.of_runs import BurstOnAir, RunEvent


class Limits(Model):
    """A time budget."""

    title: str
    nominal_s: float
    expiry_s: float
    expiry_share: float


class StationSite(Model):
    name: str
    channel: str
    latitude: float
    longitude: float


class AirspaceStarted(RunEvent):
    event: Literal["airspace-started"] = "airspace-started"
    stated: dict[str, Any]
    """The fields of the result that are settings."""
    scenario: dict[str, Any]
    traffic: dict[str, Any]
    counted_s: tuple[float, float]
    """What begins between these times is measured. The warm-up comes before them."""
    stations: list[StationSite]
    budgets: dict[str, Limits]


class FlightEntered(RunEvent):
    event: Literal["flight-entered"] = "flight-entered"
    track: list[tuple[float, float, float, float]]
    """Time, latitude, longitude and height in metres."""


class FlightServed(RunEvent):
    """From now on the aircraft has traffic, and needs a session."""

    event: Literal["flight-served"] = "flight-served"


class FlightLeft(RunEvent):
    """It begins no more transactions. It goes off the air once those that are open have ended."""

    event: Literal["flight-left"] = "flight-left"


class FlightGone(RunEvent):
    event: Literal["flight-gone"] = "flight-gone"


class Attached(RunEvent):
    """The aircraft now uses the link `link_id`."""

    event: Literal["attached"] = "attached"
    link: str
    station: str | None
    change: Literal["entry", "handoff", "move", "same station"]
    reason: str


class Detached(RunEvent):
    event: Literal["detached"] = "detached"
    reason: str
    failed: bool
    """False if the aircraft gave it up for a better one."""


class BurstShared(BurstOnAir, RunEvent):
    """A burst was sent on a shared channel."""

    event: Literal["burst-shared"] = "burst-shared"
    channel: str


class BurstReached(RunEvent):
    """What became of a burst at the stations that it was for."""

    event: Literal["burst-reached"] = "burst-reached"
    channel: str = ""
    burst: int
    receivers: int
    decoded: int
    """How many of them decoded every frame."""
    overlapped: int
    """At how many it met another signal above the noise, or the station's own."""
    captured: int
    """How many of those decoded every frame all the same."""


class ConnectionBegun(RunEvent):
    event: Literal["connection-begun"] = "connection-begun"
    reason: str
    on_air: bool
    """False for one that stands for what happened before the aircraft came."""


class ConnectionMade(RunEvent):
    """Both sides are established."""

    event: Literal["connection-made"] = "connection-made"
    handshake: Literal["full", "resumed", "psk"]


class ConnectionEnded(RunEvent):
    event: Literal["connection-ended"] = "connection-ended"
    reason: str


class ServerRestarted(RunEvent):
    event: Literal["server-restarted"] = "server-restarted"


class TransactionBegun(RunEvent):
    event: Literal["transaction-begun"] = "transaction-begun"
    transaction: int
    kind: str
    budget: str | None


class TransactionEnded(RunEvent):
    event: Literal["transaction-ended"] = "transaction-ended"
    transaction: int
    completed: bool
    """False if it was given up."""


class AirspaceMeasured(RunEvent):
    event: Literal["airspace-result"] = "airspace-result"
    result: dict[str, Any]
