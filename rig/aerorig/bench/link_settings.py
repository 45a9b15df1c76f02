"""A link's settings: the conditions on its channel, and its link layer's parameters."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from aeromodem.fading import PRESETS
from aerorig.air.loopback import Propagation
from aerorig.errors import UsageError
from aerorig.links.headers import HeaderForm
from aerorig.links.hfdl.layer import HfdlLayer
from aerorig.links.packet import FASTEST_RATE, PacketLayer
from aerorig.links.vdl2.layer import Vdl2Layer
from aerorig.settings import Settings, amend, unknown

NO_FADING = "awgn"
VHF_BIT_RATE = 31_500


class Conditions(Settings):
    """What any link can be given."""

    name: ClassVar[str]

    headers: HeaderForm = "full"
    tx_lead_s: float = Field(0.0, ge=0, le=1)
    loss: float = Field(0.0, ge=0, lt=1)
    """The share of datagrams that are lost at random, after they have crossed the link."""
    loss_run: float | None = Field(None, ge=1, le=10_000)
    """How many are lost in a row, on average. None makes each loss independent."""

    @model_validator(mode="after")
    def _runs_can_reach_the_loss(self) -> Self:
        if self.loss_run is not None and self.loss_run < (least := self.loss / (1 - self.loss)):
            raise ValueError(f"a loss of {self.loss:g} needs a loss_run of {least:g} or more")
        return self


class RadioConditions(Conditions):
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

    @field_validator("rate", mode="before")
    @classmethod
    def _only_rate(cls, given: object) -> int:
        if str(given) != str(VHF_BIT_RATE):
            raise ValueError(f"VHF has one rate, {VHF_BIT_RATE}; the others belong to the hf link")
        return VHF_BIT_RATE


class HfLink(RadioConditions, HfdlLayer):
    name = "hf"
    waveform = "hfdl"
    channels = (NO_FADING, *PRESETS)

    carrier_offset_hz: float = Field(0.0, ge=-200, le=200)
    delay_s: float = Field(0.01, ge=0, le=0.05)
    """3,000 km by default. Past the limit, an aircraft's burst runs into the next slot."""


class PacketLink(Conditions, PacketLayer):
    name = "packet"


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
