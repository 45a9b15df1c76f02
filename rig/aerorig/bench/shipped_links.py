"""The links that come with Aerorig. pyproject.toml registers them, as a plug-in's does its own."""

from dataclasses import replace
from typing import Any

from pydantic import Field, field_validator

from aeromodem.fading import PRESETS
from aerorig.air.loopback import Propagation
from aerorig.bench.link_settings import NO_FADING, PacketLink, RadioLink
from aerorig.links.hfdl.layer import HfdlLayer
from aerorig.links.packet import FASTEST_RATE
from aerorig.links.vdl2.layer import Vdl2Layer

VHF_BIT_RATE = 31_500


class VhfLink(RadioLink, Vdl2Layer):
    name = "vhf"
    waveform = "vdl2"
    channels = (NO_FADING,)

    delay_s: float = Field(0.0005, ge=0, le=0.005)
    """The one-way propagation delay. The default is 150 km, and the limit is far past the radio
    horizon."""
    rate: int = VHF_BIT_RATE
    """The bit rate. VDL Mode 2 has only this one."""
    foresee_load: bool = False
    """Whether other traffic and the rig's stations sense each other through the host's lead."""

    @classmethod
    def fill_in(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Without polls, T1 must outlast T2. Unless it is set, it grows with a long one."""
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
    def resends_frames(self) -> bool:
        return not self.connectionless

    @property
    def loses_datagrams(self) -> bool:
        return self.connectionless or super().loses_datagrams

    @property
    def propagation(self) -> Propagation:
        return replace(super().propagation, foresight_s=self.tx_lead_s * self.foresee_load)

    @property
    def _hardships(self) -> tuple[float, ...]:
        return *super()._hardships, self.steady_load, self.t1_extra_s


class HfLink(RadioLink, HfdlLayer):
    name = "hf"
    waveform = "hfdl"
    channels = (NO_FADING, *PRESETS)

    carrier_offset_hz: float = Field(0.0, ge=-200, le=200)
    delay_s: float = Field(0.01, ge=0, le=0.05)
    """The one-way propagation delay. The default is 3,000 km. Past the limit, an aircraft's
    burst would run into the next slot."""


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
