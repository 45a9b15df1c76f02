"""The keys of a scenario file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from aerorig.air.coverage import VhfCoverage
from aerorig.core.settings import Settings
from aerorig.network.roaming import HandoffRules
from aerorig.protocols.dtls.profile import Names
from aerorig.protocols.dtls.standing.service import SessionRules

MOST_AIRCRAFT = 2000
LONGEST_S = 7 * 86_400
HF_WARM_UP_S = 900.0
NO_SECURITY = "none"
"""The name of the profile that stands for plain UDP."""

Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Altitude = Annotated[float, Field(ge=-1500, le=70_000)]
Speed = Annotated[float, Field(ge=10, le=1500)]


def _as_range(given: object) -> object:
    return given if isinstance(given, list | tuple) else [given, given]


class Sector(Settings):
    """A circle that aircraft cross in straight lines, evenly from every direction."""

    latitude: Latitude
    longitude: Longitude
    radius_nm: float = Field(ge=5, le=3000)
    altitude_ft: Annotated[tuple[Altitude, Altitude], BeforeValidator(_as_range)] = (
        29_000,
        41_000,
    )
    speed_kt: Speed = 450


class RouteSettings(Settings):
    waypoints: tuple[tuple[Latitude, Longitude, Altitude], ...] = ()
    csv: str | None = None
    speed_kt: Speed = 450
    share: float = Field(1.0, gt=0, le=10**6)
    links: Names = ()

    @model_validator(mode="after")
    def _has_one_track(self) -> Self:
        if bool(self.waypoints) == bool(self.csv):
            raise ValueError("a route needs either waypoints or csv")
        return self


class StationSettings(Settings):
    name: str = Field(min_length=1, max_length=40)
    link: Literal["vhf", "hf"] = "vhf"
    latitude: Latitude
    longitude: Longitude
    height_m: float = Field(30.0, ge=0, le=9000)
    frequency_khz: int | None = Field(None, ge=2000, le=30_000)

    @model_validator(mode="after")
    def _hf_has_a_frequency(self) -> Self:
        if (self.link == "hf") != (self.frequency_khz is not None):
            raise ValueError("an HF station needs frequency_khz, and a VHF station has none")
        return self


class RestartSettings(Settings):
    at_s: float = Field(ge=0, le=LONGEST_S)
    keeps_tickets: bool = False
    """Whether the server's ticket keys and stored sessions outlast the restart, so that aircraft
    can resume. A server loses them unless it was built to save them."""
    reconnect: Literal["at-once", "spread", "on-demand", "paced", "unannounced"] = "at-once"
    spread_s: float = Field(300.0, gt=0, le=LONGEST_S)
    at_a_time: int = Field(4, ge=1, le=MOST_AIRCRAFT)


class ScenarioFile(Settings):
    version: Literal[1] = 1
    description: str = ""
    aircraft: int = Field(1, ge=1)
    duration_s: float = Field(3600.0, gt=0, le=LONGEST_S)
    warm_up_s: float = Field(240.0, ge=10, le=86_400)
    """The time before the measurement, in which the first aircraft get their links. Where aircraft
    use HF, whose logons are slow, the default is 900."""
    join_s: float = Field(240.0, ge=1, le=86_400)
    """An aircraft's traffic begins with its first link, or else this long after it has entered."""
    traffic: str = "continental"
    traffic_scale: float = Field(1.0, ge=0.01, le=100)
    links: Names = Field(("vhf",), min_length=1)
    equipment: str = "deployed"
    conditions: str = "operational"
    profile: str | None = None
    dtls: dict[str, Any] = Field(default_factory=dict)
    link: dict[str, dict[str, Any]] = Field(default_factory=dict)
    radio: VhfCoverage = VhfCoverage()
    handoff: HandoffRules = HandoffRules()
    sessions: SessionRules = SessionRules()
    restart: RestartSettings | None = None
    sector: Sector | None = None
    route: list[dict[str, Any]] = Field(default_factory=list, max_length=MOST_AIRCRAFT)
    station: list[dict[str, Any]] = Field(default_factory=list, max_length=127)

    @field_validator("aircraft")
    @classmethod
    def _within_the_limit(cls, given: int) -> int:
        if given > MOST_AIRCRAFT:
            raise ValueError(f"the limit is {MOST_AIRCRAFT:,} aircraft")
        return given


TABLES = ("radio", "handoff", "sessions", "restart", "sector")
"""Those whose keys can be set one by one, as `radio.busy_dbm`."""
PLAIN_KEYS = tuple(
    key
    for key in ScenarioFile.model_fields
    if key not in (*TABLES, "version", "description", "dtls", "link", "route", "station")
)
