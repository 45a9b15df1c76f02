"""Everything that a user can set on the HF link."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from aerorig.core.models import Model
from aerorig.links.hfdl.load import frames_between_openings
from aerorig.links.hfdl.modes import RATES
from aerorig.links.hfdl.slots import FRAME_S


def _number_from_text(value: Any) -> Any:
    """The command line gives text, which Pydantic doesn't match against a literal number."""
    return int(value) if isinstance(value, str) and value.strip().isdecimal() else value


Rate = Annotated[Literal[300, 600, 1200, 1800, "adaptive"], BeforeValidator(_number_from_text)]


class HfdlParameters(Model):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    rate: Rate = Field(
        default=1800,
        description="Bit/s of every burst but the squitters, or 'adaptive'.",
    )
    top_rate: Annotated[Literal[300, 600, 1200, 1800], BeforeValidator(_number_from_text)] = Field(
        default=1800,
        description="The fastest that an adaptive rate becomes.",
    )
    load: float = Field(
        default=0.0,
        ge=0,
        lt=1,
        description="Share of slots 1-12 that other traffic takes.",
    )
    load_uplink_share: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="Share of the other traffic that is uplinks.",
    )
    ground_station_id: int = Field(
        default=7,
        ge=1,
        le=127,
        description="The ground station's ID.",
    )
    aircraft_address: int = Field(
        default=0xA1B2C3,
        ge=1,
        le=0xFFFFFE,
        description="The aircraft's 24-bit ICAO address.",
    )
    random_access_slots: int = Field(
        default=1,
        ge=1,
        le=4,
        description="Slots of a busy frame that stay open for random access.",
    )
    standing_uplink_slots: int = Field(
        default=2,
        ge=0,
        le=10,
        description="Spare slots of a frame that the ground keeps for uplinks not yet queued.",
    )
    random_access_window: int = Field(
        default=4,
        ge=1,
        le=12,
        description="The aircraft draws one of the next so many random-access slots.",
    )
    backoff_frames: int = Field(
        default=3,
        ge=0,
        le=16,
        description="Longest back-off after a random-access burst was not heard.",
    )
    squitter_timeout_frames: int = Field(
        default=8,
        ge=2,
        le=1000,
        description="Frames without a squitter after which the aircraft gives up.",
    )
    logon_timeout_frames: int = Field(
        default=20,
        ge=5,
        le=1000,
        description="Frames after which the aircraft gives up logging on.",
    )
    acknowledgement_timeout_frames: int = Field(
        default=20,
        ge=5,
        le=1000,
        description="Frames with data waiting and none acknowledged, after which a side gives up.",
    )
    rate_up_share: float = Field(
        default=0.9,
        gt=0.7,
        le=1,
        description="An adaptive rate rises when at least this share of LPDUs got through.",
    )
    rate_down_share: float = Field(
        default=0.6,
        gt=0,
        le=0.7,
        description="An adaptive rate falls when less than this share of LPDUs got through.",
    )
    rate_up_wait_reports: int = Field(
        default=8,
        ge=1,
        le=64,
        description="Most good reports that an adaptive rate waits for after rises have failed.",
    )
    prepare_s: float = Field(
        default=0.05,
        ge=0,
        le=0.5,
        description="How long before the host's transmit lead a burst is made.",
    )
    decode_s: float = Field(
        default=0.05,
        ge=0,
        le=0.4,
        description="Longest time from the end of a burst until the modem has handed it over.",
    )

    @property
    def rates(self) -> tuple[int, ...]:
        """The rates that a station may use. It starts at the first."""
        if self.rate != "adaptive":
            return (self.rate,)
        return tuple(rate for rate in RATES if rate <= self.top_rate)

    def patience_s(self, frames: int) -> float:
        """Give a time-out, stretched where other traffic takes whole frames."""
        return frames * frames_between_openings(self.load) * FRAME_S
