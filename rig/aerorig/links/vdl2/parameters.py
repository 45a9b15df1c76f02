"""Every setting of the VHF link layer, and the timer values that follow from them."""

from typing import Self

from pydantic import ConfigDict, Field, model_validator

from aerorig.core.models import Model
from aerorig.links.vdl2.frames import MODULUS, OVERHEAD_OCTETS

LARGEST_WINDOW = MODULUS // 2
"""Selective repeat tells a new frame from a resent one only within half the sequence space."""
SEGMENT_HEADER_OCTETS = 2
_FRAME_COUNT_OCTETS = 2
"""What a UI frame adds to the segment header."""


class Vdl2Parameters(Model):
    """The standard's parameters, with defaults and ranges that are unconfirmed, and the rig's."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    frame_octets: int = Field(
        1039, ge=143, le=2063, description="N1: the longest frame, with addresses and FCS"
    )
    window: int = Field(
        4, ge=1, le=LARGEST_WINDOW, description="k: the most I frames awaiting acknowledgement"
    )
    frames_per_burst: int = Field(
        4, ge=1, le=LARGEST_WINDOW, description="The most I or UI frames that share a burst"
    )
    poll: bool = Field(
        True, description="Whether a window's last frame asks for the acknowledgement at once"
    )
    acknowledge_full_window: bool = Field(
        False, description="Whether a full window is acknowledged at once, even without a poll"
    )
    connectionless: bool = Field(
        False, description="Whether packets go in UI frames, which are never acknowledged or resent"
    )
    transmissions: int = Field(
        6, ge=1, le=15, description="N2: how often a frame is sent before the link is given up"
    )

    t1_min_s: float = Field(
        1.0,
        ge=0,
        le=20,
        description="T1min: the fixed part of the resend timer, T1. Without polls, the default "
        "grows with a `t2_s` over 2",
    )
    t1_extra_s: float = Field(
        0.0, ge=0, le=20, description="What T1 and T3 add for delay inside the equipment"
    )
    t1_max_s: float = Field(
        15.0, ge=1, le=20, description="T1max: the limit on the random part of T1 and T3"
    )
    t1_multiplier: float = Field(1.45, ge=1, le=2.5, description="T1mult: scales the random part")
    t1_exponent: float = Field(
        1.7, ge=1, le=2.5, description="T1exp: the random part's growth with each resend"
    )
    t2_s: float = Field(
        0.5, ge=0.025, le=10, description="T2: the wait before acknowledging without a poll"
    )
    t3_min_s: float = Field(
        6.0, ge=5, le=25, description="T3min: the fixed part of the link request's timer"
    )
    t4_aircraft_s: float = Field(
        1200.0, ge=1, le=86_400, description="T4: silence before the aircraft sends a keep-alive"
    )
    t4_ground_s: float = Field(
        1320.0, ge=1, le=86_400, description="T4: silence before the ground sends a keep-alive"
    )

    persistence: float = Field(
        13 / 256, ge=1 / 256, le=1, description="p: the chance that a try on an idle channel sends"
    )
    access_tries: int = Field(
        135, ge=1, le=65_535, description="M1: failed tries after which a station sends anyway"
    )
    tm1_s: float = Field(0.0045, ge=0.0005, le=0.125, description="TM1: the time between tries")
    tm2_s: float = Field(
        60.0, ge=6, le=120, description="TM2: the wait for access that is reported as congestion"
    )
    transmit_turnaround_s: float = Field(
        0.00125, ge=0, le=0.1, description="From winning access to the start of the burst"
    )
    receive_turnaround_s: float = Field(
        0.0015, ge=0, le=0.1, description="From the end of a burst until its sender can try again"
    )
    path_allowance_s: float = Field(
        0.003, ge=0, le=1, description="What the bounds allow for propagation and carrier sensing"
    )

    load: float = Field(0.0, ge=0, lt=1, description="The share of time that other traffic takes")
    steady_load: bool = Field(
        False, description="Whether other traffic is already in its steady state when a run starts"
    )
    other_frame_octets: int = Field(
        251, ge=OVERHEAD_OCTETS, le=2063, description="The size of other traffic's frames"
    )
    aircraft_address: int = Field(
        0xABCDEF, ge=1, le=0xFFFFFE, description="The aircraft's 24-bit ICAO address"
    )
    ground_address: int = Field(
        0x123456, ge=1, le=0xFFFFFE, description="The ground station's 24-bit address"
    )

    @model_validator(mode="after")
    def _t1_must_outlast_an_answer(self) -> Self:
        shortest_s = self.t1_s(resends=0, draw=0)
        answer_s = self.ack_delay_s + self.access_tries * self.tm1_s + 2 * self.changeover_s
        if shortest_s < answer_s and not self.connectionless:
            raise ValueError(
                f"T1 could expire after {shortest_s:.3f} s, but an acknowledgement can take "
                f"{answer_s:.3f} s on a clean channel: raise t1_min_s"
                + ("" if self.poll else ", or lower t2_s")
            )
        return self

    @property
    def segment_octets(self) -> int:
        """How much of a packet one frame holds."""
        header_octets = SEGMENT_HEADER_OCTETS + _FRAME_COUNT_OCTETS * self.connectionless
        return self.frame_octets - OVERHEAD_OCTETS - header_octets

    @property
    def ack_delay_s(self) -> float:
        """The longest that the receiver of a window waits before it seeks the channel."""
        return 0.0 if self.poll else self.t2_s

    @property
    def changeover_s(self) -> float:
        """The most dead time that one burst costs, apart from tries and the host's lead."""
        return self.transmit_turnaround_s + max(self.path_allowance_s, self.receive_turnaround_s)

    @property
    def td99_s(self) -> float:
        """The standard's estimate of the 99th percentile of the wait for the channel."""
        return self.tm1_s * self.access_tries / (1 - self.load)

    def t1_s(self, resends: int, draw: float, load: float | None = None) -> float:
        """Give the retransmission timer for a `draw` that is uniform from 0 to 1.

        A `load` that the station has measured takes the place of the setting.
        """
        td99_s = self.td99_s if load is None else self.tm1_s * self.access_tries / (1 - load)
        spread_s = self.t1_multiplier * td99_s * self.t1_exponent**resends
        fixed_s = self.t1_min_s + self.t1_extra_s + 2 * td99_s
        return fixed_s + min(draw * spread_s, self.t1_max_s)

    def t3_s(self, resends: int, draw: float, load: float | None = None) -> float:
        """Give the link request's timer, which is T1 with a fixed part of its own."""
        return self.t1_s(resends, draw, load) - self.t1_min_s + self.t3_min_s
