"""The bench file's [radio.vhf] and [radio.hf] tables. docs/reference/radios.md describes them."""

from datetime import date
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, field_validator, model_validator

from aeromodem.usrp.emulator import is_emulated
from aeromodem.usrp.settings import (
    INTERNAL,
    SAMPLE_RATE_HZ,
    RadioSettings,
    format_arguments,
    parse_arguments,
)
from aerorig.bench.attenuator import PLACEHOLDER
from aerorig.core.redaction import REMOVED
from aerorig.core.settings import Settings

End = Literal["aircraft", "ground"]
ENDS: tuple[End, End] = ("aircraft", "ground")
DEFAULT_LEAD_S = 0.05

Value = TypeVar("Value")


def _for_both(given: object) -> object:
    return given if isinstance(given, dict) else dict.fromkeys(ENDS, given)


Each = Annotated[dict[End, Value], BeforeValidator(_for_both)]
"""One value for both radios, or ``{ aircraft = …, ground = … }``."""
Gain = Annotated[float, Field(ge=0, le=100, strict=True)]
Source = Literal["internal", "external", "gpsdo", "mimo"]


class RadioTable(Settings):
    frequency_hz: float = Field(gt=0)
    aircraft: str
    ground: str
    both: str | None = None
    """One radio, cabled to itself, in place of those two."""
    path: str | None = None
    attenuation_db: float | None = Field(None, ge=0, le=200)
    attenuator_command: str | None = None
    search: bool = False
    sample_rate_hz: float = Field(SAMPLE_RATE_HZ, ge=48e3, le=2e6)
    virtual_clock: Literal["wall", "stepped"] = "wall"

    daughterboard: Each[Literal["lf", "wbx", "ubx"]] = Field(default_factory=dict)
    tx_gain_db: Each[Gain] = Field(default_factory=dict)
    rx_gain_db: Each[Gain] = Field(default_factory=dict)
    subdev: Each[str] = Field(default_factory=dict)
    tx_antenna: Each[str] = Field(default_factory=dict)
    rx_antenna: Each[str] = Field(default_factory=dict)
    clock_source: Each[Source] = Field(default_factory=dict)
    time_source: Each[Source] = Field(default_factory=dict)
    tx_lead_s: Each[Annotated[float, Field(ge=0, le=1)]] = Field(default_factory=dict)
    calibrated_until: Each[date] = Field(default_factory=dict)
    fallback: Each[bool] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _one_radio_is_both(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and isinstance(both := given.get("both"), str)):
            return given
        if any(given.get(end, both) != both for end in ENDS):
            raise ValueError("give `both` for one radio, or `aircraft` and `ground` for two")
        return given | dict.fromkeys(ENDS, both)

    @model_validator(mode="after")
    def _one_radio_has_one_setting(self) -> Self:
        for key, value in self:
            if self.both and isinstance(value, dict) and value.get(ENDS[0]) != value.get(ENDS[1]):
                raise ValueError(f"one radio serves both stations, so give {key} one value")
        return self

    @field_validator("aircraft", "ground")
    @classmethod
    def _well_formed(cls, given: str) -> str:
        if not all(key and "=" not in value for key, value in parse_arguments(given).items()):
            raise ValueError("should be KEY=VALUE pairs with commas between them")
        return given

    @field_validator("attenuator_command")
    @classmethod
    def _takes_a_value(cls, given: str | None) -> str | None:
        if given not in (None, REMOVED) and PLACEHOLDER not in str(given):
            raise ValueError(f"should hold {PLACEHOLDER}, where the decibels go")
        return given

    @property
    def emulated(self) -> bool:
        """Whether the rig itself is to emulate these radios."""
        return all(is_emulated(self.arguments(end)) for end in ENDS)

    def arguments(self, end: End) -> dict[str, str]:
        return parse_arguments(self.aircraft if end == "aircraft" else self.ground)

    def settings(self, end: End, arguments: dict[str, str], lo_offset_hz: float) -> RadioSettings:
        return RadioSettings(
            format_arguments(arguments),
            self.frequency_hz,
            lo_offset_hz,
            self.sample_rate_hz,
            self.tx_gain_db.get(end, 0.0),
            self.rx_gain_db.get(end, 0.0),
            self.subdev.get(end),
            self.tx_antenna.get(end),
            self.rx_antenna.get(end),
            self.clock_source.get(end, INTERNAL),
            self.time_source.get(end, INTERNAL),
            self.daughterboard.get(end),
        )


class RadioTables(Settings):
    vhf: RadioTable | None = None
    hf: RadioTable | None = None

    @property
    def by_link(self) -> dict[str, RadioTable]:
        return {link: table for link, table in self if table is not None}
