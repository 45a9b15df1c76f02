"""The bench file's [radio.vhf] and [radio.hf] tables. docs/radios.md describes them."""

from datetime import date
from typing import Annotated, Literal, TypeVar

from pydantic import BeforeValidator, Field, field_validator

from aeromodem.usrp.settings import (
    INTERNAL,
    SAMPLE_RATE_HZ,
    RadioSettings,
    format_arguments,
    parse_arguments,
)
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
    path: str | None = None
    attenuation_db: float | None = Field(None, ge=0, le=200)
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

    @field_validator("aircraft", "ground")
    @classmethod
    def _well_formed(cls, given: str) -> str:
        if not all(key and "=" not in value for key, value in parse_arguments(given).items()):
            raise ValueError("should be KEY=VALUE pairs with commas between them")
        return given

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
        )


class RadioTables(Settings):
    vhf: RadioTable | None = None
    hf: RadioTable | None = None

    @property
    def by_link(self) -> dict[str, RadioTable]:
        return {link: table for link, table in self if table is not None}
