"""A link's settings: its presets, its channel, and its link layer's parameters."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from aeromodem.fading import PRESETS
from aerorig.air.loopback import Propagation
from aerorig.bench.presets import CHOICES, preset_name, preset_values
from aerorig.core.ids import AIRCRAFT
from aerorig.core.settings import Settings, unknown
from aerorig.links.headers import HeaderForm
from aerorig.links.packet import PacketLayer
from aerorig.links.station import DtlsFlight, Station

NO_FADING = "awgn"
_ALWAYS_STATED = {"rate", "channel", "load", "loss", "headers", "tx_lead_s"}


class LinkSettings(Settings):
    """What any link can be given."""

    name: ClassVar[str]

    equipment: str = "deployed"
    """The preset for radios and routers: `deployed`, or `ideal` for a best case."""
    conditions: str = "quiet"
    """The preset for the channel: `quiet`, or `operational` for other traffic with noise or
    loss."""
    headers: Literal["full", "compressed"] = "full"
    """The IPv6 and UDP headers of each datagram: `full` is 48 bytes, and `compressed` is 4."""
    context_packets: int = Field(0, ge=0, le=100)
    """How many of a flow's first packets carry the longer header that sets compression up."""
    aircraft_processing_s: float = Field(0.0, ge=0, le=60)
    """The mean time from a packet's arrival at the aircraft until DTLS has it. Each packet takes
    from 0 to twice as long."""
    ground_processing_s: float = Field(0.0, ge=0, le=60)
    """The same on the ground."""
    ground_delay_s: float = Field(0.0, ge=0, le=60)
    """The one-way delay between the ground station and the server."""
    timer_factor: float = Field(1.0, ge=1, le=100)
    """Stretches the link's DTLS timer, for a channel on which the link layer resends much."""
    tx_lead_s: float = Field(0.0, ge=0, le=1)
    """The transmit lead: how long before a burst the host must have decided on it. On radios,
    the default is the radio table's."""
    load: float = Field(0.0, ge=0, lt=1)
    """The share that other traffic takes: of the time on VHF, of slots 1 to 12 on HF, and of
    each rate on a packet link."""
    loss: float = Field(0.0, ge=0, lt=1)
    """The share of datagrams that are lost at random after crossing the link, as in a ground
    network."""
    loss_run: float | None = Field(None, ge=1, le=10_000)
    """How many datagrams `loss` takes in a row, on average. Unset, each loss is independent."""

    @model_validator(mode="wrap")
    @classmethod
    def _fill_from_presets(cls, given: Any, make: Callable[[Any], Self]) -> Self:
        """A preset's values don't count as set, so a later change of preset replaces them."""
        if not isinstance(given, dict):
            return make(given)
        values: dict[str, Any] = {}
        for setting in CHOICES:
            with suppress(ValueError):  # The field's own check names it.
                name = preset_name(setting, given.get(setting, cls.model_fields[setting].default))
                values |= preset_values(name, cls.family())
        try:
            values = cls.fill_in(values | given)
        except (TypeError, ValueError):
            make(values | given)  # If a value is wrong, the field's own check names it.
            raise
        link = make(values | given)
        link.model_fields_set.intersection_update(given)
        return link

    @classmethod
    def family(cls) -> str:
        """Name the shipped link whose presets it has: itself, or the one that it derives from."""
        shipped = (each for each in cls.__mro__ if each.__module__.startswith("aerorig."))
        return str(getattr(next(shipped), "name", ""))

    @classmethod
    def fill_in(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Add the defaults that follow from other settings."""
        return values

    @field_validator(*CHOICES, mode="before")
    @classmethod
    def _known_preset(cls, given: object, info: ValidationInfo) -> str:
        return preset_name(str(info.field_name), given)

    @model_validator(mode="after")
    def _runs_can_reach_the_loss(self) -> Self:
        if self.loss_run is not None and self.loss_run < (least := self.loss / (1 - self.loss)):
            raise ValueError(f"a loss of {self.loss:g} needs a loss_run of {least:g} or more")
        return self

    @model_validator(mode="after")
    def _has_the_conditions_that_it_states(self) -> Self:
        if self.conditions != "quiet" and not self.family():
            raise ValueError(f"it has no {self.conditions} preset; give it a load and an SNR")
        return self

    @property
    def presets(self) -> dict[str, str]:
        return {setting: getattr(self, setting) for setting in CHOICES}

    @property
    def overrides(self) -> dict[str, Any]:
        """Every setting that has another value than the presets alone would give it."""
        usual = _preset(type(self), self.equipment, self.conditions)
        return {key: value for key, value in self if value != getattr(usual, key)}

    @property
    def as_logged(self) -> dict[str, Any]:
        return {"name": self.name, **self.model_dump(mode="json")}

    @property
    def stated(self) -> dict[str, Any]:
        """The fields of a result that name the link. Any other setting shows in `overrides`."""
        overrides = self.model_dump(mode="json", include=set(self.overrides))
        named = self.model_dump(mode="json", include=_ALWAYS_STATED)
        return {"link": self.name, **self.presets, "overrides": overrides, **named, **self.noise}

    @property
    def noise(self) -> dict[str, float | None]:
        """As results state it. Where none is added, no implementation loss applies."""
        return {"snr_db": None, "implementation_loss_db": None}

    @property
    def warnings(self) -> list[str]:
        return []

    @property
    def is_best_case(self) -> bool:
        """Whether it is ideal or quiet, or single settings have eased its delays or its channel."""
        if self.equipment == "ideal" or self.conditions == "quiet":
            return True
        preset = type(self)(conditions=self.conditions)
        return any(mine < its for mine, its in zip(self._hardships, preset._hardships, strict=True))

    @property
    def _hardships(self) -> tuple[float, ...]:
        """What slows the link and is no choice of protocol, each as a number that grows with it."""
        processing_s = self.aircraft_processing_s, self.ground_processing_s
        return self.load, self.loss, -(self.loss_run or 1), *processing_s, self.context_packets

    @property
    def loses_datagrams(self) -> bool:
        """Whether a datagram can be lost while the link stays up."""
        return self.loss > 0

    def header_form(self, packets_before: int) -> HeaderForm:
        """Give the form of a packet's headers, from its place in its flow."""
        sets_up = self.headers == "compressed" and packets_before < self.context_packets
        return "context" if sets_up else self.headers

    def processing_s(self, station: str) -> float:
        return self.aircraft_processing_s if station == AIRCRAFT else self.ground_processing_s


@cache
def _preset(kind: type[LinkSettings], equipment: str, conditions: str) -> LinkSettings:
    return kind(equipment=equipment, conditions=conditions)


class RadioLink(LinkSettings):
    """A link over one of the modems. A subclass joins it to a `LinkLayer`."""

    waveform: ClassVar[str]
    channels: ClassVar[tuple[str, ...]]

    snr_db: float | None = Field(None, ge=-100, le=200)
    """The signal-to-noise ratio: on VHF, Es/N0 from the burst's mean power; on HF, the SNR in 3
    kHz. Unset, no noise is added."""
    implementation_loss_db: float = Field(0.0, ge=0, le=30)
    """How much more SNR the receivers under study need than the rig's. It raises the noise that
    `snr_db` adds."""
    channel: str = NO_FADING
    """The fading preset. `awgn` is no fading."""
    carrier_offset_hz: float = Field(0.0, ge=-2000, le=2000)
    """The frequency error between the two stations. Each sees the opposite sign."""
    clock_offset_ppm: float = Field(0.0, ge=-1000, le=1000)
    """The error between the two stations' sample clocks. Each sees the opposite sign."""
    delay_s: float
    attenuator_db: float | None = Field(None, ge=0, le=200)
    """The setting of the radios' programmable attenuator, in place of `snr_db`. Once it is set,
    fades are made with the attenuator too."""

    if TYPE_CHECKING:

        def stations(self, seed: int, lead_s: float) -> dict[str, Station]: ...
        def delivery_bound_s(self, flight: DtlsFlight, lead_s: float) -> float: ...
        def setup_bound_s(self, lead_s: float) -> float: ...

    @property
    def resends_frames(self) -> bool:
        return True

    @property
    def noise(self) -> dict[str, float | None]:
        if self.snr_db is None:
            return super().noise
        return {"snr_db": self.snr_db, "implementation_loss_db": self.implementation_loss_db}

    @property
    def warnings(self) -> list[str]:
        if self.implementation_loss_db and self.snr_db is None:
            return ["the implementation loss was not applied, because the link has no SNR"]
        return []

    @model_validator(mode="after")
    def _has_one_source_of_noise(self) -> Self:
        if self.attenuator_db is not None and self.snr_db is not None:
            raise ValueError(
                "the attenuator would weaken the added noise too, so snr_db would not be the SNR; "
                "give attenuator_db or snr_db"
            )
        return self

    @field_validator("channel")
    @classmethod
    def _known_channel(cls, given: str) -> str:
        channel = given.strip().lower().replace("_", "-")
        if channel == "clean":
            return NO_FADING
        if channel not in cls.channels:
            raise ValueError(unknown(f"{cls.name} channel", given, cls.channels))
        return channel

    @property
    def _hardships(self) -> tuple[float, ...]:
        snr_db = self.propagation.snr_db
        noise_db = -math.inf if snr_db is None else -snr_db
        return *super()._hardships, noise_db, self.channel != NO_FADING

    @property
    def propagation(self) -> Propagation:
        return Propagation(
            self.delay_s,
            None if self.snr_db is None else self.snr_db - self.implementation_loss_db,
            PRESETS.get(self.channel),
            self.carrier_offset_hz,
            self.clock_offset_ppm,
        )


class PacketLink(LinkSettings, PacketLayer):
    """A link that is only a model of rate, delay and loss."""

    name = "packet"

    @property
    def _hardships(self) -> tuple[float, ...]:
        rates = self.rate, self.rate_to_aircraft or self.rate
        return *super()._hardships, self.delay_s, self.jitter_s, *(-rate for rate in rates)


Link = RadioLink | PacketLink
