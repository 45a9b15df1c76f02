"""The events of a check of the radios themselves."""

from typing import Any, Literal

from pydantic import Field

from aerorig.events.base import Event
from aerorig.events.of_runs import RunEvent

RadioTopic = Literal["signal", "lead", "sensitivity", "cable"]


class RadioTried(RunEvent):
    """One burst, with no link layer."""

    event: Literal["radio-tried"] = "radio-tried"
    sender: str
    burst_seed: int
    in_loopback: bool = False
    added_snr_db: float | None = None
    lead_s: float | None = None
    start_s: float = Field(default=0.0, description="On the radios' clock.")
    late: bool = False
    decoded: bool = False
    snr_db: float | None = None
    timing_error_s: float | None = None
    carrier_offset_hz: float | None = Field(default=None, description="After its correction.")
    frequency_error_ppm: float | None = None
    fallen_db: float | None = Field(default=None, description="Behind a programmable attenuator.")


class RadiosMeasured(RunEvent):
    event: Literal["radios-measured"] = "radios-measured"
    topic: RadioTopic
    result: dict[str, Any]


class RadiosDiagnosed(Event):
    """What somebody far from the bench needs to know, whether or not the radios opened."""

    event: Literal["radios-diagnosed"] = "radios-diagnosed"
    link: str
    fault: str | None
    host: dict[str, Any]
    driver_output: str
    recording: str | None = Field(description="Of a loop test that failed: SigMF, in the bundle.")
