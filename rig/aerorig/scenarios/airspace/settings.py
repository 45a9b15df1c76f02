"""The keys of a scenario file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from aerorig.air.coverage import VhfCoverage
from aerorig.core.settings import Settings
from aerorig.network.handoff_rules import HandoffRules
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
    """The latitude of the circle's centre, in degrees north."""
    longitude: Longitude
    """Its longitude, in degrees east."""
    radius_nm: float = Field(ge=5, le=3000)
    """Its radius, in nautical miles."""
    altitude_ft: Annotated[tuple[Altitude, Altitude], BeforeValidator(_as_range)] = (
        29_000,
        41_000,
    )
    """The lowest and highest altitude. Each aircraft draws one between them. One number gives
    that to all."""
    speed_kt: Speed = 450
    """The speed over the ground, in knots."""


class RouteSettings(Settings):
    waypoints: tuple[tuple[Latitude, Longitude, Altitude], ...] = ()
    """Points of latitude, longitude and altitude in feet, joined by great circles."""
    csv: str | None = None
    """In place of `waypoints`: a CSV file of positions."""
    speed_kt: Speed = 450
    """The speed over the ground, in knots, unless the CSV file has times."""
    share: float = Field(1.0, gt=0, le=10**6)
    """This route's weight among the aircraft that enter."""
    links: Names = ()
    """The links of the aircraft on this route. Unset, they are the scenario's."""

    @model_validator(mode="after")
    def _has_one_track(self) -> Self:
        if bool(self.waypoints) == bool(self.csv):
            raise ValueError("a route needs either waypoints or csv")
        return self


class StationSettings(Settings):
    name: str = Field(min_length=1, max_length=40)
    """What the report calls the station."""
    link: Literal["vhf", "hf"] = "vhf"
    """The link that it serves. All VHF stations share one channel."""
    latitude: Latitude
    """Its latitude, in degrees north."""
    longitude: Longitude
    """Its longitude, in degrees east."""
    height_m: float = Field(30.0, ge=0, le=9000)
    """The antenna's height, which sets the radio horizon."""
    frequency_khz: int | None = Field(None, ge=2000, le=30_000)
    """The frequency of an HF station, which needs one. A VHF station has none."""

    @model_validator(mode="after")
    def _hf_has_a_frequency(self) -> Self:
        if (self.link == "hf") != (self.frequency_khz is not None):
            raise ValueError("an HF station needs frequency_khz, and a VHF station has none")
        return self


class RestartSettings(Settings):
    at_s: float = Field(ge=0, le=LONGEST_S)
    """When the server loses its sessions. The links stay up."""
    keeps_tickets: bool = False
    """Whether the server's ticket keys and stored sessions outlast the restart, so that aircraft
    can resume. A server loses them unless it was built to save them."""
    reconnect: Literal["at-once", "spread", "on-demand", "paced", "unannounced"] = "at-once"
    """When each aircraft comes back: at the restart; at a random time within `spread_s`; the
    same, or sooner if it has a message; when the ground calls it; or once it has given up a
    transaction."""
    spread_s: float = Field(300.0, gt=0, le=LONGEST_S)
    """For `spread` and `on-demand`: the time within which all aircraft come back."""
    at_a_time: int = Field(4, ge=1, le=MOST_AIRCRAFT)
    """For `paced`: how many aircraft the ground calls at once."""


class ScenarioFile(Settings):
    version: Literal[1] = 1
    """The version of this file format."""
    description: str = ""
    """A text for the report."""
    aircraft: int = Field(1, ge=1)
    """How many aircraft fly at a time, up to 2,000. Another enters as one leaves."""
    duration_s: float = Field(3600.0, gt=0, le=LONGEST_S)
    """The time that is measured."""
    warm_up_s: float = Field(240.0, ge=10, le=86_400)
    """The time before the measurement, in which the first aircraft get their links. Where aircraft
    use HF, whose logons are slow, the default is 900."""
    join_s: float = Field(240.0, ge=1, le=86_400)
    """An aircraft's traffic begins with its first link, or else this long after it has entered."""
    traffic: str = "continental"
    """A traffic file, or a shipped one's name."""
    traffic_scale: float = Field(1.0, ge=0.01, le=100)
    """A factor on the traffic's rates."""
    links: Names = Field(("vhf",), min_length=1)
    """The aircraft's links, in the order of preference. All but VHF are always in range."""
    equipment: str = "deployed"
    """The links' preset of equipment: `deployed` or `ideal`."""
    conditions: str = "operational"
    """The links' preset of conditions: `operational` or `quiet`. The aircraft take the place of
    a radio link's `load`, and their positions that of VHF's `snr_db`."""
    profile: str | None = None
    """A profile's name or file, or `none` for plain UDP. Unset, every key has its default."""
    dtls: dict[str, Any] = Field(default_factory=dict)
    """Keys that override the profile's. `--profile` replaces these too."""
    link: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Link settings, as `[link.vhf]`, which override the bench's."""
    radio: VhfCoverage = VhfCoverage()
    """The power and sensitivity of the VHF radios."""
    handoff: HandoffRules = HandoffRules()
    """When an aircraft changes its ground station or its link."""
    sessions: SessionRules = SessionRules()
    """How sessions are kept up."""
    restart: RestartSettings | None = None
    """A restart of the server during the run."""
    sector: Sector | None = None
    """A circle that aircraft cross in straight lines, evenly from every direction."""
    route: list[dict[str, Any]] = Field(default_factory=list, max_length=MOST_AIRCRAFT)
    """In place of `[sector]`: a `[[route]]` for each track that aircraft follow."""
    station: list[dict[str, Any]] = Field(default_factory=list, max_length=127)
    """A `[[station]]` for each ground station. All reach the same server."""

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
