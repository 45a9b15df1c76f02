"""A link's settings: its presets, its channel, and its link layer's parameters."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from aeromodem.fading import PRESETS
from aerorig.air.loopback import Propagation
from aerorig.bench.presets import CHOICES, preset_name, preset_values
from aerorig.errors import UsageError
from aerorig.links.headers import HeaderForm
from aerorig.links.hfdl.layer import HfdlLayer
from aerorig.links.packet import FASTEST_RATE, PacketLayer
from aerorig.links.station import AIRCRAFT
from aerorig.links.vdl2.layer import Vdl2Layer
from aerorig.settings import Settings, amend, unknown

NO_FADING = "awgn"
VHF_BIT_RATE = 31_500


class LinkSettings(Settings):
    """What any link can be given."""

    name: ClassVar[str]

    equipment: str = "deployed"
    conditions: str = "quiet"
    headers: Literal["full", "compressed"] = "full"
    context_packets: int = Field(0, ge=0, le=100)
    """How many of a flow's first packets set up the context that compressed headers need."""
    aircraft_processing_s: float = Field(0.0, ge=0, le=60)
    """The mean time from a packet's arrival until DTLS has it. Each takes 0 to twice as long."""
    ground_processing_s: float = Field(0.0, ge=0, le=60)
    ground_delay_s: float = Field(0.0, ge=0, le=60)
    """One way, between the ground station and the server."""
    timer_factor: float = Field(1.0, ge=1, le=100)
    """Stretches the link's DTLS timer, for a channel on which the link layer resends much."""
    tx_lead_s: float = Field(0.0, ge=0, le=1)
    load: float = Field(0.0, ge=0, lt=1)
    """The share of the link that other traffic takes."""
    loss: float = Field(0.0, ge=0, lt=1)
    """The share of datagrams that are lost at random, after they have crossed the link."""
    loss_run: float | None = Field(None, ge=1, le=10_000)
    """How many are lost in a row, on average. None makes each loss independent."""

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
                values |= preset_values(name, cls.name)
        link = make(cls._to_suit(values | given) | given)
        link.model_fields_set.intersection_update(given)
        return link

    @classmethod
    def _to_suit(cls, values: dict[str, Any]) -> dict[str, Any]:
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

    @property
    def presets(self) -> dict[str, str]:
        return {setting: getattr(self, setting) for setting in CHOICES}

    @property
    def overrides(self) -> dict[str, Any]:
        """Every setting that has another value than the presets alone would give it."""
        usual = type(self).model_validate(self.presets)
        return {key: value for key, value in self if value != getattr(usual, key)}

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


class RadioConditions(LinkSettings):
    waveform: ClassVar[str]
    channels: ClassVar[tuple[str, ...]]

    snr_db: float | None = Field(None, ge=-100, le=200)
    """Es/N0 on VHF, and the SNR in 3 kHz on HF. None adds no noise."""
    implementation_loss_db: float = Field(0.0, ge=0, le=30)
    """How much more SNR the receivers under study need than the rig's. It raises the noise."""
    channel: str = NO_FADING
    carrier_offset_hz: float = Field(0.0, ge=-2000, le=2000)
    clock_offset_ppm: float = Field(0.0, ge=-1000, le=1000)
    delay_s: float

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


class VhfLink(RadioConditions, Vdl2Layer):
    name = "vhf"
    waveform = "vdl2"
    channels = (NO_FADING,)

    delay_s: float = Field(0.0005, ge=0, le=0.005)
    """150 km by default. The limit is far past the radio horizon."""
    rate: int = VHF_BIT_RATE
    foresee_load: bool = False
    """Whether other traffic and the rig's stations sense each other through the host's lead."""

    @classmethod
    def _to_suit(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Without polls, T1 must outlast T2. Unless it is set, it grows with a long one."""
        with suppress(TypeError, ValueError):  # The field's own check names a wrong value.
            if (t2_s := float(values.get("t2_s", 0))) > 2 and values.get("poll") is False:
                return {"t1_min_s": min(t2_s, 20)} | values
        return values

    @field_validator("rate", mode="before")
    @classmethod
    def _only_rate(cls, given: object) -> int:
        if str(given) != str(VHF_BIT_RATE):
            raise ValueError(f"VHF has one rate, {VHF_BIT_RATE}; the others belong to the hf link")
        return VHF_BIT_RATE

    @property
    def loses_datagrams(self) -> bool:
        return self.connectionless or super().loses_datagrams

    @property
    def propagation(self) -> Propagation:
        return replace(super().propagation, foresight_s=self.tx_lead_s * self.foresee_load)

    @property
    def _hardships(self) -> tuple[float, ...]:
        return *super()._hardships, self.steady_load


class HfLink(RadioConditions, HfdlLayer):
    name = "hf"
    waveform = "hfdl"
    channels = (NO_FADING, *PRESETS)

    carrier_offset_hz: float = Field(0.0, ge=-200, le=200)
    delay_s: float = Field(0.01, ge=0, le=0.05)
    """3,000 km by default. Past the limit, an aircraft's burst runs into the next slot."""


class PacketLink(LinkSettings, PacketLayer):
    name = "packet"

    @property
    def _hardships(self) -> tuple[float, ...]:
        rates = self.rate, self.rate_to_aircraft or self.rate
        return *super()._hardships, self.delay_s, self.jitter_s, *(-rate for rate in rates)


RadioLink = VhfLink | HfLink
Link = RadioLink | PacketLink


def noise_of(link: Link) -> dict[str, float | None]:
    """Give the noise as results state it. Where none is added, no implementation loss applies."""
    if isinstance(link, PacketLink) or link.snr_db is None:
        return {"snr_db": None, "implementation_loss_db": None}
    return {"snr_db": link.snr_db, "implementation_loss_db": link.implementation_loss_db}


class SatelliteLink(PacketLink):
    name = "satellite"

    rate: int = Field(200_000, ge=10, le=FASTEST_RATE)
    delay_s: float = Field(0.4, ge=0, le=600)
    jitter_s: float = Field(0.35, ge=0, le=600)


class IridiumLink(PacketLink):
    name = "iridium"

    rate: int = Field(22_000, ge=10, le=FASTEST_RATE)
    rate_to_aircraft: int | None = Field(88_000, ge=10, le=FASTEST_RATE)
    delay_s: float = Field(0.25, ge=0, le=600)
    jitter_s: float = Field(0.25, ge=0, le=600)


class LdacsLink(PacketLink):
    name = "ldacs"

    rate: int = Field(294_000, ge=10, le=FASTEST_RATE)
    rate_to_aircraft: int | None = Field(315_000, ge=10, le=FASTEST_RATE)
    delay_s: float = Field(0.1, ge=0, le=600)
    jitter_s: float = Field(0.6, ge=0, le=600)


class Links(Settings):
    """The bench file's [link.NAME] tables."""

    vhf: VhfLink = VhfLink()
    hf: HfLink = HfLink()
    packet: PacketLink = PacketLink()
    satellite: SatelliteLink = SatelliteLink()
    iridium: IridiumLink = IridiumLink()
    ldacs: LdacsLink = LdacsLink()

    def choose(self, name: str, changes: Mapping[str, Any]) -> Link:
        links: dict[str, Link] = dict(self)
        if name.lower() not in links:
            raise UsageError(unknown("link", name, links))
        return amend(links[name.lower()], changes, f"{name.lower()} link")
