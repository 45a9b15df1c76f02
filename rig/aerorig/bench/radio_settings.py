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
    """118 to 137 MHz on VHF, 2.8 to 22 MHz on HF, or a test frequency. HFDL's signal lies 1440
    Hz above it."""
    aircraft: str
    """UHD's device arguments for the aircraft's radio: `type=b200,serial=…`, or `type=usrp2`,
    `x300`, `n3xx`, `e3xx` or `x4xx` with `addr=…`."""
    ground: str
    """The same for the ground's radio."""
    both: str | None = None
    """The arguments of one radio that is cabled to itself, in place of `aircraft` and `ground`."""
    path: str | None = None
    """Must be `"cabled"`: your statement that nothing is radiated."""
    attenuation_db: float | None = Field(None, ge=0, le=200)
    """The fixed attenuation between the radios, which must be stated."""
    attenuator_command: str | None = None
    """A shell command that sets a programmable attenuator. `{db}` stands for the decibels."""
    search: bool = False
    """Whether to allow device arguments that make UHD broadcast on the network."""
    sample_rate_hz: float = Field(SAMPLE_RATE_HZ, ge=48e3, le=2e6)
    """The rate to ask the devices for. The rig uses the rate that they really give."""
    virtual_clock: Literal["wall", "stepped"] = "wall"
    """For virtual radios: whether their time is real, or moves in steps that wait for the host."""

    daughterboard: Each[Literal["lf", "wbx", "ubx"]] = Field(default_factory=dict)
    """The board in an N2x0 or X3x0, so that its range is checked before the radio opens. Another
    board in its place is a bench fault."""
    tx_gain_db: Each[Gain] = Field(default_factory=dict)
    """The transmit gain. Unset, it is 0."""
    rx_gain_db: Each[Gain] = Field(default_factory=dict)
    """The receive gain. Unset, it is 0."""
    subdev: Each[str] = Field(default_factory=dict)
    """UHD's subdevice. Unset, it is UHD's choice, or connector A alone on an LF board."""
    tx_antenna: Each[str] = Field(default_factory=dict)
    """The port that transmits. Unset, it is UHD's choice, or connector A on an LF board."""
    rx_antenna: Each[str] = Field(default_factory=dict)
    """The port that receives, with the same default."""
    clock_source: Each[Source] = Field(default_factory=dict)
    """The source of the frequency reference. Unset, it is `internal`."""
    time_source: Each[Source] = Field(default_factory=dict)
    """The source of the pulse per second. Unset, it is `internal`."""
    tx_lead_s: Each[Annotated[float, Field(ge=0, le=1)]] = Field(default_factory=dict)
    """How long before a burst the host decides on it. The longer of the two radios' counts.
    Unset, it is 0.05."""
    calibrated_until: Each[date] = Field(default_factory=dict)
    """The end of the radio's calibration, which each run records. A run for credit needs it."""
    fallback: Each[bool] = Field(default_factory=dict)
    """Whether the link may run in loopback when neither radio is attached. Unset, it may."""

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
    """The radios of the VHF link."""
    hf: RadioTable | None = None
    """The radios of the HF link."""

    @property
    def by_link(self) -> dict[str, RadioTable]:
        return {link: table for link, table in self if table is not None}
